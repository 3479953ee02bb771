/* SimPoint, as method.h states it. */
#include "core/sampling/methods/simpoint.h"

#include "core/sampling/method.h"
#include "core/sampling/picks.h"

enum { PHASES_MAX = 30 };

static const double ENOUGH_OF_BIC_RANGE = 0.9;

/* Of the variance in one cluster. A perfect fit would otherwise have an infinite BIC. */
static const double VARIANCE_FLOOR = 1e-6;

/* Coordinates are rounded to this, so that launches of the same mix are one point. */
static const double GRAIN = 0x1p-30;

typedef struct {
    tbp_cloud cloud;
    tbp_code_intervals intervals;
    double length;
    gsl_rng *random;
    tbp_means fits[PHASES_MAX + 1]; /* by k; the count of one that was not tried is 0 */
    double scores[PHASES_MAX + 1], least, most;
} search;

static double bic(const search *in, const tbp_means *means)
{
    double n = (double)in->intervals.count, d = TBP_CODE_AXES, k = (double)means->count;
    double variance = fmax(means->squares, VARIANCE_FLOOR * in->fits[1].squares) / in->length / d;
    double entropy = 0;
    for (size_t i = 0; i < means->count; i++)
        if (means->weights[i] > 0)
            entropy -= means->weights[i] / in->length * log(means->weights[i] / in->length);
    return n * (-entropy - d / 2 * (log(2 * M_PI * variance) + 1)) - (k + k * d) / 2 * log(n);
}

static bool try_k(search *in, size_t k, tbp_diag *diag)
{
    if (!tbp_fit_means(&in->cloud, k, in->random, &in->fits[k], diag))
        return false;
    in->scores[k] = bic(in, &in->fits[k]);
    in->least = fmin(in->least, in->scores[k]);
    in->most = fmax(in->most, in->scores[k]);
    return true;
}

static bool is_enough(const search *in, size_t k)
{
    return in->fits[k].count &&
           in->scores[k] >= in->least + ENOUGH_OF_BIC_RANGE * (in->most - in->least);
}

/* The smallest k that the binary search meets and whose BIC is enough. */
static const tbp_means *search_k(search *in, tbp_diag *diag)
{
    size_t low = 1, high = TBP_MIN(in->cloud.count, (size_t)PHASES_MAX), k = 1;
    if (!try_k(in, low, diag) || (high > low && !try_k(in, high, diag)))
        return NULL;

    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        if (!try_k(in, middle, diag))
            return NULL;
        *(is_enough(in, middle) ? &high : &low) = middle;
    }

    while (k < high && !is_enough(in, k))
        k++;
    return &in->fits[k];
}

static bool form_cloud(search *in, tbp_diag *diag)
{
    for (size_t i = 0; i < in->intervals.count; i++) {
        tbp_code_interval interval = in->intervals.at(in->intervals.context, i);
        for (int axis = 0; axis < TBP_CODE_AXES; axis++)
            interval.code.at[axis] =
                GRAIN * round(interval.code.at[axis] / interval.length / GRAIN);
        in->length += interval.length;
        if (!tbp_cloud_add(&in->cloud, interval.code.at, interval.length, diag))
            return false;
    }
    return true;
}

static void represent(const search *in, const tbp_means *means, tbp_code_clusters *phases,
                      uint8_t *labels)
{
    double nearest_so_far[TBP_MEANS_MAX] = {0};
    phases->count = means->count;
    for (size_t i = 0; i < phases->count; i++)
        phases->items[i] = (tbp_code_cluster){TBP_NONE, 0};
    for (size_t i = 0; i < in->intervals.count; i++) {
        tbp_nearest found = tbp_nearest_mean(means, &in->cloud, in->cloud.point_of.items[i]);
        tbp_code_cluster *phase = &phases->items[found.centre];
        if (phase->interval == TBP_NONE || found.square < nearest_so_far[found.centre]) {
            *phase = (tbp_code_cluster){i, means->weights[found.centre] /
                                               in->intervals.at(in->intervals.context, i).length};
            nearest_so_far[found.centre] = found.square;
        }
        if (labels)
            labels[i] = found.centre;
    }
}

bool tbp_cluster_code_vectors(tbp_code_intervals intervals, gsl_rng *random,
                              tbp_code_clusters *phases, uint8_t *labels, tbp_diag *diag)
{
    TBP_AUTOFREE search *in = tbp_alloc(1, sizeof *in, diag);
    if (!in)
        return false;

    in->intervals = intervals;
    in->cloud.axes = TBP_CODE_AXES;
    in->random = random;
    in->least = INFINITY;
    in->most = -INFINITY;

    const tbp_means *means = form_cloud(in, diag) ? search_k(in, diag) : NULL;
    if (means)
        represent(in, means, phases, labels);
    tbp_cloud_free(&in->cloud);
    return means != NULL;
}

typedef struct {
    const tbp_picking *picking;
    const tbp_code_vector *traced; /* NULL without basic blocks */
} launch_source;

static tbp_code_interval launch_interval(const void *context, size_t index)
{
    const launch_source *from = context;
    const tbp_profile *profile = from->picking->study->profile;
    size_t launch = from->picking->launches[index];
    return (tbp_code_interval){from->traced ? from->traced[launch]
                                            : tbp_counted_vector(profile, launch),
                               fmax((double)tbp_value(profile, launch, TBP_WARP_INSTS), 1)};
}

static bool find_code(launch_source *source, tbp_diag *diag)
{
    const tbp_study *study = source->picking->study;
    if (tbp_has_basic_blocks(study->profile))
        return (source->traced = tbp_traced_vectors(study, diag)) != NULL;

    if (tbp_profile_is_traced(study->profile))
        tbp_warn(diag, "the profile's traces are not where they were, so simpoint has no basic "
                       "blocks and uses the instruction mix; import them again");
    return true;
}

static bool pick(tbp_picking *picking, tbp_diag *diag)
{
    if (!tbp_method_needs(picking, TBP_WARP_INSTS, diag))
        return false;

    launch_source source = {picking, NULL};
    tbp_code_intervals intervals = {picking->count, launch_interval, &source};
    TBP_AUTOFREE uint8_t *labels = tbp_alloc(picking->count, sizeof *labels, diag);
    tbp_code_clusters phases = {0};
    bool ok = labels && find_code(&source, diag) &&
              tbp_cluster_code_vectors(intervals, picking->random, &phases, labels, diag);
    tbp_pick picks[TBP_MEANS_MAX] = {0};
    for (size_t i = 0; ok && i < phases.count; i++)
        if (phases.items[i].interval != TBP_NONE)
            picks[i] =
                (tbp_pick){picking->launches[phases.items[i].interval], phases.items[i].weight};
    return ok && tbp_add_labelled(picking, labels, picks, phases.count, diag);
}

static bool choose(tbp_sample *sample, const tbp_settings *settings, tbp_diag *diag)
{
    return tbp_pick_clusters(
        sample, settings, pick,
        tbp_has_basic_blocks(sample->study->profile) ? "basic blocks" : "instruction mix", diag);
}

const tbp_method tbp_simpoint_method = {"simpoint",
                                        "SimPoint: k-means on the code that launches run",
                                        .choose = choose, .ignores_budget = true};
