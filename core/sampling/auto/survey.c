#include "core/sampling/auto/survey.h"

#include "core/sampling/auto/constants.h"

/* Nothing is known of the mean rate. */
static const double MEAN_VARIANCE = 4;
/* Keeps the matrices positive definite when a stratum is known exactly. */
static const double JITTER = 1e-9;

double tbp_expected_difference(double squared_distance)
{
    double distance = sqrt(squared_distance), reach = distance / TREND_REACH;
    return 2 * TREND_REACH * TREND_REACH * (1 - (1 + reach) * exp(-reach)) +
           ROUGHNESS * ROUGH_REACH * (1 - exp(-distance / ROUGH_REACH));
}

double tbp_stratum_noise(const tbp_stratum *stratum, const tbp_unit *units)
{
    double noise = 0;
    for (size_t i = stratum->first; i < stratum->first + stratum->count; i++)
        noise += pow(units[i].noise, 2) * units[i].size / stratum->size;
    return noise + tbp_expected_difference(2 * stratum->scatter) / 2;
}

double tbp_survey_prior(const tbp_survey *survey, size_t a, size_t b)
{
    if (a == b)
        return MEAN_VARIANCE + survey->states[a].noise / (double)survey->strata[a].count;
    return MEAN_VARIANCE - tbp_expected_difference(tbp_squared_gap(&survey->strata[a].centre,
                                                                   &survey->strata[b].centre)) /
                               2;
}

double tbp_survey_unknown(const tbp_survey *survey, size_t stratum, double precision)
{
    double census = survey->states[stratum].noise / (double)survey->strata[stratum].count;
    return precision > 0 ? fmax(1 / precision - census, 0) + JITTER : INFINITY;
}

/* Van der Corput's sequence: 1/2, 1/4, 3/4, 1/8 and so on, evenly spread wherever it stops. */
static double spread_evenly(size_t index)
{
    double place = 0;
    for (int digit = 1; index; index >>= 1, digit++)
        place += ldexp((double)(index & 1), -digit);
    return place;
}

static void find_next(tbp_survey *survey, size_t index)
{
    const tbp_stratum *stratum = &survey->strata[index];
    tbp_stratum_state *state = &survey->states[index];
    size_t start =
        (size_t)((spread_evenly(state->draws + 1) + state->phase) * (double)stratum->count);
    state->next = TBP_NONE;
    for (size_t step = 0; step < stratum->count && state->next == TBP_NONE; step++) {
        size_t unit = stratum->first + (start + step) % stratum->count;
        if (!survey->is_barred[unit])
            state->next = unit;
    }
}

static void start_stratum(tbp_survey *survey, const tbp_unit *units, size_t index, gsl_rng *random)
{
    const tbp_stratum *stratum = &survey->strata[index];
    tbp_stratum_state *state = &survey->states[index];
    state->full_noise = state->noise = tbp_stratum_noise(stratum, units);
    for (size_t i = stratum->first; i < stratum->first + stratum->count; i++)
        state->full_noise += pow(units[i].reserve, 2) * units[i].size / stratum->size;
    state->phase = 0.75 + gsl_rng_uniform(random) / 2; /* the first draw is from the middle half */
    survey->size += stratum->size;
    find_next(survey, index);
}

static bool list_units(tbp_survey *survey, const tbp_unit *units, tbp_diag *diag)
{
    for (size_t unit = 0; unit < survey->unit_count; unit++) {
        survey->is_barred[unit] = units[unit].is_barred;
        if (!tbp_series_set(&survey->ids, unit, units[unit].id, diag))
            return false;
    }
    tbp_series_pack(&survey->ids);
    return true;
}

