#include "core/estimate/projection.h"

#include "core/base/text.h"
#include "core/estimate/activity.h"
#include "core/estimate/counts.h"
#include "core/estimate/extension.h"
#include "core/estimate/interval.h"
#include "core/estimate/share.h"
#include "core/results/check.h"
#include "core/sampling/method.h"

#include <string.h>

static bool start_projection(const tbp_plan *plan, tbp_projection *projection, tbp_diag *diag)
{
    size_t count = plan->slices.count;
    *projection = (tbp_projection){
        .cycles_low = NAN,
        .cycles_high = NAN,
        .launch_cycles = tbp_alloc(count, sizeof(double), diag),
        .busy_cycles = tbp_alloc(count, sizeof(double), diag),
        .window_cycles = tbp_alloc(count, sizeof(double *), diag),
        .cold_shares = tbp_alloc(count, sizeof(double), diag),
        .corrections = tbp_alloc(count, sizeof(double), diag),
        .calibrations = tbp_alloc(count, sizeof(tbp_calibration), diag),
        .slice_count = count,
        .kernel_cycles = tbp_alloc(plan->kernels.count, sizeof(double), diag),
    };
    if (tbp_plan_cuts_loops(plan) &&
        !(projection->loop_fits = tbp_alloc(count, sizeof(tbp_loop_fit), diag)))
        return false;
    return projection->launch_cycles && projection->busy_cycles && projection->window_cycles &&
           projection->cold_shares && projection->corrections && projection->calibrations &&
           projection->kernel_cycles;
}

/*
 * By kernel, what its slices' weights are multiplied by so that they give the model's total: a
 * ratio estimator. It is 1 where some launches have no trace, and without a model.
 */
static double *weight_corrections(const tbp_plan *plan, const tbp_covariates *model, tbp_diag *diag)
{
    TBP_AUTOFREE double *stood_for = tbp_alloc(plan->kernels.count, sizeof *stood_for, diag);
    if (!stood_for)
        return NULL;
    for (size_t i = 0; model && i < plan->slices.count; i++) {
        const tbp_slice *slice = &plan->slices.items[i];
        if (!slice->warmup)
            stood_for[slice->kernel] +=
                slice->weight * model->slices[i].launch.of[TBP_MODEL_CYCLES];
    }

    double *factors = tbp_alloc(plan->kernels.count, sizeof *factors, diag);
    for (size_t i = 0; factors && i < plan->kernels.count; i++) {
        double factor = model ? model->kernels[i].of[TBP_MODEL_CYCLES] / stood_for[i] : 1;
        factors[i] = isfinite(factor) ? factor : 1;
    }
    return factors;
}

static bool add_kernels(const tbp_plan *plan, const tbp_covariates *model, tbp_latency latency,
                        tbp_projection *projection, tbp_diag *diag)
{
    TBP_AUTOFREE double *factors = weight_corrections(plan, model, diag);
    if (!factors)
        return false;

    for (size_t i = 0; i < plan->slices.count; i++) {
        const tbp_slice *slice = &plan->slices.items[i];
        if (slice->warmup)
            continue;

        double weight = slice->weight * factors[slice->kernel];
        projection->corrections[i] = (weight - slice->weight) * projection->busy_cycles[i];
        projection->kernel_cycles[slice->kernel] += tbp_cluster_cycles(
            projection->launch_cycles[i], weight, slice->cluster_launches, latency);
    }

    for (size_t i = 0; i < plan->kernels.count; i++)
        projection->cycles += projection->kernel_cycles[i];
    return true;
}

/* How much of what a warm L2 does for the slice is in doubt. */
static double cold_share(const tbp_slice_covariates *model)
{
    double hits = model->slice.of[TBP_L2_ACCESSES] - model->slice.of[TBP_L2_MISSES];
    return fmax(model->unknown_l2, model->narrow_reads / fmax(hits + model->narrow_reads, 1));
}

static bool take_model(const tbp_plan *plan, const tbp_covariates *model,
                       tbp_projection *projection, tbp_diag *diag)
{
    for (size_t i = 0; i < plan->slices.count; i++)
        projection->cold_shares[i] = model ? cold_share(&model->slices[i]) : 1;
    if (!model)
        return true;

    projection->model_cycles = tbp_alloc(plan->slices.count, sizeof(double), diag);
    for (size_t i = 0; projection->model_cycles && i < plan->slices.count; i++)
        projection->model_cycles[i] = model->slices[i].launch.of[TBP_MODEL_CYCLES];
    return projection->model_cycles != NULL;
}

