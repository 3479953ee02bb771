/* How a launch, or a slice with shortened loops, gets through its instructions in the model, stage
 * by stage. */
#ifndef TBP_MODEL_PACE_H
#define TBP_MODEL_PACE_H

#include "core/model/program.h"
#include "core/profile/loops.h"

/* A slice is given the first quarter to settle, and its blocks end in the last eighth. */
enum { TBP_STAGES = 32, TBP_FIRST_STEADY = 8, TBP_PAST_STEADY = 28, TBP_PACE_SLOTS = 1024 };

/* In thread instructions: those that are run, and the skipped ones that they stand for. */
typedef struct {
    double insts, skipped;
} tbp_stage_work;

/* The stages take equal times. */
typedef struct {
    double cycles;
    tbp_stage_work stages[TBP_STAGES];
    double demands[TBP_FIRST_MEMORY_RESOURCE]; /* with the skipped ones; not kept in files */
} tbp_pace;

typedef struct {
    tbp_pace launch, slice;
    double crowding, unevenness; /* of the slice: see tbp_crowding and tbp_unevenness */
} tbp_paces;

/* Starts with only the cuts set, or zeroed for a whole launch. */
typedef struct {
    const tbp_loop_cuts *cuts;
    unsigned slot_bits; /* a slot lasts 2 to this power cycles, which grows with the run */
    tbp_stage_work slots[TBP_PACE_SLOTS];
    double demands[TBP_FIRST_MEMORY_RESOURCE];
} tbp_pace_meter;

void tbp_pace_note(tbp_pace_meter *meter, const tbp_step *step, uint64_t cycle);

/* After a run of so many cycles. */
tbp_pace tbp_pace_of(const tbp_pace_meter *meter, double cycles);

/* The share of the work that is done before a stage, perhaps counting what it stands for. */
double tbp_pace_done(const tbp_pace *pace, size_t stage, bool with_skipped);

/* The cycle by which that share of the instructions is done. */
double tbp_pace_time(const tbp_pace *pace, double done);

/*
 * Blocks that run in step through rows a power of two apart crowd on a few channels of memory,
 * until they drift apart. This is the logarithm of how much longer the steady stages take than in
 * a run with even traffic.
 */
double tbp_crowding(const tbp_pace *pace, const tbp_pace *even);

/*
 * Skipped iterations may do other work than the kept ones. This is the logarithm of the launch's
 * demand over the slice's scaled up, on the part of an SM where they differ most. The slice has
 * that share of the blocks' work.
 */
double tbp_unevenness(const tbp_paces *paces, double block_share);

#endif
