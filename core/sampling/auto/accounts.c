#include "core/sampling/auto/accounts.h"

#include "core/sampling/auto/constants.h"
#include "core/sampling/auto/forecast.h"
#include "core/sampling/cut.h"
#include "core/sampling/dendrograms.h"

/* TBPoint's clusters of one group, which the strata start from. */
typedef struct {
    const tbp_group *group;
    uint32_t *labels; /* by point: its cluster's number plus one, or 0 if it is not surveyed */
    size_t cluster_count;
    tbp_picking *unsimulable;
} start;

/* Such a cluster stays as it is, for the plan to refuse. */
static bool keep_unsimulable(const start *in, const tbp_cut_cluster *cluster, tbp_diag *diag)
{
    tbp_picking *picking = in->unsimulable;
    for (size_t i = 0; i < cluster->count; i++)
        picking->labels[in->group->launches[cluster->members[i]]] = picking->picks.count;
    tbp_pick pick = {in->group->launches[cluster->representative], cluster->count};
    return TBP_PUSH(&picking->picks, pick, diag);
}

static bool label_cluster(void *context, const tbp_cut_cluster *cluster, tbp_diag *diag)
{
    start *in = context;
    in->cluster_count++;
    if (cluster->unsimulable)
        return !in->unsimulable || keep_unsimulable(in, cluster, diag);

    for (size_t i = 0; i < cluster->count; i++)
        in->labels[cluster->members[i]] = in->cluster_count;
    return true;
}

static bool open_account(tbp_spending *spending, start in, tbp_diag *diag)
{
    const tbp_study *study = spending->study;
    TBP_AUTOFREE uint32_t *labels = in.labels = tbp_alloc(in.group->count, sizeof *labels, diag);
    if (!labels ||
        !tbp_cut_group(study, spending->settings, in.group, NULL, label_cluster, &in, diag))
        return false;

    size_t count = 0;
    for (size_t point = 0; point < in.group->count; point++)
        count += labels[point] > 0;
    TBP_AUTOFREE tbp_unit *units = count ? tbp_alloc(count, sizeof *units, diag) : NULL;
    if (!units)
        return !count;

    tbp_unit *unit = units;
    for (size_t point = 0; point < in.group->count; point++) {
        size_t launch = in.group->launches[point];
        if (!labels[point])
            continue;

        *unit = tbp_forecast_unit(study, spending->timed, launch, tbp_has_aim(spending->settings));
        /* TBPoint's clusters would split by jitter, and the shortest part would be drawn. */
        unit->label = unit->tiebreak > 0 ? 0 : labels[point] - 1;
        unit++->is_barred = tbp_would_abort(study, launch);
    }
    return tbp_open_account(spending, units, count, diag);
}

bool tbp_start_spending(tbp_spending *spending, const tbp_study *study,
                        const tbp_settings *settings, size_t kernel, tbp_picking *unsimulable,
                        tbp_diag *diag)
{
    *spending = (tbp_spending){study, settings, .random = tbp_random_new(settings->seed, diag)};
    if (!spending->random || !tbp_link_study(study, diag) ||
        !(spending->timed = tbp_study_times(study, diag)))
        return false;

    size_t launches = kernel == TBP_NONE ? study->profile->launch_count : 0;
    for (size_t i = 0; i < study->groups.count; i++) {
        const tbp_group *group = &study->groups.items[i];
        if (kernel != TBP_NONE && group->kernel != kernel)
            continue;

        launches += kernel == TBP_NONE ? 0 : group->count;
        if (!tbp_progress(diag, "forming strata", i, study->groups.count) ||
            !open_account(spending, (start){group, .unsimulable = unsimulable}, diag))
            return false;
    }

    spending->slice_cost = 1 + SLICE_COST * spending->work / fmax((double)launches, 1);
    return tbp_spend_least(spending, diag);
}

tbp_aim tbp_aim_of_spending(const tbp_spending *spending)
{
    return tbp_aim_for(spending->settings, spending->study, spending->work,
                       spending->cold / fmax(spending->size, 1));
}

void tbp_add_prospects(const tbp_spending *spending, tbp_prospect *kernels)
{
    for (const tbp_account *account = spending->accounts.items;
         account < TBP_END(&spending->accounts); account++) {
        const tbp_survey *survey = &account->survey;
        tbp_prospect own = {.launches = survey->unit_count,
                            .work = account->work,
                            .time = survey->size,
                            .idle = tbp_forecast_idle(spending->study, survey->unit_count),
                            .variance = tbp_account_variance(account),
                            .cold = account->cold};
        for (size_t i = 0; i < survey->draws.count; i++) {
            if (survey->draws.items[i].is_dropped)
                continue;
            own.slices++;
            own.simulated_work += tbp_slicing_cost(&account->slicings.items[i]);
        }
        tbp_prospect_add(&kernels[account->kernel], &own);
    }
}
