#include "core/trace/tally.h"

#include "core/trace/roster.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct {
    const tbp_trace_header *header;
    tbp_tally *tally;
    tbp_footprint footprint;
    tbp_roster roster;
    tbp_loop_finder finder;
    /* Where the blocks of a grouped trace belong in the grid, should some be absent. */
    TBP_VECTOR(uint64_t) homes;
} counter;

static bool is_raw(const counter *in)
{
    return in->header->layout == TBP_TRACE_RAW;
}

static bool retire_block(counter *in, tbp_open_block *block, tbp_diag *diag)
{
    const tbp_warp_state *first = block->warps, *end = first + in->header->warps_per_block;
    for (const tbp_warp_state *one = first; block->counts[TBP_BLOCK_BARRIERS] && one < end; one++)
        for (const tbp_warp_state *other = first; one->loops.visits.count && other < end; other++)
            tbp_finder_compare(&in->finder, &one->loops, &other->loops);
    return tbp_roster_close(&in->roster, block, diag);
}

/* For a block that gets no more lines, and may have had none. */
static bool close_block(counter *in, uint64_t number, tbp_diag *diag)
{
    tbp_open_block *block = tbp_roster_find(&in->roster, number);
    if (!block && tbp_roster_was_closed(&in->roster, number))
        return true;

    for (uint64_t warp = 0; warp < (block ? in->header->warps_per_block : 1); warp++) {
        tbp_warp_state state = block ? block->warps[warp] : (tbp_warp_state){0};
        if (!state.has_lines)
            tbp_note_flaw(in->tally->flaw, number, warp, "has no instructions");
        if (tbp_outlives_exits(state.lanes))
            tbp_note_flaw(in->tally->flaw, number, warp, TBP_OUTLIVES_EXITS);
        /* Only this shows that a raw trace ends early: it has no counts and no end mark. */
        in->tally->is_incomplete |= is_raw(in) ? !state.lanes.exited : !state.has_lines;
    }
    return !block || retire_block(in, block, diag);
}

/* Blocks without a single line have passed unseen; they are closed here too. */
static bool begin_grouped_block(counter *in, const tbp_trace_block *block, tbp_diag *diag)
{
    while (in->homes.count <= block->number)
        if ((in->homes.count && !close_block(in, in->homes.count - 1, diag)) ||
            !TBP_PUSH(&in->homes, TBP_UNKNOWN, diag))
            return false;
    in->homes.items[block->number] = tbp_trace_block_number(in->header, block->id);
    return true;
}

static void follow_lanes(const counter *in, tbp_open_block *block, uint64_t warp,
                         const tbp_run_counts *counts)
{
    tbp_lanes *lanes = &block->warps[warp].lanes;
    uint32_t exited_before = lanes->exited;
    tbp_follow_run(&in->tally->quirks, lanes, counts);
    if (lanes->exited == exited_before)
        return;

    uint32_t all = tbp_roster_lanes(&in->roster, warp);
    block->warps_finished -= exited_before == all;
    block->warps_finished += lanes->exited == all;
}