bool tbp_survey_init(tbp_survey *survey, tbp_unit *units, size_t count, size_t most_strata,
                     gsl_rng *random, tbp_diag *diag)
{
    *survey = (tbp_survey){
        .is_barred = tbp_alloc(count, sizeof(bool), diag),
        .unit_count = count,
        .strata = tbp_alloc(TBP_MIN(most_strata, count + 1), sizeof(tbp_stratum), diag)};
    if (!survey->is_barred || !survey->strata)
        return false;
    size_t strata = survey->stratum_count = tbp_stratify(units, count, survey->strata, most_strata);
    survey->states = tbp_alloc(strata, sizeof *survey->states, diag);
    survey->covariance = tbp_alloc(strata * strata, sizeof(double), diag);
    if (!survey->states || !survey->covariance || !list_units(survey, units, diag))
        return false;
    for (size_t a = 0; a < strata; a++) {
        start_stratum(survey, units, a, random);
        for (size_t b = 0; b <= a; b++)
            survey->covariance[a * strata + b] = survey->covariance[b * strata + a] =
                tbp_survey_prior(survey, a, b);
    }
    for (size_t a = 0; a < strata; a++) {
        for (size_t b = 0; b < strata; b++)
            survey->states[a].with_total +=
                survey->covariance[a * strata + b] * survey->strata[b].size;
        survey->variance += survey->states[a].with_total * survey->strata[a].size;
    }
    return true;
}

void tbp_survey_free(tbp_survey *survey)
{
    tbp_series_free(&survey->ids);
    free(survey->is_barred);
    free(survey->strata);
    free(survey->states);
    free(survey->covariance);
    free(survey->draws.items);
    *survey = (tbp_survey){0};
}

static double added_precision(const tbp_stratum_state *state, double from, double to)
{
    return 1 / (state->noise + to) - 1 / (state->noise + from);
}

/* The change is like one more observation of the stratum; this is one over its whole variance. */
static double precision_of_update(const tbp_survey *survey, size_t stratum, double from, double to)
{
    const tbp_stratum_state *state = &survey->states[stratum];
    double after = state->precision + added_precision(state, from, to);
    double added = 1 / tbp_survey_unknown(survey, stratum, after) -
                   1 / tbp_survey_unknown(survey, stratum, state->precision);
    return added > 0 ? 1 / (survey->covariance[stratum * (survey->stratum_count + 1)] + 1 / added)
                     : 0;
}

double tbp_survey_gain(const tbp_survey *survey, size_t stratum, double from, double to)
{
    double with_total = survey->states[stratum].with_total;
    return with_total * with_total * precision_of_update(survey, stratum, from, to);
}

static void observe(tbp_survey *survey, size_t seen, double from, double to)
{
    size_t count = survey->stratum_count;
    double factor = precision_of_update(survey, seen, from, to),
           with_total = survey->states[seen].with_total;
    const double *with_seen = &survey->covariance[seen * count];
    /* The row that is read from changes last. */
    for (size_t step = 1; step <= count; step++) {
        size_t a = (seen + step) % count;
        double *row = &survey->covariance[a * count], part = factor * with_seen[a];
        survey->states[a].with_total -= part * with_total;
        for (size_t b = 0; b < count; b++)
            row[b] -= part * with_seen[b];
    }
    survey->variance = fmax(survey->variance - factor * with_total * with_total, 0);
    survey->states[seen].precision += added_precision(&survey->states[seen], from, to);
}

size_t tbp_stratum_of(const tbp_survey *survey, size_t unit)
{
    size_t stratum = 0;
    while (unit - survey->strata[stratum].first >= survey->strata[stratum].count)
        stratum++;
    return stratum;
}

bool tbp_survey_draw(tbp_survey *survey, size_t unit, tbp_unit drawn, double slice_variance,
                     tbp_diag *diag)
{
    size_t stratum = tbp_stratum_of(survey, unit);
    if (!TBP_PUSH(&survey->draws,
                  ((tbp_draw){unit, stratum, drawn, .slice_variance = slice_variance}), diag))
        return false;
    observe(survey, stratum, INFINITY, slice_variance);
    survey->is_barred[unit] = true;
    survey->states[stratum].draws++;
    find_next(survey, stratum);
    return true;
}

void tbp_survey_remeasure(tbp_survey *survey, size_t draw, double slice_variance)
{
    tbp_draw *changed = &survey->draws.items[draw];
    observe(survey, changed->stratum, changed->slice_variance, slice_variance);
    changed->slice_variance = slice_variance;
}

void tbp_survey_add_reserves(tbp_survey *survey)
{
    for (size_t i = 0; i < survey->stratum_count; i++)
        survey->states[i].noise = survey->states[i].full_noise;
    for (tbp_draw *draw = survey->draws.items; draw < TBP_END(&survey->draws); draw++)
        draw->drawn.noise = hypotf(draw->drawn.noise, draw->drawn.reserve);
}
