/* Plans and simulates what an experiment's folder still lacks. */
#ifndef TBP_EXPERIMENT_CAMPAIGN_H
#define TBP_EXPERIMENT_CAMPAIGN_H

#include "core/experiment/planning.h"

typedef struct {
    tbp_run_order order; /* but for its simulator and its store */
    tbp_placement placement;
    bool waits; /* for Slurm's jobs; those that run here are always waited for */
    tbp_profile_opener *open;
    const void *context;      /* for that */
    int (*should_stop)(void); /* asked often */
} tbp_campaign_order;

/*
 * Returns once the runs have ended, are with Slurm, or are to stop; simulators that run here are
 * then gone. A run that fails is no failure of this. Free the grid even after one.
 */
bool tbp_run_campaign(tbp_grid *grid, const tbp_experiment *experiment, const char *folder,
                      const tbp_campaign_order *order, tbp_diag *diag);

#endif
