/*
 * The default method. It starts from TBPoint's clusters and regions, draws launches and windows
 * wherever they cut the expected error most, and then makes a cluster around each launch drawn.
 */
#include "core/sampling/auto/aim.h"
#include "core/sampling/auto/constants.h"
#include "core/sampling/auto/forecast.h"
#include "core/sampling/auto/spending.h"
#include "core/sampling/clusters.h"
#include "core/sampling/method.h"
#include "core/sampling/picks.h"

/* Clusters in which every launch would abort stay as they are, for the plan to refuse. */
static bool is_surveyed(const tbp_sample *sample, size_t launch)
{
    const tbp_cluster *cluster = tbp_cluster_of(sample, launch);
    return cluster && !cluster->unsimulable;
}

/* Adds the launches' cold starts, weighted by size, to *cold. */
static bool open_account(tbp_spending *spending, const tbp_sample *sample, const tbp_group *group,
                         double *cold, tbp_diag *diag)
{
    tbp_unit *units = tbp_alloc(group->count, sizeof *units, diag);
    size_t count = 0;
    for (size_t i = 0; units && i < group->count; i++) {
        size_t launch = group->launches[i];
        if (!is_surveyed(sample, launch))
            continue;

        units[count] = spending->timed ? tbp_forecast_timed_launch(sample->study, launch,
                                                                   spending->timed[launch],
                                                                   tbp_has_aim(spending->settings))
                                       : tbp_forecast_launch(sample->study, launch);
        /* TBPoint's clusters would split by jitter, and the shortest part would be drawn. */
        units[count].label =
            units[count].tiebreak > 0 ? 0 : tbp_cluster_of(sample, launch)->ordinal;
        units[count].is_barred = tbp_would_abort(sample->study, launch);
        *cold += units[count++].size * tbp_forecast_start(sample->study, launch);
    }
    if (count)
        return tbp_open_account(spending, units, count, diag);
    bool ok = units != NULL;
    free(units);
    return ok;
}

static bool spend(tbp_spending *spending, tbp_sample *sample, double cold, tbp_diag *diag)
{
    const tbp_settings *settings = spending->settings;
    tbp_aim aim = tbp_aim_for(settings, sample->study, spending->work, cold);
    spending->slice_cost =
        1 + SLICE_COST * spending->work / (double)sample->study->profile->launch_count;
    if (!tbp_spend_least(spending, diag) || !tbp_spend(spending, aim.workable, INFINITY, diag))
        return false;
    sample->is_over_budget = settings->budget > 0 && spending->spent > aim.limit;
    return tbp_spend(spending, aim.wanted, aim.limit, diag);
}

/*
 * Unasked, no launch is drawn again just in case the target runs like work unevenly, as hardware
 * does. The interval allows for that all the same, until results show otherwise.
 */
static bool weigh_with_reserves(tbp_spending *spending, tbp_survey *survey, size_t *nearest,
                                tbp_diag *diag)
{
    tbp_survey_add_reserves(survey);
    if (!tbp_survey_weigh(survey, nearest, diag))
        return false;

    for (const tbp_draw *draw = survey->draws.items; draw < TBP_END(&survey->draws); draw++) {
        const tbp_unit *unit = &survey->units[draw->unit];
        spending->variance +=
            pow(unit->reserve * unit->size, 2) * draw->weight * (draw->weight - 1);
    }
    return true;
}

static bool pick_draws(tbp_picking *picking, tbp_spending *spending, tbp_account *account,
                       tbp_diag *diag)
{
    tbp_survey *survey = &account->survey;
    size_t *nearest = tbp_alloc(survey->unit_count, sizeof *nearest, diag);
    bool ok = nearest && weigh_with_reserves(spending, survey, nearest, diag);
    for (size_t unit = 0; ok && unit < survey->unit_count; unit++)
        picking->labels[survey->units[unit].id] = picking->picks.count + nearest[unit];
    for (size_t i = 0; ok && i < survey->draws.count; i++) {
        tbp_pick pick = {account->slicings.items[i].launch, survey->draws.items[i].weight};
        ok = TBP_PUSH(&picking->picks, pick, diag);
    }
    free(nearest);
    return ok;
}

