/* SimPoint's clustering, for intervals of any kind. */
#ifndef TBP_SAMPLING_METHODS_SIMPOINT_H
#define TBP_SAMPLING_METHODS_SIMPOINT_H

#include "core/cluster/kmeans.h"
#include "core/sampling/code_vectors.h"

typedef struct {
    tbp_code_vector code;
    double length; /* in warp instructions; above 0 */
} tbp_code_interval;

/* They are asked for one by one, as there may be millions. */
typedef struct {
    size_t count;
    tbp_code_interval (*at)(const void *context, size_t index);
    const void *context;
} tbp_code_intervals;

/* For a context that is an array of them. */
static inline tbp_code_interval tbp_listed_interval(const void *array, size_t index)
{
    return ((const tbp_code_interval *)array)[index];
}

typedef struct {
    size_t interval; /* nearest the centre; TBP_NONE if the cluster is empty */
    double weight;   /* the cluster's length over that interval's */
} tbp_code_cluster;

typedef struct {
    size_t count;
    tbp_code_cluster items[TBP_MEANS_MAX];
} tbp_code_clusters;

/* For one interval or more. `labels` gets the cluster of each, and may be NULL. */
bool tbp_cluster_code_vectors(tbp_code_intervals intervals, gsl_rng *random,
                              tbp_code_clusters *phases, uint8_t *labels, tbp_diag *diag);

#endif
