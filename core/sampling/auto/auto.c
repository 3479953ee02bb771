/*
 * The default method. It starts from TBPoint's clusters and regions, draws launches and windows
 * wherever they cut the expected error most, and then makes a cluster around each launch drawn.
 */
#include "core/sampling/auto/accounts.h"
#include "core/sampling/auto/by_hand.h"
#include "core/sampling/auto/forecast.h"
#include "core/sampling/clusters.h"
#include "core/sampling/method.h"

static bool spend(tbp_spending *spending, tbp_sample *sample, tbp_diag *diag)
{
    tbp_aim aim = tbp_aim_of_spending(spending);
    if (!tbp_spend(spending, aim.workable, INFINITY, diag))
        return false;

    sample->is_over_budget = spending->settings->budget > 0 && spending->spent > aim.limit;
    if (!tbp_spend(spending, aim.wanted, aim.limit, diag))
        return false;
    sample->ran_out = !tbp_has_reached(spending, aim.wanted);
    return true;
}

/*
 * Unasked, no launch is drawn again just in case the target runs like work unevenly, as hardware
 * does. The interval allows for that all the same, until results show otherwise.
 */
static bool weigh_with_reserves(tbp_survey *survey, size_t *nearest, tbp_diag *diag)
{
    tbp_survey_add_reserves(survey);
    if (!tbp_survey_weigh(survey, nearest, diag))
        return false;

    for (const tbp_draw *draw = survey->draws.items; draw < TBP_END(&survey->draws); draw++) {
        const tbp_unit *unit = &draw->drawn;
        survey->variance += pow(unit->reserve * unit->size, 2) * draw->weight * (draw->weight - 1);
    }
    return true;
}

static bool pick_draws(tbp_picking *picking, tbp_account *account, tbp_diag *diag)
{
    tbp_survey *survey = &account->survey;
    TBP_AUTOFREE size_t *nearest = tbp_alloc(survey->unit_count, sizeof *nearest, diag);
    if (!nearest || !weigh_with_reserves(survey, nearest, diag))
        return false;

    tbp_join_by_hand(picking->settings, survey, nearest);
    for (size_t unit = 0; unit < survey->unit_count; unit++)
        picking->labels[tbp_unit_id(survey, unit)] = picking->picks.count + nearest[unit];

    /* One that was dropped has no members, and so makes no cluster. */
    for (size_t i = 0; i < survey->draws.count; i++) {
        tbp_pick pick = {account->slicings.items[i].launch, survey->draws.items[i].weight};
        if (!TBP_PUSH(&picking->picks, pick, diag))
            return false;
    }
    return true;
}

static bool finish_account(tbp_sample *sample, const tbp_spending *spending, tbp_account *account,
                           tbp_diag *diag)
{
    for (size_t i = 0; i < account->survey.unit_count; i++) {
        tbp_unit unit = tbp_account_unit(spending, account, i);
        sample->clusters.items[sample->cluster_of[unit.id]].own_weight += unit.size;
    }

    for (size_t i = 0; i < account->slicings.count; i++) {
        const tbp_draw *draw = &account->survey.draws.items[i];
        tbp_slicing *slicing = &account->slicings.items[i];
        tbp_cluster *cluster = &sample->clusters.items[sample->cluster_of[slicing->launch]];
        if (draw->is_dropped)
            continue;

        cluster->own_weight /= draw->drawn.size;
        cluster->doubt = draw->doubt;
        cluster->doubt.like =
            draw->doubt.spread > 0 ? account->slicings.items[draw->doubt.like].launch : 0;
        cluster->cold_start = tbp_slicing_cold_start(slicing);
        if (!tbp_slicing_finish(slicing, &cluster->layout, diag))
            return false;
    }
    return true;
}

static bool form_clusters(tbp_sample *sample, tbp_spending *spending, tbp_picking *picking,
                          tbp_diag *diag)
{
    for (size_t i = 0; i < spending->accounts.count; i++)
        if (!tbp_progress(diag, "weighing", i, spending->accounts.count) ||
            !pick_draws(picking, &spending->accounts.items[i], diag))
            return false;
    if (!tbp_adopt_picks(sample, picking, diag))
        return false;

    for (size_t i = 0; i < spending->accounts.count; i++)
        if (!finish_account(sample, spending, &spending->accounts.items[i], diag))
            return false;
    return true;
}

static bool predict(tbp_sample *sample, const tbp_spending *spending, tbp_diag *diag)
{
    tbp_prospect *kernels =
        tbp_alloc(sample->study->profile->kernels.strings.count, sizeof *kernels, diag);
    if (!kernels)
        return false;

    tbp_add_prospects(spending, kernels);
    tbp_adopt_prospects(sample, kernels);
    sample->misses_error =
        spending->settings->error > 0 && sample->predicted_width > spending->settings->error;
    return true;
}

static bool choose(tbp_sample *sample, const tbp_settings *settings, tbp_diag *diag)
{
    const tbp_study *study = sample->study;
    sample->picked_on = "size, mix and position";
    sample->has_interval = true;
    sample->may_cut_loops = !settings->keeps_loops;
    sample->review = sample->may_cut_loops ? tbp_review_loops : NULL;

    if (!tbp_start_clusters(sample, diag))
        return false;

    TBP_AUTO(tbp_spending) spending = {0};
    tbp_picking picking = {study, settings, .labels = sample->cluster_of};
    bool ok = tbp_start_spending(&spending, study, settings, TBP_NONE, &picking, diag) &&
              spend(&spending, sample, diag) && tbp_spend_by_hand(&spending, diag) &&
              form_clusters(sample, &spending, &picking, diag) && predict(sample, &spending, diag);
    free(picking.picks.items);
    return ok;
}

const tbp_method tbp_auto_method = {"auto", "with its own budget", .choose = choose};
