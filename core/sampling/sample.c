#include "core/sampling/sample.h"

#include "core/sampling/method.h"

#include <string.h>

static double simulated_work(const tbp_study *study, const tbp_cluster *cluster)
{
    double work =
        (double)tbp_work(study, cluster->representative) * tbp_loop_share(cluster->layout.loops);
    double insts = tbp_real(tbp_value(study->profile, cluster->representative, TBP_WARP_INSTS));
    double skipped = (double)cluster->layout.skipped_insts;
    return skipped > 0 ? work * ((insts - skipped) / insts) : work;
}

static void add_left_out(tbp_sample *sample, size_t launch)
{
    const tbp_study *study = sample->study;
    sample->left_out_work += tbp_work(study, launch);
    if (!tbp_is_studied(study, launch) ||
        !study->communicates[tbp_value(study->profile, launch, TBP_KERNEL)])
        return;

    tbp_communication *sum = &sample->communication;
    sum->launches++;
    sum->work += tbp_work(study, launch);
    sum->duration_ns =
        tbp_add(sum->duration_ns, tbp_value(study->profile, launch, TBP_DURATION_NS));
}

static void add_up(tbp_sample *sample)
{
    const tbp_study *study = sample->study;
    for (size_t launch = 0; launch < study->profile->launch_count; launch++) {
        size_t cluster = sample->cluster_of[launch];
        if (cluster == TBP_NO_CLUSTER)
            add_left_out(sample, launch);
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

static bool has_override(const tbp_settings *settings, tbp_override_kind kind)
{
    for (size_t i = 0; i < settings->overrides.count; i++)
        if (settings->overrides.items[i].kind == kind)
            return true;
    return false;
}

tbp_sample *tbp_sample_new(const tbp_study *study, const tbp_settings *settings, tbp_diag *diag)
{
    const tbp_method *method = tbp_find_method(settings->method, diag);
    tbp_sample *sample = method ? tbp_alloc(1, sizeof *sample, diag) : NULL;
    if (!sample)
        return NULL;

    sample->study = study;
    sample->predicted_width = NAN;
    if (!method->choose(sample, settings, diag)) {
        tbp_sample_free(sample);
        return NULL;
    }

    add_up(sample);
    if (!sample->may_cut_loops && has_override(settings, TBP_ITERATIONS))
        tbp_warn(diag, "the iterations that were chosen by hand are not used, since only the "
                       "method auto cuts loops, and not with --loops off");
    if (!tbp_is_automatic(settings) &&
        (has_override(settings, TBP_DRAW) || has_override(settings, TBP_JOIN) ||
         has_override(settings, TBP_KERNEL_ERROR)))
        tbp_warn(diag, "what was drawn, joined or aimed at by hand is not used, since only the "
                       "method auto does that");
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
    free(sample->prospects);
    free(sample);
}

void tbp_adopt_prospects(tbp_sample *sample, tbp_prospect *kernels)
{
    tbp_prospect total = tbp_prospect_total(kernels, sample->study->profile->kernels.strings.count);
    sample->prospects = kernels;
    sample->predicted_width = fmax(tbp_prospect_error(&total), 0);
}

bool tbp_kernel_is_left_out(const tbp_study *study, const tbp_settings *settings, size_t kernel)
{
    if (study->communicates[kernel] && !settings->keep_communication)
        return true;
    return tbp_override_find(settings, TBP_EXCLUDE, kernel) != NULL;
}

bool tbp_is_wanted(const tbp_study *study, const tbp_settings *settings, size_t launch)
{
    return tbp_is_studied(study, launch) &&
           !tbp_kernel_is_left_out(study, settings, tbp_value(study->profile, launch, TBP_KERNEL));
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
