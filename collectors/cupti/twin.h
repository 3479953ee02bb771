/* SPDX-License-Identifier: BSD-2-Clause */
/* A kernel's twin, loaded into one context and tied to the original's variables. */
#ifndef TBP_CUPTI_TWIN_H
#define TBP_CUPTI_TWIN_H

#include "collectors/cupti/habits.h"
#include "collectors/cupti/loaded.h"

typedef struct {
    CUdeviceptr from, to;
    size_t size;
} tbp_constant_copy;

typedef struct {
    uint64_t serial; /* of the original's code */
    char *kernel;
    unsigned max_registers;
    char *problem; /* why there is no twin; kept so that building it is tried once */

    CUmodule module;
    CUfunction function;
    bool memory_incomplete;
    CUdeviceptr table;
    TBP_VECTOR(CUdeviceptr) addresses; /* what the table is to hold */
    TBP_VECTOR(tbp_constant_copy) constants;
    uint64_t last_ticket; /* of its latest launch, in the ring; 0 if there has been none */
    tbp_habits habits;
} tbp_twin;

/* In the current context. NULL only when memory runs out; see `problem` for the rest. */
tbp_twin *tbp_twin_build(const tbp_api *api, tbp_loaded *loaded, const tbp_function_source *origin,
                         const tbp_twin_order *order, tbp_diag *diag);
/* Leaves the module loaded; it goes with its context. */
void tbp_twin_free(tbp_twin *twin);

/* Gives the twin the attributes that the program has set on the original. */
bool tbp_twin_mirror(const tbp_api *api, const tbp_twin *twin, CUfunction original, tbp_diag *diag);

static inline size_t tbp_twin_table_size(const tbp_twin *twin)
{
    return twin->addresses.count * sizeof(CUdeviceptr);
}

/*
 * Queues all that must precede a launch: constants, addresses, and zeroes in the rows. `staging` is
 * pinned memory for the table, which must stay as it is until the launch starts.
 */
bool tbp_twin_arm(const tbp_api *api, tbp_twin *twin, CUdeviceptr rows, size_t size, void *staging,
                  CUstream stream, tbp_diag *diag);

#endif
