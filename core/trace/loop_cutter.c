#include "core/trace/loop_cutter.h"

#include "core/trace/back_edge.h"
#include "core/trace/layout.h"

#include <inttypes.h>

#define NO_EDGE UINT64_MAX

typedef struct {
    size_t start, size; /* in the warp's text */
    tbp_run_counts counts;
    uint64_t
        head; /* of the back edge that led here, or NO_EDGE; for a return, one past its target */
    bool is_dropped;
} held_run;

typedef struct {
    const tbp_trace *trace;
    tbp_loop_cutting *cutting;
    TBP_VECTOR(bool) dropped_barriers; /* of the block, in order */
    uint64_t warps;

    tbp_trace_line warp;
    char prefix[TBP_PREFIX_MAX];
    tbp_branch branch;
    tbp_bytes text;
    TBP_VECTOR(held_run) runs;
} cutter;

/* From the pass's first back edge. Gives where it has ended, as in loop_finder.h. */
static held_run *cut_pass(const tbp_loop_cut *cut, held_run *first, held_run *end)
{
    uint64_t trips = 1;
    held_run *past = first;
    for (; past < end && past->head >= cut->head; past++)
        trips += past->head == cut->head;

    tbp_loop_window window = tbp_cut_window(cut, trips);
    for (uint64_t iteration = 0; (iteration += first->head == cut->head) < trips - 1; first++)
        first->is_dropped |= iteration < window.start || iteration >= window.end;
    return past;
}

static void mark_dropped(cutter *in)
{
    held_run *end = TBP_END(&in->runs);
    for (size_t i = 0; i < in->cutting->cuts->count; i++) {
        const tbp_loop_cut *cut = &in->cutting->cuts->items[i];
        for (held_run *run = in->runs.items; run < end;)
            run = run->head == cut->head ? cut_pass(cut, run, end) : run + 1;
    }
}

/* The n-th barrier of each warp meets the n-th of the others. */
static bool check_barriers(cutter *in, tbp_diag *diag)
{
    size_t barrier = 0;
    for (const held_run *run = in->runs.items; run < TBP_END(&in->runs); run++)
        for (uint32_t i = 0; i < run->counts.barriers; i++, barrier++) {
            if (barrier == in->dropped_barriers.count &&
                !TBP_PUSH(&in->dropped_barriers, run->is_dropped, diag))
                return false;
            if (in->dropped_barriers.items[barrier] != run->is_dropped)
                return tbp_fail(diag,
                                "%s: the warps of block %" PRIu64 " would lose different barriers; "
                                "plan again from these traces, or with --loops off",
                                tbp_trace_name(in->trace), in->warp.block.number);
        }
    return true;
}

static void keep_only_exit(const cutter *in, held_run *run)
{
    char *start = (char *)in->text.items + run->start;
    size_t before = (size_t)(tbp_last_line((tbp_span){start, run->size - 1}) - start);
    uint32_t lanes = run->counts.exiting_lanes;
    *run = (held_run){run->start + before, run->size - before,
                      .counts = {1, (uint32_t)__builtin_popcount(lanes), .active_lanes = lanes,
                                 .exiting_lanes = lanes}};
}

static bool note_kept(cutter *in, tbp_range lines, tbp_diag *diag)
{
    tbp_kept_lines next = {in->warp.block.number, in->warp.warp, .lines = lines};
    if (lines.first) {
        tbp_kept_lines *last = TBP_END(&in->cutting->kept) - 1;
        if (last->lines.last + 1 == lines.first) {
            last->lines.last = lines.last;
            return true;
        }
        next.dropped = last->dropped + lines.first - last->lines.last - 1;
        next.gaps = last->gaps + 1;
    }
    return TBP_PUSH(&in->cutting->kept, next, diag);
}

/* A marker is a line, but no instruction. */
static uint64_t lines_in(const held_run *run)
{
    return TBP_MAX(run->counts.warp_insts, 1);
}

