#include "core/results/check.h"

#include "core/plan/jobs.h"

#include <inttypes.h>

bool tbp_check_slice_result(const tbp_slice *slice, const tbp_timing *result, tbp_diag *diag)
{
    for (size_t i = 0; i < result->blocks.count; i++) {
        const tbp_block_time *time = &result->blocks.items[i];
        if (i && time->block == time[-1].block)
            return tbp_fail(diag, "block %" PRIu64 " is there twice", time->block);
        if (time->block >= slice->launch_blocks)
            return tbp_fail(diag, "the launch has no block %" PRIu64, time->block);
        if (time->start < result->start || time->end > result->end)
            return tbp_fail(diag, "block %" PRIu64 " runs outside the slice's own cycles",
                            time->block);
    }
    if (slice->warmup && !result->blocks.count)
        return true;

    for (size_t i = 0; i < slice->blocks.count; i++) {
        tbp_range range = slice->blocks.items[i];
        for (uint64_t block = range.first; block <= range.last; block++)
            if (!tbp_timing_block(result, block))
                return tbp_fail(diag, "planned block %" PRIu64 " is missing", block);
    }
    if (slice->blocks.count && !result->is_widened &&
        result->blocks.count != tbp_slice_block_count(slice))
        return tbp_fail(diag, "there are %zu blocks, but %" PRIu64 " were planned",
                        result->blocks.count, tbp_slice_block_count(slice));
    return true;
}

static bool check_presence(const tbp_jobs *jobs, const tbp_timings *results, tbp_diag *diag)
{
    enum { NAMED_MAX = 12 };
    const tbp_plan *plan = jobs->plan;
    size_t missing = 0;
    tbp_set_error(diag, "slice");
    for (const tbp_job *job = jobs->items; job < TBP_END(jobs); job++)
        for (size_t i = 0; job->is_needed && i < job->slice_count; i++)
            if (!tbp_known(results->items[job->slices[i]].end) && ++missing <= NAMED_MAX)
                tbp_set_error(diag, "%s%s %zu", diag->error, missing > 1 ? "," : "",
                              job->slices[i]);
    if (missing)
        return tbp_fail(diag,
                        "results are missing for %zu of %zu slices (%s%s); simulate those too (in "
                        "a CSV, each needs a row without a block)",
                        missing, plan->slices.count, diag->error,
                        missing > NAMED_MAX ? " ..." : "");
    return true;
}

bool tbp_check_results(const tbp_plan *plan, const tbp_timings *results, tbp_diag *diag)
{
    TBP_AUTO(tbp_jobs) jobs = {0};
    if (!tbp_jobs_init(&jobs, plan, diag) || !check_presence(&jobs, results, diag))
        return false;

    /* Taking a whole launch's cycles for a cut's would be wrong many times over. */
    for (size_t i = 0; i < plan->slices.count; i++)
        if (plan->slices.items[i].loops && !plan->slices.items[i].warmup &&
            !(results->counters &&
              tbp_known(results->counters[i].values[TBP_COUNTER_THREAD_INSTS])))
            return tbp_fail(diag,
                            "slice %zu has its loops cut, and a CSV cannot show that its run had "
                            "too; give the simulator's logs, or " TBP_WITHOUT_LOOP_CUTS,
                            i);

    for (size_t i = 0; i < plan->slices.count; i++)
        if (tbp_known(results->items[i].end) &&
            !tbp_check_slice_result(&plan->slices.items[i], &results->items[i], diag))
            return tbp_fail(diag,
                            "the results of slice %zu (launch %" PRIu64
                            ") do not match the plan: %s; were they made from another plan?",
                            i, plan->slices.items[i].launch, diag->error);
    return true;
}
