/* Calibrates the analytical model on a plan's results, kernel by kernel. */
#ifndef TBP_ESTIMATE_LESSONS_H
#define TBP_ESTIMATE_LESSONS_H

#include "core/estimate/projection.h"
#include "core/model/outlook.h"

/*
 * By the profile's kernel, for the caller to free. `simulated` is the GPU that gave the results.
 * A kernel without a slice learns nothing.
 */
tbp_lesson *tbp_learn_lessons(const tbp_profile *profile, const tbp_plan *plan,
                              const tbp_timings *results, const tbp_projection *projection,
                              const tbp_parameters *simulated, tbp_diag *diag);

#endif
