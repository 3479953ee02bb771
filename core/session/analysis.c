#include "core/session/analysis.h"

#include "core/io/path.h"

#include <string.h>

static bool can_borrow(const tbp_analysis *previous, const tbp_document *doc,
                       const tbp_settings *settings)
{
    return previous && previous->doc == doc &&
           tbp_gpu_equal(&previous->settings.gpu, &settings->gpu) &&
           tbp_selection_equal(&previous->settings.selection, &settings->selection);
}

static bool judge(tbp_analysis *state, tbp_diag *diag)
{
    const tbp_document *doc = state->doc;
    if (state->plan && doc->truth.count) {
        tbp_diag trial = {0};
        if (tbp_judge(state->sample, state->plan, &doc->truth, &state->verdict, &trial)) {
            state->judged = TBP_JUDGED_ON_TRUTH;
            return true;
        }
        memcpy(state->unjudged_because, trial.error, sizeof trial.error);
        tbp_verdict_free(&state->verdict);
    }

    /* Launches that were clustered and weighted by duration would always score 0, and a method with
     * an interval has a better answer. */
    if (state->sample->has_interval || !tbp_known(tbp_total(doc->profile, TBP_DURATION_NS)) ||
        !(tbp_has_column(doc->profile, TBP_WARP_INSTS) ||
          tbp_has_column(doc->profile, TBP_THREAD_INSTS)))
        return true;
    state->judged = TBP_JUDGED_ON_DURATIONS;
    return tbp_judge_on_durations(state->sample, &state->verdict, diag);
}

static bool analyse(tbp_analysis *state, const tbp_analysis *previous, tbp_diag *diag)
{
    const tbp_settings *settings = &state->settings;
    state->owns_study = !can_borrow(previous, state->doc, settings);
    state->study = state->owns_study ? tbp_study_new(state->doc->profile, &settings->gpu,
                                                     &settings->selection, diag)
                                     : previous->study;
    state->sample = state->study ? tbp_sample_new(state->study, settings, diag) : NULL;
    if (!state->sample || !tbp_summarize_kernels(state->sample, &state->kernels, diag))
        return false;

    state->plan = tbp_plan_new(state->sample, settings, diag);
    if (!state->plan)
        memcpy(state->obstacle, diag->error, sizeof diag->error);

    /* Being cancelled is no obstacle to a plan. */
    return (state->plan || tbp_progress(diag, "planning", 0, 0)) && judge(state, diag);
}

tbp_analysis *tbp_analysis_new(const tbp_document *doc, const tbp_settings *settings,
                               const tbp_analysis *previous, tbp_diag *diag)
{
    tbp_analysis *state = tbp_alloc(1, sizeof *state, diag);
    if (!state)
        return NULL;
    state->doc = doc;
    if (tbp_settings_copy(&state->settings, settings, diag) && analyse(state, previous, diag))
        return state;
    tbp_analysis_free(state);
    return NULL;
}

tbp_analysis *tbp_analysis_of_study(const tbp_document *doc, const tbp_settings *settings,
                                    tbp_diag *diag)
{
    tbp_analysis *state = tbp_alloc(1, sizeof *state, diag);
    if (!state)
        return NULL;

    *state = (tbp_analysis){doc, .owns_study = true};
    if (tbp_settings_copy(&state->settings, settings, diag) &&
        (state->study =
             tbp_study_new(doc->profile, &state->settings.gpu, &state->settings.selection, diag)))
        return state;
    tbp_analysis_free(state);
    return NULL;
}

void tbp_analysis_free(tbp_analysis *state)
{
    if (!state)
        return;

    tbp_verdict_free(&state->verdict);
    tbp_plan_free(state->plan);
    tbp_kernel_summaries_free(&state->kernels);
    tbp_sample_free(state->sample);
    if (state->owns_study)
        tbp_study_free(state->study);
    tbp_settings_free(&state->settings);
    free(state);
}

void tbp_analysis_replace(tbp_analysis **current, tbp_analysis *next)
{
    if (*current && (*current)->study == next->study) {
        next->owns_study = (*current)->owns_study;
        (*current)->owns_study = false;
    }
    tbp_analysis_free(*current);
    *current = next;
}

bool tbp_save_plan_of(const tbp_document *doc, const tbp_plan *plan, const char *path,
                      tbp_diag *diag)
{
    tbp_plan placed = *plan;
    placed.profile_hint = NULL;
    TBP_AUTOFREE char *folder = tbp_path_folder(path, diag);
    bool ok = folder && tbp_plan_point_to_profile(&placed, folder, doc->path, diag) &&
              tbp_plan_save(&placed, path, diag);
    free(placed.profile_hint);
    return ok;
}

bool tbp_analysis_save_plan(const tbp_analysis *state, const char *path, tbp_diag *diag)
{
    if (!state->plan)
        return tbp_fail(diag, "%s", state->obstacle);
    return tbp_save_plan_of(state->doc, state->plan, path, diag);
}

size_t tbp_costliest_launch(const tbp_analysis *state)
{
    const tbp_kernel_summary *kernels = state->kernels.items;
    for (size_t i = 0; i < state->kernels.count; i++)
        if (kernels[state->kernels.ranking[i]].clusters)
            return kernels[state->kernels.ranking[i]].first_launch;
    return kernels[state->kernels.ranking[0]].first_launch;
}