static bool finish_account(tbp_sample *sample, tbp_account *account, tbp_diag *diag)
{
    for (const tbp_unit *unit = account->survey.units;
         unit < account->survey.units + account->survey.unit_count; unit++)
        sample->clusters.items[sample->cluster_of[unit->id]].own_weight += unit->size;
    for (size_t i = 0; i < account->slicings.count; i++) {
        const tbp_draw *draw = &account->survey.draws.items[i];
        tbp_slicing *slicing = &account->slicings.items[i];
        tbp_cluster *cluster = &sample->clusters.items[sample->cluster_of[slicing->launch]];

        cluster->own_weight /= account->survey.units[draw->unit].size;
        cluster->doubt = draw->doubt;
        cluster->doubt.like =
            draw->doubt.spread > 0 ? account->slicings.items[draw->doubt.like].launch : 0;
        cluster->cold_start = tbp_slicing_cold_start(slicing);
        if (!tbp_slicing_finish(slicing, &cluster->layout, diag))
            return false;
    }
    return true;
}

static bool form_clusters(tbp_sample *sample, tbp_spending *spending, tbp_diag *diag)
{
    tbp_picking picking = {sample->study, spending->settings, .labels = sample->cluster_of};
    bool ok = true;
    for (const tbp_cluster *old = sample->clusters.items; ok && old < TBP_END(&sample->clusters);
         old++)
        if (old->unsimulable)
            ok = tbp_add_pick(&picking, old->members, old->count,
                              (tbp_pick){old->representative, old->weight}, diag);
    for (size_t i = 0; ok && i < spending->accounts.count; i++)
        ok = pick_draws(&picking, spending, &spending->accounts.items[i], diag);
    sample->clusters.count = 0;
    ok = ok && tbp_adopt_picks(sample, &picking, diag);
    free(picking.picks.items);
    for (size_t i = 0; ok && i < spending->accounts.count; i++)
        ok = finish_account(sample, &spending->accounts.items[i], diag);
    return ok;
}

/* Launch latency is part of the total, and in no doubt. Durations include it already. */
static double idle_cycles(const tbp_spending *spending)
{
    const tbp_study *study = spending->study;
    double launches = 0;
    for (size_t i = 0; study->work_unit == TBP_WORK_WARP_INSTS && i < spending->accounts.count; i++)
        launches += (double)spending->accounts.items[i].survey.unit_count;
    return launches * (double)tbp_known_or(study->gpu.limits[TBP_GPU_LAUNCH_LATENCY], 0);
}

static bool choose(tbp_sample *sample, const tbp_settings *settings, tbp_diag *diag)
{
    const tbp_study *study = sample->study;
    TBP_AUTO(tbp_spending) spending = {study, settings,
                                       .random = tbp_random_new(settings->seed, diag)};
    double cold = 0;
    if (!spending.random || !tbp_form_clusters(sample, settings, diag))
        return false;
    if (study->work_unit == TBP_WORK_DURATION &&
        !(spending.timed = tbp_remove_jitter(study->profile, diag)))
        return false;

    for (size_t i = 0; i < study->groups.count; i++)
        if (!open_account(&spending, sample, &study->groups.items[i], &cold, diag))
            return false;
    double size = fmax(spending.size, 1);
    if (!spend(&spending, sample, cold / size, diag) || !form_clusters(sample, &spending, diag))
        return false;

    sample->picked_on = "size, mix and position";
    sample->has_interval = true;
    sample->may_cut_loops = !settings->keeps_loops;
    sample->review = sample->may_cut_loops ? tbp_review_loops : NULL;
    sample->predicted_width = tbp_predicted_width(hypot(sqrt(fmax(spending.variance, 0)), cold),
                                                  size + idle_cycles(&spending));
    sample->misses_error = settings->error > 0 && sample->predicted_width > settings->error;
    return true;
}

const tbp_method tbp_auto_method = {"auto", "with its own budget", .choose = choose};
