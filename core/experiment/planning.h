/* Gives each run of an experiment its plan, and refines the plans in rounds. */
#ifndef TBP_EXPERIMENT_PLANNING_H
#define TBP_EXPERIMENT_PLANNING_H

#include "core/experiment/grid.h"
#include "core/session/document.h"

typedef tbp_document *tbp_profile_opener(const void *context, const char *path, tbp_diag *diag);

/* Set the first three, and leave the rest zeroed. Only one profile is open at a time. */
typedef struct {
    tbp_grid *grid;
    tbp_profile_opener *open;
    const void *context;

    char **profile_paths; /* by benchmark; NULL where a plan names none */
    size_t open_benchmark;
    tbp_document *doc;
    char refusal[TBP_MESSAGE_MAX]; /* why that benchmark's did not open, or empty */
} tbp_planner;

void tbp_planner_free(tbp_planner *planner);

/*
 * `gpus` has one for each configuration, or NULL where the command does not reveal it. A run keeps
 * the plan that it has begun with; if that is not what the experiment now asks for, this fails.
 */
bool tbp_plan_benchmark(tbp_planner *planner, size_t benchmark, tbp_gpu *const *gpus,
                        tbp_diag *diag);

/* Leaves *profile NULL if there is none, and the plan can do without. */
bool tbp_planner_profile(tbp_planner *planner, size_t benchmark, const tbp_plan *plan,
                         const tbp_profile **profile, tbp_diag *diag);

bool tbp_save_run_plan(const tbp_planner *planner, size_t benchmark, const tbp_run *run,
                       tbp_diag *diag);

/* Refines the plan by the widest interval of the finished runs that share it, if that is too wide.
 */
bool tbp_refine_benchmark(tbp_planner *planner, size_t benchmark, tbp_plan *plan, bool *has_grown,
                          tbp_diag *diag);

/* Fails if a run was begun with a plan that does not stem from this one. */
bool tbp_check_runs_stem_from(const tbp_grid *grid, size_t benchmark, const tbp_plan *first,
                              tbp_diag *diag);

#endif
