/* Passes on what is said of an experiment's runs: with their names, and each warning once. */
#ifndef TBP_EXPERIMENT_REMARKS_H
#define TBP_EXPERIMENT_REMARKS_H

#include "core/experiment/experiment.h"

/* Set the first two, and leave the rest zeroed. */
typedef struct {
    tbp_diag *caller;
    void *owner; /* for a progress callback, whose listener this is */
    const tbp_benchmark *benchmark;
    const tbp_config *config;
    tbp_pool warnings;
} tbp_remarks;

/* It holds until the next call. `config` may be NULL. */
tbp_diag tbp_remarks_about(tbp_remarks *remarks, const tbp_benchmark *benchmark,
                           const tbp_config *config);
void tbp_remarks_free(tbp_remarks *remarks);

#endif
