/* TBPoint (IPDPS 2014): one launch from each cluster, and a few epochs from each of its regions. */
#include "core/base/parallel.h"
#include "core/sampling/auto/prediction.h"
#include "core/sampling/clusters.h"
#include "core/sampling/method.h"

/* Of the clusters, as many as make a batch worth a thread's while, yet short enough to cancel. */
enum { BATCHES_WANTED = 64, BATCH_MAX = 256 };

typedef struct {
    tbp_sample *sample;
    const tbp_settings *settings;
    size_t batch_size;
} laying_out;

static bool lay_out_batch(void *context, size_t batch, tbp_diag *diag)
{
    const laying_out *in = context;
    size_t first = batch * in->batch_size, count = in->sample->clusters.count;
    bool ok = tbp_progress(diag, "finding regions", first, count);
    for (size_t i = first; ok && i < first + in->batch_size && i < count; i++) {
        tbp_cluster *cluster = &in->sample->clusters.items[i];
        ok = tbp_lay_out(in->sample->study, in->settings, cluster->representative, &cluster->layout,
                         diag);
    }
    return ok;
}

static bool choose(tbp_sample *sample, const tbp_settings *settings, tbp_diag *diag)
{
    if (!tbp_form_clusters(sample, settings, diag))
        return false;
    size_t count = sample->clusters.count;
    laying_out in = {sample, settings, TBP_MIN(1 + count / BATCHES_WANTED, (size_t)BATCH_MAX)};
    if (!tbp_parallel_for(tbp_divide_up(count, in.batch_size), lay_out_batch, &in, diag))
        return false;

    tbp_prospect *kernels = tbp_predict_thresholds(sample->study, settings, diag);
    if (kernels)
        tbp_adopt_prospects(sample, kernels);
    return kernels != NULL;
}

const tbp_method tbp_tbpoint_method = {"tbpoint", "the paper's, by the three thresholds",
                                       .choose = choose, .ignores_seed = true};
