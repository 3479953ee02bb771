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
    tbp_kept_text *why_no_profiler; /* NULL if its functions are loaded */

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

#endif
