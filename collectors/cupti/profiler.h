/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * CUPTI's Range Profiler in one context. It gives each kernel a range, but no name, so launches are
 * measured in numbered batches, and the importer joins a batch's ranges to its calls by order.
 */
#ifndef TBP_CUPTI_PROFILER_H
#define TBP_CUPTI_PROFILER_H

#include "collectors/cupti/counter_set.h"
#include "collectors/cupti/spool.h"

/* Set the first three, and leave the rest zeroed. It is used under the context's lock. */
typedef struct {
    const tbp_api *api;
    tbp_spool *spool;
    CUcontext context;

    tbp_kept_text *problem; /* once it has failed, it is not tried again */
    tbp_counter_set counters;
    void *object; /* CUPTI's, while it holds the GPU's counters */
    uint8_t *image;
    size_t image_size, capacity, used; /* the last two in ranges */
    bool is_running;
    int64_t batch;
} tbp_profiler;

/* Before a context's first kernel. */
void tbp_profiler_prepare(const tbp_api *api);

/* How many have been started, in all contexts. */
int64_t tbp_profiler_batches(void);

/* Makes room for so many ranges, and gives their batch. A graph's is a batch of its own. */
bool tbp_profiler_admit(tbp_profiler *profiler, size_t ranges, bool is_graph, int64_t *batch,
                        tbp_diag *diag);

/* Spools the batch. Kernels then run unmeasured, until one is admitted. */
void tbp_profiler_pause(tbp_profiler *profiler);
/* After a pause, gives the counters back. */
void tbp_profiler_let_go(tbp_profiler *profiler);

#endif
