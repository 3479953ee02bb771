/* Decides, after each round of simulation, what more to simulate for a narrower interval. */
#ifndef TBP_ESTIMATE_ROUNDS_H
#define TBP_ESTIMATE_ROUNDS_H

#include "core/estimate/projection.h"
#include "core/plan/lookup.h"

typedef enum {
    TBP_ROUND_ADDED,   /* the plan has new jobs */
    TBP_ROUND_REACHED, /* the interval is narrow enough */
    TBP_ROUND_FLOORED, /* what is left is not sampling error */
    TBP_ROUND_SPENT,   /* there is nothing more that could be simulated */
} tbp_round_outcome;

/*
 * For a plan with an interval. Adds launches, longer windows or longer loops, by what the interval
 * is made of. Earlier slices keep their indexes and jobs. `profile` may be NULL, and then no
 * launches are added.
 */
bool tbp_plan_next_round(tbp_plan *plan, const tbp_profile *profile,
                         const tbp_projection *projection, double wanted_percent,
                         tbp_round_outcome *outcome, tbp_diag *diag);

/* The same for one kernel alone, to halve its sampling error. The outcome is never "reached". */
bool tbp_refine_kernel(tbp_plan *plan, const tbp_profile *profile, const tbp_projection *projection,
                       size_t kernel, tbp_round_outcome *outcome, tbp_diag *diag);

/* For an outcome that leaves the interval too wide. */
const char *tbp_why_rounds_end(const tbp_plan *plan, tbp_round_outcome outcome);

#endif
