/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Writes one process's spool. Lines reach the file in whole batches, so a forked child repeats
 * none. Threads may share a spool. After a failed write it complains once and stays without its end
 * line.
 */
#ifndef TBP_CUPTI_SPOOL_H
#define TBP_CUPTI_SPOOL_H

#include "collectors/cupti/counters.h"
#include "collectors/cupti/protocol.h"
#include "collectors/cupti/texts.h"
#include "core/base/diag.h"

typedef struct tbp_spool tbp_spool;

/* In these, a negative number and a NULL text are unknown. */
typedef struct {
    uint32_t correlation; /* CUPTI's number for the call that launched it */
    tbp_kept_text *kernel;
    uint32_t grid[3], block[3];
    int64_t registers, shared_bytes, device;
    uint32_t context;
} tbp_launch_facts;

/* A launch as the program asked for it; or that of a whole graph, of which few facts are known. */
typedef struct {
    tbp_launch_facts facts;
    bool is_graph;
    unsigned flags;
    tbp_kept_text *range, *remark;
    int64_t batch; /* of the Range Profiler */
    int64_t like;  /* the number of the rows that it repeats */
} tbp_call;

typedef struct {
    tbp_launch_facts facts;
    uint64_t stream, start_ns, end_ns, graph_node;
    bool is_from_gpu;
} tbp_kernel_run;

static inline uint64_t tbp_volume(const uint32_t size[3])
{
    uint64_t product;
    return __builtin_mul_overflow((uint64_t)size[0] * size[1], size[2], &product) ? UINT64_MAX
                                                                                  : product;
}

tbp_spool *tbp_spool_create(const char *folder, tbp_mode mode, tbp_diag *diag);

void tbp_spool_line(tbp_spool *spool, const char *format, ...) TBP_PRINTF(2, 3);

/* For callbacks: it takes no lock, and leaves the writing to the next batch. */
void tbp_spool_post(tbp_spool *spool, const tbp_call *call);
void tbp_spool_flush(tbp_spool *spool);

/* Gives the number of the rows, which are those of all its blocks. */
int64_t tbp_spool_counted(tbp_spool *spool, const tbp_call *call, const tbp_counter_row *rows);

/* Launches as the GPU ran them. */
void tbp_spool_runs(tbp_spool *spool, const tbp_kernel_run *runs, unsigned count);

typedef struct {
    int64_t values[TBP_HARDWARE_COUNT];
} tbp_hardware_counts;

/* What the Range Profiler measured of a batch's launches, in order. */
void tbp_spool_batch(tbp_spool *spool, int64_t batch, const tbp_hardware_counts *ranges,
                     size_t count, size_t dropped);

#endif
