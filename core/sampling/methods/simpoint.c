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
    size_t interval_count;
    double length;
    gsl_rng *random;
    tbp_means fits[PHASES_MAX + 1]; /* by k; the count of one that was not tried is 0 */
    double scores[PHASES_MAX + 1], least, most;
} search;

static double bic(const search *in, const tbp_means *means)
{
    double n = (double)in->interval_count, d = TBP_CODE_AXES, k = (double)means->count;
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

static bool form_cloud(search *in, const tbp_code_interval *intervals, tbp_diag *diag)
{
    size_t count = in->interval_count;
    TBP_AUTOFREE double *rows = tbp_alloc(count * TBP_CODE_AXES, sizeof *rows, diag);
    TBP_AUTOFREE double *lengths = tbp_alloc(count, sizeof *lengths, diag);
    for (size_t i = 0; rows && lengths && i < count; i++) {
        in->length += lengths[i] = intervals[i].length;
        for (int axis = 0; axis < TBP_CODE_AXES; axis++)
            rows[i * TBP_CODE_AXES + axis] =
                GRAIN * round(intervals[i].code.at[axis] / lengths[i] / GRAIN);
    }
    return rows && lengths && tbp_cloud_init(&in->cloud, rows, lengths, count, TBP_CODE_AXES, diag);
}

static void represent(const search *in, const tbp_means *means, const tbp_code_interval *intervals,
                      tbp_code_clusters *phases, size_t *labels)
{
    double nearest_so_far[TBP_MEANS_MAX] = {0};
    phases->count = means->count;
    for (size_t i = 0; i < phases->count; i++)
        phases->items[i] = (tbp_phase){TBP_NONE, 0};
    for (size_t i = 0; i < in->interval_count; i++) {
        tbp_nearest found = tbp_nearest_mean(means, &in->cloud, in->cloud.point_of[i]);
        tbp_phase *phase = &phases->items[found.centre];
        if (phase->interval == TBP_NONE || found.square < nearest_so_far[found.centre]) {
            *phase = (tbp_phase){i, means->weights[found.centre] / intervals[i].length};
            nearest_so_far[found.centre] = found.square;
        }
        if (labels)
            labels[i] = found.centre;
    }
}

bool tbp_cluster_code_vectors(const tbp_code_interval *intervals, size_t count, gsl_rng *random,
                              tbp_code_clusters *phases, size_t *labels, tbp_diag *diag)
{
    TBP_AUTOFREE search *in = tbp_alloc(1, sizeof *in, diag);
    if (!in)
        return false;

    in->interval_count = count;
    in->random = random;
    in->least = INFINITY;
    in->most = -INFINITY;

    const tbp_means *means = form_cloud(in, intervals, diag) ? search_k(in, diag) : NULL;
    if (means)
        represent(in, means, intervals, phases, labels);
    tbp_cloud_free(&in->cloud);
    return means != NULL;
}

static bool describe_launches(const tbp_picking *picking, tbp_code_interval *intervals,
                              tbp_diag *diag)
{
    const tbp_profile *profile = picking->study->profile;
    const tbp_code_vector *traced = NULL;
    if (tbp_has_basic_blocks(profile) && !(traced = tbp_traced_vectors(picking->study, diag)))
        return false;

    if (!traced && tbp_profile_is_traced(profile))
        tbp_warn(diag, "the profile's traces are not where they were, so simpoint has no basic "
                       "blocks and uses the instruction mix; import them again");
    for (size_t i = 0; i < picking->count; i++) {
        size_t launch = picking->launches[i];
        intervals[i].code = traced ? traced[launch] : tbp_counted_vector(profile, launch);
        intervals[i].length = fmax((double)tbp_value(profile, launch, TBP_WARP_INSTS), 1);
    }
    return true;
}

static bool pick(tbp_picking *picking, tbp_diag *diag)
{
    if (!tbp_method_needs(picking, TBP_WARP_INSTS, diag))
        return false;

    TBP_AUTOFREE tbp_code_interval *intervals = tbp_alloc(picking->count, sizeof *intervals, diag);
    TBP_AUTOFREE size_t *labels = tbp_alloc(picking->count, sizeof *labels, diag);
    tbp_code_clusters phases = {0};
    bool ok =
        intervals && labels && describe_launches(picking, intervals, diag) &&
        tbp_cluster_code_vectors(intervals, picking->count, picking->random, &phases, labels, diag);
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
