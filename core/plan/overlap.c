#include "core/plan/overlap.h"

static uint64_t end_of(const tbp_profile *profile, size_t launch)
{
    return tbp_add(tbp_value(profile, launch, TBP_START_NS),
                   tbp_value(profile, launch, TBP_DURATION_NS));
}

static bool overlap(const tbp_profile *profile, size_t a, size_t b)
{
    uint64_t stream = tbp_value(profile, a, TBP_STREAM);
    return (!tbp_known(stream) || stream != tbp_value(profile, b, TBP_STREAM)) &&
           tbp_value(profile, a, TBP_START_NS) < end_of(profile, b) &&
           tbp_value(profile, b, TBP_START_NS) < end_of(profile, a);
}

void tbp_review_overlap(const tbp_sample *sample, tbp_diag *diag)
{
    const tbp_profile *profile = sample->study->profile;
    size_t overlapping = 0, ends_last = TBP_NONE;
    bool has_streams = false, has_times = true;
    if (!profile->columns[TBP_STREAM] && !profile->columns[TBP_START_NS])
        return;
    for (size_t launch = 0; launch < profile->launch_count; launch++) {
        if (!tbp_cluster_of(sample, launch))
            continue;
        has_times &= tbp_known(end_of(profile, launch));
        if (ends_last != TBP_NONE) {
            has_streams |=
                tbp_value(profile, launch, TBP_STREAM) != tbp_value(profile, ends_last, TBP_STREAM);
            overlapping += has_times && overlap(profile, launch, ends_last);
        }
        if (ends_last == TBP_NONE || end_of(profile, launch) > end_of(profile, ends_last))
            ends_last = launch;
    }
    if (overlapping)
        tbp_warn(diag,
                 "%zu launches overlapped an earlier one in another stream; the projection adds "
                 "launches up as if they ran one at a time",
                 overlapping);
    else if (has_streams && !has_times)
        tbp_warn(diag, "the launches are in several streams and may have overlapped; the "
                       "projection adds them up as if they ran one at a time");
}
