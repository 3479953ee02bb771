/*
 * TBPoint's Markov model: why blocks with one stall probability run at one speed. Each cycle, a
 * running warp stalls with that probability, and a stalled one wakes with one over its stall
 * length.
 */
#ifndef TBP_MODEL_MARKOV_H
#define TBP_MODEL_MARKOV_H

#include "core/base/diag.h"

#include <stddef.h>

/* The steady chance that some warp can issue. Warps are independent, so no matrix is needed. */
double tbp_markov_ipc(double stall_probability, const double *stall_cycles, size_t warps);

typedef struct {
    double stall_probability; /* taken as 1 above that */
    double stall_cycles;      /* the mean; 95% of draws lie within a tenth of it */
    size_t warps, draws;
    uint64_t seed;
} tbp_markov_setting;

typedef struct {
    double mean, low, high; /* of IPC; 95% of draws lie between the last two */
    double within_pct;      /* the draws within 10% of the mean */
} tbp_ipc_spread;

bool tbp_markov_spread(const tbp_markov_setting *setting, tbp_ipc_spread *spread, tbp_diag *diag);

#endif
