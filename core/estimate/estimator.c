#include "core/estimate/estimator.h"

#include "core/estimate/allowances.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

static bool start(tbp_estimate *estimate, size_t slice_count, tbp_diag *diag)
{
    *estimate = (tbp_estimate){.low = NAN, .high = NAN, .count = slice_count};
    estimate->parts = tbp_alloc(slice_count, sizeof(double), diag);
    estimate->residuals = tbp_alloc(slice_count, sizeof(double), diag);
    return estimate->parts && estimate->residuals;
}

bool tbp_estimate_total(const double *counts, const double *expansions, size_t slice_count,
                        const tbp_covariate *covariate, tbp_estimate *estimate, tbp_diag *diag)
{
    if (!start(estimate, slice_count, diag))
        return false;

    double expanded = 0, predicted = 0, seen = 0, apart = 0;
    for (size_t i = 0; i < slice_count; i++) {
        if (expansions[i] == 0)
            continue;
        expanded += estimate->parts[i] = expansions[i] * counts[i];
        predicted += expansions[i] * covariate->slices[i];
        seen += counts[i];
        apart += expansions[i] * fabs(counts[i] - covariate->slices[i]);
    }

    double total = covariate->total, base = predicted + covariate->floor;
    double scale = base > 0 ? (total + covariate->floor) / base : 1;
    double ratio = predicted > 0 ? expanded / predicted : 1;
    estimate->value = isnan(expanded) ? NAN : fmax(total + scale * (expanded - predicted), 0);
    for (size_t i = 0; i < slice_count; i++)
        if (expansions[i] > 1)
            estimate->residuals[i] = scale * sqrt(expansions[i] * (expansions[i] - 1)) *
                                     (counts[i] - ratio * covariate->slices[i]);

    double unseen = fmax(estimate->value - seen, 0);
    if (!covariate->is_model) {
        estimate->deviation = TBP_PROPORTION_ERROR * unseen;
        return true;
    }

    /* Where the slices gainsay the model, all that rests on its word is doubted by as much. */
    estimate->disagreement = apart / fmax(fmax(expanded, predicted) + covariate->floor, 1);
    double corrected = fabs(estimate->value - total),
           on_its_word = fabs(estimate->value - expanded);
    estimate->deviation =
        hypot(TBP_MODEL_ERROR * (unseen + covariate->floor),
              hypot(TBP_CORRECTION_ERROR * corrected, estimate->disagreement * on_its_word));
    return true;
}

bool tbp_estimate_sum(const tbp_estimate *a, const tbp_estimate *b, double factor,
                      tbp_estimate *sum, tbp_diag *diag)
{
    if (!start(sum, a->count, diag))
        return false;

    for (size_t i = 0; i < sum->count; i++) {
        sum->parts[i] = factor * (a->parts[i] + b->parts[i]);
        sum->residuals[i] = factor * (a->residuals[i] + b->residuals[i]);
    }
    sum->value = factor * (a->value + b->value);
    sum->deviation = factor * (a->deviation + b->deviation);
    sum->below = factor * (a->below + b->below);
    sum->above = factor * (a->above + b->above);
    if (!isnan(a->low))
        tbp_estimate_bound(sum);
    return true;
}

void tbp_estimate_free(tbp_estimate *estimate)
{
    free(estimate->parts);
    free(estimate->residuals);
    estimate->parts = estimate->residuals = NULL;
}

/* Sums of squared errors, for a variance and its degrees of freedom. */
typedef struct {
    double squares, fourths;
} errors;

static void add_error(errors *sum, double error)
{
    sum->squares += pow(error, 2);
    sum->fourths += pow(error, 4);
}

/* Satterthwaite's degrees of freedom, where `deviation` counts as well known. */
static double half_width(errors sum, double deviation)
{
    double variance = sum.squares + deviation * deviation;
    double freedom = sum.fourths > 0 ? fmin(variance * variance / sum.fourths, 1e6) : 1e6;
    return gsl_cdf_tdist_Pinv(0.975, fmax(freedom, TBP_PRIOR_COMPARISONS)) * sqrt(variance);
}

static errors errors_of(const tbp_estimate *estimate)
{
    errors sum = {0};
    for (size_t i = 0; i < estimate->count; i++)
        add_error(&sum, estimate->residuals[i]);
    return sum;
}

double tbp_estimate_misfit(const tbp_estimate *estimate)
{
    return sqrt(errors_of(estimate).squares) / fmax(estimate->value, 1);
}

void tbp_estimate_bound(tbp_estimate *estimate)
{
    if (isnan(estimate->value))
        return;
    double width = half_width(errors_of(estimate), estimate->deviation);
    estimate->low = fmax(estimate->value - width - estimate->below, 0);
    estimate->high = estimate->value + width + estimate->above;
}

/* Of the logarithm of the ratio. It is 0 for equal results. */
static double paired_half_width(const tbp_estimate *top, const tbp_estimate *bottom)
{
    errors sum = {0};
    double apart = 0, together = 0;
    for (size_t i = 0; i < top->count; i++) {
        add_error(&sum, top->residuals[i] / top->value - bottom->residuals[i] / bottom->value);
        apart += fabs(top->parts[i] - bottom->parts[i]);
        together += (top->parts[i] + bottom->parts[i]) / 2;
    }

    /* The unseen parts differ no more than the seen ones do. */
    double difference = fmax(fabs(log(top->value / bottom->value)), apart / fmax(together, 1));
    double unpaired = hypot(top->deviation / top->value, bottom->deviation / bottom->value);
    return half_width(sum, fmin(unpaired, difference));
}

tbp_bounded tbp_estimate_ratio(const tbp_estimate *top, const tbp_estimate *bottom)
{
    double ratio = bottom->value > 0 ? top->value / bottom->value : NAN;
    if (isnan(ratio) || isnan(top->low) || isnan(bottom->low))
        return (tbp_bounded){ratio, NAN, NAN};

    /* Near zero there is no logarithm, so the two intervals are divided as they are. */
    double width = top->value > 0 ? paired_half_width(top, bottom) : INFINITY;
    if (width >= 1)
        return (tbp_bounded){ratio, top->low / bottom->high,
                             bottom->low > 0 ? top->high / bottom->low : NAN};
    if (width == 0)
        return (tbp_bounded){ratio, ratio, ratio};

    double least = fmax(top->value - top->below, 0) / (bottom->value + bottom->above);
    double most = bottom->value > bottom->below
                      ? (top->value + top->above) / (bottom->value - bottom->below)
                      : NAN;
    return (tbp_bounded){ratio, least / exp(width), most * exp(width)};
}

tbp_bounded tbp_unpaired_ratio(tbp_bounded top, tbp_bounded bottom)
{
    double ratio = top.value / bottom.value;
    return (tbp_bounded){
        ratio, ratio / exp(hypot(log(top.value / top.low), log(bottom.high / bottom.value))),
        ratio * exp(hypot(log(top.high / top.value), log(bottom.value / bottom.low)))};
}
