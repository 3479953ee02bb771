#include "core/trace/instruction.h"

#include "core/trace/scan.h"

#include <string.h>

enum { MODE_LIST, MODE_STRIDE, MODE_DELTAS };
enum { DEFAULT_WIDTH = 4, WIDTH_MAX = 1 << 10, BULK_MAX = 1 << 24 };
enum { LOCAL_WINDOW = 16 << 10, KEPLER = 35 };

/* LD and ST have no space of their own: their address decides. */
#define SPACE_BY_ADDRESS TBP_SPACE_NONE

static const struct opcode {
    char name[16];
    tbp_operation operation;
    tbp_space space;
} opcodes[] = {
    {"LDG", TBP_OP_LOAD, TBP_SPACE_GLOBAL},
    {"STG", TBP_OP_STORE, TBP_SPACE_GLOBAL},
    {"LDS", TBP_OP_LOAD, TBP_SPACE_SHARED},
    {"STS", TBP_OP_STORE, TBP_SPACE_SHARED},
    {"BAR", TBP_OP_BARRIER, TBP_SPACE_NONE},
    {"EXIT", TBP_OP_EXIT, TBP_SPACE_NONE},
    {"LDL", TBP_OP_LOAD, TBP_SPACE_LOCAL},
    {"STL", TBP_OP_STORE, TBP_SPACE_LOCAL},
    {"LD", TBP_OP_LOAD, SPACE_BY_ADDRESS},
    {"ST", TBP_OP_STORE, SPACE_BY_ADDRESS},
    {"LDSM", TBP_OP_LOAD, TBP_SPACE_SHARED},
    {"LDGSTS", TBP_OP_LOAD, TBP_SPACE_GLOBAL},
    {"ATOMG", TBP_OP_ATOMIC, TBP_SPACE_GLOBAL},
    {"ATOM", TBP_OP_ATOMIC, TBP_SPACE_GLOBAL},
    {"ATOMS", TBP_OP_ATOMIC, TBP_SPACE_SHARED},
    {"RED", TBP_OP_ATOMIC, TBP_SPACE_GLOBAL},
    {"REDG", TBP_OP_ATOMIC, TBP_SPACE_GLOBAL},
    {"UTMALDG", TBP_OP_BULK_COPY, TBP_SPACE_GLOBAL},
    {"UTMASTG", TBP_OP_BULK_COPY, TBP_SPACE_GLOBAL},
    {"UTMAPF", TBP_OP_BULK_COPY, TBP_SPACE_GLOBAL},
    {"UTMAREDG", TBP_OP_BULK_COPY, TBP_SPACE_GLOBAL},
    {"UBLKCP", TBP_OP_BULK_COPY, TBP_SPACE_GLOBAL},
    {"UBLKPF", TBP_OP_BULK_COPY, TBP_SPACE_GLOBAL},
    {"UBLKRED", TBP_OP_BULK_COPY, TBP_SPACE_GLOBAL},
    {"REPLAY_START", TBP_OP_MARKER, TBP_SPACE_NONE},
    {"REPLAY_END", TBP_OP_MARKER, TBP_SPACE_NONE},
};

static const struct opcode *find_opcode(const char *text)
{
    static const struct opcode other = {"", TBP_OP_OTHER, TBP_SPACE_NONE};
    /* Arithmetic, the bulk of a trace, leaves here. */
    if (*text > 'E' && *text != 'L' && *text < 'R')
        return &other;
    char name[sizeof other.name] = "";
    for (size_t i = 0; i + 1 < sizeof name && tbp_scan_in_word(text[i]) && text[i] != '.'; i++)
        name[i] = text[i];
    for (size_t i = 0; i < TBP_COUNT_OF(opcodes); i++)
        if (memcmp(name, opcodes[i].name, sizeof name) == 0)
            return &opcodes[i];
    return &other;
}

/* From the opcode, as the simulator takes it, since NVBit has reported wrong widths. */
static uint64_t access_width(const char *opcode)
{
    for (const char *at = opcode; tbp_scan_in_word(*at);) {
        uint64_t bits;
        if (*at++ != '.')
            continue;
        at += *at == 'U';
        if (tbp_scan_digits(&at, &bits) && (*at == '.' || !tbp_scan_in_word(*at)))
            return TBP_MAX(TBP_MIN(bits / 8, (uint64_t)WIDTH_MAX), 1);
    }
    return DEFAULT_WIDTH;
}

