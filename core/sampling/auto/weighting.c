#include "core/sampling/auto/weighting.h"

/* Weights that miss the whole size are off by just that, so the mean rate has a variance of 1 here.
 */
double tbp_weighting_variance(const tbp_weighting *sum)
{
    double missed = 0, apart = 0;
    for (size_t a = 0; a < sum->stratum_count; a++) {
        missed += sum->unmatched[a];
        for (size_t b = 0; b < a; b++)
            apart += sum->unmatched[a] * sum->unmatched[b] *
                     tbp_expected_difference(
                         tbp_squared_gap(&sum->strata[a].centre, &sum->strata[b].centre));
    }
    return fmax(missed * missed - apart, 0) + fmax(sum->noise, 0);
}

static double variance_as_weighted(const tbp_survey *survey)
{
    tbp_stratum_prior strata[MOST_STRATA];
    tbp_weighting sum = {.strata = strata, .stratum_count = survey->stratum_count};
    for (size_t i = 0; i < survey->stratum_count; i++) {
        strata[i] = tbp_prior_of_stratum(survey, i);
        sum.unmatched[i] = survey->strata[i].size;
        sum.noise += strata[i].noise * survey->strata[i].squares;
    }

    for (const tbp_draw *draw = survey->draws.items; draw < TBP_END(&survey->draws); draw++)
        tbp_weighting_draw(&sum, draw->stratum, draw->drawn.size, draw->weight,
                           draw->slice_variance);
    return tbp_weighting_variance(&sum);
}

void tbp_survey_join(tbp_survey *survey, size_t kept, size_t dropped)
{
    tbp_draw *into = &survey->draws.items[kept], *from = &survey->draws.items[dropped];
    double into_size = into->drawn.size, from_size = from->drawn.size;
    double before = variance_as_weighted(survey);
    into->weight += from->weight * from_size / into_size;
    from->weight = 0;
    from->is_dropped = true;

    double lost = fmax(variance_as_weighted(survey) - before, 0);
    double doubted = hypot(into->doubt.deviation * into_size, from->doubt.deviation * from_size);
    survey->variance += lost;
    into->doubt.deviation = hypot(doubted, sqrt(lost)) / into_size;

    for (tbp_draw *draw = survey->draws.items; draw < TBP_END(&survey->draws); draw++)
        if (draw->doubt.like == dropped)
            draw->doubt = (tbp_doubt){.deviation = draw->doubt.deviation};
}
