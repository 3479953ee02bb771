/* Questions about thresholds: what would another value give, and which value gives what I want? */
#ifndef TBP_SAMPLING_METHODS_THRESHOLDS_H
#define TBP_SAMPLING_METHODS_THRESHOLDS_H

#include "core/sampling/sample.h"

/* One threshold, for one kernel or, with TBP_NONE, for all that have none of their own. */
typedef struct {
    tbp_threshold threshold;
    size_t kernel;
} tbp_knob;

double tbp_knob_value(const tbp_settings *settings, tbp_knob knob);
/* This also switches to the paper's method. */
bool tbp_knob_set(tbp_settings *settings, tbp_knob knob, double value, tbp_diag *diag);

/* Of the whole plan, with the knob at that value. */
bool tbp_prospect_at(const tbp_study *study, const tbp_settings *settings, tbp_knob knob,
                     double value, tbp_prospect *total, tbp_diag *diag);

/*
 * The nearest value above (direction 1) or below (-1) at which other launches or blocks are
 * simulated, written with few digits. NaN when there is none.
 */
bool tbp_next_change(const tbp_study *study, const tbp_settings *settings, tbp_knob knob,
                     int direction, double *value, tbp_diag *diag);

/*
 * The paper's method knows no budget, so this turns one into thresholds: all three scaled together,
 * to the tightest whose sample is within it. Other settings stay as they are.
 */
bool tbp_fit_budget(const tbp_study *study, tbp_settings *settings, tbp_diag *diag);

#endif