static tbp_space space_by_address(const tbp_trace_header *header, uint64_t address)
{
    if (header->arch == KEPLER)
        return TBP_SPACE_GLOBAL;
    if (!header->shared_base || !header->local_base ||
        (address >= header->shared_base && address < header->local_base))
        return TBP_SPACE_SHARED;
    return address - header->local_base < LOCAL_WINDOW ? TBP_SPACE_LOCAL : TBP_SPACE_GLOBAL;
}

static bool scan_addresses(const char *at, tbp_instruction *instruction)
{
    uint64_t mode, *addresses = instruction->addresses;
    if (!tbp_scan_decimal(&at, &mode) || mode > MODE_DELTAS || !tbp_scan_hex(&at, &addresses[0]))
        return false;
    instruction->is_strided = mode == MODE_STRIDE;
    if (instruction->is_strided)
        return tbp_scan_signed(&at, &instruction->stride);
    for (unsigned lane = 1; lane < instruction->lanes; lane++) {
        if (!(mode == MODE_LIST ? tbp_scan_hex : tbp_scan_signed)(&at, &addresses[lane]))
            return false;
        addresses[lane] += mode == MODE_DELTAS ? addresses[lane - 1] : 0;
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

    const struct opcode *opcode = find_opcode(instruction->opcode);
    instruction->mask = (uint32_t)mask;
    instruction->lanes = mask == UINT32_MAX ? TBP_WARP_LANES : (unsigned)__builtin_popcountll(mask);
    instruction->operation = opcode->operation;
    instruction->space = TBP_SPACE_NONE;
    if (opcode->operation == TBP_OP_BULK_COPY && mask)
        return scan_bulk_copy(at, instruction) || !width ? NULL : "bulk copy";
    if (!mask || !width || opcode->operation == TBP_OP_OTHER || opcode->operation > TBP_OP_ATOMIC)
        return NULL;
    instruction->space = opcode->space;
    if (opcode->space == TBP_SPACE_SHARED)
        return NULL;
    if (!scan_addresses(at, instruction))
        return "addresses";
    instruction->width = access_width(instruction->opcode);
    if (opcode->space == SPACE_BY_ADDRESS)
        instruction->space = space_by_address(header, instruction->addresses[0]);
    return NULL;
}

static tbp_range sectors_at(uint64_t address, uint64_t width)
{
    uint64_t first = address / TBP_SECTOR_BYTES;
    return (tbp_range){first, first + (address % TBP_SECTOR_BYTES + width - 1) / TBP_SECTOR_BYTES};
}

/* A stride of at most a sector skips none, so its two ends say it all. */
static bool is_one_run(const tbp_instruction *instruction, tbp_range *run)
{
    if (!instruction->is_strided || instruction->stride + TBP_SECTOR_BYTES > 2 * TBP_SECTOR_BYTES)
        return false;
    bool falls = instruction->stride > TBP_SECTOR_BYTES;
    uint64_t lowest = tbp_lane_address(instruction, falls ? instruction->lanes - 1 : 0);
    uint64_t highest = tbp_lane_address(instruction, falls ? 0 : instruction->lanes - 1);
    *run = (tbp_range){lowest / TBP_SECTOR_BYTES, sectors_at(highest, instruction->width).last};
    return lowest <= highest;
}

size_t tbp_instruction_sectors(const tbp_instruction *instruction, tbp_range runs[TBP_WARP_LANES])
{
    if (is_one_run(instruction, &runs[0]))
        return 1;
    /* By insertion, as lanes mostly come in order. */
    uint64_t sorted[TBP_WARP_LANES];
    for (unsigned lane = 0; lane < instruction->lanes; lane++) {
        uint64_t address = tbp_lane_address(instruction, lane);
        unsigned place = lane;
        for (; place && sorted[place - 1] > address; place--)
            sorted[place] = sorted[place - 1];
        sorted[place] = address;
    }
    size_t count = 0;
    for (unsigned lane = 0; lane < instruction->lanes; lane++) {
        tbp_range run = sectors_at(sorted[lane], instruction->width);
        if (count && run.first <= runs[count - 1].last + 1)
            runs[count - 1].last = run.last;
        else
            runs[count++] = run;
    }
    return count;
}
