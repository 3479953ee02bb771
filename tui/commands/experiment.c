#include "tui/commands/console.h"
#include "tui/commands/reporting.h"
#include "tui/commands/running.h"

static bool look(const invocation *call, const tbp_experiment *experiment, tbp_diag *diag)
{
    TBP_AUTO(tbp_grid) grid = {0};
    if (!open_grid_as_asked(call, experiment, &grid, diag) || !tbp_grid_check_bases(&grid, diag))
        return false;

    table runs = runs_table(&grid);
    return option_value(call, OPT_CANCEL) || print_table(call, &runs, diag);
}

static bool simulate(const invocation *call, const tbp_experiment *experiment, tbp_diag *diag)
{
    TBP_AUTO(tbp_grid) grid = {0};
    if (!run_campaign_as_asked(call, experiment, &grid, diag))
        return false;

    if (tbp_grid_count(&grid, TBP_RUN_UNDER_WAY))
        console_say("the jobs are with Slurm; `tbpoint report` shows what has finished%s",
                    experiment->error > 0 ? ", and the same command starts any further round" : "");
    else if (tbp_grid_count(&grid, TBP_RUN_DONE) && !print_report(call, &grid, diag))
        return false;
    return conclude_campaign(call, &grid, "runs", diag);
}

static int run(const invocation *call, tbp_diag *diag)
{
    if (!check_running_options(call, diag))
        return EXIT_USAGE;

    TBP_AUTO(tbp_experiment) experiment = {0};
    bool only_looks = option_value(call, OPT_STATUS) || option_value(call, OPT_CANCEL);
    bool ok = tbp_experiment_load(&experiment, call->arguments.items[0], NULL, diag) &&
              (only_looks ? look : simulate)(call, &experiment, diag);
    die_if_stopped();
    return exit_status(ok);
}

const command experiment_command = {
    .name = "experiment",
    .usage = "FILE -o DIR",
    .summary = "plan and simulate every benchmark on every configuration",
    .example = "experiment paper.ini -o paper -j 16",
    .options = RUNNING_OPTIONS & ~(TRACING_OPTIONS | OPTION(OPT_PROFILE) | OPTION(OPT_COMPRESS)),
    .needed = OPTION(OPT_OUTPUT),
    .least_arguments = 1,
    .most_arguments = 1,
    .run = run,
};
