#include "tui/workspace/simulation.h"

void close_runner(simulation *run)
{
    if (run->watcher && run->watcher->worker.running)
        worker_join(&run->watcher->worker);
    if (run->live && run->watcher && run->watcher->should_stop)
        tbp_runner_cancel(run->live, &(tbp_diag){0});
    tbp_runner_close(run->live);
    tbp_scheduler_free(run->scheduler);
    run->live = NULL;
    run->scheduler = NULL;
}

void end_simulation(simulation *run)
{
    close_runner(run);
    if (run->watcher) {
        tbp_runner_close(run->watcher->snapshot);
        worker_free(&run->watcher->worker);
    }

    free(run->watcher);
    tbp_runner_close(run->runner);
    tbp_plan_free(run->plan);
    tbp_settings_free(&run->settings);
    *run = (simulation){0};
}

bool is_simulating(const workspace *work)
{
    return work->run->runner && tbp_runner_is_busy(work->run->runner);
}
