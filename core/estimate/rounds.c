#include "core/estimate/rounds.h"

#include "core/estimate/refine.h"
#include "core/plan/recall.h"
#include "core/sampling/auto/by_hand.h"
#include "core/sampling/method.h"

#include <string.h>

/* In percent of the variance: a part that is smaller is not worth a round. */
static const double NOTABLE = 15;

/* Its settings, with the launches that are simulated already pinned. Free them even after a
 * failure. */
static bool pin_slices(const tbp_plan *plan, const tbp_profile *profile, tbp_settings *settings,
                       tbp_diag *diag)
{
    if (!tbp_recall_settings(plan, profile, settings, diag))
        return false;

    /* The pins hold what a kernel's own error has bought, and it may get more like any other. */
    for (size_t i = settings->overrides.count; i--;)
        if (settings->overrides.items[i].kind == TBP_KERNEL_ERROR)
            tbp_override_remove(settings, &settings->overrides.items[i]);

    settings->budget = settings->error = 0;
    for (const tbp_slice *slice = plan->slices.items; slice < TBP_END(&plan->slices); slice++)
        if (!slice->warmup &&
            !tbp_override_add(settings, (tbp_override){TBP_PIN, .subject = slice->launch}, diag))
            return false;
    return true;
}

static bool is_new_launch(const size_t *slice_of, const tbp_slice *slice)
{
    return !slice_of[slice->launch];
}

static size_t find_kernel(const tbp_plan *plan, const char *name)
{
    size_t kernel = 0;
    while (kernel + 1 < plan->kernels.count && strcmp(plan->kernels.items[kernel].name, name) != 0)
        kernel++;
    return kernel;
}

/* A launch that both have keeps its slice, in its new cluster. `slice_of` counts from 1. */
static bool merge(tbp_plan *plan, const tbp_plan *wider, size_t *slice_of, tbp_diag *diag)
{
    uint64_t first_job = 0;
    for (tbp_slice *slice = plan->slices.items; slice < TBP_END(&plan->slices); slice++) {
        first_job = TBP_MAX(first_job, slice->job + 1);
        slice->warmup = true;
    }

    for (const tbp_slice *more = wider->slices.items; more < TBP_END(&wider->slices); more++) {
        if (!is_new_launch(slice_of, more))
            continue;
        if (!TBP_PUSH(&plan->slices, (tbp_slice){0}, diag) ||
            !tbp_slice_copy(TBP_END(&plan->slices) - 1, more, diag))
            return false;

        tbp_slice *added = TBP_END(&plan->slices) - 1;
        added->job += first_job;
        added->kernel = find_kernel(plan, wider->kernels.items[more->kernel].name);
        slice_of[more->launch] = plan->slices.count;
    }

    for (const tbp_slice *more = wider->slices.items; more < TBP_END(&wider->slices); more++) {
        tbp_slice *slice = &plan->slices.items[slice_of[more->launch] - 1];
        slice->warmup = false;
        slice->weight = more->weight;
        slice->cluster = more->cluster;
        slice->cluster_launches = more->cluster_launches;
        slice->doubt = more->doubt;
        slice->doubt.like = slice_of[wider->slices.items[more->doubt.like].launch] - 1;
    }

    /* A slice that is no longer projected is like none. */
    for (tbp_slice *slice = plan->slices.items; slice < TBP_END(&plan->slices); slice++)
        if (slice->warmup)
            slice->doubt = (tbp_doubt){.like = slice_of[wider->slices.items[0].launch] - 1};
    return true;
}

/* Takes in the launches that these settings add, if there are any. */
static bool add_launches(tbp_plan *plan, const tbp_study *study, const tbp_settings *settings,
                         tbp_diag *diag)
{
    TBP_AUTOFREE size_t *slice_of = tbp_alloc(plan->profile_launches, sizeof *slice_of, diag);
    TBP_AUTOPTR(tbp_sample) sample = slice_of ? tbp_sample_new(study, settings, diag) : NULL;
    TBP_AUTOPTR(tbp_plan) wider = sample ? tbp_plan_new(sample, settings, diag) : NULL;
    if (!wider)
        return false;

    for (size_t i = 0; i < plan->slices.count; i++)
        if (!plan->slices.items[i].warmup)
            slice_of[plan->slices.items[i].launch] = i + 1;

    bool has_more = false;
    for (size_t i = 0; i < wider->slices.count; i++)
        has_more |= is_new_launch(slice_of, &wider->slices.items[i]);
    bool is_alike = wider->work == plan->work && wider->kernels.count == plan->kernels.count;
    return !has_more || !is_alike || merge(plan, wider, slice_of, diag);
}

/* Doubles the budget until it buys another launch. */
static bool widen_plan(tbp_plan *plan, const tbp_study *study, tbp_settings *settings,
                       tbp_diag *diag)
{
    double work = 0;
    for (const tbp_slice *slice = plan->slices.items; slice < TBP_END(&plan->slices); slice++)
        work += slice->warmup ? 0 : slice->work;

    size_t before = plan->slices.count;
    settings->budget = 100 * fmax(work, 1) / fmax((double)plan->work, 1);
    while (settings->budget < 100 && plan->slices.count == before) {
        settings->budget = fmin(2 * settings->budget, 100);
        if (!add_launches(plan, study, settings, diag))
            return false;
    }
    return true;
}

