#include "core/trace/tally.h"

#include "core/trace/footprint.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    uint32_t exited_lanes;
    bool has_lines;
} warp_state;

typedef struct {
    const tbp_trace_header *header;
    tbp_tally *tally;
    tbp_footprint footprint;
    TBP_VECTOR(warp_state) warps; /* of the current block, or of all blocks in a raw trace */
    /* Where the blocks of a grouped trace belong in the grid, should some be absent. */
    TBP_VECTOR(uint64_t) homes;
} counter;

static bool is_raw(const counter *in)
{
    return in->header->layout == TBP_TRACE_RAW;
}

static void note_flaw(counter *in, uint64_t block, uint64_t warp, const char *what)
{
    if (!in->tally->flaw[0])
        snprintf(in->tally->flaw, TBP_FLAW_MAX, "warp %" PRIu64 " of block %" PRIu64 " %s", warp,
                 block, what);
}

/* Memory follows the blocks that have turned up, not the grid that the header declares. */
static bool make_room(counter *in, uint64_t blocks, tbp_diag *diag)
{
    tbp_blocks *held = &in->tally->blocks, larger;
    if (blocks <= held->count)
        return true;
    blocks = TBP_MIN(TBP_MAX(blocks, 2 * held->count), in->header->blocks);
    if (!tbp_blocks_init(&larger, blocks, diag))
        return false;
    for (int column = 0; held->count && column < TBP_BLOCK_COLUMN_COUNT; column++)
        memcpy(larger.columns[column], held->columns[column], held->count * sizeof(uint64_t));
    tbp_blocks_free(held);
    *held = larger;
    while (in->warps.count < in->header->warps_per_block * (is_raw(in) ? blocks : 1))
        if (!TBP_PUSH(&in->warps, (warp_state){0}, diag))
            return false;
    return true;
}

static warp_state *warp_of(const counter *in, uint64_t block, uint64_t warp)
{
    return &in->warps.items[warp + (is_raw(in) ? block * in->header->warps_per_block : 0)];
}

static void close_block(counter *in, uint64_t block)
{
    for (uint64_t number = 0; number < in->header->warps_per_block; number++) {
        warp_state *warp = warp_of(in, block, number);
        if (!warp->has_lines)
            note_flaw(in, block, number, "has no instructions");
        /* Only this shows that a raw trace ends early: it has no counts and no end mark. */
        in->tally->is_incomplete |= is_raw(in) ? !warp->exited_lanes : !warp->has_lines;
        *warp = (warp_state){0};
    }
}

/* Blocks without a single line have passed unseen; they are closed here too. */
static bool open_block(counter *in, const tbp_trace_block *block, tbp_diag *diag)
{
    while (in->homes.count <= block->number) {
        if (in->homes.count)
            close_block(in, in->homes.count - 1);
        if (!TBP_PUSH(&in->homes, TBP_UNKNOWN, diag))
            return false;
    }
    in->homes.items[block->number] = tbp_trace_block_number(in->header, block->id);
    return true;
}

static bool count_sectors(counter *in, const tbp_instruction *access, uint64_t *requests,
                          tbp_diag *diag)
{
    tbp_range runs[TBP_WARP_LANES];
    size_t count = tbp_instruction_sectors(access, runs);
    for (size_t i = 0; i < count; i++) {
        *requests += tbp_range_size(runs[i]);
        if (!tbp_footprint_add(&in->footprint, runs[i], diag))
            return false;
    }
    return true;
}

