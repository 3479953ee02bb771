#include "core/sampling/sample.h"

#include "core/sampling/method.h"

#include <string.h>

static double simulated_work(const tbp_study *study, const tbp_cluster *cluster)
{
    double work = (double)tbp_work(study, cluster->representative);
    double insts = tbp_real(tbp_value(study->profile, cluster->representative, TBP_WARP_INSTS));
    double skipped = (double)cluster->layout.skipped_insts;
    return skipped > 0 ? work * ((insts - skipped) / insts) : work;
}

static void add_up(tbp_sample *sample)
{
    const tbp_study *study = sample->study;
    for (size_t launch = 0; launch < study->profile->launch_count; launch++) {
        size_t cluster = sample->cluster_of[launch];
        if (cluster == TBP_NONE)
            sample->left_out_work += tbp_work(study, launch);
        else
            sample->clusters.items[cluster].work += tbp_work(study, launch);
    }
    for (size_t i = 0; i < sample->clusters.count; i++) {
        tbp_cluster *cluster = &sample->clusters.items[i];
        cluster->simulated_work = simulated_work(study, cluster);
        sample->launch_count += cluster->count;
        sample->work += cluster->work;
        sample->representative_work += tbp_work(study, cluster->representative);
        sample->simulated_work += cluster->simulated_work;
        sample->longest_slice_work = fmax(sample->longest_slice_work, cluster->simulated_work);
    }
}

tbp_sample *tbp_sample_new(const tbp_study *study, const tbp_settings *settings, tbp_diag *diag)
{
    const tbp_method *method = tbp_find_method(settings->method, diag);
    tbp_sample *sample = method ? tbp_alloc(1, sizeof *sample, diag) : NULL;
    if (!sample)
        return NULL;
    sample->study = study;
    if (!method->choose(sample, settings, diag)) {
        tbp_sample_free(sample);
        return NULL;
    }
    add_up(sample);
    if (method->ignores_budget && settings->budget > 0)
        tbp_warn(diag, "%s chooses the size of its own sample, so the budget is not used",
                 method->name);
    return sample;
}

void tbp_sample_free(tbp_sample *sample)
{
    if (!sample)
        return;
    for (size_t i = 0; i < sample->clusters.count; i++)
        tbp_layout_free(&sample->clusters.items[i].layout);
    free(sample->clusters.items);
    free(sample->cluster_of);
    free(sample->members);
    free(sample);
}

bool tbp_is_wanted(const tbp_study *study, const tbp_settings *settings, size_t launch)
{
    return tbp_is_studied(study, launch) &&
           !tbp_override_find(settings, TBP_EXCLUDE, tbp_value(study->profile, launch, TBP_KERNEL));
}

bool tbp_cluster_has_kernel(const tbp_sample *sample, const tbp_cluster *cluster, size_t kernel)
{
    for (size_t i = 0; cluster->mixed && i < cluster->count; i++)
        if (tbp_value(sample->study->profile, cluster->members[i], TBP_KERNEL) == kernel)
            return true;
    return cluster->kernel == kernel;
}

const char *tbp_clustered_on(const tbp_sample *sample, size_t launch)
{
    return sample->picked_on ? sample->picked_on
                             : tbp_basis_name(tbp_group_of(sample->study, launch)->basis);
}

bool tbp_describe_launch(const tbp_sample *sample, const tbp_settings *settings, size_t launch,
                         tbp_layout *layout, tbp_diag *diag)
{
    if (tbp_uses_thresholds(settings))
        return tbp_lay_out(sample->study, settings, launch, layout, diag);
    if (!tbp_lay_out_regions(sample->study, settings, launch, layout, diag))
        return false;
    const tbp_cluster *cluster = tbp_cluster_of(sample, launch);
    if (!layout->epochs)
        return true;
    if (!cluster || cluster->representative != launch)
        memset(layout->roles, TBP_ROLE_SKIPPED, layout->epochs->count);
    else if (cluster->layout.epochs)
        memcpy(layout->roles, cluster->layout.roles, layout->epochs->count);
    tbp_count_skipped(layout);
    return true;
}

