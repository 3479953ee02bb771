/* TBPoint (IPDPS 2014): one launch from each cluster, and a few epochs from each of its regions. */
#include "core/sampling/clusters.h"
#include "core/sampling/method.h"

static bool choose(tbp_sample *sample, const tbp_settings *settings, tbp_diag *diag)
{
    bool ok = tbp_form_clusters(sample, settings, diag);
    for (size_t i = 0; ok && i < sample->clusters.count; i++) {
        tbp_cluster *cluster = &sample->clusters.items[i];
        ok = tbp_progress(diag, "finding regions", i, sample->clusters.count) &&
             tbp_lay_out(sample->study, settings, cluster->representative, &cluster->layout, diag);
    }
    return ok;
}

const tbp_method tbp_tbpoint_method = {"tbpoint", choose};
