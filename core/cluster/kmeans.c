#include "core/cluster/kmeans.h"

#include <math.h>
#include <string.h>

enum { STARTS = 5, ITERATIONS_MAX = 100, FITTED_MAX = 2048 };

/* An iteration that gains less than this share of the squares is the last. */
static const double SETTLED = 1e-4;

static const float *point_at(const tbp_cloud *cloud, size_t point)
{
    return cloud->at.items + point * cloud->axes;
}

static bool add_point(tbp_cloud *cloud, const float *at, double weight, tbp_diag *diag)
{
    /* One more, so that even a cloud without axes has an address. */
    if (!TBP_RESERVE(&cloud->at, cloud->at.count + cloud->axes + 1, diag) ||
        !TBP_PUSH(&cloud->weights, weight, diag))
        return false;

    memcpy(cloud->at.items + cloud->at.count, at, cloud->axes * sizeof *at);
    cloud->at.count += cloud->axes;
    cloud->count++;
    return true;
}

bool tbp_cloud_add(tbp_cloud *cloud, const double *row, double weight, tbp_diag *diag)
{
    union {
        float at[TBP_AXES_MAX];
        uint64_t words[TBP_AXES_MAX / 2];
    } added = {0};
    for (size_t axis = 0; axis < cloud->axes; axis++)
        added.at[axis] = (float)row[axis] + 0.0F; /* which turns -0 into 0 */

    size_t point;
    if (!tbp_keys_add(&cloud->hashes, tbp_hash_of(added.words, TBP_COUNT_OF(added.words)), &point,
                      diag) ||
        (point == cloud->count && !add_point(cloud, added.at, 0, diag)))
        return false;
    cloud->weights.items[point] += weight;
    return TBP_PUSH(&cloud->point_of, (uint32_t)point, diag);
}

void tbp_cloud_free(tbp_cloud *cloud)
{
    free(cloud->at.items);
    free(cloud->weights.items);
    free(cloud->point_of.items);
    tbp_keys_free(&cloud->hashes);
    *cloud = (tbp_cloud){0};
}

/* Stops adding once it has reached `enough`. */
static double square_within(const tbp_cloud *cloud, size_t point, const double *centre,
                            double enough)
{
    const float *at = point_at(cloud, point);
    double square = 0;
    for (size_t axis = 0; axis < cloud->axes && square < enough; axis++)
        square += (at[axis] - centre[axis]) * (at[axis] - centre[axis]);
    return square;
}

static double square_between(const tbp_cloud *cloud, size_t point, const double *centre)
{
    return square_within(cloud, point, centre, INFINITY);
}

tbp_nearest tbp_nearest_mean(const tbp_means *means, const tbp_cloud *cloud, size_t point)
{
    tbp_nearest nearest = {0, INFINITY};
    for (size_t centre = 0; centre < means->count; centre++) {
        double square = square_within(cloud, point, means->centres[centre], nearest.square);
        if (square < nearest.square)
            nearest = (tbp_nearest){centre, square};
    }
    return nearest;
}

/* Measures the centres where they are, and gives them as they would be after moving. */
static tbp_means assign(const tbp_cloud *cloud, tbp_means *means)
{
    tbp_means next = {.count = means->count};
    for (size_t point = 0; point < cloud->count; point++) {
        tbp_nearest nearest = tbp_nearest_mean(means, cloud, point);
        double weight = cloud->weights.items[point];
        if (next.weights[nearest.centre] == 0)
            means->firsts[nearest.centre] = point;
        next.weights[nearest.centre] += weight;
        next.squares += weight * nearest.square;
        for (size_t axis = 0; axis < cloud->axes; axis++)
            next.centres[nearest.centre][axis] += weight * point_at(cloud, point)[axis];
    }

    for (size_t centre = 0; centre < next.count; centre++)
        for (size_t axis = 0; axis < cloud->axes; axis++)
            next.centres[centre][axis] = next.weights[centre] > 0
                                             ? next.centres[centre][axis] / next.weights[centre]
                                             : means->centres[centre][axis];

    memcpy(means->weights, next.weights, sizeof next.weights);
    means->squares = next.squares;
    return next;
}

