/* A second round for the regions, windows and loop cuts that left most doubt in the first. */
#ifndef TBP_ESTIMATE_REFINE_H
#define TBP_ESTIMATE_REFINE_H

#include "core/estimate/projection.h"

/*
 * Appends, for each slice with such, one that simulates further into them, in a job of
 * its own. The old slice stays at its index, as warm-up, so that all earlier results still fit.
 * The projection no longer fits the plan afterwards.
 */
bool tbp_plan_refine(tbp_plan *plan, const tbp_projection *projection, tbp_diag *diag);

#endif
