#include "core/sampling/auto/spending.h"

#include "core/sampling/auto/aim.h"
#include "core/sampling/auto/constants.h"
#include "core/sampling/auto/forecast.h"

bool tbp_open_account(tbp_spending *spending, tbp_unit *units, size_t count, tbp_diag *diag)
{
    if (!TBP_PUSH(&spending->accounts, (tbp_account){0}, diag))
        return false;

    tbp_account *account = TBP_END(&spending->accounts) - 1;
    account->shortening = tbp_shortening_of(spending->study, spending->settings);
    account->is_thorough = tbp_has_aim(spending->settings);
    account->kernel = tbp_value(spending->study->profile, units->id, TBP_KERNEL);
    for (size_t i = 0; i < count; i++) {
        account->work += (double)tbp_work(spending->study, units[i].id);
        account->cold += units[i].size * tbp_forecast_start(spending->study, units[i].id);
    }
    spending->work += account->work;
    spending->cold += account->cold;

    if (!tbp_survey_init(&account->survey, units, count, MOST_STRATA, spending->random, diag))
        return false;
    spending->size += account->survey.size;
    account->candidates = tbp_alloc(account->survey.stratum_count, sizeof(tbp_slicing *), diag);
    return account->candidates != NULL;
}

tbp_unit tbp_account_unit(const tbp_spending *spending, const tbp_account *account, size_t unit)
{
    return tbp_forecast_unit(spending->study, spending->timed, tbp_unit_id(&account->survey, unit),
                             account->is_thorough);
}

static void drop_candidate(tbp_account *account, size_t stratum)
{
    if (account->candidates[stratum])
        tbp_slicing_free(account->candidates[stratum]);
    free(account->candidates[stratum]);
    account->candidates[stratum] = NULL;
}

static tbp_tradeoff tradeoff_of_launch(const tbp_spending *spending, const tbp_account *account,
                                       size_t stratum)
{
    const tbp_survey *survey = &account->survey;
    const tbp_slicing *candidate = account->candidates[stratum];
    size_t launch = tbp_unit_id(survey, survey->states[stratum].next);
    tbp_tradeoff tradeoff = candidate ? candidate->now : tbp_guess_slicing(spending->study, launch);
    tradeoff.cost *= tbp_quote_loops(account->shortening, launch).share;
    return tradeoff;
}

/* Loop cuts err alike in all launches of a kernel, so more draws do not even that out. */
static double loop_variance(const tbp_account *account, bool if_lengthened)
{
    const tbp_survey *survey = &account->survey;
    double deviation = 0, size = 0;
    for (size_t i = 0; account->cuts_loops && i < survey->draws.count; i++) {
        const tbp_slicing *slicing = &account->slicings.items[i];
        double own = survey->draws.items[i].drawn.size;
        deviation += own * (if_lengthened ? slicing->longer_loops : slicing->loops).deviation;
        size += own;
    }
    return deviation > 0 ? pow(survey->size * deviation / size, 2) : 0;
}

double tbp_account_variance(const tbp_account *account)
{
    return account->survey.variance + loop_variance(account, false);
}

static void offer_longer_loops(tbp_account *account, double room)
{
    double cost = 0;
    for (size_t i = 0; account->cuts_loops && i < account->slicings.count; i++)
        cost += tbp_lengthening_cost(&account->slicings.items[i]);

    double worth = (loop_variance(account, false) - loop_variance(account, true)) / (cost + 1);
    if (cost <= room && worth > account->best.worth)
        account->best = (tbp_offer){worth, cost, TBP_NONE, TBP_NONE};
}

/* With nothing drawn yet any launch gains much the same, so what counts is the error it leaves. */
static double worth_of_launch(const tbp_spending *spending, const tbp_survey *survey,
                              size_t stratum, tbp_tradeoff tradeoff)
{
    double gain = tbp_survey_gain(survey, stratum, INFINITY, tradeoff.slice_variance);
    double cost = tradeoff.cost + spending->slice_cost;
    return survey->draws.count ? gain / cost
                               : 1 / (fmax(survey->variance - gain, 0) * sqrt(cost) + 1);
}

static void find_best(const tbp_spending *spending, tbp_account *account, double room)
{
    const tbp_survey *survey = &account->survey;
    account->best = (tbp_offer){0};
    for (size_t stratum = 0; stratum < survey->stratum_count; stratum++) {
        if (survey->states[stratum].next == TBP_NONE)
            continue;
        tbp_tradeoff tradeoff = tradeoff_of_launch(spending, account, stratum);
        double worth = worth_of_launch(spending, survey, stratum, tradeoff);
        if (tradeoff.cost <= room && worth > account->best.worth)
            account->best = (tbp_offer){worth, tradeoff.cost, stratum, TBP_NONE};
    }
    for (size_t i = 0; i < account->partial.count; i++) {
        size_t draw = account->partial.items[i];
        const tbp_slicing *slicing = &account->slicings.items[draw];
        if (isinf(slicing->next.cost) || tbp_window_cost(slicing) > room)
            continue;
        double worth = tbp_survey_gain(survey, survey->draws.items[draw].stratum,
                                       slicing->now.slice_variance, slicing->next.slice_variance) /
                       (tbp_window_cost(slicing) + 1);
        if (worth > account->best.worth)
            account->best = (tbp_offer){worth, tbp_window_cost(slicing), TBP_NONE, draw};
    }
    offer_longer_loops(account, room);
}

