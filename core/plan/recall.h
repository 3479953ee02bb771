/* Goes back from a plan to the settings and the clusters that it was made from. */
#ifndef TBP_PLAN_RECALL_H
#define TBP_PLAN_RECALL_H

#include "core/plan/plan.h"
#include "core/sampling/jitter.h"

/* Free the settings even after a failure. */
bool tbp_recall_settings(const tbp_plan *plan, const tbp_profile *profile, tbp_settings *settings,
                         tbp_diag *diag);

/* Plans again from recalled settings, for the GPU that they name. */
tbp_plan *tbp_plan_from_settings(const tbp_profile *profile, const tbp_settings *settings,
                                 tbp_diag *diag);

/*
 * A plan does not list its clusters' members, so they are worked out again. For an edited plan, or
 * another release's, a launch's cluster may have another representative; its members are still
 * alike.
 */
typedef struct {
    tbp_settings settings;
    tbp_study *study;
    tbp_sample *sample;
    const tbp_timed_works *timed;
} tbp_recalled;

/* Free it even after a failure. */
bool tbp_recall(const tbp_plan *plan, const tbp_profile *profile, tbp_recalled *recalled,
                tbp_diag *diag);
void tbp_recalled_free(tbp_recalled *recalled);

/* A launch's work, without the jitter of a measured duration. Above 0. */
double tbp_recalled_size(const tbp_recalled *recalled, size_t launch);

/*
 * The member of a launch's cluster that is most like it in size and grid and is a candidate, or
 * TBP_NONE. `is_candidate` is by launch.
 */
size_t tbp_find_stand_in(const tbp_recalled *recalled, size_t launch, const bool *is_candidate);

#endif
