/*
 * Kriging: the weights w with the least expected error of the total, given that a draw stands at
 * least for itself. With the strata's covariance K, sizes s and measurement variances N, (K + N) w
 * = K s.
 */
#include "core/sampling/auto/survey.h"

#include <gsl/gsl_linalg.h>

/* By stratum. */
typedef struct {
    double precision, drawn_size;
    double weight;                 /* the size that its draws stand for */
    bool is_free;                  /* drawn from, and not held at drawn_size */
    size_t home;                   /* the nearest stratum that was drawn from */
    double variance;               /* the part of the total's that rests on its draws */
    size_t first_draw, draw_count; /* in `order` */
} tally;

typedef struct {
    size_t unit, draw;
} ranked_draw;

typedef struct {
    tbp_survey *survey;
    tally *tallies;
    ranked_draw *order; /* by unit, and so by stratum */
} weighing;

static int compare_units(const void *left, const void *right)
{
    return TBP_COMPARE(((const ranked_draw *)left)->unit, ((const ranked_draw *)right)->unit);
}

static double precision_of(const tbp_survey *survey, const tbp_draw *draw)
{
    return 1 / (survey->states[draw->stratum].noise + draw->slice_variance);
}

static void count_draws(const weighing *job)
{
    const tbp_survey *survey = job->survey;
    for (size_t i = 0; i < survey->draws.count; i++)
        job->order[i] = (ranked_draw){survey->draws.items[i].unit, i};
    tbp_sort(job->order, survey->draws.count, sizeof *job->order, compare_units);
    for (size_t i = survey->draws.count; i--;) {
        const tbp_draw *draw = &survey->draws.items[job->order[i].draw];
        tally *own = &job->tallies[draw->stratum];
        own->precision += precision_of(survey, draw);
        own->drawn_size += draw->drawn.size;
        own->first_draw = i;
        own->draw_count++;
        own->is_free = true;
    }
}

typedef enum { SOLVED, HELD_MORE, SINGULAR } solution;

/* Solves for the free strata. One that comes out too light is held from then on. */
static solution solve(const weighing *job, size_t *listed, double *numbers)
{
    const tbp_survey *survey = job->survey;
    size_t count = 0;
    for (size_t a = 0; a < survey->stratum_count; a++)
        if (job->tallies[a].is_free)
            listed[count++] = a;
    if (!count)
        return SOLVED;

    gsl_vector weights = gsl_vector_view_array(numbers, count).vector;
    gsl_matrix system = gsl_matrix_view_array(numbers + count, count, count).matrix;
    for (size_t row = 0; row < count; row++) {
        size_t a = listed[row];
        numbers[row] = 0;
        for (size_t b = 0, column = 0; b < survey->stratum_count; b++) {
            const tally *other = &job->tallies[b];
            double prior = tbp_survey_prior(survey, a, b);
            numbers[row] +=
                prior * (survey->strata[b].size - (other->is_free ? 0 : other->drawn_size));
            if (other->is_free)
                gsl_matrix_set(&system, row, column++,
                               prior +
                                   (a == b ? tbp_survey_unknown(survey, a, other->precision) : 0));
        }
    }
    if (gsl_linalg_cholesky_decomp1(&system) != 0 ||
        gsl_linalg_cholesky_svx(&system, &weights) != 0)
        return SINGULAR;

    bool is_final = true;
    for (size_t row = 0; row < count; row++) {
        tally *own = &job->tallies[listed[row]];
        own->is_free = numbers[row] >= own->drawn_size;
        own->weight = fmax(numbers[row], own->drawn_size);
        is_final &= own->is_free;
    }
    return is_final ? SOLVED : HELD_MORE;
}

/* Makes the weights add up to the whole size, so that equal rates give the exact total. */
static void calibrate(const weighing *job)
{
    tally *end = job->tallies + job->survey->stratum_count;
    double undrawn = job->survey->size, lent = 0;
    for (const tally *own = job->tallies; own < end; own++) {
        undrawn -= own->drawn_size;
        lent += own->weight - own->drawn_size;
    }
    undrawn = job->survey->draws.count < job->survey->unit_count ? fmax(undrawn, 0) : 0;
    for (tally *own = job->tallies; lent > 0 && own < end; own++)
        own->weight = own->drawn_size + (own->weight - own->drawn_size) * undrawn / lent;
}

/* TBP_NONE if no stratum but `except` was drawn from. */
static size_t nearest_drawn(const weighing *job, size_t to, size_t except)
{
    const tbp_stratum *strata = job->survey->strata;
    size_t best = TBP_NONE;
    double least = INFINITY;
    for (size_t other = 0; other < job->survey->stratum_count; other++) {
        double distance = tbp_squared_gap(&strata[to].centre, &strata[other].centre);
        if (other != except && job->tallies[other].draw_count && distance < least) {
            least = distance;
            best = other;
        }
    }
    return best;
}

