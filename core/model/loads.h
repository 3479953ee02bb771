/*
 * Whether each global load should use L1, by the traffic that one block's execution of it causes
 * either way (Jia, Shaw and Martonosi, ICS 2012). Traced addresses replace the paper's analysis.
 */
#ifndef TBP_MODEL_LOADS_H
#define TBP_MODEL_LOADS_H

#include "core/model/program.h"

typedef struct {
    uint64_t pc;
    uint64_t warp_insts;
    uint64_t executions; /* by a block: the n-th of each of its warps together */
    tbp_pattern pattern;
    /* Bytes over all executions: without L1, and with it by tbp_fill. */
    uint64_t off, on[2];
    double l1_bytes; /* the least that any launch had */

    uint64_t last_warp, times_in_warp; /* while counting */
} tbp_load;

/* Of one kernel. Zeroed, it is empty. */
typedef struct {
    TBP_VECTOR(tbp_load) loads; /* by PC */
    uint64_t warps;
} tbp_loads;

bool tbp_loads_add(tbp_loads *loads, const tbp_block_program *block, double l1_bytes,
                   tbp_diag *diag);

/* The two differ where the traffic is equal. */
typedef enum { TBP_CONSERVATIVE, TBP_AGGRESSIVE } tbp_caching_policy;

bool tbp_should_cache(const tbp_load *load, tbp_fill fill, tbp_caching_policy policy);

#endif
