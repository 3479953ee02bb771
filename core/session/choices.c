#include "core/session/choices.h"

#include "core/sampling/method.h"
#include "core/sampling/methods/thresholds.h"
#include "core/sampling/phase_selection.h"
#include "core/sampling/settings_file.h"

#include <string.h>

/* Excludes the kernels that match the patterns, or else those that match none. */
static bool exclude_kernels(tbp_texts patterns, bool matching, const tbp_profile *profile,
                            tbp_settings *settings, tbp_diag *diag)
{
    if (!patterns.count)
        return true;

    size_t count = profile->kernels.strings.count;
    TBP_AUTOFREE bool *marks = tbp_alloc(count, sizeof *marks, diag);
    bool ok = marks != NULL;
    for (size_t i = 0; ok && i < patterns.count; i++)
        ok = tbp_mark_kernels(profile, patterns.items[i], !matching, marks, diag);
    for (size_t kernel = 0; ok && kernel < count; kernel++)
        if (marks[kernel] == matching)
            ok = tbp_override_add(settings, (tbp_override){TBP_EXCLUDE, .subject = kernel}, diag);
    return ok;
}

static bool apply_method(const tbp_choices *choices, tbp_settings *settings, tbp_diag *diag)
{
    for (tbp_threshold threshold = 0; threshold < TBP_THRESHOLD_COUNT; threshold++) {
        if (choices->has_threshold[threshold]) {
            tbp_use_thresholds(settings);
            settings->thresholds[threshold] = choices->thresholds[threshold];
        }
    }
    if (choices->method && !tbp_choose_method(settings, choices->method, diag))
        return false;

    if (choices->has_seed)
        settings->seed = choices->seed;
    if (choices->budget > 0)
        settings->budget = choices->budget;
    if (choices->error > 0)
        settings->error = choices->error;

    if (settings->error > 0 && tbp_find_method(settings->method, diag) != &tbp_auto_method)
        return tbp_fail(
            diag, "the %s method cannot aim at an error; leave out --error, or give --method auto",
            settings->method);
    return true;
}

/* A phase is selected by the other criteria, so it must not take one that is given too. */
static bool select_phase(const tbp_choices *choices, const tbp_profile *profile,
                         tbp_selection *selection, tbp_diag *diag)
{
    size_t phase;
    tbp_selection given = *selection;
    TBP_AUTOPTR(tbp_phases) phases = tbp_find_phases(profile, diag);
    if (!phases || !tbp_find_phase(phases, choices->phase, &phase, diag) ||
        !tbp_select_phase(selection, phases, phase, diag))
        return false;

    for (tbp_criterion criterion = 0; criterion < TBP_CRITERION_COUNT; criterion++)
        if (choices->wanted[criterion] &&
            strcmp(given.wanted[criterion], selection->wanted[criterion]) != 0)
            return tbp_fail(diag, "--phase chooses by %s too; give only one of the two",
                            tbp_column_key(tbp_criterion_column(criterion)));
    return true;
}

bool tbp_apply_choices(const tbp_choices *choices, const tbp_profile *profile,
                       tbp_settings *settings, tbp_diag *diag)
{
    if (choices->target)
        settings->gpu = *choices->target;
    if (choices->gpu && !tbp_gpu_load(choices->gpu, &settings->gpu, diag))
        return false;

    if (choices->loops && !tbp_parse_loops(choices->loops, &settings->keeps_loops, diag))
        return false;

    settings->skip_unsimulable |= choices->skip_unsimulable;
    settings->keep_communication |= choices->keep_communication;
    if (choices->has_launches)
        settings->selection.launches = choices->launches;

    for (tbp_criterion criterion = 0; criterion < TBP_CRITERION_COUNT; criterion++) {
        const char *wanted = choices->wanted[criterion];
        if (wanted && !tbp_select(&settings->selection, criterion, wanted, diag))
            return false;
    }
    if (choices->phase && !select_phase(choices, profile, &settings->selection, diag))
        return false;

    return apply_method(choices, settings, diag) &&
           exclude_kernels(choices->kernels, false, profile, settings, diag) &&
           exclude_kernels(choices->excluded_kernels, true, profile, settings, diag);
}

static bool settle(const tbp_choices *choices, const tbp_profile *profile, tbp_settings *settings,
                   tbp_diag *diag)
{
    if (!tbp_settings_init(settings, profile, diag))
        return false;
    if (choices->prefers_paper && choices->error == 0)
        tbp_use_thresholds(settings);

    /* The paper's tables describe every launch, and make no plan. */
    settings->keep_communication = choices->prefers_paper;

    const char *file = choices->settings_file;
    if (file && !tbp_settings_load(settings, profile, file, diag))
        return false;
    return tbp_apply_choices(choices, profile, settings, diag);
}

static bool fit_budget(tbp_analysis **state, tbp_settings *settings, tbp_diag *diag)
{
    if (!tbp_fit_budget((*state)->study, settings, diag))
        return false;
    if (tbp_settings_equal(settings, &(*state)->settings))
        return true;

    tbp_analysis *fitted = tbp_analysis_new((*state)->doc, settings, *state, diag);
    if (fitted)
        tbp_analysis_replace(state, fitted);
    return fitted != NULL;
}

tbp_analysis *tbp_analyse(const tbp_document *doc, const tbp_choices *choices, tbp_diag *diag)
{
    TBP_AUTO(tbp_settings) settings = {0};
    if (!settle(choices, doc->profile, &settings, diag))
        return NULL;

    tbp_analysis *state = choices->needs_no_sample ? tbp_analysis_of_study(doc, &settings, diag)
                                                   : tbp_analysis_new(doc, &settings, NULL, diag);
    if (!state || (state->sample && !fit_budget(&state, &settings, diag))) {
        tbp_analysis_free(state);
        return NULL;
    }

    bool has_target = doc->profile->has_device || choices->gpu || choices->settings_file;
    if (choices->expects_gpu && !has_target && tbp_counted_launches(doc->profile))
        tbp_warn(diag,
                 "the profile names no device, so the target is %s; choose another with --gpu",
                 TBP_DEFAULT_GPU);
    return state;
}
