/* The default method's expectation of error, applied to the clusters and regions of the paper's. */
#ifndef TBP_SAMPLING_AUTO_PREDICTION_H
#define TBP_SAMPLING_AUTO_PREDICTION_H

#include "core/sampling/prospect.h"
#include "core/sampling/settings.h"
#include "core/sampling/study.h"

/*
 * By kernel, what the thresholds would give; for the caller to free. It makes no sample, and after
 * the first call on a study takes a few hundredths of a second for a million launches.
 */
tbp_prospect *tbp_predict_thresholds(const tbp_study *study, const tbp_settings *settings,
                                     tbp_diag *diag);

#endif
