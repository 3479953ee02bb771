#include "core/evaluate/verdict.h"

#include "core/estimate/schedule.h"

#include <inttypes.h>

/* A full run names no GPU, but its blocks show how many ran at once. */
static bool check_slots(const tbp_slice *slice, const tbp_timing *full, tbp_diag *diag)
{
    size_t slots;
    uint64_t expected = TBP_MIN(slice->epoch_blocks, (uint64_t)full->blocks.count);
    if (!tbp_timing_concurrency(full, &slots, diag))
        return false;

    return (slots == expected &&
            full->blocks.count == tbp_known_or(slice->launch_blocks, full->blocks.count)) ||
           tbp_fail(diag,
                    "the full run is of another GPU: it ran %zu blocks of launch %" PRIu64
                    " at a time, not %" PRIu64,
                    slots, slice->launch, expected);
}

static bool replay_blocks(const tbp_slice *slice, const tbp_timing *full, tbp_timing *result,
                          tbp_diag *diag)
{
    uint64_t first_start = UINT64_MAX, last_end = 0;
    for (size_t i = 0; i < full->blocks.count; i++) {
        first_start = TBP_MIN(first_start, full->blocks.items[i].start);
        last_end = TBP_MAX(last_end, full->blocks.items[i].end);
    }

    TBP_AUTO(tbp_schedule) schedule = {0};
    bool ok = tbp_schedule_init(&schedule, slice->epoch_blocks, diag);
    for (size_t i = 0; ok && i < slice->blocks.count; i++) {
        tbp_range range = slice->blocks.items[i];
        for (uint64_t block = range.first; ok && block <= range.last; block++) {
            uint64_t duration = full->blocks.items[block].end - full->blocks.items[block].start;
            uint64_t start = (uint64_t)tbp_schedule_add(&schedule, (double)duration);
            ok =
                TBP_PUSH(&result->blocks, ((tbp_block_time){block, start, start + duration}), diag);
        }
    }
    result->end = (uint64_t)schedule.end + tbp_timing_cycles(full) - (last_end - first_start);
    return ok;
}

static bool replay(const tbp_plan *plan, const tbp_timings *truth, tbp_timings *results,
                   tbp_diag *diag)
{
    if (!tbp_timings_init(results, plan->slices.count, diag))
        return false;

    /* A replayed slice keeps all of its launch's latency per block. */
    results->latency = (tbp_latency){truth->latency.is_known, truth->latency.per_launch, 0};
    for (size_t i = 0; i < results->count; i++) {
        const tbp_slice *slice = &plan->slices.items[i];
        const tbp_timing *full = &truth->items[slice->launch];
        results->items[i].end = tbp_timing_cycles(full);
        if ((full->blocks.count && !check_slots(slice, full, diag)) ||
            (slice->blocks.count && !replay_blocks(slice, full, &results->items[i], diag)))
            return false;
    }
    tbp_timings_sort(results);
    return true;
}

static double time_of(const tbp_sample *sample, const tbp_timings *truth, size_t launch)
{
    return truth ? (double)tbp_timing_cycles(&truth->items[launch])
                 : tbp_real(tbp_value(sample->study->profile, launch, TBP_DURATION_NS));
}

/* What a cluster's members are projected to take, without corrections for other clusters. */
static double members_time(const tbp_cluster *cluster, double representative_time,
                           tbp_latency latency)
{
    return tbp_cluster_cycles(representative_time,
                              cluster->own_weight > 0 ? cluster->own_weight : cluster->weight,
                              cluster->count, latency);
}

/* As if every representative were simulated whole. Without `truth`, on durations. */
static bool judge_launches(const tbp_sample *sample, const tbp_timings *truth, tbp_verdict *verdict,
                           tbp_diag *diag)
{
    *verdict =
        (tbp_verdict){.low = NAN,
                      .high = NAN,
                      .clusters = tbp_alloc(sample->clusters.count, sizeof(tbp_outcome), diag)};
    for (size_t i = 0; verdict->clusters && i < sample->clusters.count; i++) {
        const tbp_cluster *cluster = &sample->clusters.items[i];
        tbp_outcome *outcome = &verdict->clusters[i];
        double time = time_of(sample, truth, cluster->representative);
        tbp_latency latency = truth ? truth->latency : (tbp_latency){0};
        outcome->projected = members_time(cluster, time, latency);
        for (size_t member = 0; member < cluster->count; member++)
            outcome->actual += time_of(sample, truth, cluster->members[member]);
        verdict->total.projected +=
            tbp_cluster_cycles(time, cluster->weight, cluster->count, latency);
        verdict->total.actual += outcome->actual;
        verdict->launches_only |= cluster->layout.skipped_blocks &&
                                  !(truth && truth->items[cluster->representative].blocks.count);
    }
    return verdict->clusters != NULL;
}

bool tbp_judge_on_durations(const tbp_sample *sample, tbp_verdict *verdict, tbp_diag *diag)
{
    return judge_launches(sample, NULL, verdict, diag);
}

bool tbp_judge(const tbp_sample *sample, const tbp_plan *plan, const tbp_timings *truth,
               tbp_verdict *verdict, tbp_diag *diag)
{
    if (!judge_launches(sample, truth, verdict, diag))
        return false;
    if (tbp_plan_cuts_loops(plan))
        return tbp_fail(diag, "a full run cannot replay loop cuts; simulate the plan and give "
                              "`tbpoint project` the --truth");
    if (verdict->launches_only)
        return true;

    TBP_AUTO(tbp_timings) results = {0};
    TBP_AUTO(tbp_projection) projection = {0};
    bool ok =
        replay(plan, truth, &results, diag) && tbp_project(plan, &results, NULL, &projection, diag);
    verdict->total.projected = ok ? projection.cycles : NAN;
    verdict->low = ok ? projection.cycles_low : NAN;
    verdict->high = ok ? projection.cycles_high : NAN;

    for (size_t i = 0; i < plan->slices.count; i++) {
        const tbp_slice *slice = &plan->slices.items[i];
        size_t cluster = sample->cluster_of[slice->launch];
        if (!slice->warmup)
            verdict->clusters[cluster].projected =
                ok ? members_time(&sample->clusters.items[cluster], projection.launch_cycles[i],
                                  truth->latency)
                   : NAN;
    }
    return ok;
}

void tbp_verdict_free(tbp_verdict *verdict)
{
    free(verdict->clusters);
    *verdict = (tbp_verdict){0};
}
