/*
 * A partial slice is extended to its launch by scheduling: all blocks are dispatched in order, the
 * simulated ones with their own durations and the skipped ones at their region's or the windows'
 * rate. Only the difference from scheduling the slice alone is added to its length, so launch
 * latency and the final drain count once. Where the cache model has run the launch, its calibrated
 * times take the place of the windows' rate. Shortened loops are extended as loop_fit.h says.
 */
#ifndef TBP_ESTIMATE_EXTENSION_H
#define TBP_ESTIMATE_EXTENSION_H

#include "core/estimate/projection.h"

/* Fills in the projection's cycles of one slice, whose result has been checked. `model` may be
 * NULL. */
bool tbp_extend_slice(const tbp_plan *plan, const tbp_timings *results, const tbp_covariates *model,
                      size_t index, tbp_projection *projection, tbp_diag *diag);

#endif