/* Takes over the slicing. */
static bool add_draw(tbp_spending *spending, tbp_account *account, size_t unit,
                     tbp_slicing *slicing, tbp_diag *diag)
{
    if (!isinf(slicing->next.cost) && !TBP_PUSH(&account->partial, account->slicings.count, diag))
        return false;
    tbp_slicing_shorten(slicing, account->shortening);
    if (!TBP_PUSH(&account->slicings, *slicing, diag))
        return false;

    double slice_variance = slicing->now.slice_variance;
    spending->spent += tbp_slicing_cost(slicing);
    account->cuts_loops |= slicing->loops.share < 1;
    *slicing = (tbp_slicing){0};
    return tbp_survey_draw(&account->survey, unit, tbp_account_unit(spending, account, unit),
                           slice_variance, diag);
}

static void lengthen_loops(tbp_account *account)
{
    account->shortening = tbp_lengthened(account->shortening);
    for (size_t i = 0; i < account->slicings.count; i++)
        tbp_slicing_shorten(&account->slicings.items[i], account->shortening);
}

/* A launch wins first on a guess. Its blocks are then read, and it must win again. */
static bool accept_best(tbp_spending *spending, tbp_account *account, tbp_diag *diag)
{
    tbp_offer offer = account->best;
    if (offer.draw != TBP_NONE) {
        tbp_slicing *slicing = &account->slicings.items[offer.draw];
        if (!tbp_slicing_extend(slicing, diag))
            return false;
        spending->spent += offer.cost;
        tbp_survey_remeasure(&account->survey, offer.draw, slicing->now.slice_variance);
        return true;
    }
    if (offer.stratum == TBP_NONE) {
        lengthen_loops(account);
        spending->spent += offer.cost;
        return true;
    }

    size_t unit = account->survey.states[offer.stratum].next;
    tbp_slicing **candidate = &account->candidates[offer.stratum];
    if (!*candidate) {
        *candidate = tbp_alloc(1, sizeof **candidate, diag);
        return *candidate &&
               tbp_slicing_init(*candidate, account->shortening,
                                tbp_unit_id(&account->survey, unit), spending->random, diag);
    }
    bool ok = add_draw(spending, account, unit, *candidate, diag);
    drop_candidate(account, offer.stratum);
    return ok;
}

bool tbp_draw_unit(tbp_spending *spending, tbp_account *account, size_t unit, tbp_diag *diag)
{
    TBP_AUTO(tbp_slicing) slicing = {0};
    return tbp_slicing_init(&slicing, account->shortening, tbp_unit_id(&account->survey, unit),
                            spending->random, diag) &&
           add_draw(spending, account, unit, &slicing, diag);
}

static bool draw_pinned(tbp_spending *spending, tbp_account *account, tbp_diag *diag)
{
    for (size_t unit = 0; unit < account->survey.unit_count; unit++) {
        if (!account->survey.is_barred[unit] &&
            tbp_is_pinned(spending->settings, tbp_unit_id(&account->survey, unit)) &&
            !tbp_draw_unit(spending, account, unit, diag))
            return false;
    }
    return true;
}

bool tbp_spend_least(tbp_spending *spending, tbp_diag *diag)
{
    for (size_t i = 0; i < spending->accounts.count; i++) {
        tbp_account *account = &spending->accounts.items[i];
        if (!tbp_progress(diag, "choosing launches", i, spending->accounts.count) ||
            (spending->settings->overrides.count && !draw_pinned(spending, account, diag)))
            return false;
        while (!account->survey.draws.count) {
            find_best(spending, account, INFINITY);
            if (!accept_best(spending, account, diag))
                return false;
        }
        spending->variance += tbp_account_variance(account);
    }
    return true;
}

/* NULL when no offer fits. */
static tbp_account *best_account(tbp_spending *spending, double room)
{
    tbp_account *best = NULL;
    for (tbp_account *account = spending->accounts.items; account < TBP_END(&spending->accounts);
         account++) {
        if (account->best.worth > 0 && account->best.cost > room)
            find_best(spending, account, room);
        if (account->best.worth > (best ? best->best.worth : 0))
            best = account;
    }
    return best;
}

/* What is left of a budget may buy only tiny launches, which would add jobs and little else. */
static bool is_small_change(const tbp_spending *spending, tbp_offer offer, double limit)
{
    return spending->spent > limit / 2 &&
           offer.worth * spending->spent < LEAST_RETURN * spending->variance;
}

bool tbp_spend(tbp_spending *spending, double wanted, double limit, tbp_diag *diag)
{
    for (size_t i = 0; i < spending->accounts.count; i++)
        find_best(spending, &spending->accounts.items[i], limit - spending->spent);
    while (!tbp_has_reached(spending, wanted)) {
        tbp_account *account = best_account(spending, limit - spending->spent);
        if (!account || is_small_change(spending, account->best, limit))
            break;
        double before = tbp_account_variance(account);
        if (!tbp_progress(diag, "spending the budget", 0, 0) ||
            !accept_best(spending, account, diag))
            return false;
        spending->variance -= before - tbp_account_variance(account);
        find_best(spending, account, limit - spending->spent);
    }
    return true;
}

void tbp_spending_free(tbp_spending *spending)
{
    for (tbp_account *account = spending->accounts.items; account < TBP_END(&spending->accounts);
         account++) {
        for (size_t i = 0; account->candidates && i < account->survey.stratum_count; i++)
            drop_candidate(account, i);
        for (size_t i = 0; i < account->slicings.count; i++)
            tbp_slicing_free(&account->slicings.items[i]);
        free((void *)account->candidates);
        free(account->slicings.items);
        free(account->partial.items);
        tbp_survey_free(&account->survey);
    }
    free(spending->accounts.items);
    gsl_rng_free(spending->random);
}