static bool count_run(void *context, tbp_trace_run run, tbp_diag *diag)
{
    counter *in = context;
    const tbp_run_counts *counts = run.counts;
    uint64_t number = run.lines->block.number, warp = run.lines->warp;
    if (!is_raw(in) && number >= in->homes.count &&
        !begin_grouped_block(in, &run.lines->block, diag))
        return false;

    tbp_open_block *block = tbp_roster_find(&in->roster, number);
    if (!block && counts->warp_insts && !(block = tbp_roster_open(&in->roster, number, diag)))
        return false;
    if (block && !tbp_finder_follow(&in->finder, &block->warps[warp].loops, run, diag))
        return false;
    if (!block || !counts->warp_insts)
        return in->tally->quirks.has_spin_loops = true;

    block->warps[warp].has_lines = true;
    in->tally->wild_accesses += counts->wild_accesses;
    follow_lanes(in, block, warp, counts);
    block->counts[TBP_BLOCK_WARP_INSTS] += counts->warp_insts;
    block->counts[TBP_BLOCK_THREAD_INSTS] += counts->thread_insts;
    block->counts[TBP_BLOCK_MEM_INSTS] += counts->mem_insts;
    block->counts[TBP_BLOCK_MEM_REQUESTS] += counts->mem_requests;
    block->counts[TBP_BLOCK_BARRIERS] += counts->barriers;
    return block->warps_finished < in->header->warps_per_block ||
           !tbp_roster_may_reach(&in->roster, number) || retire_block(in, block, diag);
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
            uint64_t *counts = in->roster.closed.columns[column];
            counts[in->homes.items[i]] = counts[i];
            counts[i] = 0;
        }
    in->tally->is_incomplete = true;
    snprintf(in->tally->flaw, TBP_FLAW_MAX, "block %zu is absent", first_absent);
}

static bool finish(counter *in, const char *name, tbp_diag *diag)
{
    uint64_t blocks = in->header->blocks;
    uint64_t found = is_raw(in) ? in->roster.blocks_seen : in->homes.count;
    if (found < blocks &&
        (!tbp_roster_may_reach(&in->roster, blocks) || (!is_raw(in) && !has_gaps_only(in))))
        return tbp_fail(diag,
                        "%s: the trace is cut off after %" PRIu64 " of its %" PRIu64 " blocks",
                        name, found, blocks);
    if (!tbp_roster_reach(&in->roster, blocks, diag))
        return false;

    for (uint64_t block = is_raw(in) ? 0 : found - 1; block < (is_raw(in) ? blocks : found);
         block++)
        if (!close_block(in, block, diag))
            return false;

    if (!is_raw(in) && found < blocks)
        open_gaps(in);
    in->tally->footprint = tbp_footprint_sectors(&in->footprint);
    in->tally->blocks = in->roster.closed;
    in->roster.closed = (tbp_blocks){0};

    tbp_finder_finish(&in->finder, tbp_tally_total(in->tally, TBP_BLOCK_WARP_INSTS));
    return (in->tally->loops = tbp_loops_text(&in->finder.loops, diag)) != NULL;
}

static bool count_trace(tbp_trace *trace, bool with_accesses, tbp_tally *tally, tbp_diag *diag)
{
    const tbp_trace_header *header = tbp_trace_header_of(trace);
    counter in = {.header = header,
                  .tally = tally,
                  .roster = {.header = header},
                  .finder = {.header = header}};
    tbp_run_visitor visitor = {
        .visit = count_run, .context = &in, .footprint = with_accesses ? &in.footprint : NULL};
    *tally = (tbp_tally){0};
    bool ok =
        tbp_trace_visit_runs(trace, &visitor, diag) && finish(&in, tbp_trace_name(trace), diag);

    tbp_footprint_free(&in.footprint);
    tbp_roster_free(&in.roster);
    free(in.homes.items);
    return ok;
}

bool tbp_trace_tally(tbp_trace *trace, tbp_tally *tally, tbp_diag *diag)
{
    return count_trace(trace, true, tally, diag);
}

bool tbp_trace_tally_instructions(tbp_trace *trace, tbp_tally *tally, tbp_diag *diag)
{
    return count_trace(trace, false, tally, diag);
}

uint64_t tbp_tally_total(const tbp_tally *tally, tbp_block_column column)
{
    uint64_t total = 0;
    for (size_t block = 0; block < tally->blocks.count; block++)
        total += tally->blocks.columns[column][block];
    return total;
}

bool tbp_has_false_addresses(const tbp_tally *tally)
{
    enum { ONE_IN = 4 };
    return tally->wild_accesses > 1 &&
           tally->wild_accesses * ONE_IN >= tbp_tally_total(tally, TBP_BLOCK_MEM_INSTS);
}
