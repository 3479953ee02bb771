/* Exact complete linkage under Euclidean distance, in memory linear in the number of points. */
#ifndef TBP_CLUSTER_LINKAGE_H
#define TBP_CLUSTER_LINKAGE_H

#include "core/base/series.h"

#include <math.h>

#define TBP_NONE SIZE_MAX

/* Linking takes some 250 bytes a leaf. */
enum { TBP_DIMENSIONS = 4, TBP_LEAVES_MAX = 1 << 20 };

/* Unused dimensions are 0. */
typedef struct {
    double at[TBP_DIMENSIONS];
} tbp_point;

/*
 * Equal points share a leaf. With the leaves seated in a row as they are drawn, every cluster is a
 * stretch of that row, with its earliest point first. A merge is then known by the seat at which
 * its second half begins.
 */
typedef struct {
    size_t point_count, leaf_count;
    double grain;      /* to which the points were rounded down; 0 if they were not */
    uint32_t *seat_of; /* by point */
    double *heights;   /* by merge: the largest distance between two of its points */
    tbp_series depths; /* by merge: how many are above it */
} tbp_dendrogram;

static inline double tbp_squared_distance(const tbp_point *a, const tbp_point *b)
{
    _Static_assert(TBP_DIMENSIONS == 4, "written out, since compilers leave the loop rolled");
    double x = a->at[0] - b->at[0], y = a->at[1] - b->at[1];
    double z = a->at[2] - b->at[2], w = a->at[3] - b->at[3];
    return x * x + y * y + z * z + w * w;
}

static inline double tbp_distance(const tbp_point *a, const tbp_point *b)
{
    return sqrt(tbp_squared_distance(a, b));
}

/* Among equally distant pairs, the one with the earliest points merges first. If there would be
more than TBP_LEAVES_MAX leaves, the points are rounded until there are not. */
bool tbp_link(tbp_point *points, size_t count, tbp_dendrogram *tree, tbp_diag *diag);
void tbp_dendrogram_free(tbp_dendrogram *tree);

/* The lowest merge that holds two seats, in either order; 0 if they are the same. */
size_t tbp_common_merge(const tbp_dendrogram *tree, size_t a, size_t b);

/*
 * Labels each point with the earliest point of its cluster, where no two members are farther apart
 * than `threshold`. The listed merges, and those above them, are undone whatever their height.
 */
bool tbp_cut(const tbp_dendrogram *tree, double threshold, const size_t *undone,
             size_t undone_count, size_t *labels, tbp_diag *diag);

/* The same cut, as a cluster number for each seat. */
void tbp_cut_seats(const tbp_dendrogram *tree, double threshold, const size_t *undone,
                   size_t undone_count, uint32_t *numbers);

#endif
