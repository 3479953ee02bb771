#include "core/experiment/plans.h"

#include "core/plan/lookup.h"
#include "core/plan/recall.h"
#include "core/plan/target.h"
#include "core/sampling/method.h"
#include "core/trim/trim.h"

#include <string.h>

static const double SAVED_PRECISION = 1e-6;

static tbp_plan *plan_again(const tbp_plan *first, const tbp_profile *profile, const tbp_gpu *gpu,
                            tbp_diag *diag)
{
    TBP_AUTO(tbp_settings) settings = {0};
    bool ok = tbp_recall_settings(first, profile, &settings, diag);
    settings.gpu = *gpu;
    return ok ? tbp_plan_from_settings(profile, &settings, diag) : NULL;
}

/* Only settings carry over to another GPU, and the report is to say so if the plan had more. */
static tbp_plan *plan_anew(const tbp_plan *first, const tbp_profile *profile, const tbp_gpu *gpu,
                           tbp_diag *diag)
{
    TBP_AUTOPTR(tbp_plan) unedited = plan_again(first, profile, &first->gpu, diag);
    tbp_plan *plan = unedited ? plan_again(first, profile, gpu, diag) : NULL;
    bool is_same = plan && tbp_plan_extends(first, unedited);
    for (size_t i = 0;
         is_same && first->slices.count == unedited->slices.count && i < first->slices.count; i++)
        is_same = fabs(first->slices.items[i].weight / unedited->slices.items[i].weight - 1) <
                  SAVED_PRECISION;

    if (!plan || is_same ||
        tbp_pool_add(&plan->warnings,
                     "the plan is not what its settings give, as after an edit to its file; a "
                     "configuration of another size "
                     "is planned from the settings alone, so its speed-up mixes the two",
                     &(size_t){0}, diag))
        return plan;
    tbp_plan_free(plan);
    return NULL;
}

/*
 * A trimmed plan has traces only of its own launches, so another GPU keeps those and cuts them
 * anew.
 */
static tbp_plan *trim_again(const tbp_plan *first, const tbp_profile *profile,
                            const tbp_tracing *tracing, const tbp_gpu *gpu, tbp_diag *diag)
{
    TBP_AUTOFREE char *next = NULL;
    tbp_plan *plan = tbp_plan_copy(first, diag);
    tbp_trim_order order = {*tracing, gpu, .budget = first->trim_budget,
                            .error = first->trim_error};
    bool ok = plan && tbp_trim_plan(plan, profile, &order, &next, diag);
    if (ok && next)
        ok = tbp_fail(diag, "traces that the plan needs are gone; trim it again");
    if (ok)
        return plan;

    tbp_plan_free(plan);
    return NULL;
}

/*
 * A default plan that was chosen by durations is the same for any GPU. It is reused, since only
 * its launches may have been traced.
 */
static bool suits_any_gpu(const tbp_plan *plan)
{
    return plan->work_unit == TBP_WORK_DURATION && strcmp(plan->method, TBP_DEFAULT_METHOD) == 0 &&
           plan->budget == 0 && plan->error == 0 && !tbp_plan_has_partial_slices(plan) &&
           !tbp_plan_cuts_loops(plan);
}

static tbp_plan *retarget(const tbp_plan *first, const tbp_profile *profile, const tbp_gpu *gpu,
                          tbp_diag *diag)
{
    tbp_plan *plan = tbp_plan_copy(first, diag);
    if (!plan)
        return NULL;

    plan->gpu = *gpu;
    for (tbp_slice *slice = plan->slices.items; slice < TBP_END(&plan->slices); slice++)
        tbp_slice_describe(slice, profile, slice->launch, gpu);
    tbp_plan_share_jobs(plan, &profile->columns[TBP_FOOTPRINT]);
    return plan;
}

tbp_plan *tbp_plan_for_gpu(const tbp_plan *first, const tbp_profile *profile,
                           const tbp_tracing *tracing, const tbp_gpu *gpu, tbp_diag *diag)
{
    if (tbp_plan_is_trimmed(first))
        return trim_again(first, profile, tracing, gpu, diag);
    return suits_any_gpu(first) ? retarget(first, profile, gpu, diag)
                                : plan_anew(first, profile, gpu, diag);
}

bool tbp_plan_fits(const tbp_plan *plan, const tbp_gpu *gpu)
{
    return tbp_check_target(plan, gpu, "", &(tbp_diag){0});
}

static bool is_for_same_gpu(const tbp_plan *a, const tbp_plan *b)
{
    return memcmp(a->gpu.limits, b->gpu.limits, sizeof a->gpu.limits) == 0;
}

static bool has_same_settings(const tbp_plan *a, const tbp_plan *b)
{
    bool is_same = a->profile_checksum == b->profile_checksum &&
                   strcmp(a->method, b->method) == 0 && a->budget == b->budget &&
                   a->error == b->error && a->seed == b->seed && a->trim_budget == b->trim_budget &&
                   a->trim_error == b->trim_error && a->keeps_loops == b->keeps_loops &&
                   a->launches.first == b->launches.first && a->launches.last == b->launches.last &&
                   a->communication.launches == b->communication.launches &&
                   tbp_plan_is_trimmed(a) == tbp_plan_is_trimmed(b) &&
                   a->overrides.strings.count == b->overrides.strings.count;
    for (size_t i = 0; is_same && i < a->overrides.strings.count; i++)
        is_same = tbp_pool_find(&b->overrides, a->overrides.strings.items[i], &(size_t){0});
    for (tbp_threshold i = 0; is_same && i < TBP_THRESHOLD_COUNT; i++)
        is_same = a->thresholds[i] == b->thresholds[i];
    return is_same;
}

bool tbp_plan_stems_from(const tbp_plan *saved, const tbp_plan *first)
{
    return is_for_same_gpu(saved, first)
               ? tbp_plan_extends(saved, first) || tbp_plan_extends(first, saved)
               : has_same_settings(saved, first);
}

tbp_plan *tbp_plans_hold(tbp_plans *plans, tbp_plan *plan, tbp_diag *diag)
{
    for (tbp_plan **held = plans->items; plan && held < TBP_END(plans); held++) {
        if (!is_for_same_gpu(*held, plan) || !tbp_plan_stems_from(*held, plan))
            continue;

        /* Of two that are as long the later holds, since its weights may have been edited. */
        if (plan->slices.count >= (*held)->slices.count) {
            tbp_plan shorter = **held;
            **held = *plan;
            *plan = shorter;
        }
        tbp_plan_free(plan);
        return *held;
    }

    if (plan && TBP_PUSH(plans, plan, diag))
        return plan;
    tbp_plan_free(plan);
    return NULL;
}

void tbp_plans_free(tbp_plans *plans)
{
    for (size_t i = 0; i < plans->count; i++)
        tbp_plan_free(plans->items[i]);
    free((void *)plans->items);
}
