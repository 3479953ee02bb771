#include "core/estimate/interval.h"

#include "core/estimate/allowances.h"
#include "core/sampling/auto/constants.h"

#include <gsl/gsl_cdf.h>

/* Of the launches, or of the windows. */
typedef struct {
    double variance;                   /* as the plan expects it */
    double compared, compared_squares; /* of those that have a like one: that, and its squares */
    double surprise; /* their squared differences from the like one in spreads, times variance */
} evidence;

/* A variance, and Satterthwaite's denominator for its degrees of freedom. */
typedef struct {
    double variance, looseness;
} spread;

static double relative_difference(double a, double b)
{
    return a + b > 0 ? 2 * (a - b) / (a + b) : 0;
}

static void compare(evidence *sum, double variance, double difference, double expected)
{
    sum->variance += variance;
    if (expected == 0)
        return;
    sum->compared += variance;
    sum->compared_squares += variance * variance;
    sum->surprise += variance * pow(difference / expected, 2);
}

static double comparisons_in(const evidence *sum)
{
    return sum->compared_squares > 0 ? pow(sum->compared, 3) / sum->compared_squares / sum->variance
                                     : 0;
}

/* What the expected variance is to be multiplied by. */
static double correction(const evidence *sum)
{
    double comparisons = comparisons_in(sum);
    double seen = comparisons > 0 ? comparisons * sum->surprise / sum->compared : 0;
    return (TBP_PRIOR_COMPARISONS + seen) / (TBP_PRIOR_COMPARISONS + comparisons);
}

static void add_variance(spread *total, double variance, double freedom)
{
    total->variance += variance;
    total->looseness += variance * variance / freedom;
}

static void add_evidence(spread *total, const evidence *sum)
{
    add_variance(total, correction(sum) * sum->variance, TBP_PRIOR_FREEDOM + comparisons_in(sum));
}

static double half_width(spread total)
{
    double freedom =
        total.looseness > 0 ? fmin(total.variance * total.variance / total.looseness, 1e6) : 1e6;
    return gsl_cdf_tdist_Pinv(0.975, freedom) * sqrt(total.variance);
}

/* From its like launch, beyond what the cache model, or else the plan, expects. */
static double launch_difference(const tbp_projection *projection, size_t index, tbp_doubt doubt)
{
    const double *times = projection->busy_cycles, *modelled = projection->model_cycles;
    double ratio =
        modelled && modelled[doubt.like] > 0 ? modelled[index] / modelled[doubt.like] : doubt.ratio;
    return relative_difference(times[index], ratio * times[doubt.like]);
}

static double compare_windows(evidence *sum, const tbp_slice *slice, const double *times)
{
    double before = sum->variance;
    for (size_t i = 0; i < slice->windows.count; i++) {
        tbp_doubt doubt = slice->windows.items[i].doubt;
        compare(sum, pow(slice->weight * doubt.deviation * times[i], 2),
                relative_difference(times[i], doubt.ratio * times[doubt.like]), doubt.spread);
    }
    return sum->variance - before;
}

/* In cycles, of what errs one way in every slice: a cold start, and jumps over blocks. */
static double bias_of(const tbp_slice *slice, const tbp_projection *projection, size_t index)
{
    double share = fmax(projection->cold_shares[index] * slice->cold_start,
                        SKIPPING * (1 - tbp_slice_block_share(slice)));
    double busy = projection->busy_cycles[index];
    double fresh = fmax(PRIMED * busy, fmin(TBP_FRESH_CYCLES, TBP_FRESH_SHARE * busy));
    return slice->weight * hypot(share * busy, projection->model_cycles ? fresh : 0);
}

/* The plan's doubt has this for all of a cluster's launches but the simulated one. */
static double course_variance(const tbp_slice *slice, const tbp_projection *projection,
                              size_t index)
{
    double waves = fmax(tbp_real(slice->launch_blocks) / tbp_real(slice->epoch_blocks), 1);
    return projection->model_cycles && !slice->warmup && !slice->loops
               ? slice->weight * pow(TBP_OTHER_COURSE * projection->busy_cycles[index], 2) / waves
               : 0;
}

typedef struct {
    evidence launches, windows;
    spread calibrated;
    double loops, bias, correction, course;
} errors;

