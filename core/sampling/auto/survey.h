/*
 * Estimates the total time of many units from a few. Their rates are taken for a Gaussian process
 * over their traits, so the variance of the total is known before anything is simulated, and so is
 * what any further draw would take off it.
 */
#ifndef TBP_SAMPLING_AUTO_SURVEY_H
#define TBP_SAMPLING_AUTO_SURVEY_H

#include "core/base/memory.h"
#include "core/base/random.h"
#include "core/sampling/auto/strata.h"
#include "core/sampling/doubt.h"

typedef struct {
    size_t unit, stratum;
    tbp_unit drawn;
    double slice_variance; /* the variance of its rate as measured; 0 if it is simulated whole */

    /* From tbp_survey_weigh. */
    double weight;   /* the total is the sum of weight times time; at least 1 */
    tbp_doubt doubt; /* without the slice_variance; `like` is a draw */
    bool is_dropped; /* another has been joined with it, and has its weight */
} tbp_draw;

typedef struct {
    double noise;       /* the variance of a unit's rate about the stratum's */
    double full_noise;  /* the same, with the units' reserves */
    double precision;   /* of its draws together */
    double with_total;  /* the covariance of its rate with the total */
    double phase;       /* of its systematic draws */
    size_t draws, next; /* `next` is the unit to draw, or TBP_NONE */
} tbp_stratum_state;

typedef struct {
    /* By unit, stratum after stratum. They may be millions, so no more is kept of them. */
    tbp_series ids;
    bool *is_barred;
    size_t unit_count, stratum_count;
    tbp_stratum *strata;
    tbp_stratum_state *states;
    double *covariance; /* of the strata's rates, given the draws */
    double size, variance;
    TBP_VECTOR(tbp_draw) draws;
} tbp_survey;

/* Reorders the units, of which there is at least one. Free it even after a failure. */
bool tbp_survey_init(tbp_survey *survey, tbp_unit *units, size_t count, size_t most_strata,
                     gsl_rng *random, tbp_diag *diag);
void tbp_survey_free(tbp_survey *survey);

/* The variance saved if a draw's slice_variance went from one value to another. A new one had
 * INFINITY. */
double tbp_survey_gain(const tbp_survey *survey, size_t stratum, double from, double to);

static inline size_t tbp_unit_id(const tbp_survey *survey, size_t unit)
{
    return tbp_series_at(&survey->ids, unit);
}

size_t tbp_stratum_of(const tbp_survey *survey, size_t unit);
/* `drawn` is the unit as the survey was given it. */
bool tbp_survey_draw(tbp_survey *survey, size_t unit, tbp_unit drawn, double slice_variance,
                     tbp_diag *diag);
void tbp_survey_remeasure(tbp_survey *survey, size_t draw, double slice_variance);

/* The variance of the difference between the rates of units this far apart, noise aside. */
double tbp_expected_difference(double squared_distance);

/* The variance of a unit's rate about its stratum's. */
double tbp_stratum_noise(const tbp_stratum *stratum, const tbp_unit *units);

/* The covariance of two strata's rates before any draw. */
double tbp_survey_prior(const tbp_survey *survey, size_t a, size_t b);

/* The variance of a stratum's rate as draws of this precision measure it. */
double tbp_survey_unknown(const tbp_survey *survey, size_t stratum, double precision);

/* Adds the units' reserves to their noise. After this the survey can only be weighed. */
void tbp_survey_add_reserves(tbp_survey *survey);

/* Fills in the draws' weights and doubts, and if asked the nearest draw to every unit. */
bool tbp_survey_weigh(tbp_survey *survey, size_t *nearest, tbp_diag *diag);

#endif