static size_t draw_by_chance(const double *chances, size_t count, gsl_rng *random)
{
    double left = 0;
    for (size_t i = 0; i < count; i++)
        left += chances[i];
    left *= gsl_rng_uniform(random);
    size_t drawn = 0;
    for (; drawn + 1 < count && left >= chances[drawn]; drawn++)
        left -= chances[drawn];
    return drawn;
}

/* k-means++: each next centre is a point, the likelier the farther it is from the earlier ones. */
static tbp_means start(const tbp_cloud *cloud, size_t k, gsl_rng *random)
{
    double chances[FITTED_MAX];
    tbp_means means = {.count = k};
    for (size_t centre = 0; centre < k; centre++) {
        size_t drawn =
            draw_by_chance(centre ? chances : cloud->weights.items, cloud->count, random);
        for (size_t axis = 0; axis < cloud->axes; axis++)
            means.centres[centre][axis] = point_at(cloud, drawn)[axis];
        for (size_t point = 0; point < cloud->count; point++) {
            double chance =
                cloud->weights.items[point] * square_between(cloud, point, means.centres[centre]);
            chances[point] = centre ? fmin(chances[point], chance) : chance;
        }
    }
    return means;
}

static tbp_means run_lloyd(const tbp_cloud *cloud, size_t k, gsl_rng *random)
{
    tbp_means means = start(cloud, k, random);
    double before = INFINITY;
    for (int iteration = 1;; iteration++) {
        tbp_means next = assign(cloud, &means);
        if (iteration == ITERATIONS_MAX || means.squares >= before * (1 - SETTLED))
            return means;
        before = means.squares;
        means = next;
    }
}

static bool fit_small(const tbp_cloud *cloud, size_t k, gsl_rng *random, tbp_means *best,
                      tbp_diag *diag)
{
    int starts = k == 1 || k >= cloud->count ? 1 : STARTS; /* those have only one answer */
    for (int attempt = 0; attempt < starts; attempt++) {
        if (!tbp_progress(diag, "k-means", 0, 0))
            return false;
        tbp_means means = run_lloyd(cloud, k, random);
        if (!attempt || means.squares < best->squares)
            *best = means;
    }
    return true;
}

/*
 * Half of the draws go by weight and half by pull, which is weight times squared distance from the
 * cloud's centre, so that a rare giant is not missed. This is the lightweight coreset of Bachem,
 * Lucic and Krause (KDD 2018), drawn systematically.
 */
static bool draw_part(const tbp_cloud *cloud, gsl_rng *random, tbp_cloud *part, tbp_diag *diag)
{
    tbp_means origin = {.count = 1}, whole = assign(cloud, &origin);
    assign(cloud, &whole);
    double due = gsl_rng_uniform(random);
    for (size_t point = 0; point < cloud->count && part->count < FITTED_MAX; point++) {
        double weight = cloud->weights.items[point];
        double pull = weight * square_between(cloud, point, whole.centres[0]);
        double chance = fmin((weight / whole.weights[0] + (pull > 0 ? pull / whole.squares : 0)) *
                                 FITTED_MAX / 2,
                             1);
        due += chance;
        if (due < 1)
            continue;

        due -= 1;
        if (!add_point(part, point_at(cloud, point), weight / chance, diag))
            return false;
    }
    return true;
}

bool tbp_fit_means(const tbp_cloud *cloud, size_t k, gsl_rng *random, tbp_means *means,
                   tbp_diag *diag)
{
    if (cloud->count <= FITTED_MAX)
        return fit_small(cloud, k, random, means, diag);

    TBP_AUTO(tbp_cloud) part = {.axes = cloud->axes};
    if (!draw_part(cloud, random, &part, diag) || !fit_small(&part, k, random, means, diag))
        return false;
    assign(cloud, means);
    return true;
}