/* Moves the kept lines together, and counts them. */
static bool gather_kept(cutter *in, tbp_lanes *lanes, uint64_t *count, tbp_diag *diag)
{
    tbp_slice_totals *totals = &in->cutting->totals;
    uint64_t lines = 0;
    in->warp.text = (tbp_span){(char *)in->text.items, 0};
    for (held_run *run = in->runs.items; run < TBP_END(&in->runs); run++) {
        lines += lines_in(run);
        totals->uncut_warp_insts += run->counts.warp_insts;
        if (run->is_dropped && run->counts.exiting_lanes)
            keep_only_exit(in, run);
        if (run->is_dropped)
            continue;
        if (!note_kept(in, (tbp_range){lines - lines_in(run), lines - 1}, diag))
            return false;

        memmove(in->warp.text.data + in->warp.text.size, in->text.items + run->start, run->size);
        in->warp.text.size += run->size;
        *count += lines_in(run);
        totals->warp_insts += run->counts.warp_insts;
        totals->thread_insts += run->counts.thread_insts;
        tbp_follow_run(&totals->quirks, lanes, &run->counts);
    }
    return true;
}

static bool pass_warp_on(cutter *in, tbp_diag *diag)
{
    const tbp_trace_header *header = tbp_trace_header_of(in->trace);
    tbp_lanes lanes = {0};
    uint64_t count = 0;
    if (!in->runs.count)
        return true;

    mark_dropped(in);
    if (!check_barriers(in, diag) || !gather_kept(in, &lanes, &count, diag))
        return false;
    if (lanes.revived)
        tbp_mend_exits(header, tbp_grouped_columns(header), in->warp.text);
    in->cutting->take_warp(in->cutting->context, &in->warp, count);

    in->warps++;
    in->runs.count = in->text.count = 0;
    in->branch = (tbp_branch){0};
    return true;
}

static bool hold_run(void *context, tbp_trace_run run, tbp_diag *diag)
{
    cutter *in = context;
    const tbp_trace_header *header = tbp_trace_header_of(in->trace);
    bool is_new_block = run.lines->block.number != in->warp.block.number;
    if ((is_new_block || run.lines->warp != in->warp.warp) && !pass_warp_on(in, diag))
        return false;
    if (is_new_block)
        in->dropped_barriers.count = 0;
    if (!in->runs.count) {
        in->warp = *run.lines;
        tbp_line_prefix(header, run.lines, in->prefix);
    }

    tbp_back_edge edge = {0};
    tbp_span text = run.lines->text;
    size_t prefix = strlen(in->prefix);
    held_run held = {in->text.count, prefix + text.size + 1, *run.counts, .head = NO_EDGE};
    if (tbp_follow_branch(header, &in->branch, run, &edge))
        held.head = edge.head + edge.is_return;
    if (!TBP_PUSH(&in->runs, held, diag) || !TBP_RESERVE(&in->text, held.start + held.size, diag))
        return false;

    char *end =
        mempcpy(mempcpy(in->text.items + held.start, in->prefix, prefix), text.data, text.size);
    *end = '\n';
    in->text.count += held.size;
    return true;
}

/* Equal if they overlap. */
static int compare_stretches(const void *left, const void *right)
{
    const tbp_kept_lines *a = left, *b = right;
    if (a->block != b->block)
        return TBP_COMPARE(a->block, b->block);
    if (a->warp != b->warp)
        return TBP_COMPARE(a->warp, b->warp);
    return (a->lines.first > b->lines.last) - (a->lines.last < b->lines.first);
}

bool tbp_cut_iterations_of(tbp_trace *trace, tbp_loop_cutting *cutting, tbp_diag *diag)
{
    const tbp_trace_header *header = tbp_trace_header_of(trace);
    cutter in = {trace, .cutting = cutting};
    cutting->totals = (tbp_slice_totals){.blocks = header->blocks};
    cutting->kept.count = 0;
    bool ok = tbp_trace_visit_runs(trace, &(tbp_run_visitor){hold_run, .context = &in}, diag) &&
              pass_warp_on(&in, diag);
    free(in.dropped_barriers.items);
    free(in.text.items);
    free(in.runs.items);

    tbp_sort(cutting->kept.items, cutting->kept.count, sizeof(tbp_kept_lines), compare_stretches);
    return ok && (in.warps == header->blocks * header->warps_per_block ||
                  tbp_fail(diag,
                           "%s: some warp has no instructions, and the simulator would abort; is "
                           "the trace cut off?",
                           tbp_trace_name(trace)));
}

const tbp_kept_lines *tbp_find_kept(const tbp_loop_cutting *cutting, uint64_t block, uint64_t warp,
                                    uint64_t line)
{
    tbp_kept_lines wanted = {block, warp, .lines = {line, line}};
    return bsearch(&wanted, cutting->kept.items, cutting->kept.count, sizeof wanted,
                   compare_stretches);
}
