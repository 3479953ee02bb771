/*
 * How wrong a projection may be. A plan says what error it expects of each launch and window that
 * it measures; the results show how far like ones really differ, and that rescales the expectation.
 *
 *     V = c_l sum(d t)^2 over launches + c_w sum(w d t)^2 over windows + (sum w k t)^2 + (e M)^2
 *
 * Here t is a measured time, d its expected deviation, w its launch's weight and k its allowance
 * for a cold start or for jumps. M is the cycles that the cache model added through the weights,
 * and e their error. A calibrated launch (calibration.h) has its own variance for its windows', and
 * each kernel's loop cuts (loop_fit.h) add the square of the sum of their deviations.
 * Each c is the mean square of the pairs' standardised differences, shrunk to 1 when there are few
 * pairs. The interval of the total T is T exp(+-q sqrt(V) / T), where q is Student's quantile at
 * Satterthwaite's (1946) degrees of freedom.
 */
#ifndef TBP_ESTIMATE_INTERVAL_H
#define TBP_ESTIMATE_INTERVAL_H

#include "core/estimate/projection.h"

/* Fills in the projection's interval and sources of error, if the plan's method has them. */
bool tbp_bound_projection(const tbp_plan *plan, tbp_projection *projection, tbp_diag *diag);

/*
 * Baseline over variant, both projected by one plan. Launches err alike in the two, so their errors
 * partly cancel. Those of windows do not: blocks that run in step on one drift apart on the other.
 */
tbp_bounded tbp_speedup(const tbp_plan *plan, const tbp_projection *baseline,
                        const tbp_projection *variant);

#endif
