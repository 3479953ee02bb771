/* SPDX-License-Identifier: BSD-2-Clause */
#include "collectors/cupti/collector.h"

#include <time.h>

void tbp_collector_drain(tbp_collector *collector)
{
    for (tbp_context *context = collector->contexts.first; context; context = context->next)
        if (context->handle)
            tbp_ring_drain(&context->ring);
    tbp_spool_flush(collector->spool);
}

/* Another thread may be in a launch that never ends. */
void tbp_collector_pause(tbp_collector *collector, bool lets_go)
{
    enum { PATIENCE_S = 10 };
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += PATIENCE_S;
    for (tbp_context *context = collector->contexts.first; context; context = context->next) {
        if (collector->mode != TBP_MODE_LAUNCHES || !context->handle ||
            pthread_mutex_timedlock(&context->lock, &deadline) != 0)
            continue;
        tbp_profiler_pause(&context->profiler);
        if (lets_go)
            tbp_profiler_let_go(&context->profiler);
        pthread_mutex_unlock(&context->lock);
    }
}

void tbp_collector_run_alone(tbp_collector *collector, bool alone)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    const CUpti_ActivityKind kinds[] = {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                                        CUPTI_ACTIVITY_KIND_KERNEL};
    pthread_mutex_lock(&lock);
    if (collector->runs_kernels_alone != alone) {
        collector->runs_kernels_alone = alone;
        collector->api.cuptiActivityDisable(kinds[!alone]);
        if (collector->api.cuptiActivityEnable(kinds[alone]) != CUPTI_SUCCESS)
            tbp_spool_line(collector->spool, "unreadable");
    }
    pthread_mutex_unlock(&lock);
}
