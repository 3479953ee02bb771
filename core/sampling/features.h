/* The launches of one kernel as points, which is what inter-launch sampling clusters. */
#ifndef TBP_SAMPLING_FEATURES_H
#define TBP_SAMPLING_FEATURES_H

#include "core/cluster/linkage.h"
#include "core/profile/profile.h"

typedef enum {
    TBP_FEATURE_THREAD_INSTS,
    TBP_FEATURE_WARP_INSTS,
    TBP_FEATURE_MEM_REQUESTS,
    TBP_FEATURE_BLOCK_VARIATION,
    /* Only for launches that have none of the above. */
    TBP_FEATURE_BLOCKS,
    TBP_FEATURE_BLOCK_THREADS,
    TBP_FEATURE_DURATION,
    TBP_FEATURE_COUNT,
} tbp_feature;

/* From the best to the poorest. */
typedef enum { TBP_BASIS_BLOCKS, TBP_BASIS_COUNTERS, TBP_BASIS_SHAPE, TBP_BASIS_COUNT } tbp_basis;

/* Launches of one kernel that were measured in the same way. Only those can be compared. */
typedef struct {
    size_t kernel;
    size_t count;
    const uint32_t *launches; /* ascending */
    tbp_basis basis;
    int feature_count;
    tbp_feature features[TBP_DIMENSIONS];
    double scales[TBP_DIMENSIONS]; /* each feature's mean, or 1 for the block variation */
    tbp_dendrogram tree;
} tbp_group;

const char *tbp_feature_name(tbp_feature feature);
const char *tbp_basis_name(tbp_basis basis);

/* NaN when unknown. */
double tbp_feature_value(const tbp_profile *profile, size_t launch, tbp_feature feature);

/* Equal for two launches exactly when they belong in one group. */
uint64_t tbp_group_key(const tbp_profile *profile, size_t launch);

/* Fills in the rest from `count` and `launches`, but for the tree: see dendrograms.h. */
void tbp_group_analyse(tbp_group *group, const tbp_profile *profile);

/* A launch's features over their scales. */
tbp_point tbp_group_point(const tbp_group *group, const tbp_profile *profile, size_t launch);
/* Those of all its launches, for the caller to free. */
tbp_point *tbp_group_points(const tbp_group *group, const tbp_profile *profile, tbp_diag *diag);

/* The members' total over the representative's, in the best measure of work that all have. */
double tbp_cluster_weight(const tbp_profile *profile, const uint32_t *members, size_t count,
                          size_t representative);
/* One launch's value of that measure. */
double tbp_weight_measure(const tbp_profile *profile, size_t launch);

#endif
