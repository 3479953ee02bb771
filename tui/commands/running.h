/* What the commands that run simulators do alike. */
#ifndef TUI_COMMANDS_RUNNING_H
#define TUI_COMMANDS_RUNNING_H

#include "core/experiment/campaign.h"
#include "tui/commands/options.h"

#include <signal.h>

#define RUNNING_OPTIONS                                                                  \
    (OPTION(OPT_OUTPUT) | OPTION(OPT_JOBS) | OPTION(OPT_SLURM) | OPTION(OPT_SBATCH) |    \
     OPTION(OPT_WAIT) | OPTION(OPT_COLD) | OPTION(OPT_STATUS) | OPTION(OPT_CANCEL) |     \
     TRACING_OPTIONS | OPTION(OPT_PROFILE) | OPTION(OPT_PARTIAL) | OPTION(OPT_THREADS) | \
     OPTION(OPT_TIME_LIMIT) | OPTION(OPT_COMPRESS) | OPTION(OPT_SELF_CONTAINED) |        \
     OPTION(OPT_PREPARE) | FORMAT_OPTIONS)

#define PREPARED "the jobs are ready; the same command without --prepare runs them"

bool check_running_options(const invocation *call, tbp_diag *diag);

tbp_run_order order_as_asked(const invocation *call);

/* Adds to `sbatch`, which the placement then points into. */
bool placement_as_asked(const invocation *call, tbp_placement *placement, tbp_strings *sbatch,
                        tbp_diag *diag);

/* Both are for the folder named by --output. The first starts nothing, and obeys --cancel. */
bool open_grid_as_asked(const invocation *call, const tbp_experiment *experiment, tbp_grid *grid,
                        tbp_diag *diag);
bool run_campaign_as_asked(const invocation *call, const tbp_experiment *experiment, tbp_grid *grid,
                           tbp_diag *diag);

/* Fails if any of the runs, which are called `things`, has. */
bool conclude_campaign(const invocation *call, const tbp_grid *grid, const char *things,
                       tbp_diag *diag);

/* From then on, a signal that would end the program is only noted, so that it can tidy up. */
void catch_signals(void);
/* 0 if there has been none. */
int caught_signal(void);
void die_if_stopped(void);

#endif
