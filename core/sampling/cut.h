/* Inter-launch sampling in one group: cuts its dendrogram, applies the overrides, picks
 * representatives. */
#ifndef TBP_SAMPLING_CUT_H
#define TBP_SAMPLING_CUT_H

#include "core/sampling/settings.h"
#include "core/sampling/study.h"

/* Launches are given by their place in the group. */
typedef struct {
    const uint32_t *members; /* ascending */
    uint32_t count, representative;
    bool unsimulable; /* the simulator would abort on every member */
    double spread;    /* the members' root-mean-square distance from their centre */
} tbp_cut_cluster;

typedef bool tbp_cluster_visitor(void *context, const tbp_cut_cluster *cluster, tbp_diag *diag);

/*
 * Visits the clusters in the order of their earliest launches, but for those that the settings
 * leave out. The study must be linked. Given the group's `points`, which may be NULL, this is quick
 * enough for every move of a slider.
 */
bool tbp_cut_group(const tbp_study *study, const tbp_settings *settings, const tbp_group *group,
                   const tbp_point *points, tbp_cluster_visitor *visit, void *context,
                   tbp_diag *diag);

#endif
