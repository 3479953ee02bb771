/* SPDX-License-Identifier: BSD-2-Clause */
/* All that the collector knows of its process. */
#ifndef TBP_CUPTI_COLLECTOR_H
#define TBP_CUPTI_COLLECTOR_H

#include "collectors/cupti/context.h"
#include "collectors/cupti/filters.h"
#include "collectors/cupti/graphs.h"

#include <semaphore.h>

typedef struct {
    tbp_api api;
    tbp_spool *spool;
    tbp_mode mode;
    tbp_filters filters;
    bool counts_all;
    tbp_kept_text *_Atomic why_no_profiler; /* NULL while it can be used */
    bool runs_kernels_alone;

    tbp_loaded loaded;
    tbp_contexts contexts;
    tbp_graphs graphs;
    atomic_uint_fast64_t launches;
    atomic_bool graph_has_run;
    sem_t wake_writer;
} tbp_collector;

/* Spools whatever is ready, and waits for no kernel. */
void tbp_collector_drain(tbp_collector *collector);

/* Spools the Range Profiler's batches, and stops it until the next launch that it is to measure. */
void tbp_collector_pause(tbp_collector *collector, bool lets_go);

/*
 * Chooses CUPTI's kind of kernel record. The concurrent kind adds code to a kernel, which the
 * counters would count. The other runs kernels one at a time, which some cannot bear.
 */
void tbp_collector_run_alone(tbp_collector *collector, bool alone);

#endif