/* Splits each of the kernel's clusters. An error that any plan meets leaves the others as they are.
 */
static bool widen_kernel(tbp_plan *plan, const tbp_study *study, tbp_settings *settings,
                         const char *name, tbp_diag *diag)
{
    size_t kernel = 0;
    if (!tbp_pool_find(&study->profile->kernels, name, &kernel))
        return true;

    settings->error = 100;
    TBP_AUTOPTR(tbp_sample) sample = tbp_sample_new(study, settings, diag);
    if (!sample)
        return false;

    for (const tbp_cluster *one = sample->clusters.items; one < TBP_END(&sample->clusters); one++) {
        size_t drawn = one->kernel == kernel ? tbp_launch_to_split(study, one) : TBP_NONE;
        if (drawn != TBP_NONE &&
            !tbp_override_add(settings, (tbp_override){TBP_DRAW, .subject = drawn}, diag))
            return false;
    }
    return add_launches(plan, study, settings, diag);
}

static bool draw_more(tbp_plan *plan, const tbp_profile *profile, size_t kernel, tbp_diag *diag)
{
    TBP_AUTO(tbp_settings) settings = {0};
    if (!pin_slices(plan, profile, &settings, diag))
        return false;

    TBP_AUTOPTR(tbp_study) study = tbp_study_new(profile, &settings.gpu, &settings.selection, diag);
    if (!study)
        return false;
    return kernel == TBP_NONE
               ? widen_plan(plan, study, &settings, diag)
               : widen_kernel(plan, study, &settings, plan->kernels.items[kernel].name, diag);
}

/* For one of the plan's kernels, whose sources of error alone the projection has, or with TBP_NONE
 * for all. */
static bool add_round(tbp_plan *plan, const tbp_profile *profile, const tbp_projection *projection,
                      size_t kernel, tbp_round_outcome *outcome, tbp_diag *diag)
{
    tbp_error_source all = {0};
    for (const tbp_error_source *source = projection->sources.items;
         source < TBP_END(&projection->sources); source++)
        tbp_add_error_source(&all, source);

    bool doubts_launches = all.launches >= NOTABLE,
         doubts_slices = all.blocks + all.loops >= NOTABLE;
    *outcome = TBP_ROUND_FLOORED;
    if (!doubts_launches && !doubts_slices)
        return true;

    size_t before = plan->slices.count;
    if (doubts_slices && !tbp_plan_refine(plan, projection, diag))
        return false;

    bool can_draw =
        profile && !tbp_plan_is_trimmed(plan) && strcmp(plan->method, TBP_DEFAULT_METHOD) == 0;
    if (can_draw && doubts_launches && !draw_more(plan, profile, kernel, diag))
        return false;

    *outcome = plan->slices.count > before ? TBP_ROUND_ADDED : TBP_ROUND_SPENT;
    return true;
}

bool tbp_plan_next_round(tbp_plan *plan, const tbp_profile *profile,
                         const tbp_projection *projection, double wanted_percent,
                         tbp_round_outcome *outcome, tbp_diag *diag)
{
    *outcome = TBP_ROUND_REACHED;
    return tbp_half_width_percent(projection->cycles_low, projection->cycles_high,
                                  projection->cycles) <= wanted_percent ||
           add_round(plan, profile, projection, TBP_NONE, outcome, diag);
}

bool tbp_refine_kernel(tbp_plan *plan, const tbp_profile *profile, const tbp_projection *projection,
                       size_t kernel, tbp_round_outcome *outcome, tbp_diag *diag)
{
    TBP_AUTOFREE tbp_error_source *own = tbp_alloc(projection->sources.count, sizeof *own, diag);
    if (!own)
        return false;

    size_t count = 0;
    double share = 0;
    for (const tbp_error_source *source = projection->sources.items;
         source < TBP_END(&projection->sources); source++) {
        if (plan->slices.items[source->slice].kernel == kernel) {
            own[count++] = *source;
            share += tbp_error_share(source) / 100;
        }
    }
    for (tbp_error_source *one = own; one < own + count; one++)
        *one = (tbp_error_source){one->slice, one->launches / share, one->blocks / share,
                                  one->loops / share, one->cold_start / share};

    tbp_projection part = *projection; /* shares the rest, and only reads it */
    part.sources.items = own;
    part.sources.count = count;
    part.unsettled.count = 0;
    return add_round(plan, profile, &part, kernel, outcome, diag);
}

const char *tbp_why_rounds_end(const tbp_plan *plan, tbp_round_outcome outcome)
{
#define CANNOT_NARROW "the interval cannot narrow further: "
    if (outcome == TBP_ROUND_FLOORED)
        return CANNOT_NARROW "it is now mostly the allowance for what L2 starts with, which more "
                             "samples do not change";
    return tbp_plan_is_trimmed(plan) ? CANNOT_NARROW
               "the slices that matter cannot grow; plan more launches with --error, and trace them"
                                     : CANNOT_NARROW "the slices that matter cannot grow";
}
