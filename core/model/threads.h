/* How few warps are enough, and what fewer would free. The rule is ours: see doc/models.md. */
#ifndef TBP_MODEL_THREADS_H
#define TBP_MODEL_THREADS_H

#include "core/model/model.h"

enum { TBP_BLOCK_SIZES_MAX = 12, TBP_CURVE_MAX = 64 };

/* A way to run the launch. Shared memory is taken to grow with the block. */
typedef struct {
    uint64_t block_threads, blocks_per_sm, warps_per_sm;
    bool saturates, is_current_size;
    double freed_registers, freed_shared_bytes; /* of an SM; negative if it takes more, or NaN */
    double cycles;
} tbp_block_size;

typedef struct {
    double warps;         /* of an SM, that saturate the prediction's busiest resource */
    double advised_warps; /* those, or more if the launch would slow by over 5% */
    size_t size_count, point_count;
    tbp_block_size sizes[TBP_BLOCK_SIZES_MAX];
    struct {
        double warps, cycles;
    } curve[TBP_CURVE_MAX]; /* from one warp to all that an SM has room for */
} tbp_thread_advice;

/* Empty for a workload that lacks an input. */
tbp_thread_advice tbp_advise_threads(const tbp_workload *workload, const tbp_parameters *parameters,
                                     tbp_model_mode mode);

#endif
