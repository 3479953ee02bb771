/* The jobs that the browser has started, as far as they have come. */
#ifndef TUI_WORKSPACE_SIMULATION_H
#define TUI_WORKSPACE_SIMULATION_H

#include "core/run/runner.h"
#include "tui/widgets/editor.h"
#include "tui/workspace/worker.h"
#include "tui/workspace/workspace.h"

/* Polls the live runner, or stops its jobs, on a thread of its own. */
typedef struct {
    worker worker;
    bool should_stop;
    /* The worker's, while it runs. */
    tbp_runner *live, *snapshot;
    bool is_stopping;
} watcher;

/* The jobs of one plan, which later tuning leaves alone. */
typedef struct simulation {
    tbp_runner *runner; /* a snapshot of `live`; NULL until jobs have been started */
    tbp_runner *live;   /* touched only by the watcher, since logs and Slurm can be slow */
    tbp_scheduler *scheduler;
    watcher *watcher;
    tbp_plan *plan;
    tbp_settings settings;
    char folder[EDITOR_MAX];
    bool on_slurm, concluded;
    bool is_of_results; /* the plan is that of the open results, and not of `settings` */
    bool is_projected;  /* the open results are its own */
} simulation;

bool is_simulating(const workspace *work);
/* Both stop the simulators that run here; the first leaves the plan to any task that reads it. */
void close_runner(simulation *run);
void end_simulation(simulation *run);

#endif
