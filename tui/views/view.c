#include "tui/views/view.h"

const view *const views[VIEW_COUNT] = {
    [VIEW_KERNELS] = &kernels_view,   [VIEW_LAUNCHES] = &launches_view,
    [VIEW_CLUSTERS] = &clusters_view, [VIEW_BLOCKS] = &blocks_view,
    [VIEW_PLAN] = &plan_view,         [VIEW_EXPLAIN] = &explain_view,
    [VIEW_COMPARE] = &compare_view,
};

role cluster_role(const tbp_sample *sample, size_t launch)
{
    const tbp_cluster *cluster = tbp_cluster_of(sample, launch);
    return cluster ? series_role(cluster->kernel + cluster->ordinal) : ROLE_SKIPPED;
}
