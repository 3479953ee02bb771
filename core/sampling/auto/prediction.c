#include "core/sampling/auto/prediction.h"

#include "core/base/parallel.h"
#include "core/sampling/auto/forecast.h"
#include "core/sampling/auto/prior.h"
#include "core/sampling/cut.h"
#include "core/sampling/dendrograms.h"
#include "core/sampling/layout.h"

typedef struct {
    const tbp_study *study;
    const tbp_settings *settings;
    const tbp_group_prior *priors;
    tbp_prospect *by_group;
} predicting;

typedef struct {
    const predicting *in;
    const tbp_group *group;
    const tbp_launch_prior *launches;
    tbp_weighting weighting;
    tbp_prospect sum;
} group_tally;

/* A region's skipped epochs run at the rate of its measured ones. Gives the variance of their time.
 */
static double region_variance(const tbp_study *study, size_t launch, const tbp_layout *layout,
                              const tbp_region *region, size_t epochs_before)
{
    tbp_range rest = {region->measured.last + 1, region->epochs.last - 1};
    tbp_unit measured = tbp_forecast_window(study, launch, layout->epochs, region->measured);
    tbp_unit skipped = tbp_forecast_window(study, launch, layout->epochs, rest);
    return pow(skipped.size, 2) *
           (tbp_expected_difference(tbp_squared_gap(&measured.traits, &skipped.traits)) +
            pow(measured.noise, 2) + pow(skipped.noise, 2) +
            tbp_forecast_transient(epochs_before, 1));
}

/* Of the launch's time as its slice gives it, over the square of that. */
static double slice_variance(const tbp_study *study, size_t launch, const tbp_layout *layout,
                             double skipped)
{
    double variance = 0;
    size_t epoch = 0, kept = 0;
    for (const tbp_region *region = layout->regions.items; region < TBP_END(&layout->regions);
         region++) {
        if (!region->sampled)
            continue;
        for (; epoch < region->measured.first; epoch++)
            kept += layout->roles[epoch] != TBP_ROLE_SKIPPED;
        variance += region_variance(study, launch, layout, region, kept);
    }

    tbp_range all = {0, layout->epochs->count - 1};
    return variance / pow(tbp_forecast_window(study, launch, layout->epochs, all).size, 2) +
           tbp_forecast_jumps(skipped);
}

static bool add_cluster(void *context, const tbp_cut_cluster *cluster, tbp_diag *diag)
{
    group_tally *tally = context;
    double measure = 0;
    for (size_t i = 0; i < cluster->count; i++) {
        const tbp_launch_prior *member = &tally->launches[cluster->members[i]];
        tbp_weighting_add(&tally->weighting, member->stratum, member->size);
        tally->sum.work += member->work;
        tally->sum.time += member->size;
        tally->sum.cold += member->cold;
        measure += member->measure;
    }

    const tbp_launch_prior *own = &tally->launches[cluster->representative];
    double skipped = 0, variance = 0;
    if (own->may_be_cut) {
        const tbp_study *study = tally->in->study;
        size_t launch = tally->group->launches[cluster->representative];
        TBP_AUTO(tbp_layout) layout = {0};
        if (!tbp_lay_out(study, tally->in->settings, launch, &layout, diag))
            return false;
        if (layout.skipped_insts) {
            skipped = (double)layout.skipped_insts /
                      tbp_real(tbp_value(study->profile, launch, TBP_WARP_INSTS));
            variance = slice_variance(study, launch, &layout, skipped);
        }
    }

    double weight = own->measure > 0 ? measure / own->measure : cluster->count;
    tbp_weighting_draw(&tally->weighting, own->stratum, own->size, weight, variance);
    tally->sum.launches += cluster->count;
    tally->sum.slices++;
    tally->sum.simulated_work += own->work * (1 - skipped);
    return true;
}

static bool predict_group(void *context, size_t index, tbp_diag *diag)
{
    const predicting *in = context;
    const tbp_group_prior *prior = &in->priors[index];
    group_tally tally = {
        in, &in->study->groups.items[index], prior->launches,
        .weighting = {.strata = prior->strata, .stratum_count = prior->stratum_count}};
    if (!tbp_progress(diag, "cutting", index, in->study->groups.count) ||
        !tbp_cut_group(in->study, in->settings, tally.group, prior->points, add_cluster, &tally,
                       diag))
        return false;

    tally.sum.variance = tbp_weighting_variance(&tally.weighting);
    tally.sum.idle = tbp_forecast_idle(in->study, tally.sum.launches);
    in->by_group[index] = tally.sum;
    return true;
}

tbp_prospect *tbp_predict_thresholds(const tbp_study *study, const tbp_settings *settings,
                                     tbp_diag *diag)
{
    TBP_AUTOFREE tbp_prospect *by_group = tbp_alloc(study->groups.count, sizeof *by_group, diag);
    if (!by_group || !tbp_link_study(study, diag))
        return NULL;

    predicting in = {study, settings, tbp_study_priors(study, diag), by_group};
    if (!in.priors || !tbp_parallel_for(study->groups.count, predict_group, &in, diag))
        return NULL;

    tbp_prospect *kernels = tbp_alloc(study->profile->kernels.strings.count, sizeof *kernels, diag);
    for (size_t i = 0; kernels && i < study->groups.count; i++)
        tbp_prospect_add(&kernels[study->groups.items[i].kernel], &by_group[i]);
    return kernels;
}
