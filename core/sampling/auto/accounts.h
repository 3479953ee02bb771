/* Opening the accounts that the default method spends on, and what they add up to. */
#ifndef TBP_SAMPLING_AUTO_ACCOUNTS_H
#define TBP_SAMPLING_AUTO_ACCOUNTS_H

#include "core/sampling/auto/aim.h"
#include "core/sampling/auto/spending.h"
#include "core/sampling/picks.h"

/*
 * Opens one for each group of a kernel or, with TBP_NONE, of all, and makes the least draws.
 * Clusters in which every launch would abort go to `unsimulable`, which may be NULL. The settings
 * must outlive the spending; free that even after a failure.
 */
bool tbp_start_spending(tbp_spending *spending, const tbp_study *study,
                        const tbp_settings *settings, size_t kernel, tbp_picking *unsimulable,
                        tbp_diag *diag);

/* That of the spending's settings as they are now. */
tbp_aim tbp_aim_of_spending(const tbp_spending *spending);

/* Adds each account to its kernel's prospect. */
void tbp_add_prospects(const tbp_spending *spending, tbp_prospect *kernels);

/* For a kernel that aims at an error of its own. They share the overrides, and only read them. */
static inline tbp_settings tbp_aiming_at(const tbp_settings *settings, double error)
{
    tbp_settings own = *settings;
    own.budget = 0;
    own.error = error;
    return own;
}

#endif
