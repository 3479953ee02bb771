/*
 * One estimator for the total of any count y that a simulator reports of each slice: the regression
 * estimator (Sarndal, Swensson and Wretman, Model Assisted Survey Sampling, 1992). A covariate x is
 * known both of each slice and, as X, of the whole program. Slice s stands for e_s times itself:
 *
 *     Y = X + r sum(e_s (y_s - x_s)),    r = (X + k) / (sum(e_s x_s) + k)
 *
 * With k = 0 that is the ratio estimator. A k above 0 keeps it sound where the slices have next to
 * none of x. Either way the slices set the level, and x only says how the rest differs from them.
 */
#ifndef TBP_ESTIMATE_ESTIMATOR_H
#define TBP_ESTIMATE_ESTIMATOR_H

#include "core/base/memory.h"

typedef struct {
    double *slices; /* x_s */
    double total;   /* X */
    double floor;   /* k */
    bool is_model;  /* x predicts y itself, and does not merely grow with it */
} tbp_covariate;

typedef struct {
    double value;
    double low, high; /* 95%; NaN if there is no interval */

    /* What the interval is made of, so that a ratio of two estimates can be given one. */
    double *parts;     /* by slice: e_s y_s */
    double *residuals; /* by slice: its error; their squares add up to a variance */
    size_t count;
    double deviation;    /* of what no slice can show */
    double below, above; /* bounds on the error of starting with an unknown L2 */
    double disagreement; /* of the slices with the model, as a share of their count */
} tbp_estimate;

/* A slice with an expansion of 0 is left out. Free the estimate even after a failure. */
bool tbp_estimate_total(const double *counts, const double *expansions, size_t slice_count,
                        const tbp_covariate *covariate, tbp_estimate *estimate, tbp_diag *diag);
/* `factor` times the sum of two, whose errors are taken to go together. */
bool tbp_estimate_sum(const tbp_estimate *a, const tbp_estimate *b, double factor,
                      tbp_estimate *sum, tbp_diag *diag);
void tbp_estimate_free(tbp_estimate *estimate);

/* How far the slices lie from one ratio to the covariate, as a share of their count. */
double tbp_estimate_misfit(const tbp_estimate *estimate);

/* Fills in `low` and `high` from the rest. */
void tbp_estimate_bound(tbp_estimate *estimate);

typedef struct {
    double value, low, high;
} tbp_bounded;

/* Of two estimates from the same slices, so that the errors which they share cancel. */
tbp_bounded tbp_estimate_ratio(const tbp_estimate *top, const tbp_estimate *bottom);
/* Of two figures from different slices, whose errors are taken to be unrelated. */
tbp_bounded tbp_unpaired_ratio(tbp_bounded top, tbp_bounded bottom);

#endif