double tbp_sample_percent(const tbp_sample *sample)
{
    if (!sample->work)
        return sample->clusters.count ? 100 : 0;
    return 100 * sample->simulated_work / (double)sample->work;
}

double tbp_left_out_percent(const tbp_sample *sample)
{
    return 100 * (double)sample->left_out_work /
           fmax((double)(sample->work + sample->left_out_work), 1);
}

static void review_bases(const tbp_sample *sample, tbp_diag *diag)
{
    size_t launches[TBP_BASIS_COUNT] = {0};
    for (size_t i = 0; i < sample->clusters.count; i++) {
        const tbp_cluster *cluster = &sample->clusters.items[i];
        launches[tbp_group_of(sample->study, cluster->representative)->basis] += cluster->count;
    }
    for (tbp_basis basis = TBP_BASIS_COUNTERS; basis < TBP_BASIS_COUNT; basis++)
        if (launches[basis])
            tbp_warn(diag,
                     "%zu of %zu launches have no block counts, so they are clustered on %s and "
                     "simulated whole; `tbpoint record` or an Accel-Sim trace gives block counts",
                     launches[basis], sample->launch_count, tbp_basis_name(basis));
}

static void review_fit(const tbp_sample *sample, tbp_diag *diag)
{
    const tbp_study *study = sample->study;
    for (size_t i = 0; i < sample->clusters.count; i++) {
        size_t launch = sample->clusters.items[i].representative;
        tbp_occupancy occupancy = tbp_launch_occupancy(study->profile, launch, &study->gpu);
        if (!occupancy.fits) {
            tbp_warn(diag,
                     "a block of launch %zu needs more %s than an SM of %s has, so the simulator "
                     "would abort; choose another GPU",
                     launch, occupancy.limited_by, study->gpu.name);
            return;
        }
    }
}

static void review_mixture(const tbp_sample *sample, tbp_criterion criterion, tbp_diag *diag)
{
    const tbp_profile *profile = sample->study->profile;
    tbp_column column = tbp_criterion_column(criterion);
    uint64_t seen = TBP_UNKNOWN;
    for (size_t launch = 0; profile->columns[column] && launch < profile->launch_count; launch++) {
        uint64_t value =
            tbp_cluster_of(sample, launch) ? tbp_value(profile, launch, column) : TBP_UNKNOWN;
        if (tbp_known(seen) && tbp_known_or(value, seen) != seen) {
            tbp_warn(
                diag,
                "launches of several %ss are added up as if one GPU ran them; choose one with --%s",
                tbp_column_key(column), tbp_column_key(column));
            return;
        }
        seen = tbp_known_or(value, seen);
    }
}

void tbp_sample_review(const tbp_sample *sample, tbp_diag *diag)
{
    size_t left_out = sample->study->profile->launch_count - sample->launch_count;

    if (sample->is_over_budget)
        tbp_warn(
            diag,
            "the budget is below the least workable plan, so this is that plan: a sample of %.3g%%",
            tbp_sample_percent(sample));
    if (sample->misses_error)
        tbp_warn(diag,
                 "expect an error of up to %.2g%%: the one asked for is out of reach; raise "
                 "--budget or, if there is none, --error, as no sample cures cold caches",
                 sample->predicted_width);
    if (!sample->ignores_blocks)
        review_bases(sample, diag);
    review_fit(sample, diag);
    review_mixture(sample, TBP_BY_DEVICE, diag);
    review_mixture(sample, TBP_BY_RANK, diag);
    if (left_out)
        tbp_warn(diag, "%zu %s, %.1f%% of the work, %s left out and will not be projected",
                 left_out, left_out == 1 ? "launch" : "launches", tbp_left_out_percent(sample),
                 left_out == 1 ? "is" : "are");
}
