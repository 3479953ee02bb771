#include "core/estimate/metrics.h"

#include "core/estimate/interval.h"
#include "core/trace/instruction.h"

#include <string.h>

static const tbp_bounded unknown = {NAN, NAN, NAN};

static size_t count_of(size_t metric)
{
    return metric - TBP_FIRST_COUNT + TBP_COUNTER_FIRST_OF_MEMORY;
}

static tbp_counter misses_of(size_t rate)
{
    return rate == TBP_L1_MISS_RATE ? TBP_COUNTER_L1_MISSES : TBP_COUNTER_L2_MISSES;
}

static tbp_counter accesses_of(size_t rate)
{
    return rate == TBP_L1_MISS_RATE ? TBP_COUNTER_L1_ACCESSES : TBP_COUNTER_L2_ACCESSES;
}

size_t tbp_metric_count(const tbp_projection *projection)
{
    if (!projection->count_count)
        return TBP_L1_MISS_RATE;
    return TBP_FIRST_COUNT + projection->count_count - TBP_COUNTER_FIRST_OF_MEMORY;
}

const char *tbp_metric_key(size_t metric, const tbp_statistics *statistics)
{
    static const char *const keys[TBP_FIRST_COUNT] = {"cycles", "thread_ipc", "warp_ipc",
                                                      "l1_miss_rate", "l2_miss_rate"};
    if (metric < TBP_FIRST_COUNT)
        return keys[metric];

    size_t count = count_of(metric);
    if (count >= TBP_FIRST_STATISTIC)
        return statistics->items[count - TBP_FIRST_STATISTIC].name;
    return count == TBP_DRAM_BYTES ? "dram_bytes" : tbp_counter_key(count);
}

static tbp_bounded over(double top, tbp_bounded bottom)
{
    return (tbp_bounded){tbp_ipc(top, bottom.value), tbp_ipc(top, bottom.high),
                         tbp_ipc(top, bottom.low)};
}

static tbp_bounded miss_rate(const tbp_projection *projection, size_t rate)
{
    tbp_bounded ratio = tbp_estimate_ratio(&projection->counts[misses_of(rate)],
                                           &projection->counts[accesses_of(rate)]);
    if (isnan(ratio.value))
        return unknown;
    if (isnan(ratio.low))
        return (tbp_bounded){fmin(ratio.value, 1), NAN, NAN};
    return (tbp_bounded){fmin(ratio.value, 1), fmin(ratio.low, 1), fmin(ratio.high, 1)};
}

bool tbp_is_metric_key(const char *name)
{
    for (size_t metric = 0; metric < TBP_BUILT_IN_METRICS; metric++)
        if (strcmp(name, tbp_metric_key(metric, NULL)) == 0)
            return true;
    return false;
}

tbp_bounded tbp_projected(const tbp_projection *projection, size_t metric)
{
    tbp_bounded cycles = {projection->cycles, projection->cycles_low, projection->cycles_high};
    if (metric >= tbp_metric_count(projection))
        return unknown;
    if (metric == TBP_CYCLES)
        return cycles;
    if (metric <= TBP_WARP_IPC)
        return over(
            tbp_real(metric == TBP_WARP_IPC ? projection->warp_insts : projection->thread_insts),
            cycles);
    if (metric < TBP_FIRST_COUNT)
        return miss_rate(projection, metric);

    const tbp_estimate *count = &projection->counts[count_of(metric)];
    return (tbp_bounded){count->value, count->low, count->high};
}

static tbp_bounded count_ratio(const tbp_projection *baseline, const tbp_projection *variant,
                               size_t count)
{
    return tbp_estimate_ratio(&variant->counts[count], &baseline->counts[count]);
}

tbp_bounded tbp_projected_ratio(const tbp_plan *plan, const tbp_projection *baseline,
                                const tbp_projection *variant, size_t metric)
{
    if (metric >= tbp_metric_count(baseline) || metric >= tbp_metric_count(variant))
        return unknown;
    if (metric == TBP_CYCLES)
        return over(1, tbp_speedup(plan, baseline, variant));
    if (metric <= TBP_WARP_IPC)
        return tbp_speedup(plan, baseline, variant);
    if (metric >= TBP_FIRST_COUNT)
        return count_ratio(baseline, variant, count_of(metric));

    /* The errors of the two counts are taken to be unrelated. */
    tbp_bounded misses = count_ratio(baseline, variant, misses_of(metric));
    tbp_bounded accesses = count_ratio(baseline, variant, accesses_of(metric));
    double ratio = misses.value / accesses.value;
    if (misses.value == 0)
        return (tbp_bounded){0, misses.low, misses.high / accesses.low};
    return (tbp_bounded){
        ratio,
        ratio / exp(hypot(log(misses.value / misses.low), log(accesses.high / accesses.value))),
        ratio * exp(hypot(log(misses.high / misses.value), log(accesses.value / accesses.low)))};
}

double tbp_metric_of_run(double cycles, const tbp_activity *activity, size_t metric)
{
    const double *counts = activity->counters;
    if (metric == TBP_CYCLES)
        return cycles;
    if (metric <= TBP_WARP_IPC)
        return tbp_ipc(
            counts[metric == TBP_WARP_IPC ? TBP_COUNTER_WARP_INSTS : TBP_COUNTER_THREAD_INSTS],
            cycles);
    if (metric < TBP_FIRST_COUNT)
        return counts[misses_of(metric)] / counts[accesses_of(metric)];
    if (count_of(metric) == TBP_DRAM_BYTES)
        return TBP_SECTOR_BYTES *
               (counts[TBP_COUNTER_DRAM_READS] + counts[TBP_COUNTER_DRAM_WRITES]);
    return count_of(metric) < TBP_COUNTER_COUNT ? counts[count_of(metric)] : NAN;
}
