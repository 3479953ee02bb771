#include "core/trace/instruction.h"

#include "core/trace/opcode.h"
#include "core/trace/scan.h"

#include <string.h>

enum { BULK_MAX = 1 << 24 };

static bool scan_addresses(const char *at, tbp_instruction *instruction)
{
    uint64_t mode, *addresses = instruction->addresses;
    instruction->address_text = at;
    if (!tbp_scan_decimal(&at, &mode) || mode > TBP_ADDRESSES_DELTAS ||
        !tbp_scan_hex(&at, &addresses[0]))
        return false;

    instruction->is_strided = mode == TBP_ADDRESSES_STRIDED;
    if (instruction->is_strided)
        return tbp_scan_signed(&at, &instruction->stride);

    for (unsigned lane = 1; lane < instruction->lanes; lane++) {
        if (!(mode == TBP_ADDRESSES_LISTED ? tbp_scan_hex : tbp_scan_signed)(&at, &addresses[lane]))
            return false;
        addresses[lane] += mode == TBP_ADDRESSES_DELTAS ? addresses[lane - 1] : 0;
    }
    return true;
}

/* Taken as one run of bytes from its first address, which is exact but for the footprint. */
static bool scan_bulk_copy(const char *at, tbp_instruction *instruction)
{
    uint64_t multicast;
    if (!tbp_scan_skip(&at, 1) || !tbp_scan_decimal(&at, &multicast) ||
        !tbp_scan_skip(&at, multicast != 0) || !tbp_scan_decimal(&at, &instruction->width) ||
        instruction->width > BULK_MAX || !tbp_scan_skip(&at, 2))
        return false;

    const char *first = strstr(at, "0x");
    instruction->addresses[0] = 0;
    if (first && !tbp_scan_hex(&first, &instruction->addresses[0]))
        return false;

    instruction->addresses[0] -= instruction->addresses[0] % TBP_SECTOR_BYTES;
    instruction->is_strided = true;
    instruction->stride = 0;
    instruction->space = instruction->width ? TBP_SPACE_GLOBAL : TBP_SPACE_NONE;
    return true;
}

static bool skip_registers(const char **at)
{
    uint64_t count;
    return tbp_scan_decimal(at, &count) && tbp_scan_skip(at, count);
}

const char *tbp_instruction_parse(const tbp_trace_header *header, const char *text,
                                  tbp_instruction *instruction)
{
    const char *at = text;
    uint64_t mask, width;
    if (!tbp_scan_skip(&at, header->has_line_numbers != 0) || !tbp_scan_hex(&at, &instruction->pc))
        return "PC";
    if (!tbp_scan_hex(&at, &mask) || mask > UINT32_MAX)
        return "mask";
    if (!skip_registers(&at))
        return "destination registers";

    instruction->opcode = at;
    if (*at < 'A' || !tbp_scan_skip(&at, 1))
        return "opcode";
    if (!skip_registers(&at))
        return "source registers";

    /* In a GMMA line this is a flag of its own, but then nothing further is of use. */
    if (!tbp_scan_decimal(&at, &width))
        return "access width";

    tbp_opcode opcode = tbp_opcode_meaning(instruction->opcode);
    instruction->mask = (uint32_t)mask;
    instruction->lanes = mask == UINT32_MAX ? TBP_WARP_LANES : (unsigned)__builtin_popcountll(mask);
    instruction->operation = opcode.operation;
    instruction->is_async_copy = opcode.is_async_copy;
    instruction->may_poll = opcode.may_poll;
    instruction->space = TBP_SPACE_NONE;
    if (opcode.operation == TBP_OP_BULK_COPY && mask)
        return scan_bulk_copy(at, instruction) || !width ? NULL : "bulk copy";
    if (!mask || !width || !tbp_is_lane_access(&opcode))
        return NULL;

    instruction->space = opcode.space;
    if (!tbp_may_reach_memory(&opcode))
        return NULL;
    if (!scan_addresses(at, instruction))
        return "addresses";

    instruction->width = opcode.width;
    instruction->space = tbp_space_of(&opcode, header, instruction->addresses[0]);
    return NULL;
}

static tbp_range sectors_at(uint64_t address, uint64_t width)
{
    uint64_t first = address / TBP_SECTOR_BYTES;
    return (tbp_range){first, first + (address % TBP_SECTOR_BYTES + width - 1) / TBP_SECTOR_BYTES};
}

/* Appends a lane's sectors to those of lanes at lower addresses. Gives how many runs there are. */
static size_t add_lane(tbp_range *runs, size_t count, tbp_range lane)
{
    bool joins = count && lane.first <= runs[count - 1].last + 1;
    if (joins)
        runs[count - 1].last = lane.last;
    else
        runs[count] = lane;
    return count + !joins;
}

/* Gives 0 if the addresses wrap around. */
static size_t strided_sectors(const tbp_instruction *access, tbp_range *runs)
{
    bool falls = access->stride > INT64_MAX;
    uint64_t step = falls ? 0 - access->stride : access->stride;
    uint64_t lowest = tbp_lane_address(access, falls ? access->lanes - 1 : 0);
    uint64_t highest = tbp_lane_address(access, falls ? 0 : access->lanes - 1);
    if (step > UINT64_MAX / TBP_WARP_LANES || lowest > highest)
        return 0;

    /* With less than a sector between lanes none is skipped, so the two ends say it all. */
    if (step < access->width + TBP_SECTOR_BYTES) {
        runs[0] = (tbp_range){lowest / TBP_SECTOR_BYTES, sectors_at(highest, access->width).last};
        return 1;
    }

    size_t count = 0;
    for (unsigned lane = 0; lane < access->lanes; lane++)
        count = add_lane(runs, count, sectors_at(lowest + lane * step, access->width));
    return count;
}

size_t tbp_instruction_sectors(const tbp_instruction *instruction, tbp_range runs[TBP_WARP_LANES])
{
    size_t count = instruction->is_strided ? strided_sectors(instruction, runs) : 0;
    if (count)
        return count;

    /* By insertion, as lanes mostly come in order. */
    uint64_t sorted[TBP_WARP_LANES];
    for (unsigned lane = 0; lane < instruction->lanes; lane++) {
        uint64_t address = tbp_lane_address(instruction, lane);
        unsigned place = lane;
        for (; place && sorted[place - 1] > address; place--)
            sorted[place] = sorted[place - 1];
        sorted[place] = address;
    }

    for (unsigned lane = 0; lane < instruction->lanes; lane++)
        count = add_lane(runs, count, sectors_at(sorted[lane], instruction->width));
    return count;
}
