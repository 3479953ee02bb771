/* Principal Kernel Selection, as method.h states it. */
#include "core/base/text.h"
#include "core/cluster/kmeans.h"
#include "core/sampling/method.h"
#include "core/sampling/picks.h"

#include <gsl/gsl_eigen.h>

enum { CLUSTERS_MAX = 19, SPELLINGS = 3 };

static const double KEPT_VARIANCE = 0.9995, ERROR_ALLOWED = 0.05;

/* The paper's instruction counters, as ncu and nvprof name them. */
static const char *const counters[][SPELLINGS] = {
    {"smsp__inst_executed_op_global_ld.sum", "sass__inst_executed_global_loads",
     "inst_executed_global_loads"},
    {"smsp__inst_executed_op_local_ld.sum", "sass__inst_executed_local_loads",
     "inst_executed_local_loads"},
    {"smsp__inst_executed_op_shared_ld.sum", "sass__inst_executed_shared_loads",
     "inst_executed_shared_loads"},
    {"smsp__inst_executed_op_global_st.sum", "sass__inst_executed_global_stores",
     "inst_executed_global_stores"},
    {"smsp__inst_executed_op_shared_st.sum", "sass__inst_executed_shared_stores",
     "inst_executed_shared_stores"},
    {"smsp__sass_inst_executed_op_global_atom.sum", "smsp__inst_executed_global_atomics_sum",
     "inst_executed_global_atomics"},
};

enum { WARP_INSTS, BLOCKS, SECTORS, LANES, FIRST_COUNTER };
enum { FEATURE_COUNT = FIRST_COUNTER + TBP_COUNT_OF(counters) };

/* A metric's name may go on with its unit. */
static const tbp_series *find_counter(const tbp_profile *profile, const char *const *spellings)
{
    for (size_t spelling = 0; spelling < SPELLINGS; spelling++)
        for (size_t i = 0; i < profile->metrics.count; i++)
            if (tbp_starts_with(profile->metric_names.strings.items[i], spellings[spelling]))
                return &profile->metrics.items[i];
    return NULL;
}

static double own_feature(const tbp_profile *profile, size_t launch, int feature)
{
    static const tbp_column columns[FIRST_COUNTER] = {TBP_WARP_INSTS, TBP_BLOCKS, TBP_MEM_REQUESTS,
                                                      TBP_THREAD_INSTS};
    double value = tbp_real(tbp_value(profile, launch, columns[feature]));
    return feature == LANES ? value / fmax((double)tbp_value(profile, launch, TBP_WARP_INSTS), 1)
                            : value;
}

/* Z-scores; false for a feature that some launch lacks, or that never varies. */
static bool read_feature(const tbp_picking *picking, int feature, double *values)
{
    const tbp_profile *profile = picking->study->profile;
    bool is_counter = feature >= FIRST_COUNTER;
    const tbp_series *counter =
        is_counter ? find_counter(profile, counters[feature - FIRST_COUNTER]) : NULL;
    if (is_counter && !counter)
        return false;

    double mean = 0, squares = 0;
    for (size_t i = 0; i < picking->count; i++) {
        size_t launch = picking->launches[i];
        values[i] =
            counter ? tbp_series_real(counter, launch) : own_feature(profile, launch, feature);
        double step = values[i] - mean;
        mean += step / (double)(i + 1);
        squares += step * (values[i] - mean);
    }

    double deviation = sqrt(squares / (double)picking->count);
    for (size_t i = 0; deviation > 0 && i < picking->count; i++)
        values[i] = (values[i] - mean) / deviation;
    return deviation > 0 && isfinite(deviation);
}

typedef struct {
    size_t launches, count;
    double *values; /* one feature after the other */
    size_t kept;
    double components[FEATURE_COUNT * FEATURE_COUNT]; /* `count` by `count`, one to a column */
} features;

static bool find_components(features *in, tbp_diag *diag)
{
    size_t count = in->count;
    double products[FEATURE_COUNT * FEATURE_COUNT] = {0}, variances[FEATURE_COUNT];
    for (size_t cell = 0; cell < count * count; cell++) {
        const double *a = in->values + cell / count * in->launches;
        const double *b = in->values + cell % count * in->launches;
        for (size_t i = 0; i < in->launches; i++)
            products[cell] += a[i] * b[i] / (double)in->launches;
    }

    gsl_matrix_view correlation = gsl_matrix_view_array(products, count, count);
    gsl_matrix_view components = gsl_matrix_view_array(in->components, count, count);
    gsl_vector_view explained = gsl_vector_view_array(variances, count);
    gsl_eigen_symmv_workspace *space = gsl_eigen_symmv_alloc(count);
    if (!space)
        return tbp_fail(diag, "out of memory");

    gsl_eigen_symmv(&correlation.matrix, &explained.vector, &components.matrix, space);
    gsl_eigen_symmv_sort(&explained.vector, &components.matrix, GSL_EIGEN_SORT_VAL_DESC);
    gsl_eigen_symmv_free(space);
    double left = KEPT_VARIANCE * (double)count;
    while (in->kept < count && left > 0)
        left -= variances[in->kept++];
    return true;
}

