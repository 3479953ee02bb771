/*
 * How each benchmark stands on each configuration. Every such run has a folder as `simulate` makes
 * them, with its plan in it, so all state lies on disk.
 */
#ifndef TBP_EXPERIMENT_GRID_H
#define TBP_EXPERIMENT_GRID_H

#include "core/experiment/experiment.h"
#include "core/experiment/plans.h"
#include "core/plan/lookup.h"
#include "core/run/runner.h"

typedef enum { TBP_RUN_NOT_RUN, TBP_RUN_UNDER_WAY, TBP_RUN_DONE, TBP_RUN_FAILED } tbp_run_state;

typedef struct {
    const tbp_benchmark *benchmark;
    const tbp_config *config;
    char *folder;
    tbp_plan *plan; /* lent by its benchmark's; NULL until it has one */
    tbp_run_state state;
    bool has_begun; /* a job is done or under way, which binds it to its plan and options */
    size_t jobs, jobs_done;
    double progress;
    char *problem;     /* of a failed one */
    bool is_announced; /* a warning has given it */
} tbp_run;

typedef struct {
    const tbp_experiment *experiment;
    const char *folder;
    tbp_scheduler *scheduler;
    tbp_plans *plans; /* by benchmark */
    tbp_run *items;   /* benchmark by benchmark */
    size_t count;
} tbp_grid;

/* Reads the folder, which need not exist, and changes nothing. Free the grid even after a failure.
 */
bool tbp_grid_open(tbp_grid *grid, const tbp_experiment *experiment, const char *folder,
                   const tbp_placement *placement, tbp_diag *diag);
void tbp_grid_free(tbp_grid *grid);

static inline tbp_run *tbp_grid_run(const tbp_grid *grid, size_t benchmark, size_t config)
{
    return &grid->items[benchmark * grid->experiment->configs.count + config];
}

size_t tbp_grid_count(const tbp_grid *grid, tbp_run_state state);

/* Takes the runs' jobs out of Slurm's queue. */
bool tbp_grid_cancel(tbp_grid *grid, tbp_diag *diag);

/* What a configuration adds to `base`, with the copies that the folder keeps for it. */
bool tbp_grid_read_config(const tbp_grid *grid, const tbp_config *config, const tbp_simulator *base,
                          tbp_pinning pinning, tbp_simulator *part, tbp_diag *diag);
/* The folder of those copies, or of the command's for a NULL configuration. */
char *tbp_grid_copies(const tbp_grid *grid, const tbp_config *config, tbp_diag *diag);

/* Fails each run whose options are not one base, the same for all, and its configuration's. */
bool tbp_grid_check_bases(tbp_grid *grid, tbp_diag *diag);

void tbp_run_take_stock(tbp_run *run, const tbp_runner *runner);
void tbp_run_fail(tbp_run *run, const char *problem);
const char *tbp_run_state_name(tbp_run_state state);

#endif
