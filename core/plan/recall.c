#include "core/plan/recall.h"

#include "core/sampling/auto/forecast.h"
#include "core/sampling/method.h"
#include "core/sampling/settings_file.h"

#include <string.h>

/* A plan keeps its overrides as the lines of a settings file. */
static bool recall_overrides(const tbp_plan *plan, const tbp_profile *profile,
                             tbp_settings *settings, tbp_diag *diag)
{
    if (!plan->overrides.strings.count)
        return true;

    TBP_AUTOFREE tbp_bytes text = {0};
    bool ok = tbp_pool_lines(&plan->overrides, &text, diag);
    tbp_resource lines = {"the plan's overrides", text.items, text.count};
    TBP_AUTOPTR(tbp_stream) stream = ok ? tbp_stream_open_resource(&lines, diag) : NULL;
    return stream && tbp_settings_read(settings, profile, stream, diag);
}

bool tbp_recall_settings(const tbp_plan *plan, const tbp_profile *profile, tbp_settings *settings,
                         tbp_diag *diag)
{
    if (!tbp_settings_init(settings, profile, diag) ||
        !recall_overrides(plan, profile, settings, diag))
        return false;

    memcpy(settings->thresholds, plan->thresholds, sizeof settings->thresholds);
    settings->budget = plan->budget;
    settings->error = plan->error;
    settings->seed = plan->seed;
    settings->keeps_loops = plan->keeps_loops;
    settings->selection.launches = plan->launches;
    settings->gpu = plan->gpu;
    settings->skip_unsimulable = true; /* any such cluster was skipped, or there would be no plan */
    settings->keep_communication = !plan->communication.launches;
    return tbp_choose_method(settings, plan->method, diag);
}

tbp_plan *tbp_plan_from_settings(const tbp_profile *profile, const tbp_settings *settings,
                                 tbp_diag *diag)
{
    TBP_AUTOPTR(tbp_study) study =
        tbp_study_new(profile, &settings->gpu, &settings->selection, diag);
    TBP_AUTOPTR(tbp_sample) sample = study ? tbp_sample_new(study, settings, diag) : NULL;
    return sample ? tbp_plan_new(sample, settings, diag) : NULL;
}

bool tbp_recall(const tbp_plan *plan, const tbp_profile *profile, tbp_recalled *recalled,
                tbp_diag *diag)
{
    *recalled = (tbp_recalled){0};
    tbp_settings *settings = &recalled->settings;
    if (!tbp_recall_settings(plan, profile, settings, diag))
        return false;

    recalled->study = tbp_study_new(profile, &settings->gpu, &settings->selection, diag);
    if (!recalled->study)
        return false;

    recalled->sample = tbp_sample_new(recalled->study, settings, diag);
    return recalled->sample && (recalled->timed = tbp_study_times(recalled->study, diag));
}

void tbp_recalled_free(tbp_recalled *recalled)
{
    tbp_sample_free(recalled->sample);
    tbp_study_free(recalled->study);
    tbp_settings_free(&recalled->settings);
    *recalled = (tbp_recalled){0};
}

double tbp_recalled_size(const tbp_recalled *recalled, size_t launch)
{
    return tbp_is_timed(recalled->timed, launch)
               ? tbp_timed_work_of(recalled->timed, launch).work_ns
               : fmax((double)tbp_work(recalled->study, launch), 1);
}

static double unlikeness(const tbp_recalled *recalled, size_t a, size_t b)
{
    const tbp_profile *profile = recalled->study->profile;
    double blocks =
        tbp_real(tbp_value(profile, a, TBP_BLOCKS)) / tbp_real(tbp_value(profile, b, TBP_BLOCKS));
    double sizes = tbp_recalled_size(recalled, a) / tbp_recalled_size(recalled, b);
    return fabs(log(sizes)) + (blocks > 0 ? fabs(log(blocks)) : 0);
}

size_t tbp_find_stand_in(const tbp_recalled *recalled, size_t launch, const bool *is_candidate)
{
    const tbp_study *study = recalled->study;
    const tbp_cluster *cluster = tbp_cluster_of(recalled->sample, launch);
    size_t best = TBP_NONE;
    double least_gap = INFINITY;
    for (size_t i = 0; cluster && i < cluster->count; i++) {
        size_t member = cluster->members[i];
        if (!is_candidate[member] || tbp_group_of(study, member) != tbp_group_of(study, launch))
            continue;

        double gap = unlikeness(recalled, member, launch);
        if (gap < least_gap) {
            least_gap = gap;
            best = member;
        }
    }
    return best;
}
