/*
 * A projection laid on the profile's own timeline, from the first launch that is selected to the
 * last.
 *
 * Each moment is stretched by the projected cycles over the measured time of the slowest launch
 * that ran then. Idle time and launches that are left out, such as communication, take as long as
 * they did. So launches overlap as they were profiled, and do not slow each other. Launch latency
 * is left out, since the profile's gaps hold it.
 */
#ifndef TBP_ESTIMATE_STRETCHING_H
#define TBP_ESTIMATE_STRETCHING_H

#include "core/sampling/selection.h"

/* In both, `cycles` is by launch, with NaN for one that is left out; the profile has a timeline. */

/* The cycles in a nanosecond at which those launches, together, would take as long as they did. */
double tbp_mean_clock(const tbp_profile *profile, const double *cycles);

/* Of the GPU that takes longest. */
bool tbp_stretch_timeline(const tbp_profile *profile, const tbp_selection *selection,
                          const double *cycles, double clock_ghz, double *total, tbp_diag *diag);

#endif