/* Gives the variance of what a slice skips. */
static double add_skipped(errors *sum, const tbp_slice *slice, const tbp_projection *projection,
                          size_t index)
{
    tbp_calibration fit = projection->calibrations[index];
    if (fit.freedom == 0)
        return compare_windows(&sum->windows, slice, projection->window_cycles[index]);

    double variance = pow(slice->weight, 2) * fit.variance;
    add_variance(&sum->calibrated, variance, fit.freedom);
    return variance;
}

/* `sources` may be NULL. It gets each slice's expected variances, and its bias. */
static errors errors_of(const tbp_plan *plan, const tbp_projection *projection,
                        tbp_error_source *sources)
{
    errors sum = {0};
    for (size_t i = 0; i < plan->slices.count; i++) {
        const tbp_slice *slice = &plan->slices.items[i];
        tbp_error_source source = {.slice = i};
        if (!slice->warmup) {
            source.launches = pow(slice->doubt.deviation * projection->busy_cycles[i], 2);
            compare(&sum.launches, source.launches, launch_difference(projection, i, slice->doubt),
                    slice->doubt.spread);
            source.blocks = add_skipped(&sum, slice, projection, i);
            source.loops = slice->loops ? projection->loop_fits[i].variance : 0;
            source.cold_start = bias_of(slice, projection, i);
        }

        sum.course += course_variance(slice, projection, i);
        sum.loops += source.loops;
        sum.bias += source.cold_start;
        sum.correction += TBP_CORRECTION_ERROR * projection->corrections[i];
        if (sources)
            sources[i] = source;
    }
    return sum;
}

double tbp_error_share(const tbp_error_source *source)
{
    return source->launches + source->blocks + source->loops + source->cold_start;
}

void tbp_add_error_source(tbp_error_source *sum, const tbp_error_source *more)
{
    sum->launches += more->launches;
    sum->blocks += more->blocks;
    sum->loops += more->loops;
    sum->cold_start += more->cold_start;
}

static int compare_sources(const void *left, const void *right)
{
    const tbp_error_source *a = left, *b = right;
    int order = TBP_COMPARE(tbp_error_share(b), tbp_error_share(a));
    return order ? order : TBP_COMPARE(a->slice, b->slice);
}

/* The loop cuts of one kernel err alike, so their deviations add up, and not their variances. */
static bool share_loop_variance(const tbp_plan *plan, tbp_loop_fit *fits, tbp_diag *diag)
{
    TBP_AUTOFREE double *by_kernel = tbp_alloc(plan->kernels.count, sizeof *by_kernel, diag);
    const tbp_slice *slices = plan->slices.items;
    for (size_t i = 0; by_kernel && i < plan->slices.count; i++)
        by_kernel[slices[i].kernel] += slices[i].weight * fits[i].deviation;
    for (size_t i = 0; by_kernel && i < plan->slices.count; i++)
        fits[i].variance = slices[i].weight * fits[i].deviation * by_kernel[slices[i].kernel];
    return by_kernel != NULL;
}

bool tbp_bound_projection(const tbp_plan *plan, tbp_projection *projection, tbp_diag *diag)
{
    if (!plan->has_interval)
        return true;
    if (!TBP_RESERVE(&projection->sources, plan->slices.count, diag) ||
        (projection->loop_fits && !share_loop_variance(plan, projection->loop_fits, diag)))
        return false;

    tbp_error_source *sources = projection->sources.items;
    errors sum = errors_of(plan, projection, sources);
    spread total = sum.calibrated;
    total.variance += pow(sum.bias, 2) + pow(sum.correction, 2) + sum.course;
    add_variance(&total, sum.loops, TBP_PRIOR_FREEDOM);
    add_evidence(&total, &sum.launches);
    add_evidence(&total, &sum.windows);
    double factor = total.variance > 0 ? exp(half_width(total) / projection->cycles) : 1;
    projection->cycles_low = projection->cycles / factor;
    projection->cycles_high = projection->cycles * factor;

    for (size_t i = 0; total.variance > 0 && i < plan->slices.count; i++) {
        sources[i].launches *= 100 * correction(&sum.launches) / total.variance;
        sources[i].blocks *= 100 / total.variance;
        sources[i].loops *= 100 / total.variance;
        if (projection->calibrations[i].freedom == 0)
            sources[i].blocks *= correction(&sum.windows);
        sources[i].cold_start *= sum.bias > 0 ? 100 * (pow(sum.bias, 2) + pow(sum.correction, 2)) /
                                                    sum.bias / total.variance
                                              : 0;
        sources[i].cold_start +=
            100 * course_variance(&plan->slices.items[i], projection, i) / total.variance;
    }
    tbp_sort(sources, plan->slices.count, sizeof *sources, compare_sources);
    while (projection->sources.count < plan->slices.count &&
           tbp_error_share(&sources[projection->sources.count]) > 0)
        projection->sources.count++;
    return true;
}

