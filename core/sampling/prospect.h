/* What a plan costs and how wrong it may be, for one kernel or for all, before it is simulated. */
#ifndef TBP_SAMPLING_PROSPECT_H
#define TBP_SAMPLING_PROSPECT_H

#include "core/base/figures.h"

#include <stddef.h>

typedef struct {
    size_t launches, slices;
    double work, simulated_work;

    /* In the sizes of auto/forecast.h. */
    double time, idle; /* expected of the launches, and of launch latency */
    double variance;   /* of that time, from sampling */
    double cold;       /* its deviation from what L2 starts with, which no sample removes */
} tbp_prospect;

static inline void tbp_prospect_add(tbp_prospect *sum, const tbp_prospect *more)
{
    sum->launches += more->launches;
    sum->slices += more->slices;
    sum->work += more->work;
    sum->simulated_work += more->simulated_work;
    sum->time += more->time;
    sum->idle += more->idle;
    sum->variance += more->variance;
    sum->cold += more->cold;
}

static inline tbp_prospect tbp_prospect_total(const tbp_prospect *kernels, size_t count)
{
    tbp_prospect total = {0};
    for (size_t i = 0; i < count; i++)
        tbp_prospect_add(&total, &kernels[i]);
    return total;
}

/* Both in percent; NaN without launches. The error is half of the 95% interval. */
static inline double tbp_prospect_error(const tbp_prospect *prospect)
{
    return tbp_predicted_width(hypot(sqrt(fmax(prospect->variance, 0)), prospect->cold),
                               prospect->time + prospect->idle);
}

static inline double tbp_prospect_sample(const tbp_prospect *prospect)
{
    if (prospect->work > 0)
        return 100 * prospect->simulated_work / prospect->work;
    return prospect->launches ? 100 : NAN;
}

/* A kernel's part of the total's squared error, in percent. Cold starts err one way, so they add
 * up. */
static inline double tbp_doubt_share(const tbp_prospect *part, const tbp_prospect *total)
{
    double all = total->variance + total->cold * total->cold;
    return all > 0 ? 100 * (part->variance + part->cold * total->cold) / all : NAN;
}

#endif
