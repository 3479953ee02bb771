/* How few warps are enough, and what fewer would free. The rule is ours: see doc/models.md. */
#ifndef TBP_MODEL_THREADS_H
#define TBP_MODEL_THREADS_H

#include "core/model/outlook.h"

enum { TBP_BLOCK_SIZES_MAX = 12, TBP_CURVE_MAX = 64 };

/* A way to run the launch. Shared memory is taken to grow with the block. */
typedef struct {
    uint64_t block_threads, blocks_per_sm, warps_per_sm;
    bool saturates, is_current_size;
    double freed_registers, freed_shared_bytes; /* of an SM; negative if it takes more, or NaN */
    double cycles, cycles_low, cycles_high;
} tbp_block_size;

typedef struct {
    double warps;         /* of an SM, that saturate the prediction's busiest resource */
    double advised_warps; /* those, or more if the launch would slow by over 5% */
    /* Over the best and worst cases too. */
    double fewest_advised, most_advised;
    double least_cache_gain, most_cache_gain; /* the speed-up if every access hit in L1 */
    bool has_other_limit;                     /* another resource may be the busiest */
    size_t size_count, point_count;
    tbp_block_size sizes[TBP_BLOCK_SIZES_MAX];
    struct {
        double warps, cycles;
    } curve[TBP_CURVE_MAX]; /* from one warp to all that an SM has room for */
} tbp_thread_advice;

static inline bool tbp_leaves_threads_open(const tbp_thread_advice *advice)
{
    return advice->has_other_limit || advice->most_advised > 1.25 * advice->fewest_advised;
}

static inline bool tbp_leaves_caches_open(const tbp_thread_advice *advice)
{
    return advice->most_cache_gain > 1.25 * advice->least_cache_gain;
}

/* Empty for a workload that lacks an input. */
tbp_thread_advice tbp_advise_threads(const tbp_outlook *outlook, const tbp_parameters *parameters,
                                     tbp_model_mode mode);

#endif