/* How far apart two configurations' measured times are, as a share of them. */
static double distance_between(const tbp_plan *plan, const tbp_projection *a,
                               const tbp_projection *b)
{
    double launches = 0, windows = 0;
    for (size_t i = 0; i < plan->slices.count; i++) {
        const tbp_slice *slice = &plan->slices.items[i];
        launches += slice->weight * fabs(a->busy_cycles[i] - b->busy_cycles[i]);
        for (size_t w = 0; !slice->warmup && w < slice->windows.count; w++)
            windows += slice->weight * slice->windows.items[w].weight *
                       fabs(a->window_cycles[i][w] - b->window_cycles[i][w]);
    }
    return 2 * fmax(fmax(launches, windows), fabs(a->cycles - b->cycles)) / (a->cycles + b->cycles);
}

/* A launch that is slow on one configuration tends to be so on the other. */
static evidence paired_launches(const tbp_plan *plan, const tbp_projection *a,
                                const tbp_projection *b)
{
    evidence sum = {0};
    for (size_t i = 0; i < plan->slices.count; i++) {
        tbp_doubt doubt = plan->slices.items[i].doubt;
        if (plan->slices.items[i].warmup)
            continue;
        double share = a->busy_cycles[i] / a->cycles * b->busy_cycles[i] / b->cycles;
        compare(&sum, pow(TBP_PAIRING * doubt.deviation, 2) * share,
                launch_difference(a, i, doubt) - launch_difference(b, i, doubt),
                TBP_PAIRING * doubt.spread);
    }
    return sum;
}

static void add_skipped_share(spread *total, const errors *sum, double cycles)
{
    spread own = sum->calibrated;
    add_evidence(&own, &sum->windows);
    total->variance += (own.variance + sum->course) / pow(cycles, 2);
    total->looseness += own.looseness / pow(cycles, 4);
}

tbp_bounded tbp_speedup(const tbp_plan *plan, const tbp_projection *baseline,
                        const tbp_projection *variant)
{
    double speedup = variant->cycles > 0 ? baseline->cycles / variant->cycles : NAN;
    if (!plan->has_interval || !(speedup > 0))
        return (tbp_bounded){speedup, NAN, NAN};

    errors a = errors_of(plan, baseline, NULL), b = errors_of(plan, variant, NULL);
    evidence launches = paired_launches(plan, baseline, variant);
    spread total = {0};
    add_evidence(&total, &launches);
    add_skipped_share(&total, &a, baseline->cycles);
    add_skipped_share(&total, &b, variant->cycles);

    /* Results that hardly differ bound the sampling error, but not what a cold L2 hides. */
    double distance = distance_between(plan, baseline, variant);
    double sampling = fmin(half_width(total), TBP_UNSEEN_DIFFERENCE * TBP_CONFIDENCE * distance);
    double bias = fmax(a.bias / baseline->cycles, b.bias / variant->cycles);
    double correction = a.correction / baseline->cycles - b.correction / variant->cycles;

    /* Nor do they bound what loop cuts hide, unless they are the same. */
    double loops = distance > 0 ? TBP_PAIRING * hypot(sqrt(a.loops) / baseline->cycles,
                                                      sqrt(b.loops) / variant->cycles)
                                : 0;
    double factor = exp(hypot(sampling, TBP_CONFIDENCE * hypot(hypot(bias, correction), loops)));
    return (tbp_bounded){speedup, speedup / factor, speedup * factor};
}
