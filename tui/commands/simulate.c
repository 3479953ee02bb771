#include "core/estimate/rounds.h"
#include "core/io/path.h"
#include "tui/commands/console.h"
#include "tui/commands/planned.h"
#include "tui/commands/running.h"
#include "tui/tables/jobs.h"

#include <inttypes.h>

enum { PROGRESS_STEPS = 1000 };

static void report_ends(const tbp_runner *runner, bool *is_reported)
{
    size_t count = tbp_runner_job_count(runner);
    for (size_t i = 0; i < count; i++) {
        const tbp_job_status *status = tbp_runner_job(runner, i);
        if (is_reported[i] || status->state < TBP_JOB_DONE)
            continue;
        is_reported[i] = true;
        if (status->problem)
            console_say("job %" PRIu64 " failed: %s", status->job->number, status->problem);
        else if (status->state == TBP_JOB_DONE)
            console_say("job %" PRIu64 " is done (%zu of %zu)", status->job->number,
                        tbp_runner_count(runner, TBP_JOB_DONE), count);
    }
}

static bool wait_for_jobs(tbp_runner *runner, tbp_diag *diag)
{
    size_t count = tbp_runner_job_count(runner);
    TBP_AUTOFREE bool *is_reported = tbp_alloc(count, sizeof *is_reported, diag);
    bool ok = is_reported != NULL;
    for (size_t i = 0; ok && i < count; i++)
        is_reported[i] = tbp_runner_job(runner, i)->state >= TBP_JOB_DONE;
    catch_signals();

    while (ok && !caught_signal() && tbp_runner_is_busy(runner)) {
        ok = tbp_runner_poll(runner, diag) &&
             tbp_progress(diag, "simulating",
                          (uint64_t)(PROGRESS_STEPS * tbp_runner_progress(runner)), PROGRESS_STEPS);
        report_ends(runner, is_reported);
        tbp_pause_between_polls();
    }
    return ok && !caught_signal();
}

static bool conclude(const tbp_runner *runner, tbp_diag *diag)
{
    size_t count = tbp_runner_job_count(runner), done = tbp_runner_count(runner, TBP_JOB_DONE);
    if (done < count)
        return tbp_fail(diag, "%zu of %zu jobs are not done; the same command runs just those",
                        count - done, count);
    console_say("all jobs are done; give the plan and this folder to `tbpoint project`");
    return true;
}

static bool keep_plan(const invocation *call, const tbp_plan *plan, tbp_diag *diag)
{
    TBP_AUTOFREE char *path =
        tbp_path_join(option_value(call, OPT_OUTPUT), TBP_RUN_PLAN_FILE, diag);
    return path && (tbp_path_is_same(path, call->arguments.items[0]) ||
                    (check_replaceable(path, diag) &&
                     tbp_save_plan_of(&(tbp_document){0}, plan, path, diag)));
}

/* So that the browser can open the folder by itself. */
static bool keep_copy(const invocation *call, const tbp_plan *plan, tbp_diag *diag)
{
    const char *given = call->arguments.items[0];
    TBP_AUTOFREE char *path =
                          tbp_path_join(option_value(call, OPT_OUTPUT), TBP_KEPT_PLAN_FILE, diag),
                      *hinted = NULL;
    if (!path || !tbp_hinted_profile(plan, given, &hinted, diag))
        return false;

    char *profile =
        option_value(call, OPT_PROFILE) ? (char *)option_value(call, OPT_PROFILE) : hinted;
    tbp_document doc = {.path = profile && tbp_path_exists(profile) ? profile : NULL};
    return tbp_path_is_same(path, given) || tbp_save_plan_of(&doc, plan, path, diag);
}

static bool start(const invocation *call, const tbp_plan *plan, tbp_runner *runner, tbp_diag *diag)
{
    TBP_AUTOPTR(tbp_document) doc = NULL;
    tbp_export_request from;
    tbp_run_order order = order_as_asked(call);
    if (!tbp_runner_configure(runner, &order, diag))
        return false;

    if (tbp_runner_needs_traces(runner) &&
        !(request_as_asked(call, plan, &tbp_accel_sim_exporter, &doc, &from, diag) &&
          tbp_runner_prepare(runner, &from, diag)))
        return false;
    return (!order.is_self_contained || keep_plan(call, plan, diag)) &&
           keep_copy(call, plan, diag) && tbp_runner_start(runner, diag);
}

static bool simulate(const invocation *call, const tbp_plan *plan, tbp_runner *runner,
                     tbp_scheduler *scheduler, tbp_diag *diag)
{
    bool on_slurm = option_value(call, OPT_SLURM);
    bool waits = option_value(call, OPT_WAIT) || option_value(call, OPT_UNTIL_ERROR);
    if (!start(call, plan, runner, diag) || !tbp_scheduler_submit(scheduler, diag) ||
        (!waits && !tbp_scheduler_check_submitted(scheduler, diag)))
        return false;

    if (option_value(call, OPT_PREPARE)) {
        console_say(PREPARED);
        return true;
    }

    if (tbp_runner_is_busy(runner))
        console_say("%zu of %zu jobs %s",
                    tbp_runner_job_count(runner) - tbp_runner_count(runner, TBP_JOB_DONE),
                    tbp_runner_job_count(runner),
                    on_slurm ? "are with Slurm; --status shows how they stand" : "to run");
    else
        console_say("nothing was run; a changed simulator needs a folder of its own");
    if (on_slurm && !waits && tbp_runner_is_busy(runner))
        return true;
    if (wait_for_jobs(runner, diag))
        return conclude(runner, diag);

    if (on_slurm && caught_signal() == SIGINT && !tbp_runner_cancel(runner, diag))
        console_say("%s", diag->error);
    return false;
}

