#include "core/profile/times.h"

#include "core/profile/communication.h"
#include "core/profile/timeline.h"

static void add_up_lanes(const tbp_timeline *timeline, tbp_times *times)
{
    *times = (tbp_times){times->communication_ns, timeline->busy.total,
                         .span_ns = timeline->busy.until - timeline->busy.first};
    double busy = 0;
    for (const tbp_lane *gpu = timeline->gpus.items; gpu < TBP_END(&timeline->gpus); gpu++) {
        busy += (double)gpu->busy.total;
        times->gpus++;
        times->idle_ns += gpu->busy.until - gpu->busy.first - gpu->busy.total;
        times->exposed_ns += gpu->busy.total - gpu->computing.total;
        times->overlap_ns += gpu->duration_ns - gpu->busy.total;
    }
    for (const tbp_lane *lane = timeline->streams.items; lane < TBP_END(&timeline->streams); lane++)
        times->stream_overlap_ns =
            tbp_known(lane->stream)
                ? tbp_add(times->stream_overlap_ns, lane->duration_ns - lane->busy.total)
                : TBP_UNKNOWN;

    times->overlap_percent = 100 * (double)times->overlap_ns / fmax(busy, 1);
    times->stream_overlap_percent = 100 * tbp_real(times->stream_overlap_ns) / fmax(busy, 1);
}

bool tbp_total_times(const tbp_profile *profile, const bool *is_wanted, tbp_times *times,
                     tbp_diag *diag)
{
    TBP_AUTOFREE bool *communicates = tbp_mark_communication(profile, diag);
    if (!communicates)
        return false;

    uint64_t communication = tbp_has_column(profile, TBP_DURATION_NS) ? 0 : TBP_UNKNOWN;
    for (size_t launch = 0; launch < profile->launch_count; launch++)
        if (communicates[tbp_value(profile, launch, TBP_KERNEL)] &&
            (!is_wanted || is_wanted[launch]))
            communication = tbp_add(communication, tbp_value(profile, launch, TBP_DURATION_NS));

    *times = (tbp_times){communication, TBP_UNKNOWN, TBP_UNKNOWN, TBP_UNKNOWN, TBP_UNKNOWN,
                         TBP_UNKNOWN,   TBP_UNKNOWN, NAN,         NAN,         0};
    if (!tbp_has_timeline(profile))
        return true;

    TBP_AUTO(tbp_timeline) timeline = {0};
    if (!tbp_timeline_init(&timeline, profile, is_wanted, false, diag))
        return false;
    add_up_lanes(&timeline, times);
    return true;
}
