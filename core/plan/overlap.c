#include "core/plan/overlap.h"

#include "core/profile/timeline.h"
#include "core/profile/times.h"

#include <stdio.h>

/* In percent; less is the rounding of a profiler's clock. */
static const double NOTABLE = 0.1;

static bool has_several_streams(const tbp_sample *sample)
{
    const tbp_profile *profile = sample->study->profile;
    for (size_t launch = 0; tbp_has_column(profile, TBP_STREAM) && launch < profile->launch_count;
         launch++)
        if (tbp_cluster_of(sample, launch) &&
            tbp_value(profile, launch, TBP_STREAM) !=
                tbp_value(profile, sample->clusters.items[0].representative, TBP_STREAM))
            return true;
    return false;
}

static void warn_of_overlap(tbp_times selected, tbp_times planned, tbp_diag *diag)
{
    char within[64] = "", among[64] = "";
    if (selected.stream_overlap_percent >= NOTABLE / 2)
        snprintf(within, sizeof within, " (%.1f%% within a stream)",
                 selected.stream_overlap_percent);
    if (planned.overlap_ns != selected.overlap_ns)
        snprintf(among, sizeof among, ", and the planned ones alone to %.1f%% more",
                 planned.overlap_percent);

    tbp_warn(
        diag,
        "launches overlapped: they add up to %.1f%% more than the time during which any ran%s%s; "
        "`project` gives their sum, and beside it the cycles on this timeline",
        selected.overlap_percent, within, among);
}

bool tbp_review_overlap(const tbp_sample *sample, tbp_diag *diag)
{
    const tbp_profile *profile = sample->study->profile;
    if (!tbp_has_timeline(profile)) {
        if (has_several_streams(sample))
            tbp_warn(diag, "the launches are in several streams and may have overlapped; the "
                           "projection adds them up as if they ran one at a time");
        return true;
    }

    tbp_times selected, planned;
    TBP_AUTOFREE bool *is_wanted = tbp_alloc(profile->launch_count, sizeof *is_wanted, diag);
    for (size_t launch = 0; is_wanted && launch < profile->launch_count; launch++)
        is_wanted[launch] = tbp_is_studied(sample->study, launch);
    if (!is_wanted || !tbp_total_times(profile, is_wanted, &selected, diag))
        return false;
    if (selected.overlap_percent < NOTABLE)
        return true;

    for (size_t launch = 0; launch < profile->launch_count; launch++)
        is_wanted[launch] = tbp_cluster_of(sample, launch);
    if (!tbp_total_times(profile, is_wanted, &planned, diag))
        return false;
    warn_of_overlap(selected, planned, diag);
    return true;
}
