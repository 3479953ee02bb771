/* Every figure of a projection under one numbering, with its interval, and as a ratio. */
#ifndef TBP_ESTIMATE_METRICS_H
#define TBP_ESTIMATE_METRICS_H

#include "core/estimate/projection.h"

/* The projection's counts follow these, in their own order. */
typedef enum {
    TBP_CYCLES,
    TBP_THREAD_IPC,
    TBP_WARP_IPC,
    TBP_L1_MISS_RATE,
    TBP_L2_MISS_RATE,
    TBP_FIRST_COUNT,
} tbp_projected_metric;

/* The user's statistics follow these. */
enum {
    TBP_DRAM_BYTES_METRIC = TBP_FIRST_COUNT + TBP_DRAM_BYTES - TBP_COUNTER_FIRST_OF_MEMORY,
    TBP_BUILT_IN_METRICS
};

size_t tbp_metric_count(const tbp_projection *projection);

/* `statistics` are the user's, as the results had them. */
const char *tbp_metric_key(size_t metric, const tbp_statistics *statistics);

/* Whether a built-in figure has that key. */
bool tbp_is_metric_key(const char *name);

tbp_bounded tbp_projected(const tbp_projection *projection, size_t metric);

/* The variant's over the baseline's. Both are projected by one plan. */
tbp_bounded tbp_projected_ratio(const tbp_plan *plan, const tbp_projection *baseline,
                                const tbp_projection *variant, size_t metric);

/* The same figure of a full run's totals. NaN for a statistic of the user's. */
double tbp_metric_of_run(double cycles, const tbp_activity *activity, size_t metric);

#endif
