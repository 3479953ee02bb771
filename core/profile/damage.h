/* Checks a profile's times against each other, since profilers lose and garble some without a word.
 */
#ifndef TBP_PROFILE_DAMAGE_H
#define TBP_PROFILE_DAMAGE_H

#include "core/profile/profile.h"

/* Makes unknown the durations that cannot be right, and notes them. For a profile that nobody
 * shares yet. */
bool tbp_review_times(tbp_profile *profile, tbp_diag *diag);

#endif
