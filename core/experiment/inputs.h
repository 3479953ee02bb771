/* The simulator of each configuration, read once, and the copies that the folder keeps of it. */
#ifndef TBP_EXPERIMENT_INPUTS_H
#define TBP_EXPERIMENT_INPUTS_H

#include "core/experiment/grid.h"

typedef struct {
    const tbp_grid *grid;
    tbp_simulator base, *parts; /* by configuration */
    tbp_gpu **gpus;             /* the same; NULL where the options do not tell */
    tbp_experiment earlier;     /* by the folder's copy of the file; empty without one */
} tbp_inputs;

/*
 * Fails if runs were begun with other inputs. An experiment with a file goes on from the copies of
 * edited -config files instead. Free the inputs even after a failure.
 */
bool tbp_inputs_read(tbp_inputs *inputs, const tbp_grid *grid, tbp_diag *diag);
void tbp_inputs_free(tbp_inputs *inputs);

bool tbp_inputs_keep(const tbp_inputs *inputs, tbp_diag *diag);

/* Adds a configuration's whole simulator to an empty one. */
bool tbp_inputs_join(const tbp_inputs *inputs, size_t config, tbp_simulator *joined,
                     tbp_diag *diag);

#endif
