#include "core/estimate/stretching.h"

#include "core/profile/timeline.h"

typedef struct {
    uint64_t end;
    double rate; /* cycles in a nanosecond */
} running_launch;

/* One GPU's timeline, walked up to `now`. */
typedef struct {
    TBP_VECTOR(running_launch) running;
    uint64_t now;
    double clock_ghz, cycles;
} walk;

double tbp_mean_clock(const tbp_profile *profile, const double *cycles)
{
    double all_cycles = 0, all_time = 0;
    for (size_t launch = 0; launch < profile->launch_count; launch++) {
        if (!isnan(cycles[launch])) {
            all_cycles += cycles[launch];
            all_time += (double)tbp_value(profile, launch, TBP_DURATION_NS);
        }
    }
    return all_cycles / fmax(all_time, 1);
}

static void walk_to(walk *on, uint64_t time)
{
    while (on->now < time) {
        uint64_t next = time;
        double rate = 0;
        size_t kept = 0;
        for (const running_launch *one = on->running.items; one < TBP_END(&on->running); one++) {
            if (one->end <= on->now)
                continue;
            next = TBP_MIN(next, one->end);
            rate = fmax(rate, one->rate);
            on->running.items[kept++] = *one;
        }

        on->running.count = kept;
        on->cycles += (kept ? rate : on->clock_ghz) * (double)(next - on->now);
        on->now = next;
    }
}

/* A launch is of no use beside one that is slower and ends later, so few are ever kept. */
static bool start_launch(walk *on, running_launch added, tbp_diag *diag)
{
    size_t kept = 0;
    for (const running_launch *one = on->running.items; one < TBP_END(&on->running); one++)
        if (one->end >= added.end && one->rate >= added.rate)
            return true;
    for (const running_launch *one = on->running.items; one < TBP_END(&on->running); one++)
        if (one->end > added.end || one->rate > added.rate)
            on->running.items[kept++] = *one;

    on->running.count = kept;
    return TBP_PUSH(&on->running, added, diag);
}

static bool walk_gpu(const tbp_profile *profile, const double *cycles, const uint32_t *starts,
                     const tbp_lane *gpu, walk *on, tbp_diag *diag)
{
    for (const uint32_t *start = starts; start < starts + profile->launch_count; start++) {
        size_t launch = *start;
        double duration = (double)tbp_value(profile, launch, TBP_DURATION_NS);
        if (!tbp_is_on_gpu(gpu, profile, launch))
            continue;

        walk_to(on, TBP_MIN(tbp_value(profile, *start, TBP_START_NS), gpu->busy.until));
        running_launch added = {tbp_end_of(profile, launch),
                                isnan(cycles[launch]) ? on->clock_ghz : cycles[launch] / duration};
        if (duration == 0)
            on->cycles += isnan(cycles[launch]) ? 0 : cycles[launch];
        else if (tbp_value(profile, *start, TBP_START_NS) < gpu->busy.until &&
                 !start_launch(on, added, diag))
            return false;
    }
    walk_to(on, gpu->busy.until);
    return true;
}

bool tbp_stretch_timeline(const tbp_profile *profile, const tbp_selection *selection,
                          const double *cycles, double clock_ghz, double *total, tbp_diag *diag)
{
    TBP_AUTOFREE bool *is_selected = tbp_alloc(profile->launch_count, sizeof *is_selected, diag);
    for (size_t launch = 0; is_selected && launch < profile->launch_count; launch++)
        is_selected[launch] = tbp_is_selected(selection, profile, launch);

    TBP_AUTO(tbp_timeline) covered = {0};
    if (!is_selected || !tbp_timeline_init(&covered, profile, is_selected, false, diag))
        return false;

    TBP_AUTOFREE uint32_t *starts = tbp_start_order(profile, diag);
    bool ok = starts != NULL;
    *total = 0;
    for (const tbp_lane *gpu = covered.gpus.items; ok && gpu < TBP_END(&covered.gpus); gpu++) {
        walk on = {.now = gpu->busy.first, .clock_ghz = clock_ghz};
        ok = walk_gpu(profile, cycles, starts, gpu, &on, diag);
        *total = fmax(*total, on.cycles);
        free(on.running.items);
    }
    return ok;
}
