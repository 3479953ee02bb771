#include "core/session/reasons.h"

#include "core/sampling/auto/aim.h"
#include "core/sampling/auto/forecast.h"
#include "core/sampling/auto/survey.h"
#include "core/sampling/picks.h"

size_t tbp_nearest_drawn(const tbp_sample *sample, size_t launch)
{
    const tbp_study *study = sample->study;
    tbp_traits own = tbp_forecast_launch(study, launch).traits;
    size_t nearest = TBP_NONE;
    double least = INFINITY;
    for (const tbp_cluster *one = sample->clusters.items; one < TBP_END(&sample->clusters); one++) {
        if (one == tbp_cluster_of(sample, launch) ||
            tbp_group_of(study, one->representative) != tbp_group_of(study, launch))
            continue;

        tbp_traits other = tbp_forecast_launch(study, one->representative).traits;
        if (tbp_squared_gap(&own, &other) < least) {
            least = tbp_squared_gap(&own, &other);
            nearest = one->representative;
        }
    }
    return nearest;
}

static bool compare_traits(const tbp_analysis *state, tbp_reasons *reasons, tbp_diag *diag)
{
    const tbp_settings *settings = &state->settings;
    const tbp_timed_works *timed = tbp_study_times(state->study, diag);
    if (!timed)
        return false;

    size_t kernel = tbp_value(state->doc->profile, reasons->launch, TBP_KERNEL);
    bool is_thorough =
        tbp_has_aim(settings) || tbp_override_find(settings, TBP_KERNEL_ERROR, kernel);
    tbp_unit *a = reasons->units, *b = a + 1;
    *a = tbp_forecast_unit(state->study, timed, reasons->launch, is_thorough);
    *b = tbp_forecast_unit(state->study, timed, reasons->other, is_thorough);
    reasons->difference = sqrt(tbp_expected_difference(tbp_squared_gap(&a->traits, &b->traits)) +
                               pow(a->noise, 2) + pow(b->noise, 2));
    return true;
}

/* False if the launch can be neither drawn nor dropped. */
static bool find_other_choice(const tbp_analysis *state, size_t launch, tbp_override *change)
{
    *change = (tbp_override){TBP_DRAW, .subject = launch};
    if (tbp_cluster_of(state->sample, launch)->representative != launch)
        return !tbp_would_abort(state->study, launch);

    *change = (tbp_override){TBP_JOIN, tbp_nearest_drawn(state->sample, launch), .other = launch};
    return change->subject != TBP_NONE && !tbp_is_pinned(&state->settings, launch);
}

bool tbp_find_reasons(const tbp_analysis *state, tbp_reasons *reasons, tbp_diag *diag)
{
    if (reasons->other != TBP_NONE && !compare_traits(state, reasons, diag))
        return false;

    tbp_override change;
    if (!find_other_choice(state, reasons->launch, &change))
        return true;

    TBP_AUTO(tbp_settings) changed = {0};
    if (!tbp_settings_copy(&changed, &state->settings, diag) ||
        !tbp_override_add(&changed, change, diag))
        return false;
    TBP_AUTOPTR(tbp_sample) sample = tbp_sample_new(state->study, &changed, diag);
    if (!sample)
        return false;

    const tbp_profile *profile = state->doc->profile;
    reasons->has_alternative = sample->clusters.count != state->sample->clusters.count;
    reasons->plan_otherwise = tbp_prospect_total(sample->prospects, profile->kernels.strings.count);
    reasons->kernel_otherwise = sample->prospects[tbp_value(profile, reasons->launch, TBP_KERNEL)];
    return true;
}
