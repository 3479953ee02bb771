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
