/* SPDX-License-Identifier: BSD-2-Clause */
/* Follows kernels from their capture, through any copies of a graph, to what is launched. */
#ifndef TBP_CUPTI_GRAPHS_H
#define TBP_CUPTI_GRAPHS_H

#include "collectors/cupti/api.h"
#include "collectors/cupti/spool.h"
#include "core/base/memory.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct {
    CUgraphExec handle;
    size_t kernels;     /* at most, unless it has loops; 0 if unknown */
    bool must_not_wait; /* for one of them */
} tbp_graph_facts;

typedef struct {
    const tbp_api *api;
    tbp_spool *spool;
    atomic_int captures;                         /* that are open */
    tbp_kept_text *_Atomic range_around_capture; /* the latest; other threads may launch into it */

    pthread_mutex_t lock;
    void *unwaited; /* a tsearch() tree of nodes' ids */
    TBP_VECTOR(tbp_graph_facts) instances;
} tbp_graphs;

/* Each of these is for the thread on which it happens. */
void tbp_capture_begins(tbp_graphs *graphs, uint32_t correlation);
void tbp_capture_ends(tbp_graphs *graphs);
void tbp_node_captured(tbp_graphs *graphs, CUgraphNode node, bool must_not_wait);
void tbp_node_cloned(tbp_graphs *graphs, CUgraphNode node, CUgraphNode original);
void tbp_instantiation_begins(void);
void tbp_instantiation_ends(tbp_graphs *graphs, CUgraphExec made);

tbp_graph_facts tbp_graph_facts_of(tbp_graphs *graphs, CUgraphExec handle);

#endif
