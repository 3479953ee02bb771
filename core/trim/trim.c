#include "core/trim/trim.h"

#include "core/plan/recall.h"
#include "core/sampling/auto/shortening.h"
#include "core/sampling/auto/trimming.h"
#include "core/trim/gather.h"

#include <inttypes.h>
#include <string.h>

/* Counts that agree this well are of the same instructions; PTX and SASS do not. */
static const double SAME_COUNTS = 1e-3;
/* But they are within this factor of each other. */
static const double SAME_LAUNCH = 4;

/* Blocks that were chosen on other counts, or for another GPU, are chosen anew. */
static bool make_whole(tbp_plan *plan, tbp_diag *diag)
{
    for (tbp_slice *slice = plan->slices.items; slice < TBP_END(&plan->slices); slice++) {
        if (slice->warmup && !tbp_slice_is_whole(slice))
            return tbp_fail(diag,
                            "the plan has been refined; trim the one that it was refined from");
        slice->work /= tbp_slice_share(slice);
        if (!tbp_slice_lay_out(slice, &(tbp_layout){0}, diag))
            return false;
    }
    return true;
}

/* The defaults, with what the user has forced. Launch i of the counted profile is slice i. */
static bool settings_for(const tbp_plan *plan, const tbp_profile *profile,
                         const tbp_profile *counted, tbp_settings *settings, tbp_diag *diag)
{
    TBP_AUTO(tbp_settings) first = {0};
    bool ok = tbp_settings_init(settings, counted, diag) &&
              tbp_recall_settings(plan, profile, &first, diag);
    settings->seed = plan->seed;
    settings->gpu = plan->gpu;
    settings->keeps_loops = plan->keeps_loops;

    for (size_t i = 0; ok && i < plan->slices.count; i++) {
        const tbp_slice *slice = &plan->slices.items[i];
        if (slice->warmup)
            ok = tbp_override_add(settings, (tbp_override){TBP_FORCE, .subject = i}, diag);
        for (const tbp_override *one = first.overrides.items; ok && one < TBP_END(&first.overrides);
             one++) {
            tbp_override moved = *one;
            moved.subject = i;
            if (one->kind >= TBP_FORCE && one->kind <= TBP_ITERATIONS &&
                one->subject == slice->launch)
                ok = tbp_override_add(settings, moved, diag);
        }
    }
    return ok;
}

static bool take_trimmed(tbp_plan *plan, size_t index, const tbp_profile *counted,
                         const tbp_trimmed_launch *trimmed, tbp_diag *diag)
{
    tbp_slice *slice = &plan->slices.items[index];
    tbp_slice profiled = *slice;
    tbp_slice_describe(slice, counted, index, &plan->gpu);
    slice->launch = profiled.launch;
    slice->place = profiled.place;
    slice->source_id = tbp_value(counted, index, TBP_SOURCE_ID);
    slice->cold_start = plan->has_interval ? trimmed->cold_start : 0;

    /* IPC then rests on the simulator's counts. */
    double ratio = tbp_real(profiled.warp_insts) / tbp_real(slice->warp_insts);
    if (!(fabs(ratio - 1) <= SAME_COUNTS)) {
        tbp_plan_kernel *kernel = &plan->kernels.items[slice->kernel];
        kernel->thread_insts = kernel->warp_insts = TBP_UNKNOWN;
    }

    if (ratio > SAME_LAUNCH || ratio < 1 / SAME_LAUNCH)
        tbp_warn(diag,
                 "launch %" PRIu64 " has %" PRIu64 " warp instructions in the profile but %" PRIu64
                 " in its trace; is that of another launch or input?",
                 slice->launch, profiled.warp_insts, slice->warp_insts);

    if (!tbp_slice_lay_out(slice, &trimmed->layout, diag))
        return false;
    slice->work *= tbp_slice_share(slice);
    return true;
}

static bool cut_blocks(tbp_plan *plan, const tbp_study *study, const tbp_settings *settings,
                       tbp_diag *diag)
{
    size_t count = plan->slices.count;
    TBP_AUTOFREE tbp_trimmed_launch *launches = tbp_alloc(count, sizeof *launches, diag);
    if (!launches)
        return false;

    tbp_program_size program = {.work = (double)plan->work};
    for (size_t i = 0; i < count; i++) {
        const tbp_slice *slice = &plan->slices.items[i];
        launches[i].work = slice->work;
        if (slice->warmup)
            continue;
        launches[i].weight = slice->weight;
        launches[i].deviation = slice->doubt.deviation;
        program.launches += slice->cluster_launches;
    }

    bool ok = tbp_trim_launches(study, settings, program, launches, &plan->predicted_width, diag);
    if (!plan->has_interval)
        plan->predicted_width = NAN; /* the first stage's part of it is not in the slices */
    for (size_t i = 0; i < count; i++) {
        ok = ok && take_trimmed(plan, i, study->profile, &launches[i], diag);
        tbp_layout_free(&launches[i].layout);
    }
    return ok;
}

