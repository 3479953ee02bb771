/* SPDX-License-Identifier: BSD-2-Clause */
/* What the collector keeps for each CUDA context. */
#ifndef TBP_CUPTI_CONTEXT_H
#define TBP_CUPTI_CONTEXT_H

#include "collectors/cupti/profiler.h"
#include "collectors/cupti/ring.h"

typedef struct tbp_context {
    _Atomic CUcontext handle; /* NULL once it is destroyed */
    pthread_mutex_t lock;     /* held across a launch that is counted or profiled */
    TBP_VECTOR(tbp_twin *) twins;
    tbp_ring ring;
    tbp_profiler profiler;
    struct tbp_context *next;
} tbp_context;

/* The list only grows, so it is walked without a lock. */
typedef struct {
    const tbp_api *api;
    tbp_spool *spool;
    pthread_mutex_t lock;
    tbp_context *_Atomic first;
} tbp_contexts;

/* Finds or adds it; NULL without memory. */
tbp_context *tbp_context_of(tbp_contexts *contexts, CUcontext handle);
/* For one that is being destroyed. Does not call the driver. */
void tbp_context_forget(tbp_contexts *contexts, CUcontext handle);

/* The context must be locked and current. The twin is built on first use. */
tbp_twin *tbp_context_twin(tbp_context *context, tbp_loaded *loaded,
                           const tbp_function_source *origin, const tbp_twin_order *order,
                           tbp_diag *diag);

/* Waits until the GPUs are idle, but not for ever. Gives how many contexts answered. */
size_t tbp_contexts_settle(tbp_contexts *contexts);

/* With every signal blocked, so that the program's own threads go on receiving them. */
bool tbp_start_thread(pthread_t *thread, void *(*run)(void *), void *argument);

#endif
