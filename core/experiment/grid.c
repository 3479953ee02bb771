#include "core/experiment/grid.h"

#include "core/io/path.h"
#include "core/results/provenance.h"

#include <string.h>

void tbp_run_fail(tbp_run *run, const char *problem)
{
    free(run->problem);
    run->problem = problem ? strdup(problem) : NULL;
    run->state = TBP_RUN_FAILED;
    run->is_announced = false;
}

void tbp_run_take_stock(tbp_run *run, const tbp_runner *runner)
{
    const char *problem = NULL;
    run->jobs = tbp_runner_job_count(runner);
    run->jobs_done = tbp_runner_count(runner, TBP_JOB_DONE);
    run->progress = tbp_runner_progress(runner);
    run->has_begun = run->jobs_done || tbp_runner_is_busy(runner);
    for (size_t i = 0; i < run->jobs && !problem; i++)
        problem = tbp_runner_job(runner, i)->problem;

    tbp_run_fail(run, problem);
    if (tbp_runner_is_busy(runner))
        run->state = TBP_RUN_UNDER_WAY;
    else if (!problem)
        run->state = run->jobs_done == run->jobs ? TBP_RUN_DONE : TBP_RUN_NOT_RUN;
}

static bool load_run(tbp_grid *grid, size_t benchmark, size_t config, tbp_diag *diag)
{
    tbp_run *run = &grid->items[grid->count++];
    run->benchmark = &grid->experiment->benchmarks.items[benchmark];
    run->config = &grid->experiment->configs.items[config];
    TBP_AUTOFREE char *within = tbp_format(diag, "%s%s%s", run->benchmark->folder,
                                           *run->benchmark->folder ? "/" : "", run->config->folder);
    run->folder = within ? tbp_path_join(grid->folder, within, diag) : NULL;
    TBP_AUTOFREE char *path =
        run->folder ? tbp_path_join(run->folder, TBP_RUN_PLAN_FILE, diag) : NULL;
    if (!path || !tbp_path_exists(path))
        return path != NULL;

    tbp_diag why = {0};
    run->plan = tbp_plans_hold(&grid->plans[benchmark], tbp_plan_load(path, &why), &why);
    if (!run->plan)
        tbp_run_fail(run, why.error);
    return true;
}

static bool survey(tbp_grid *grid, bool cancels, tbp_diag *diag)
{
    for (tbp_run *run = grid->items; run < TBP_END(grid); run++) {
        if (!run->plan || run->state == TBP_RUN_DONE)
            continue;

        tbp_diag why = {0};
        TBP_AUTOPTR(tbp_runner) runner =
            tbp_runner_open(run->plan, run->folder, false, grid->scheduler, &why);
        if (runner && cancels && !tbp_runner_cancel(runner, diag))
            return false;
        if (runner)
            tbp_run_take_stock(run, runner);
        else if (cancels)
            return tbp_fail(diag, "%s", why.error);
        else
            tbp_run_fail(run, why.error);
        run->has_begun |= !runner; /* for all that is known */
        if (!tbp_progress(diag, "reading logs", (uint64_t)(run - grid->items), grid->count))
            return false;
    }
    return true;
}

bool tbp_grid_open(tbp_grid *grid, const tbp_experiment *experiment, const char *folder,
                   const tbp_placement *placement, tbp_diag *diag)
{
    size_t benchmarks = experiment->benchmarks.count, configs = experiment->configs.count;
    *grid = (tbp_grid){experiment,
                       folder,
                       tbp_scheduler_new(folder, placement, diag),
                       tbp_alloc(benchmarks, sizeof *grid->plans, diag),
                       tbp_alloc(benchmarks * configs, sizeof *grid->items, diag),
                       0};
    bool ok = grid->scheduler && grid->plans && grid->items;

    /* All plans first, since a round that was cut short has refined only some. */
    for (size_t i = 0; ok && i < benchmarks * configs; i++)
        ok = load_run(grid, i / configs, i % configs, diag);
    return ok && survey(grid, false, diag);
}