/* A launch that was not traced is taken to touch as much as its kernel's largest that was. */
static bool share_jobs(tbp_plan *plan, const tbp_profile *profile, const tbp_profile *counted,
                       tbp_diag *diag)
{
    for (size_t i = 0; i < plan->slices.count; i++)
        if (plan->slices.items[i].warmup)
            return true; /* someone has laid the jobs out by hand */

    size_t kernels = profile->kernels.strings.count;
    TBP_AUTOFREE uint64_t *largest = tbp_alloc(kernels, sizeof *largest, diag);
    if (!largest)
        return false;

    for (size_t kernel = 0; kernel < kernels; kernel++)
        largest[kernel] = TBP_UNKNOWN;
    for (size_t i = 0; i < plan->slices.count; i++) {
        uint64_t *most = &largest[tbp_value(profile, plan->slices.items[i].launch, TBP_KERNEL)];
        *most = TBP_MAX(tbp_known_or(*most, 0), tbp_value(counted, i, TBP_FOOTPRINT));
    }

    TBP_AUTO(tbp_series) footprints = {0};
    bool ok = true;
    for (size_t launch = 0; ok && launch < profile->launch_count; launch++)
        ok = tbp_series_set(&footprints, launch, largest[tbp_value(profile, launch, TBP_KERNEL)],
                            diag);
    for (size_t i = 0; ok && i < plan->slices.count; i++)
        ok = tbp_series_set(&footprints, plan->slices.items[i].launch,
                            tbp_value(counted, i, TBP_FOOTPRINT), diag);

    tbp_plan_share_jobs(plan, &footprints);
    return ok;
}

/*
 * Drops the first stage's warnings about missing block counts and the old target, which no longer
 * hold.
 */
static bool review(tbp_plan *plan, const tbp_profile *counted, tbp_diag *diag)
{
    tbp_pool kept = {0};
    bool ok = true;
    for (size_t i = 0, number; ok && i < plan->warnings.strings.count; i++) {
        const char *warning = plan->warnings.strings.items[i];
        if (!strstr(warning, TBP_LACKS_BLOCKS) && !strstr(warning, TBP_DOES_NOT_FIT))
            ok = tbp_pool_add(&kept, warning, &number, diag);
    }
    tbp_pool_free(&plan->warnings);
    plan->warnings = kept;

    tbp_diag found = {0};
    for (size_t i = 0; ok && !plan->keeps_loops && i < plan->slices.count && !*found.error; i++)
        if (!tbp_check_long_loops(counted, i, plan->slices.items[i].launch, &found))
            ok = tbp_pool_add(&plan->warnings, found.error, &(size_t){0}, diag);

    for (size_t i = 0; ok && i < plan->slices.count; i++)
        if (!tbp_check_fit(counted, i, plan->slices.items[i].launch, &plan->gpu, diag))
            return tbp_pool_add(&plan->warnings, diag->error, &(size_t){0}, diag);
    return ok;
}

static bool trim_counted(tbp_plan *plan, const tbp_profile *profile, const tbp_profile *counted,
                         const tbp_trim_order *order, tbp_diag *diag)
{
    TBP_AUTO(tbp_settings) settings = {0};
    TBP_AUTOPTR(tbp_study) study = NULL;
    if (settings_for(plan, profile, counted, &settings, diag))
        study = tbp_study_new(counted, &plan->gpu, &settings.selection, diag);
    settings.budget = plan->trim_budget = order->budget;
    settings.error = plan->trim_error = order->error;

    return study && cut_blocks(plan, study, &settings, diag) &&
           share_jobs(plan, profile, counted, diag) && review(plan, counted, diag);
}

bool tbp_trim_plan(tbp_plan *plan, const tbp_profile *profile, const tbp_trim_order *order,
                   char **next, tbp_diag *diag)
{
    *next = NULL;
    if ((order->loops && !tbp_parse_loops(order->loops, &plan->keeps_loops, diag)) ||
        !make_whole(plan, diag))
        return false;
    TBP_AUTOPTR(tbp_profile) counted = tbp_gather_traces(plan, profile, order, next, diag);
    if (!counted)
        return false;

    if (order->gpu)
        plan->gpu = *order->gpu;
    return *next || trim_counted(plan, profile, counted, order, diag);
}
