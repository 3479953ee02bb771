#include "tui/commands/running.h"

#include "core/io/path.h"
#include "tui/commands/command.h"
#include "tui/commands/console.h"

static volatile sig_atomic_t caught;

bool check_running_options(const invocation *call, tbp_diag *diag)
{
    if (option_value(call, OPT_SBATCH) && !option_value(call, OPT_SLURM))
        return tbp_fail(diag, "--sbatch goes with --slurm");
    if (option_value(call, OPT_PREPARE) &&
        (option_value(call, OPT_SLURM) || option_value(call, OPT_UNTIL_ERROR)))
        return tbp_fail(diag, "--prepare runs no jobs");
    return true;
}

tbp_run_order order_as_asked(const invocation *call)
{
    return (tbp_run_order){.command = call->program,
                           .packing =
                               option_value(call, OPT_COMPRESS) ? TBP_PACK_ALL : TBP_PACK_AS_TRACED,
                           .is_cold = option_value(call, OPT_COLD),
                           .is_self_contained = option_value(call, OPT_SELF_CONTAINED),
                           .only_prepares = option_value(call, OPT_PREPARE)};
}

bool placement_as_asked(const invocation *call, tbp_placement *placement, tbp_strings *sbatch,
                        tbp_diag *diag)
{
    tbp_texts given = option_values(call, OPT_SBATCH);
    for (size_t i = 0; i < given.count; i++)
        if (!tbp_strings_add_words(sbatch, given.items[i], diag))
            return false;

    const char *limit = option_value(call, OPT_TIME_LIMIT);
    placement->most_at_once = option_count(call, OPT_JOBS, 0);
    placement->on_slurm = option_value(call, OPT_SLURM);
    placement->sbatch_options = sbatch->items;
    return !limit || tbp_parse_time_limit(limit, &placement->time_limit, diag);
}

bool open_grid_as_asked(const invocation *call, const tbp_experiment *experiment, tbp_grid *grid,
                        tbp_diag *diag)
{
    const char *folder = option_value(call, OPT_OUTPUT);
    if (!tbp_path_is_folder(folder))
        return tbp_fail(diag, "%s: there is no such folder", folder);
    if (!tbp_grid_open(grid, experiment, folder, &(tbp_placement){0}, diag))
        return false;
    return !option_value(call, OPT_CANCEL) ||
           (tbp_grid_cancel(grid, diag) && tbp_check_all_cancelled(folder, diag));
}

static tbp_document *open_profile(const void *call, const char *path, tbp_diag *diag)
{
    return open_document(call, path, diag);
}

bool run_campaign_as_asked(const invocation *call, const tbp_experiment *experiment, tbp_grid *grid,
                           tbp_diag *diag)
{
    TBP_AUTO(tbp_strings) sbatch = {0};
    tbp_campaign_order order = {order_as_asked(call),
                                {.time_limit = experiment->time_limit},
                                option_value(call, OPT_WAIT),
                                open_profile,
                                call,
                                caught_signal};
    if (experiment->text.count) /* a sweep may be for an older simulator */
        order.order.packing = TBP_PACK_ALL;
    if (!tbp_strings_add_all(&sbatch, experiment->sbatch_options.items, diag) ||
        !placement_as_asked(call, &order.placement, &sbatch, diag))
        return false;

    catch_signals();
    bool ok = tbp_run_campaign(grid, experiment, option_value(call, OPT_OUTPUT), &order, diag);
    if (order.placement.on_slurm && order.waits && caught == SIGINT && grid->scheduler &&
        !tbp_grid_cancel(grid, diag))
        console_say("%s", diag->error);
    return ok && !caught;
}

bool conclude_campaign(const invocation *call, const tbp_grid *grid, const char *things,
                       tbp_diag *diag)
{
    size_t failed = tbp_grid_count(grid, TBP_RUN_FAILED);
    if (!failed && option_value(call, OPT_PREPARE))
        console_say(PREPARED);
    return !failed ||
           tbp_fail(diag, "%zu of %zu %s failed; the same command tries just those again", failed,
                    grid->count, things);
}

static void remember(int number)
{
    caught = number;
}

/* A signal that is ignored, as under nohup, stays ignored. */
void catch_signals(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE};
    for (size_t i = 0; i < TBP_COUNT_OF(numbers); i++)
        if (signal(numbers[i], remember) == SIG_IGN)
            signal(numbers[i], SIG_IGN);
    signal(SIGCHLD, SIG_DFL);
}

int caught_signal(void)
{
    return caught;
}

void die_if_stopped(void)
{
    if (!caught)
        return;
    console_say("stopped; the same command runs the jobs that are not done");
    signal(caught, SIG_DFL);
    raise(caught);
}