static bool count_line(counter *in, const tbp_trace_line *line, const tbp_instruction *instruction,
                       tbp_diag *diag)
{
    uint64_t block = line->block.number, **columns = in->tally->blocks.columns;
    if (!make_room(in, block + 1, diag))
        return false;
    if (!is_raw(in) && block >= in->homes.count && !open_block(in, &line->block, diag))
        return false;
    if (instruction->operation == TBP_OP_MARKER)
        return in->tally->has_spin_loops = true;

    warp_state *warp = warp_of(in, block, line->warp);
    warp->has_lines = true;
    if (instruction->mask & warp->exited_lanes)
        note_flaw(in, block, line->warp, "has a lane that is active after its EXIT");
    if (instruction->operation == TBP_OP_EXIT)
        warp->exited_lanes |= instruction->mask;

    columns[TBP_BLOCK_WARP_INSTS][block]++;
    columns[TBP_BLOCK_THREAD_INSTS][block] += instruction->lanes;
    if (instruction->operation == TBP_OP_BARRIER && instruction->mask)
        columns[TBP_BLOCK_BARRIERS][block]++;
    if (!tbp_reaches_memory(instruction))
        return true;
    columns[TBP_BLOCK_MEM_INSTS][block]++;
    return count_sectors(in, instruction, &columns[TBP_BLOCK_MEM_REQUESTS][block], diag);
}

/* Whether the blocks are in order and reach the end of the grid, so that the file is not cut. */
static bool has_gaps_only(const counter *in)
{
    const uint64_t *homes = in->homes.items;
    for (size_t i = 1; i < in->homes.count; i++)
        if (homes[i] <= homes[i - 1])
            return false;
    return in->homes.count && homes[in->homes.count - 1] == in->header->blocks - 1;
}

/* The post-processor leaves out a block that has no lines. Moves the others to their places. */
static void open_gaps(counter *in)
{
    size_t first_absent = 0;
    while (in->homes.items[first_absent] == first_absent)
        first_absent++;
    for (size_t i = in->homes.count; i-- > first_absent;)
        for (int column = 0; column < TBP_BLOCK_COLUMN_COUNT; column++) {
            uint64_t *counts = in->tally->blocks.columns[column];
            counts[in->homes.items[i]] = counts[i];
            counts[i] = 0;
        }
    in->tally->is_incomplete = true;
    snprintf(in->tally->flaw, TBP_FLAW_MAX, "block %zu is absent", first_absent);
}

static bool finish(counter *in, const char *name, tbp_diag *diag)
{
    uint64_t blocks = in->header->blocks, found = in->homes.count;
    in->tally->footprint = tbp_footprint_sectors(&in->footprint);
    if (!is_raw(in) && found < blocks && !has_gaps_only(in))
        return tbp_fail(diag,
                        "%s: the trace is cut off after %" PRIu64 " of its %" PRIu64 " blocks",
                        name, found, blocks);
    if (!make_room(in, blocks, diag))
        return false;
    if (is_raw(in)) {
        for (uint64_t block = 0; block < blocks; block++)
            close_block(in, block);
        return true;
    }
    close_block(in, found - 1);
    if (found < blocks)
        open_gaps(in);
    return true;
}

static bool count_lines(counter *in, tbp_trace *trace, tbp_diag *diag)
{
    const tbp_trace_line *line;
    tbp_instruction instruction;
    tbp_read read;
    while ((read = tbp_trace_next(trace, &line, diag)) == TBP_READ_OK)
        if (!tbp_trace_decode(trace, &instruction, diag) ||
            !count_line(in, line, &instruction, diag))
            return false;
    return read == TBP_READ_END;
}

bool tbp_trace_tally(tbp_trace *trace, tbp_tally *tally, tbp_diag *diag)
{
    counter in = {.header = tbp_trace_header_of(trace), .tally = tally};
    const char *name = tbp_trace_name(trace);
    *tally = (tbp_tally){0};
    if (!tbp_blocks_check_count(in.header->blocks, diag))
        return tbp_fail(diag, "%s: %s", name, diag->error);
    bool ok = count_lines(&in, trace, diag) && finish(&in, name, diag);
    tbp_footprint_free(&in.footprint);
    free(in.warps.items);
    free(in.homes.items);
    if (!ok)
        tbp_blocks_free(&tally->blocks);
    return ok;
}
