/* SimPoint's clustering, for intervals of any kind. */
#ifndef TBP_SAMPLING_METHODS_SIMPOINT_H
#define TBP_SAMPLING_METHODS_SIMPOINT_H

#include "core/cluster/kmeans.h"
#include "core/sampling/code_vectors.h"

typedef struct {
    tbp_code_vector code;
    double length; /* in warp instructions; above 0 */
} tbp_code_interval;

typedef struct {
    size_t interval; /* nearest the centre; TBP_NONE if the phase is empty */
    double weight;   /* the phase's length over that interval's */
} tbp_phase;

typedef struct {
    size_t count;
    tbp_phase items[TBP_MEANS_MAX];
} tbp_code_clusters;

/* For one interval or more. `labels` gets the phase of each, and may be NULL. */
bool tbp_cluster_code_vectors(const tbp_code_interval *intervals, size_t count, gsl_rng *random,
                              tbp_code_clusters *phases, size_t *labels, tbp_diag *diag);

#endif
