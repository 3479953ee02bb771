/*
 * The memory request prioritization buffer (Jia, Shaw and Martonosi, HPCA 2014): queues between
 * the coalescer and L1. Bypassing, its other half, is part of l1.h.
 */
#ifndef TBP_MODEL_MRPB_H
#define TBP_MODEL_MRPB_H

#include "core/model/l1.h"

typedef struct {
    size_t entries; /* of a queue; with 0 there is no buffer */
    uint64_t latency;
    tbp_signature signature;
    tbp_drain drain;
    bool is_greedy, flushes;
} tbp_mrpb_design;

tbp_mrpb_design tbp_mrpb_design_of(const tbp_parameters *parameters);

typedef struct {
    tbp_mrpb_design design;
    size_t warps_per_block, queue_count, held;
    struct tbp_queue *queues;
    struct tbp_queued *entries;
    size_t last_drained, flushed; /* the second is queue_count for none */
} tbp_mrpb;

bool tbp_mrpb_init(tbp_mrpb *buffer, const tbp_mrpb_design *design, size_t blocks,
                   size_t warps_per_block, tbp_diag *diag);
void tbp_mrpb_free(tbp_mrpb *buffer);

typedef enum { TBP_MRPB_QUEUED, TBP_MRPB_REFUSED, TBP_MRPB_GOES_AROUND } tbp_mrpb_answer;

tbp_mrpb_answer tbp_mrpb_offer(tbp_mrpb *buffer, const tbp_access *access, uint64_t now);

/* False if nothing may leave yet. */
bool tbp_mrpb_drain(tbp_mrpb *buffer, uint64_t now, tbp_access *access);

#endif