static bool show_status(const invocation *call, tbp_runner *runner, tbp_diag *diag)
{
    const char *folder = option_value(call, OPT_OUTPUT);
    table jobs = jobs_table(runner);
    if (!tbp_path_is_folder(folder))
        return tbp_fail(diag, "%s: there is no such folder", folder);
    if (option_value(call, OPT_CANCEL))
        return tbp_runner_cancel(runner, diag) && tbp_check_all_cancelled(folder, diag);

    bool waits = option_value(call, OPT_WAIT);
    return (!waits || wait_for_jobs(runner, diag)) && print_table(call, &jobs, diag) &&
           (!waits || conclude(runner, diag));
}

static bool run_jobs(const invocation *call, const tbp_plan *plan, tbp_diag *diag)
{
    const char *folder = option_value(call, OPT_OUTPUT);
    TBP_AUTO(tbp_strings) sbatch = {0};
    tbp_placement placement = {0};
    TBP_AUTOPTR(tbp_scheduler) scheduler = placement_as_asked(call, &placement, &sbatch, diag)
                                               ? tbp_scheduler_new(folder, &placement, diag)
                                               : NULL;
    TBP_AUTOPTR(tbp_runner) runner =
        scheduler ? tbp_runner_open(plan, folder, option_value(call, OPT_ANY_GPU), scheduler, diag)
                  : NULL;
    if (!runner)
        return false;
    if (option_value(call, OPT_STATUS) || option_value(call, OPT_CANCEL))
        return show_status(call, runner, diag);
    return simulate(call, plan, runner, scheduler, diag);
}

static bool save_refined(const invocation *call, const tbp_plan *plan, const tbp_document *doc,
                         tbp_diag *diag)
{
    TBP_AUTOFREE char *path =
        tbp_path_join(option_value(call, OPT_OUTPUT), TBP_REFINED_PLAN_FILE, diag);
    return path && tbp_save_plan_of(doc ? doc : &(tbp_document){0}, plan, path, diag);
}

static bool run_rounds(const invocation *call, tbp_plan *plan, tbp_diag *diag)
{
    bool needs_profile = !tbp_plan_is_trimmed(plan);
    TBP_AUTOPTR(tbp_document) doc = needs_profile ? open_planned_profile(call, plan, diag) : NULL;
    if (needs_profile && !doc)
        return false;

    for (size_t round = 1;; round++) {
        TBP_AUTO(tbp_projection) so_far = {0};
        if (!run_jobs(call, plan, diag) ||
            !tbp_project_folder(plan, option_value(call, OPT_OUTPUT),
                                option_value(call, OPT_ANY_GPU), &so_far, diag))
            return false;
        console_say("round %zu: %s cycles, within %s, from a sample of %s", round,
                    format_amount(so_far.cycles).text,
                    format_percent(tbp_half_width_percent(so_far.cycles_low, so_far.cycles_high,
                                                          so_far.cycles))
                        .text,
                    format_percent(so_far.sample_percent).text);

        tbp_round_outcome outcome;
        if (!tbp_plan_next_round(plan, doc ? doc->profile : NULL, &so_far,
                                 option_real(call, OPT_UNTIL_ERROR, 0), &outcome, diag))
            return false;
        if (outcome != TBP_ROUND_ADDED) {
            if (outcome != TBP_ROUND_REACHED)
                tbp_warn(diag, "%s", tbp_why_rounds_end(plan, outcome));
            return true;
        }
        if (!save_refined(call, plan, doc, diag))
            return false;
    }
}

static bool check_options(const invocation *call, tbp_diag *diag)
{
    if (option_value(call, OPT_UNTIL_ERROR) &&
        (option_value(call, OPT_STATUS) || option_value(call, OPT_CANCEL)))
        return tbp_fail(diag,
                        "--until-error simulates, so it goes with neither --status nor --cancel");
    return check_running_options(call, diag);
}

static int run(const invocation *call, tbp_diag *diag)
{
    if (!check_options(call, diag))
        return EXIT_USAGE;

    const char *folder = option_value(call, OPT_OUTPUT);
    TBP_AUTOPTR(tbp_plan) plan =
        tbp_load_plan_as_run(call->arguments.items[0], (tbp_texts){&folder, 1}, diag);
    if (!plan)
        return EXIT_FAILURE;

    bool ok;
    if (!option_value(call, OPT_UNTIL_ERROR))
        ok = run_jobs(call, plan, diag);
    else if (plan->has_interval)
        ok = run_rounds(call, plan, diag);
    else
        ok = tbp_fail(diag, "the method %s gives no interval to narrow; plan with --method auto",
                      plan->method);

    die_if_stopped();
    return exit_status(ok);
}

const command simulate_command = {
    .name = "simulate",
    .usage = "PLAN -o DIR -- SIMULATOR [ITS OPTIONS]",
    .summary = "run a plan's jobs on Accel-Sim, here or on Slurm",
    .example = "simulate plan.json -o run -j 8 -- accel-sim.out -config gpgpusim.config -config "
               "trace.config",
    .options = RUNNING_OPTIONS | OPTION(OPT_ANY_GPU) | OPTION(OPT_UNTIL_ERROR),
    .needed = OPTION(OPT_OUTPUT),
    .least_arguments = 1,
    .most_arguments = 1,
    .takes_program = true,
    .instead_of_program = OPTION(OPT_STATUS) | OPTION(OPT_CANCEL),
    .run = run,
};
