#include "core/sweep/modelled.h"

#include "core/estimate/projection.h"
#include "core/model/model.h"

#include <inttypes.h>

static bool is_followed(const tbp_swept *swept)
{
    tbp_diag ignored = {0};
    return tbp_model_reads_option(swept->option) ||
           tbp_find_parameter(swept->option, &ignored) >= 0;
}

static bool apply_point(const tbp_sweep *sweep, const tbp_sweep_point *point,
                        tbp_parameters *parameters, tbp_diag *diag)
{
    for (size_t i = 0; i < sweep->options.count; i++)
        if (is_followed(&sweep->options.items[i]) &&
            !tbp_parameters_set(parameters, sweep->options.items[i].option,
                                tbp_swept_value(sweep, point, i), diag))
            return false;
    return true;
}

typedef struct {
    tbp_parameters parameters;
    size_t slices_added;
} variant;

static double cluster_cycles(const tbp_slice *slice, const tbp_workload *workload,
                             const tbp_parameters *parameters)
{
    double cycles =
        tbp_predict(workload, parameters, TBP_MODERN, tbp_resident_warps(workload)).cycles;
    uint64_t latency = tbp_parameters_gpu(parameters).limits[TBP_GPU_LAUNCH_LATENCY];
    return tbp_cluster_cycles(cycles, slice->weight, slice->cluster_launches,
                              (tbp_latency){true, tbp_known_or(latency, 0), 0});
}

/* Reading a trace is the cost, so one reading serves all later points that would repeat it. */
static bool add_slice(tbp_sweep *sweep, variant *variants, size_t first, const tbp_slice *slice,
                      const tbp_profile *profile, tbp_diag *diag)
{
    const variant leader = variants[first];
    TBP_AUTO(tbp_workload) workload = {0};
    bool ok =
        tbp_workload_for(profile, slice->launch, &leader.parameters, TBP_MODERN, &workload, diag) &&
        (!workload.missing || tbp_fail(diag, "the model cannot predict launch %" PRIu64 ": %s",
                                       slice->launch, workload.missing));
    size_t end = ok && workload.evidence == TBP_FROM_TRACE ? sweep->points.count : first + 1;

    for (size_t i = first; ok && i < end; i++) {
        if (variants[i].slices_added != leader.slices_added ||
            !tbp_parameters_agree(&leader.parameters, &variants[i].parameters, TBP_FOR_REPLAY))
            continue;
        sweep->points.items[i].cycles += cluster_cycles(slice, &workload, &variants[i].parameters);
        variants[i].slices_added++;
    }
    return ok;
}

static bool add_slices(tbp_sweep *sweep, variant *variants, const tbp_plan *plan,
                       const tbp_profile *profile, tbp_diag *diag)
{
    size_t count = sweep->points.count, added = 0;
    for (size_t s = 0; s < plan->slices.count; s++) {
        if (plan->slices.items[s].warmup)
            continue;
        for (size_t i = 0; i < count; i++)
            if (variants[i].slices_added == added &&
                !(tbp_progress(diag, "modelling", s * count + i, plan->slices.count * count) &&
                  add_slice(sweep, variants, i, &plan->slices.items[s], profile, diag)))
                return false;
        added++;
    }
    return true;
}

bool tbp_sweep_model(tbp_sweep *sweep, const tbp_plan *plan, const tbp_profile *profile,
                     const tbp_parameters *base, tbp_diag *diag)
{
    for (size_t i = 0; i < sweep->options.count; i++)
        if (!is_followed(&sweep->options.items[i]))
            tbp_warn(diag, "the model does not follow -%s, so its values change nothing",
                     sweep->options.items[i].option);

    TBP_AUTOFREE variant *variants = tbp_alloc(sweep->points.count, sizeof *variants, diag);
    bool ok = variants != NULL;
    for (size_t i = 0; ok && i < sweep->points.count; i++) {
        variants[i].parameters = *base;
        sweep->points.items[i].cycles = 0;
        ok = apply_point(sweep, &sweep->points.items[i], &variants[i].parameters, diag);
    }
    if (!ok || !add_slices(sweep, variants, plan, profile, diag))
        return false;

    uint64_t thread_insts = 0;
    for (size_t i = 0; i < plan->kernels.count; i++)
        thread_insts = tbp_add(thread_insts, plan->kernels.items[i].thread_insts);
    for (tbp_sweep_point *point = sweep->points.items; point < TBP_END(&sweep->points); point++)
        point->ipc = tbp_ipc(tbp_real(thread_insts), point->cycles);
    return true;
}
