/*
 * A trace, boiled down block by block to what the cache models replay: each warp's accesses and
 * barriers, the time between them, and where it stops for its loads.
 */
#ifndef TBP_MODEL_PROGRAM_H
#define TBP_MODEL_PROGRAM_H

#include "core/model/decoder.h"
#include "core/model/workload.h"

typedef struct {
    uint64_t line;    /* in local memory, the word, until the warp has its place on an SM */
    unsigned sectors; /* a bit each */
    uint32_t bytes[TBP_LINE_SECTORS]; /* those of each sector that a store writes */
} tbp_request;

/* The step from lane to lane that three in four lanes take. */
typedef struct {
    double stride; /* in elements; NaN if there is no such step, and infinite for a lone lane */
    bool has_jumps;
} tbp_pattern;

typedef struct {
    /* First: wait for all earlier loads if `waits`, then compute. */
    bool waits;
    double cycles;
    uint32_t demands[TBP_FIRST_MEMORY_RESOURCE];

    tbp_operation operation; /* a load, store, atomic or barrier; an exit ends every warp */
    bool is_global, bypasses_l1;
    uint64_t pc; /* of its last instruction */
    uint32_t line,
        thread_insts; /* the number of that among the warp's, and the lanes of all its own */
    tbp_pattern pattern;
    size_t first_request, request_count;
} tbp_step;

typedef struct {
    TBP_VECTOR(tbp_step) steps;
    TBP_VECTOR(tbp_request) requests;
    struct tbp_scoreboard *scoreboard; /* while it is being read */
} tbp_warp_program;

typedef struct {
    unsigned users;
    const tbp_trace_header *header; /* only while a handler has the block */
    double demands[TBP_FIRST_MEMORY_RESOURCE];
    size_t warp_count, ended_warps;
    tbp_warp_program warps[];
} tbp_block_program;

/* A handler that keeps the block adds itself to `users`, and releases it later. */
typedef bool tbp_block_handler(void *context, tbp_block_program *block, tbp_diag *diag);
void tbp_block_release(tbp_block_program *block);

/* *path is NULL if the profile has no trace of the launch, or no longer. For the caller to free. */
bool tbp_find_trace(const tbp_profile *profile, size_t launch, char **path, tbp_diag *diag);

/* Hands on the blocks in order: those in `ranges`, or all if there are none. */
bool tbp_read_programs(const char *path, const tbp_range *ranges, size_t range_count,
                       const tbp_parameters *parameters, tbp_block_handler *handle, void *context,
                       tbp_diag *diag);

/* warp_program.c, for program.c. An ended warp has its exit step, and ignores further lines. */
bool tbp_warp_add(tbp_block_program *block, tbp_warp_program *warp, const tbp_decoded *line,
                  const tbp_parameters *parameters, tbp_diag *diag);
bool tbp_warp_end(tbp_block_program *block, tbp_warp_program *warp, tbp_diag *diag);

#endif
