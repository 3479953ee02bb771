/* A sweep's results from the analytical model, in place of a simulator. */
#ifndef TBP_SWEEP_MODELLED_H
#define TBP_SWEEP_MODELLED_H

#include "core/model/outlook.h"
#include "core/sweep/sweep.h"

/* Predicts the plan's launches whole, and weighs them as a projection does. */
bool tbp_sweep_model(tbp_sweep *sweep, const tbp_plan *plan, const tbp_profile *profile,
                     const tbp_parameters *base, const tbp_lesson *lessons, tbp_prediction *weakest,
                     tbp_diag *diag);

#endif
