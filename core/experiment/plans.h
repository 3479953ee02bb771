/*
 * The plans of one benchmark. Configurations that hold as many blocks at once share one, so that
 * their results can be compared slice by slice.
 */
#ifndef TBP_EXPERIMENT_PLANS_H
#define TBP_EXPERIMENT_PLANS_H

#include "core/plan/plan.h"
#include "core/tracer/numbering.h"

/* Zeroed, it is empty. The plans stay at their addresses. */
typedef TBP_VECTOR(tbp_plan *) tbp_plans;

/*
 * Takes over the plan, and passes a NULL one on. If it refines one that is held, or the other way
 * round, the two become the longer. Gives what is held.
 */
tbp_plan *tbp_plans_hold(tbp_plans *plans, tbp_plan *plan, tbp_diag *diag);
void tbp_plans_free(tbp_plans *plans);

bool tbp_plan_fits(const tbp_plan *plan, const tbp_gpu *gpu);

/* Whether `saved` could have been made from `first`, by this release or another. */
bool tbp_plan_stems_from(const tbp_plan *saved, const tbp_plan *first);

/* The plan for another GPU, from the first one or its settings. */
tbp_plan *tbp_plan_for_gpu(const tbp_plan *first, const tbp_profile *profile,
                           const tbp_tracing *tracing, const tbp_gpu *gpu, tbp_diag *diag);

#endif
