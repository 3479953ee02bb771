/*
 * Finds a launch's loops while its runs stream by, from the back edges alone. Private to tally.c.
 *
 * A pass lasts until the warp goes back to a lower address: to the head of an enclosing loop, or to
 * its caller, as functions lie behind their kernel. Where a pass begins and ends cannot be seen, so
 * its first and last iterations are taken to be as long as the others.
 */
#ifndef TBP_TRACE_LOOP_FINDER_H
#define TBP_TRACE_LOOP_FINDER_H

#include "core/profile/loops.h"
#include "core/trace/back_edge.h"

/* What a warp has run so far, or between two back edges. */
typedef struct {
    uint64_t insts;
    uint32_t barriers, address_sum, polls, waits;
} tbp_warp_course;

/* One warp in one loop. */
typedef struct {
    size_t loop;
    uint64_t trips; /* of the present pass, or 0 */
    tbp_warp_course at_edge, iteration;
    uint64_t barrier_key; /* of the barriers that it had passed at each back edge */
    uint32_t barriers_before;
    bool has_barriers, has_returned;
} tbp_loop_visit;

/* Zeroed, it is at the warp's start. */
typedef struct {
    tbp_branch branch;
    tbp_warp_course course;
    TBP_VECTOR(tbp_loop_visit) visits;
} tbp_warp_loops;

/* Starts with only the header set. */
typedef struct {
    const tbp_trace_header *header;
    tbp_loops loops; /* as they turned up, and with only their inner iterations' instructions */
} tbp_loop_finder;

bool tbp_finder_follow(tbp_loop_finder *finder, tbp_warp_loops *warp, tbp_trace_run run,
                       tbp_diag *diag);

/* For two warps of a block that has ended: marks the loops of `one` that `other` does not match. */
void tbp_finder_compare(tbp_loop_finder *finder, const tbp_warp_loops *one,
                        const tbp_warp_loops *other);

/* After the last block, of a launch with so many warp instructions. */
void tbp_finder_finish(tbp_loop_finder *finder, uint64_t warp_insts);

#endif
