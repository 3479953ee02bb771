/*
 * Runs a launch's blocks on SMs that have only a round-robin scheduler, a coalescer, perhaps an
 * MRPB, and an L1. Each block goes to the SM that has room first. The SMs take short turns, so that
 * what lies beyond their L1s sees requests nearly in the order of time.
 */
#ifndef TBP_MODEL_REPLAY_H
#define TBP_MODEL_REPLAY_H

#include "core/model/mrpb.h"

typedef struct {
    size_t sms, blocks_per_sm;
    double costs[TBP_FIRST_MEMORY_RESOURCE]; /* as tbp_sm_cost; 0 is no limit */
    tbp_l1_design l1;
    tbp_mrpb_design buffer;
    /* These may be zeroed. The others get the context of the first. */
    tbp_beyond beyond;
    void (*retire)(void *context, uint64_t block, tbp_range cycles, const tbp_path *path);
    void (*advance)(void *context, const tbp_step *step, uint64_t cycle); /* when it has computed */
} tbp_replay_design;

/* Without MRPB, and with no limit on computing but the schedulers. */
tbp_replay_design tbp_replay_design_of(const tbp_workload *totals,
                                       const tbp_parameters *parameters);

/* Set the design and zero the rest. */
typedef struct {
    tbp_replay_design design;
    TBP_VECTOR(struct tbp_sm *) sms;
    uint64_t dispatched;
} tbp_replay;

bool tbp_replay_add(tbp_replay *replay, tbp_block_program *block, tbp_diag *diag);
/* Runs what is left, and adds to `sum` the counts of all SMs and the cycles of the last. */
void tbp_replay_finish(tbp_replay *replay, tbp_l1_counts *sum);
void tbp_replay_free(tbp_replay *replay);

#endif