/* The expected error is charged to the draws by the size and distance of what they stand for. */
static void share_variance(const weighing *job)
{
    const tbp_survey *survey = job->survey;
    double total = 0, charged = 0;
    for (size_t a = 0; a < survey->stratum_count; a++) {
        tally *own = &job->tallies[a];
        const tbp_stratum *stratum = &survey->strata[a];
        for (size_t b = 0; b < survey->stratum_count; b++)
            total += (stratum->size - own->weight) * tbp_survey_prior(survey, a, b) *
                     (survey->strata[b].size - job->tallies[b].weight);
        if (own->draw_count)
            total +=
                own->weight * own->weight *
                tbp_survey_unknown(survey, a, (double)own->draw_count / survey->states[a].noise);
        own->home = own->draw_count ? a : nearest_drawn(job, a, TBP_NONE);
        double apart = tbp_squared_gap(&stratum->centre, &survey->strata[own->home].centre);
        job->tallies[own->home].variance +=
            fmax(stratum->size - own->drawn_size, 0) *
            sqrt(survey->states[a].noise + tbp_expected_difference(apart));
    }
    for (tally *own = job->tallies; own < job->tallies + survey->stratum_count; own++) {
        own->variance *= own->variance / fmax((double)own->draw_count, 1);
        charged += own->variance;
    }
    for (tally *own = job->tallies; own < job->tallies + survey->stratum_count; own++)
        own->variance = charged > 0 ? fmax(total, 0) * own->variance / charged : 0;
}

/* A neighbour in its stratum, or else a draw of the nearest one. */
static size_t most_like(const weighing *job, size_t rank, size_t stratum)
{
    const tally *own = &job->tallies[stratum];
    if (own->draw_count > 1)
        return job->order[rank == own->first_draw ? rank + 1 : rank - 1].draw;
    size_t other = nearest_drawn(job, stratum, stratum);
    return other == TBP_NONE ? TBP_NONE : job->order[job->tallies[other].first_draw].draw;
}

static void describe_draw(const weighing *job, size_t rank)
{
    const tbp_survey *survey = job->survey;
    tbp_draw *draw = &survey->draws.items[job->order[rank].draw];
    const tbp_unit *unit = &draw->drawn;
    const tally *own = &job->tallies[draw->stratum];
    double part = precision_of(survey, draw) / own->precision;
    draw->weight = 1 + (own->weight - own->drawn_size) * part / unit->size;
    draw->doubt = (tbp_doubt){.deviation = sqrt(own->variance * part) / unit->size};

    size_t like = most_like(job, rank, draw->stratum);
    if (like == TBP_NONE)
        return;
    const tbp_draw *other = &survey->draws.items[like];
    const tbp_unit *twin = &other->drawn;
    draw->doubt.like = like;
    draw->doubt.ratio = unit->size / twin->size;
    draw->doubt.spread = sqrt(
        tbp_expected_difference(tbp_squared_gap(&unit->traits, &twin->traits)) +
        pow(unit->noise, 2) + pow(twin->noise, 2) + draw->slice_variance + other->slice_variance);
}

/* A stratum's units are divided, in order, among the draws of its home. */
static void find_nearest(const weighing *job, size_t index, size_t *nearest)
{
    const tbp_stratum *stratum = &job->survey->strata[index];
    const tally *own = &job->tallies[index], *home = &job->tallies[own->home];
    const ranked_draw *draws = &job->order[home->first_draw];
    for (size_t i = 0, at = 0; i < stratum->count; i++) {
        size_t unit = stratum->first + i;
        if (own != home)
            at = i * home->draw_count / stratum->count;
        else if (at + 1 < own->draw_count && 2 * unit > draws[at].unit + draws[at + 1].unit)
            at++;
        nearest[unit] = draws[at].draw;
    }
}

bool tbp_survey_weigh(tbp_survey *survey, size_t *nearest, tbp_diag *diag)
{
    size_t count = survey->stratum_count;
    TBP_AUTOFREE tally *tallies = tbp_alloc(count, sizeof *tallies, diag);
    TBP_AUTOFREE ranked_draw *order = tbp_alloc(survey->draws.count, sizeof *order, diag);
    TBP_AUTOFREE size_t *listed = tbp_alloc(count, sizeof *listed, diag);
    TBP_AUTOFREE double *numbers = tbp_alloc(count * (count + 1), sizeof *numbers, diag);
    if (!tallies || !order || !listed || !numbers)
        return false;

    weighing job = {survey, tallies, order};
    solution found;
    count_draws(&job);
    while ((found = solve(&job, listed, numbers)) == HELD_MORE)
        continue;
    if (found == SINGULAR)
        return tbp_fail(
            diag,
            "the weights of this sample have no stable solution; try another --seed or --budget");

    calibrate(&job);
    share_variance(&job);
    for (size_t rank = 0; rank < survey->draws.count; rank++)
        describe_draw(&job, rank);
    for (size_t stratum = 0; nearest && stratum < count; stratum++)
        find_nearest(&job, stratum, nearest);
    return true;
}
