#include "core/sampling/auto/by_hand.h"

#include "core/sampling/auto/accounts.h"
#include "core/sampling/auto/forecast.h"
#include "core/sampling/auto/weighting.h"

/* The kernel's accounts change places with those that have been spent on to its own error. */
static bool spend_anew(tbp_spending *spending, const tbp_override *own, tbp_diag *diag)
{
    tbp_settings aimed = tbp_aiming_at(spending->settings, own->value);
    TBP_AUTO(tbp_spending) alone = {0};
    if (!tbp_start_spending(&alone, spending->study, &aimed, own->subject, NULL, diag) ||
        !tbp_spend(&alone, tbp_aim_of_spending(&alone).wanted, INFINITY, diag))
        return false;

    tbp_account *fresh = alone.accounts.items;
    for (tbp_account *account = spending->accounts.items; account < TBP_END(&spending->accounts);
         account++) {
        if (account->kernel != own->subject)
            continue;

        tbp_account old = *account;
        *account = *fresh;
        *fresh++ = old;
        account->shortening.settings = spending->settings;
        for (size_t i = 0; i < account->slicings.count; i++)
            account->slicings.items[i].shortening.settings = spending->settings;
    }
    return true;
}

static size_t find_unit(const tbp_survey *survey, uint64_t launch)
{
    for (size_t unit = 0; unit < survey->unit_count; unit++)
        if (tbp_unit_id(survey, unit) == launch)
            return unit;
    return TBP_NONE;
}

static bool draw_launch(tbp_spending *spending, uint64_t launch, tbp_diag *diag)
{
    size_t kernel = tbp_value(spending->study->profile, launch, TBP_KERNEL);
    for (tbp_account *account = spending->accounts.items; account < TBP_END(&spending->accounts);
         account++) {
        size_t unit = account->kernel == kernel ? find_unit(&account->survey, launch) : TBP_NONE;
        if (unit != TBP_NONE && !account->survey.is_barred[unit])
            return tbp_draw_unit(spending, account, unit, diag);
    }
    return true;
}

bool tbp_spend_by_hand(tbp_spending *spending, tbp_diag *diag)
{
    const tbp_settings *settings = spending->settings;
    for (const tbp_override *one = settings->overrides.items; one < TBP_END(&settings->overrides);
         one++)
        if (one->kind == TBP_KERNEL_ERROR && !spend_anew(spending, one, diag))
            return false;
    for (const tbp_override *one = settings->overrides.items; one < TBP_END(&settings->overrides);
         one++)
        if (one->kind == TBP_DRAW && !draw_launch(spending, one->subject, diag))
            return false;
    return true;
}

static bool is_pinned_draw(const tbp_settings *settings, const tbp_survey *survey, size_t draw)
{
    return tbp_is_pinned(settings, survey->draws.items[draw].drawn.id);
}

/* A pinned launch stays, whichever of the two it is. */
static void join(const tbp_settings *settings, tbp_survey *survey, size_t *nearest, size_t first,
                 size_t second)
{
    size_t dropped = is_pinned_draw(settings, survey, second) ? first : second;
    size_t kept = dropped == first ? second : first;
    if (kept == dropped || is_pinned_draw(settings, survey, dropped))
        return;

    tbp_survey_join(survey, kept, dropped);
    for (size_t unit = 0; unit < survey->unit_count; unit++)
        if (nearest[unit] == dropped)
            nearest[unit] = kept;
}

void tbp_join_by_hand(const tbp_settings *settings, tbp_survey *survey, size_t *nearest)
{
    for (const tbp_override *one = settings->overrides.items; one < TBP_END(&settings->overrides);
         one++) {
        size_t first = one->kind == TBP_JOIN ? find_unit(survey, one->subject) : TBP_NONE;
        size_t second = first == TBP_NONE ? TBP_NONE : find_unit(survey, one->other);
        if (second != TBP_NONE)
            join(settings, survey, nearest, nearest[first], nearest[second]);
    }
}

static double trait_of(const tbp_study *study, size_t launch, int trait)
{
    return tbp_forecast_launch(study, launch).traits.at[trait];
}

/* The trait in which the members vary most, and its mean. */
static int widest_trait(const tbp_study *study, const tbp_cluster *cluster, double *mean)
{
    double means[TBP_TRAIT_COUNT] = {0}, squares[TBP_TRAIT_COUNT] = {0};
    for (size_t i = 0; i < cluster->count; i++) {
        tbp_traits traits = tbp_forecast_launch(study, cluster->members[i]).traits;
        for (int trait = 0; trait < TBP_TRAIT_COUNT; trait++) {
            double step = traits.at[trait] - means[trait];
            means[trait] += step / (double)(i + 1);
            squares[trait] += step * (traits.at[trait] - means[trait]);
        }
    }

    int widest = 0;
    for (int trait = 1; trait < TBP_TRAIT_COUNT; trait++)
        if (squares[trait] > squares[widest])
            widest = trait;
    *mean = means[widest];
    return widest;
}

/* It is the one nearest the middle of the half that the representative is not in. */
size_t tbp_launch_to_split(const tbp_study *study, const tbp_cluster *cluster)
{
    double mean, far_sum = 0, far_count = 0, least = INFINITY;
    int trait = widest_trait(study, cluster, &mean);
    bool is_above = trait_of(study, cluster->representative, trait) > mean;
    for (size_t i = 0; i < cluster->count; i++) {
        double value = trait_of(study, cluster->members[i], trait);
        if ((value > mean) != is_above) {
            far_sum += value;
            far_count++;
        }
    }

    size_t best = TBP_NONE;
    for (size_t i = 0; i < cluster->count; i++) {
        size_t launch = cluster->members[i];
        double apart = fabs(trait_of(study, launch, trait) - far_sum / fmax(far_count, 1));
        if (apart < least && launch != cluster->representative && !tbp_would_abort(study, launch)) {
            least = apart;
            best = launch;
        }
    }
    return best;
}
