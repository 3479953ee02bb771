/*
 * The expected error of any weights, whoever has chosen them, under the survey's Gaussian process.
 * With d the size of each stratum less what its draws stand for, it is the square root of
 *
 *     d' K d + sum(noise (w - 1)^2 size^2) + sum(slice_variance w^2 size^2)
 *
 * over all units, where w is 0 for one that is not drawn.
 */
#ifndef TBP_SAMPLING_AUTO_WEIGHTING_H
#define TBP_SAMPLING_AUTO_WEIGHTING_H

#include "core/sampling/auto/constants.h"
#include "core/sampling/auto/survey.h"

/* All that it needs of a stratum. */
typedef struct {
    tbp_traits centre;
    double noise;
} tbp_stratum_prior;

static inline tbp_stratum_prior tbp_prior_of_stratum(const tbp_survey *survey, size_t stratum)
{
    return (tbp_stratum_prior){survey->strata[stratum].centre, survey->states[stratum].noise};
}

/* Set the first two, and leave the rest zeroed. */
typedef struct {
    const tbp_stratum_prior *strata;
    size_t stratum_count;
    double unmatched[MOST_STRATA]; /* d */
    double noise;                  /* the two sums */
} tbp_weighting;

/* Every unit is added once; those that are drawn are then weighted. */
static inline void tbp_weighting_add(tbp_weighting *sum, size_t stratum, double size)
{
    sum->unmatched[stratum] += size;
    sum->noise += sum->strata[stratum].noise * size * size;
}

static inline void tbp_weighting_draw(tbp_weighting *sum, size_t stratum, double size,
                                      double weight, double slice_variance)
{
    sum->unmatched[stratum] -= weight * size;
    sum->noise += (sum->strata[stratum].noise * (weight - 2) + slice_variance * weight) * weight *
                  size * size;
}

double tbp_weighting_variance(const tbp_weighting *sum);

/*
 * In a survey that has been weighed, one draw takes over all that another stood for, whose weight
 * becomes 0. The variance and the doubts grow by what that loses.
 */
void tbp_survey_join(tbp_survey *survey, size_t kept, size_t dropped);

#endif