static double sample_with_primers(const tbp_plan *plan, const tbp_timings *results)
{
    double percent = tbp_plan_sample_percent(plan), insts = 0;
    for (size_t i = 0; results->counters && i < results->count; i++) {
        const tbp_slice *slice = &plan->slices.items[i];
        insts += (double)tbp_known_or(results->counters[i].values[TBP_COUNTER_WARP_INSTS], 0);

        /* What a loop cut leaves, the plan could only estimate. */
        if (slice->loops)
            percent += 100 * slice->work / fmax((double)plan->work, 1) *
                       (tbp_simulated_share(slice, results, i) / tbp_slice_share(slice) - 1);
    }
    return percent * (1 + (insts > 0 ? (double)results->priming_insts / insts : 0));
}

/* The SMs' comes first, in MHz. */
static double clock_of(const tbp_timings *results)
{
    static const char name[] = "-gpgpu_clock_domains ";
    for (char **option = results->options.strings.items;
         option < TBP_END(&results->options.strings); option++) {
        double megahertz =
            tbp_starts_with(*option, name) ? strtod(*option + strlen(name), NULL) : 0;
        if (megahertz > 0 && isfinite(megahertz))
            return megahertz / 1000;
    }
    return NAN;
}

bool tbp_project(const tbp_plan *plan, const tbp_timings *results, const tbp_covariates *model,
                 tbp_projection *projection, tbp_diag *diag)
{
    if (!start_projection(plan, projection, diag) || !tbp_check_results(plan, results, diag) ||
        !take_model(plan, model, projection, diag))
        return false;

    /* The published methods are left to give the cycles that their papers would. */
    const tbp_covariates *for_cycles = strcmp(plan->method, TBP_DEFAULT_METHOD) == 0 ? model : NULL;
    for (size_t i = 0; i < plan->slices.count; i++)
        if (!plan->slices.items[i].warmup &&
            !tbp_extend_slice(plan, results, plan->slices.items[i].loops ? model : for_cycles, i,
                              projection, diag))
            return false;

    for (size_t i = 0; i < plan->slices.count; i++)
        projection->primed_slices += results->items[i].is_primed;
    projection->clock_ghz = clock_of(results);
    projection->sample_percent = sample_with_primers(plan, results);
    return add_kernels(plan, for_cycles, results->latency, projection, diag) &&
           tbp_project_activity(plan, results, projection, diag) &&
           tbp_project_counts(plan, results, model, projection, diag) &&
           tbp_bound_projection(plan, projection, diag);
}

double tbp_cluster_cycles(double launch_cycles, double weight, uint64_t launches,
                          tbp_latency latency)
{
    double idle = fmin((double)latency.per_launch, launch_cycles);
    return weight * (launch_cycles - idle) + (double)launches * idle;
}

void tbp_projection_free(tbp_projection *projection)
{
    for (size_t i = 0; projection->window_cycles && i < projection->slice_count; i++)
        free(projection->window_cycles[i]);
    free((void *)projection->window_cycles);
    for (size_t i = 0; i < projection->count_count; i++)
        tbp_estimate_free(&projection->counts[i]);
    free(projection->counts);
    free(projection->model_cycles);
    free(projection->cold_shares);
    free(projection->corrections);
    free(projection->calibrations);
    free(projection->loop_fits);
    free(projection->sources.items);
    free(projection->busy_cycles);
    free(projection->launch_cycles);
    free(projection->kernel_cycles);
    free(projection->kernel_activity);
    free(projection->unsettled.items);
    free(projection->loop_cuts.items);
    *projection = (tbp_projection){0};
}

bool tbp_results_project(const tbp_results *results, size_t which, tbp_projection *projection,
                         tbp_diag *diag)
{
    const tbp_covariates *model = tbp_results_covariates(results, which, diag);
    if (tbp_project(results->plan, &results->sets.items[which].timings, model, projection, diag))
        return true;

    const char *difference =
        results->sets.items[TBP_MAX(which, results->sets.count > 1)].difference;
    if (*difference)
        return tbp_fail(diag, "the logs are of %zu configurations (%s), and in number %zu, %s",
                        results->sets.count, difference, which + 1, diag->error);
    return false;
}

bool tbp_project_folder(const tbp_plan *plan, const char *folder, bool any_gpu,
                        tbp_projection *projection, tbp_diag *diag)
{
    TBP_AUTO(tbp_results) results = {0};
    *projection = (tbp_projection){0};
    return tbp_results_init(&results, plan, any_gpu, diag) &&
           tbp_results_add(&results, folder, TBP_BASELINE, diag) &&
           tbp_results_finish(&results, diag) &&
           tbp_results_project(&results, TBP_BASELINE, projection, diag);
}
