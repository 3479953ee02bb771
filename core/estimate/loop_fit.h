/*
 * Extends a slice with shortened loops to its launch. The cache model has run both, so
 *
 *     T = t + b (M - m)
 *
 * where t is the slice's time, and M and m are the model's of the launch and the slice. The log's
 * progress curve gives real time over the model's, stage by stage (pace.h), and b is its mean over
 * the work that the stages stand for. A start is slow once only, so the first stages take the ratio
 * of those that follow. Without the model, time is taken to grow with the instructions.
 *
 * Five signs show that the slice may not run as its launch does, and each widens the interval.
 */
#ifndef TBP_ESTIMATE_LOOP_FIT_H
#define TBP_ESTIMATE_LOOP_FIT_H

#include "core/results/covariates.h"
#include "core/results/timings.h"

typedef struct {
    double share;             /* of its blocks' warp instructions that it ran */
    double cycles, deviation; /* of the launch, without its latency */
    double variance;          /* its part of the projection's; interval.c fills it in */

    /* The signs, as logarithms of ratios; NaN where they cannot be seen. */
    double drift;      /* of its time for an instruction, where that should be level */
    double crowding;   /* as tbp_crowding has it */
    double traffic;    /* between its L2 and DRAM traffic and the model's, whichever differs more */
    double unlikeness; /* of the model's launch and its slice scaled up, beyond the usual */
    double unevenness; /* as tbp_unevenness has it, beyond the usual */
} tbp_loop_fit;

/*
 * For a result from a log. `with_all_blocks` is its time once any skipped blocks are put back, with
 * their loops as short. `model` may be NULL.
 */
tbp_loop_fit tbp_fit_loops(const tbp_slice *slice, const tbp_timings *results, size_t index,
                           const tbp_slice_covariates *model, double with_all_blocks);

/* As a clause, the strongest sign that it has not settled; NULL if there is none. */
const char *tbp_loop_fit_doubt(const tbp_loop_fit *fit);

#endif
