/* Weighted k-means in a few dimensions, in time that grows in step with the number of points. */
#ifndef TBP_CLUSTER_KMEANS_H
#define TBP_CLUSTER_KMEANS_H

#include "core/base/keys.h"
#include "core/base/random.h"

enum { TBP_MEANS_MAX = 32, TBP_AXES_MAX = 16 };

/* Rows of numbers, with equal rows joined into one point, since launches often repeat. */
typedef struct {
    size_t axes, count;
    TBP_VECTOR(float) at;          /* `axes` numbers for each point */
    TBP_VECTOR(double) weights;    /* by point */
    TBP_VECTOR(uint32_t) point_of; /* by row */
    tbp_keys hashes;               /* of the points */
} tbp_cloud;

/* To a cloud that began with nothing but its axes. The weight is above 0. */
bool tbp_cloud_add(tbp_cloud *cloud, const double *row, double weight, tbp_diag *diag);
void tbp_cloud_free(tbp_cloud *cloud);

typedef struct {
    size_t count;
    double centres[TBP_MEANS_MAX][TBP_AXES_MAX];
    double weights[TBP_MEANS_MAX]; /* 0 for a centre that no point is nearest to */
    size_t firsts[TBP_MEANS_MAX];  /* the earliest of the points that are */
    double squares;                /* the weighted sum of squared distances to the centres */
} tbp_means;

/*
 * The best of several runs of Lloyd's algorithm from k-means++ starts. The centres of a large cloud
 * are fitted to a random part of it; the weights and squares are always those of the whole.
 */
bool tbp_fit_means(const tbp_cloud *cloud, size_t k, gsl_rng *random, tbp_means *means,
                   tbp_diag *diag);

typedef struct {
    size_t centre;
    double square; /* of the distance to it */
} tbp_nearest;

tbp_nearest tbp_nearest_mean(const tbp_means *means, const tbp_cloud *cloud, size_t point);

#endif
