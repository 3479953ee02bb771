/* Counters slow a program down, so they and its true durations come from two runs. */
#ifndef TBP_PROFILE_JOIN_H
#define TBP_PROFILE_JOIN_H

#include "core/profile/profile.h"

/*
 * The launches and times of `timed`, with all else that `counted` knows of them. Launches pair up
 * by function name and order, so `counted` may lack whole kernels; any other difference is an
 * error.
 */
tbp_profile *tbp_profile_join(const tbp_profile *counted, const tbp_profile *timed, tbp_diag *diag);

#endif
