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

void tbp_review_overlap(const tbp_profile *profile, tbp_range launches, tbp_diag *diag)
{
    size_t overlapping = 0, ends_last = launches.first;
    bool has_streams = false, has_times = tbp_known(end_of(profile, launches.first));
    for (size_t launch = launches.first + 1; launch <= launches.last; launch++) {
        has_streams |=
            tbp_value(profile, launch, TBP_STREAM) != tbp_value(profile, launch - 1, TBP_STREAM);
        has_times &= tbp_known(end_of(profile, launch));
        overlapping += has_times && overlap(profile, launch, ends_last);
        if (end_of(profile, launch) > end_of(profile, ends_last))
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
