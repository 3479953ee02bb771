#include "core/estimate/activity.h"

#include "core/estimate/share.h"

static void add_slice(const tbp_slice *slice, const tbp_timings *results, size_t index,
                      tbp_activity *kernel)
{
    double blocks = tbp_logged_count(results, index, TBP_COUNTER_BLOCKS);
    for (int counter = 0; counter < TBP_COUNTER_FIRST_OF_MEMORY; counter++) {
        double share = counter == TBP_COUNTER_BLOCKS
                           ? tbp_simulated_block_share(slice, results, index)
                           : tbp_simulated_share(slice, results, index);
        kernel->counters[counter] +=
            slice->weight * tbp_logged_count(results, index, counter) / share;
    }

    tbp_latency latency = results->latency;
    kernel->latency_cycles +=
        latency.is_known ? (double)slice->cluster_launches * (double)latency.per_launch : NAN;
    if (latency.per_block)
        kernel->latency_cycles += slice->weight * (double)latency.per_block *
                                  (slice->blocks.count ? (double)slice->launch_blocks : blocks);
}

/*
 * Whether the profile's instruction counts are the simulator's. They are not when the profile
 * counted PTX or nothing, and the simulator ran SASS.
 */
static bool profile_counts_hold(const tbp_plan *plan, const tbp_timings *results)
{
    for (size_t i = 0; i < plan->slices.count; i++) {
        const tbp_slice *slice = &plan->slices.items[i];
        double simulated = tbp_logged_count(results, i, TBP_COUNTER_WARP_INSTS);
        double planned = tbp_real(slice->warp_insts) * tbp_slice_share(slice);
        if (!slice->warmup && !slice->loops && !results->items[i].is_widened && !isnan(simulated) &&
            !(fabs(simulated - planned) <= 1e-3 * planned))
            return false;
    }
    return true;
}

static uint64_t as_count(double value)
{
    return value >= 0 && value < 0x1p63 ? (uint64_t)llround(value) : TBP_UNKNOWN;
}

/* Exact totals from the profile are better than projected ones, where they apply. */
static uint64_t settle_insts(double *projected, uint64_t profiled, bool profile_holds)
{
    if (!profile_holds || !tbp_known(profiled))
        return as_count(*projected);
    *projected = (double)profiled;
    return profiled;
}

bool tbp_project_activity(const tbp_plan *plan, const tbp_timings *results,
                          tbp_projection *projection, tbp_diag *diag)
{
    tbp_activity *kernels = tbp_alloc(plan->kernels.count, sizeof *kernels, diag);
    if (!(projection->kernel_activity = kernels))
        return false;
    for (size_t i = 0; i < plan->slices.count; i++)
        if (!plan->slices.items[i].warmup)
            add_slice(&plan->slices.items[i], results, i, &kernels[plan->slices.items[i].kernel]);

    bool holds = profile_counts_hold(plan, results);
    for (size_t i = 0; i < plan->kernels.count; i++) {
        const tbp_plan_kernel *kernel = &plan->kernels.items[i];
        double *counters = kernels[i].counters;
        uint64_t threads =
            settle_insts(&counters[TBP_COUNTER_THREAD_INSTS], kernel->thread_insts, holds);
        uint64_t warps = settle_insts(&counters[TBP_COUNTER_WARP_INSTS], kernel->warp_insts, holds);
        projection->thread_insts = tbp_add(projection->thread_insts, threads);
        projection->warp_insts = tbp_add(projection->warp_insts, warps);
        projection->activity.latency_cycles += kernels[i].latency_cycles;
        for (int counter = 0; counter < TBP_COUNTER_FIRST_OF_MEMORY; counter++)
            projection->activity.counters[counter] += counters[counter];
    }
    return true;
}