bool tbp_grid_cancel(tbp_grid *grid, tbp_diag *diag)
{
    return survey(grid, true, diag);
}

void tbp_grid_free(tbp_grid *grid)
{
    for (tbp_run *run = grid->items; run < TBP_END(grid); run++) {
        free(run->folder);
        free(run->problem);
    }
    for (size_t i = 0; grid->plans && i < grid->experiment->benchmarks.count; i++)
        tbp_plans_free(&grid->plans[i]);

    free(grid->items);
    free(grid->plans);
    tbp_scheduler_free(grid->scheduler);
    *grid = (tbp_grid){0};
}

char *tbp_grid_copies(const tbp_grid *grid, const tbp_config *config, tbp_diag *diag)
{
    TBP_AUTOFREE char *name = tbp_format(diag, TBP_INPUTS_FOLDER "%s%s", config ? "/for-" : "",
                                         config ? config->folder : "");
    return name ? tbp_path_join(grid->folder, name, diag) : NULL;
}

bool tbp_grid_read_config(const tbp_grid *grid, const tbp_config *config, const tbp_simulator *base,
                          tbp_pinning pinning, tbp_simulator *part, tbp_diag *diag)
{
    TBP_AUTOFREE char *copies = tbp_grid_copies(grid, config, diag);
    tbp_command_context context = {grid->experiment->home, copies, pinning, base};
    return copies && (tbp_simulator_read(part, config->options.items, &context, diag) ||
                      tbp_fail(diag, "configuration %s: %s", config->name, diag->error));
}

/* Takes the configuration's own options off the end of the run's. */
static bool leaves_base(const tbp_bytes *own, tbp_bytes *options)
{
    if (options->count < own->count)
        return false;
    options->count -= own->count;
    return !own->count || memcmp(options->items + options->count, own->items, own->count) == 0;
}

bool tbp_grid_check_bases(tbp_grid *grid, tbp_diag *diag)
{
    /* The command matters only for the numbers of its files, so a sweep may be without one. */
    tbp_diag quiet = {0};
    TBP_AUTO(tbp_simulator) command = {0};
    TBP_AUTOFREE char *copies = tbp_grid_copies(grid, NULL, diag);
    tbp_simulator_read(&command, grid->experiment->command.items,
                       &(tbp_command_context){grid->experiment->home, copies, TBP_PIN_ALL, NULL},
                       &quiet);

    TBP_AUTOFREE tbp_bytes base = {0};
    const tbp_run *first = NULL;
    for (tbp_run *run = grid->items; copies && run < TBP_END(grid); run++) {
        TBP_AUTO(tbp_simulator) part = {0};
        TBP_AUTOFREE tbp_bytes options = {0};
        if (!run->has_begun || !tbp_recorded_options(run->folder, &options) ||
            !tbp_grid_read_config(grid, run->config, &command, TBP_PIN_ALL, &part, &quiet))
            continue;

        if (!leaves_base(&part.options, &options)) {
            tbp_set_error(&quiet,
                          "%s: it ran with other options than %s has now; give that another name, "
                          "or remove the folder",
                          run->folder, run->config->name);
            tbp_run_fail(run, quiet.error);
        } else if (first && !tbp_bytes_equal(&base, &options)) {
            tbp_set_error(
                &quiet,
                "%s: it ran on another base configuration than %s, as their " TBP_OPTIONS_FILE
                " show; remove one, and run it again",
                run->folder, first->folder);
            tbp_run_fail(run, quiet.error);
        } else if (!first) {
            first = run;
            if (!tbp_bytes_append(&base, options.items, options.count, diag))
                return false;
        }
    }
    return copies != NULL;
}

size_t tbp_grid_count(const tbp_grid *grid, tbp_run_state state)
{
    size_t count = 0;
    for (const tbp_run *run = grid->items; run < TBP_END(grid); run++)
        count += run->state == state;
    return count;
}

const char *tbp_run_state_name(tbp_run_state state)
{
    static const char *const names[] = {"not run", "under way", "done", "failed"};
    return names[state];
}
