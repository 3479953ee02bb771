/* How much of its launch a slice has run, which only its log tells exactly. */
#ifndef TBP_ESTIMATE_SHARE_H
#define TBP_ESTIMATE_SHARE_H

#include "core/plan/plan.h"
#include "core/results/timings.h"

static inline double tbp_logged_count(const tbp_timings *results, size_t index, tbp_counter counter)
{
    return results->counters ? tbp_real(results->counters[index].values[counter]) : NAN;
}

/* Of the launch's work, were its loops whole. */
static inline double tbp_simulated_block_share(const tbp_slice *slice, const tbp_timings *results,
                                               size_t index)
{
    double widening = results->items[index].is_widened
                          ? tbp_logged_count(results, index, TBP_COUNTER_BLOCKS) /
                                (double)tbp_slice_block_count(slice)
                          : 1;
    return widening * tbp_slice_block_share(slice);
}

static inline double tbp_simulated_share(const tbp_slice *slice, const tbp_timings *results,
                                         size_t index)
{
    double insts = tbp_logged_count(results, index, TBP_COUNTER_WARP_INSTS);
    if (slice->loops && insts > 0)
        return insts / (double)slice->warp_insts;
    return tbp_simulated_block_share(slice, results, index) * tbp_loop_share(slice->loops);
}

#endif