static bool project(const features *in, tbp_cloud *cloud, tbp_diag *diag)
{
    cloud->axes = in->kept;
    for (size_t i = 0; i < in->launches; i++) {
        double row[FEATURE_COUNT] = {0};
        for (size_t axis = 0; axis < in->kept; axis++)
            for (size_t feature = 0; feature < in->count; feature++)
                row[axis] += in->values[feature * in->launches + i] *
                             in->components[feature * in->count + axis];
        if (!tbp_cloud_add(cloud, row, 1, diag))
            return false;
    }
    return true;
}

static bool form_cloud(const tbp_picking *picking, tbp_cloud *cloud, tbp_diag *diag)
{
    features found = {.launches = picking->count,
                      .values = tbp_alloc(picking->count * FEATURE_COUNT, sizeof(double), diag)};
    for (int feature = 0; found.values && feature < FEATURE_COUNT; feature++)
        found.count += read_feature(picking, feature, found.values + found.count * found.launches);
    bool ok = found.values && (!found.count || find_components(&found, diag)) &&
              project(&found, cloud, diag);
    free(found.values);
    return ok;
}

static double duration_of(const tbp_picking *picking, size_t row)
{
    return (double)tbp_value(picking->study->profile, picking->launches[row], TBP_DURATION_NS);
}

/* Each cluster's earliest launch stands for it. Gives the duration that they project. */
static double represent(const tbp_picking *picking, const tbp_cloud *cloud, const tbp_means *means,
                        tbp_pick *picks)
{
    double projected = 0;
    for (size_t centre = 0; centre < means->count; centre++) {
        size_t first = means->weights[centre] > 0 ? means->firsts[centre] : 0, row = first;
        while (cloud->point_of.items[row] != first)
            row++;
        picks[centre] = (tbp_pick){picking->launches[row], means->weights[centre]};
        projected += means->weights[centre] * duration_of(picking, row);
    }
    return projected;
}

static bool sweep_k(tbp_picking *picking, const tbp_cloud *cloud, uint8_t *labels, tbp_diag *diag)
{
    double measured = 0, least = INFINITY;
    for (size_t row = 0; row < picking->count; row++)
        measured += duration_of(picking, row);

    tbp_pick picks[CLUSTERS_MAX];
    tbp_means means, best = {0};
    for (size_t k = 1; k <= CLUSTERS_MAX && k <= cloud->count && least >= ERROR_ALLOWED; k++) {
        if (!tbp_fit_means(cloud, k, picking->random, &means, diag))
            return false;
        double error =
            fabs(represent(picking, cloud, &means, picks) - measured) / fmax(measured, 1);
        if (error < least) {
            least = error;
            best = means;
        }
    }

    represent(picking, cloud, &best, picks);
    for (size_t row = 0; row < picking->count; row++)
        labels[row] = tbp_nearest_mean(&best, cloud, cloud->point_of.items[row]).centre;
    return tbp_add_labelled(picking, labels, picks, best.count, diag);
}

static bool pick(tbp_picking *picking, tbp_diag *diag)
{
    if (!tbp_method_needs(picking, TBP_WARP_INSTS, diag) ||
        !tbp_method_needs(picking, TBP_DURATION_NS, diag))
        return false;
    TBP_AUTO(tbp_cloud) cloud = {0};
    TBP_AUTOFREE uint8_t *labels = tbp_alloc(picking->count, sizeof *labels, diag);
    return labels && form_cloud(picking, &cloud, diag) && sweep_k(picking, &cloud, labels, diag);
}

static bool choose(tbp_sample *sample, const tbp_settings *settings, tbp_diag *diag)
{
    return tbp_pick_clusters(sample, settings, pick, "counters and durations", diag);
}

const tbp_method tbp_pks_method = {"pks", "Principal Kernel Selection; needs durations",
                                   .choose = choose, .ignores_budget = true};
