#include "core/estimate/rounds.h"

#include "core/estimate/refine.h"
#include "core/plan/recall.h"
#include "core/plan/stamp.h"
#include "core/sampling/method.h"

#include <string.h>

/* In percent of the variance: a part that is smaller is not worth a round. */
static const double NOTABLE = 15;

bool tbp_plan_extends(const tbp_plan *later, const tbp_plan *earlier)
{
    if (later->slices.count < earlier->slices.count || later->work != earlier->work)
        return false;

    for (size_t i = 0; i < earlier->slices.count; i++)
        if (tbp_slice_key(later, i) != tbp_slice_key(earlier, i) ||
            later->slices.items[i].job != earlier->slices.items[i].job)
            return false;
    return true;
}

/* The same settings with a larger budget, and the launches that are simulated already pinned. */
static tbp_plan *plan_wider(const tbp_plan *plan, const tbp_profile *profile, double budget,
                            tbp_diag *diag)
{
    TBP_AUTO(tbp_settings) settings = {0};
    bool ok = tbp_recall_settings(plan, profile, &settings, diag);
    for (const tbp_slice *slice = plan->slices.items; ok && slice < TBP_END(&plan->slices); slice++)
        if (!slice->warmup)
            ok = tbp_override_add(&settings, (tbp_override){TBP_PIN, .subject = slice->launch},
                                  diag);
    settings.budget = budget;
    settings.error = 0;
    return ok ? tbp_plan_from_settings(profile, &settings, diag) : NULL;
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

/* Doubles the budget until it buys another launch. */
static bool add_launches(tbp_plan *plan, const tbp_profile *profile, tbp_diag *diag)
{
    TBP_AUTOFREE size_t *slice_of = tbp_alloc(plan->profile_launches, sizeof *slice_of, diag);
    if (!slice_of)
        return false;

    double work = 0;
    for (size_t i = 0; i < plan->slices.count; i++)
        if (!plan->slices.items[i].warmup) {
            slice_of[plan->slices.items[i].launch] = i + 1;
            work += plan->slices.items[i].work;
        }

    for (double budget = 100 * fmax(work, 1) / fmax((double)plan->work, 1); budget < 100;) {
        budget = fmin(2 * budget, 100);
        TBP_AUTOPTR(tbp_plan) wider = plan_wider(plan, profile, budget, diag);
        if (!wider)
            return false;

        bool has_more = false;
        for (size_t i = 0; i < wider->slices.count; i++)
            has_more |= is_new_launch(slice_of, &wider->slices.items[i]);
        if (has_more && wider->work == plan->work && wider->kernels.count == plan->kernels.count)
            return merge(plan, wider, slice_of, diag);
    }
    return true;
}

bool tbp_plan_next_round(tbp_plan *plan, const tbp_profile *profile,
                         const tbp_projection *projection, double wanted_percent,
                         tbp_round_outcome *outcome, tbp_diag *diag)
{
    *outcome = TBP_ROUND_REACHED;
    if (tbp_half_width_percent(projection->cycles_low, projection->cycles_high,
                               projection->cycles) <= wanted_percent)
        return true;

    double launches = 0, blocks = 0;
    for (const tbp_error_source *source = projection->sources.items;
         source < TBP_END(&projection->sources); source++) {
        launches += source->launches;
        blocks += source->blocks + source->loops;
    }
    *outcome = TBP_ROUND_FLOORED;
    if (launches < NOTABLE && blocks < NOTABLE)
        return true;

    size_t before = plan->slices.count;
    if (blocks >= NOTABLE && !tbp_plan_refine(plan, projection, diag))
        return false;

    bool can_draw =
        profile && !tbp_plan_is_trimmed(plan) && strcmp(plan->method, TBP_DEFAULT_METHOD) == 0;
    if (can_draw && launches >= NOTABLE && !add_launches(plan, profile, diag))
        return false;

    *outcome = plan->slices.count > before ? TBP_ROUND_ADDED : TBP_ROUND_SPENT;
    return true;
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
