/* Follows one warp from run to run, to see where it goes back to the head of a loop. */
#ifndef TBP_TRACE_BACK_EDGE_H
#define TBP_TRACE_BACK_EDGE_H

#include "core/trace/runs.h"
#include "core/trace/scan.h"

#include <string.h>

/* The last taken branch or return, until its lanes go on. Zeroed, there is none. */
typedef struct {
    uint32_t lanes;
    bool is_return;
    bool may_be_next; /* the last line jumped, exited or joined */
    uint64_t pc;
} tbp_branch;

/* It ends the passes of all loops behind its target, which is a loop's head unless it returns. */
typedef struct {
    uint64_t head, branch;
    bool is_return;
} tbp_back_edge;

static inline const char *tbp_last_line(tbp_span text)
{
    const char *newline = memrchr(text.data, '\n', text.size);
    return newline ? newline + 1 : text.data;
}

static inline uint64_t tbp_pc_of_line(const tbp_trace_header *header, const char *line)
{
    uint64_t pc = 0;
    tbp_scan_skip(&line, header->has_line_numbers != 0);
    tbp_scan_hex(&line, &pc);
    return pc;
}

/*
 * Whether the warp has come to this run by a back edge. Only a jump counts, since a warp also goes
 * back when it turns to other lanes. Those that leave a divergent loop may run first, up to an EXIT
 * or a join.
 */
static inline bool tbp_follow_branch(const tbp_trace_header *header, tbp_branch *last,
                                     tbp_trace_run run, tbp_back_edge *edge)
{
    const tbp_run_counts *counts = run.counts;
    bool is_back = false;
    if (last->lanes && counts->warp_insts &&
        (counts->active_lanes & last->lanes || (!counts->active_lanes && last->may_be_next))) {
        *edge = (tbp_back_edge){tbp_pc_of_line(header, run.lines->text.data), last->pc,
                                last->is_return};
        is_back = edge->head <= edge->branch;
        if (is_back || counts->active_lanes)
            last->lanes = 0;
    }

    if (counts->warp_insts)
        last->may_be_next = counts->exiting_lanes || counts->joins;
    if (counts->jumping_lanes)
        *last =
            (tbp_branch){counts->jumping_lanes, counts->returns, true,
                         tbp_pc_of_line(header, tbp_last_line(run.lines->text)) & TBP_COUNT_MAX};
    return is_back;
}

#endif
