/*
 * Runs traced launches, one after another, through the L1s and the L2 of a simulator's
 * configuration. It is functional: its clock is only good enough to interleave the warps, and to
 * tell which blocks and launches take longer than others.
 */
#ifndef TBP_MODEL_MACHINE_H
#define TBP_MODEL_MACHINE_H

#include "core/model/l1.h"
#include "core/model/l2.h"
#include "core/model/pace.h"

typedef enum {
    TBP_L1_ACCESSES,
    TBP_L1_MISSES,
    TBP_L2_ACCESSES,
    TBP_L2_MISSES,
    TBP_DRAM_READS,
    TBP_DRAM_WRITES,
    TBP_MODEL_CYCLES, /* without launch latency */
    TBP_MODELLED_COUNT,
} tbp_modelled_figure;

typedef struct {
    double of[TBP_MODELLED_COUNT];
} tbp_modelled;

/* By epoch, the sum of its blocks' durations. */
typedef TBP_VECTOR(double) tbp_modelled_epochs;

/* Any of it may be zero. Blocks are numbered as they are dispatched. */
typedef struct {
    /* The access has the sectors concerned, and its warp's number in the block. `outcome` is NULL
     * for a load that L1 has served. */
    void (*request)(void *context, const tbp_access *access, const tbp_l2_outcome *outcome);
    void *context;
    tbp_pace_meter *pace;
    tbp_modelled_epochs *epochs; /* empty; stays so unless `epoch_blocks` run at a time */
    uint64_t epoch_blocks;
} tbp_observer;

typedef struct {
    tbp_parameters parameters;
    tbp_l2 l2;
    uint64_t now; /* when the next launch starts */
} tbp_machine;

/* From the text of a gpgpusim.config. L2 starts empty. Free it even after a failure. */
bool tbp_machine_init(tbp_machine *machine, const tbp_bytes *options, tbp_diag *diag);
void tbp_machine_free(tbp_machine *machine);

/* Holds only the blocks that are running, however long the trace is. */
bool tbp_machine_run(tbp_machine *machine, const char *trace, tbp_observer observer,
                     tbp_modelled *launch, tbp_diag *diag);

#endif
