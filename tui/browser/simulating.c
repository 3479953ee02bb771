#include "tui/browser/simulating.h"

#include "core/base/strings.h"
#include "core/io/number.h"
#include "core/io/path.h"
#include "tui/base/user_path.h"
#include "tui/browser/exporting.h"
#include "tui/browser/questions.h"
#include "tui/views/plan.h"
#include "tui/views/results.h"
#include "tui/views/view.h"
#include "tui/workspace/config.h"
#include "tui/workspace/dialog.h"
#include "tui/workspace/simulation.h"
#include "tui/workspace/status.h"
#include "tui/workspace/tasks.h"

#include <string.h>

typedef struct {
    const tbp_analysis *shown;
    const opened_run *results; /* whose plan is run, or NULL for that of the settings */
    tbp_import_options options;
    tbp_document *opened; /* their profile, if it was needed */
    run_request request;
    simulation made;
} launching;

static bool take_plan(launching *task, tbp_diag *diag)
{
    simulation *run = &task->made;
    const char *folder = task->request.folder;
    if (!task->results) {
        run->plan = plan_with(task->shown, &run->settings, &task->request, diag);
        return run->plan != NULL;
    }

    tbp_diag unheard = {0}; /* the Results view has told of any refinement */
    run->plan = tbp_load_plan_as_run(task->results->plan_path, (tbp_texts){&folder, 1}, &unheard);
    if (!run->plan)
        return tbp_fail(diag, "%s", unheard.error);
    return !tbp_export_needs_profile(&tbp_accel_sim_exporter, run->plan) ||
           (task->opened = open_run_profile(task->results, task->options, diag));
}

/* A folder that has its plan keeps it, so that its first round shows while a later one runs. */
static bool keep_plan(const launching *task, const tbp_document *doc, tbp_diag *diag)
{
    TBP_AUTOFREE char *kept = task->results ? tbp_plan_in_folder(task->request.folder) : NULL;
    char *profile = task->results ? task->results->profile_path : NULL;
    tbp_document hinted = {.path = profile && tbp_path_exists(profile) ? profile : NULL};
    return kept || save_beside_jobs(task->made.plan, doc ? doc : &hinted, &task->request, diag);
}

static bool start_jobs(launching *task, char *const *command, const tbp_placement *placement,
                       tbp_diag *diag)
{
    simulation *run = &task->made;
    const run_request *asked = &task->request;
    if (!take_plan(task, diag))
        return false;

    const tbp_document *doc = task->results ? task->opened : task->shown->doc;
    run->scheduler = tbp_scheduler_new(asked->folder, placement, diag);
    run->live = run->scheduler
                    ? tbp_runner_open(run->plan, asked->folder, false, run->scheduler, diag)
                    : NULL;
    if (!run->live ||
        !tbp_runner_configure(run->live, &(tbp_run_order){command, .packing = TBP_PACK_AS_TRACED},
                              diag))
        return false;

    const char *traces = asked->traces;
    tbp_export_request from =
        request_for(&tbp_accel_sim_exporter, run->plan, doc, asked, &traces, diag);
    if ((tbp_runner_needs_traces(run->live) && !tbp_runner_prepare(run->live, &from, diag)) ||
        !keep_plan(task, doc, diag))
        return false;

    run->watcher = tbp_alloc(1, sizeof *run->watcher, diag);
    return run->watcher && worker_init(&run->watcher->worker, diag) &&
           tbp_runner_start(run->live, diag) && tbp_scheduler_submit(run->scheduler, diag) &&
           (run->runner = tbp_runner_snapshot(run->live, diag));
}

static bool launch(void *data, tbp_diag *diag)
{
    launching *task = data;
    const run_request *asked = &task->request;
    TBP_AUTO(tbp_strings) command = {0}, sbatch = {0};
    return tbp_strings_add_words(&command, asked->command, diag) &&
           (command.count || tbp_fail(diag, "name the simulator to run")) &&
           tbp_strings_add_words(&sbatch, asked->sbatch, diag) &&
           start_jobs(task, command.items,
                      &(tbp_placement){asked->most_at_once, 0, asked->on_slurm, sbatch.items},
                      diag);
}

static void finish_launching(workspace *work, void *data, task_outcome outcome, const char *error)
{
    TBP_AUTOFREE launching *task = data;
    tbp_document_free(task->opened);
    if (outcome == TASK_DONE) {
        end_simulation(work->run);
        *work->run = task->made;
        work->run->on_slurm = task->request.on_slurm;
        memcpy(work->run->folder, task->request.folder, sizeof work->run->folder);
        work->run->is_of_results = task->results;
        if (!task->results)
            show_jobs(work);
        show_remarks(work, "The jobs have started");
    } else {
        end_simulation(&task->made);
    }
    if (outcome == TASK_FAILED)
        show_error(work, error);
}

static void start_launching(workspace *work)
{
    static const task_kind kind = {"Exporting", true, launch, finish_launching};
    stop_task(work, TASK_SUPERSEDED); /* which may replace the analysis */
    const run_request *asked = &browser_of(work)->request;
    launching *task = tbp_alloc(1, sizeof *task, &work->diag);
    if (!task || (asked->is_of_results && asked->refines && !save_refinement(work)) ||
        !tbp_settings_copy(&task->made.settings, &work->history.draft, &work->diag)) {
        show_error(work, work->diag.error);
        free(task);
        return;
    }

    task->shown = work->state;
    task->request = *asked;
    task->results = task->request.is_of_results ? work->results : NULL;
    task->options = work->options->import;
    start_task(work, &kind, task);
}

static void take_sbatch_options(workspace *work, const char *text)
{
    snprintf(browser_of(work)->request.sbatch, sizeof browser_of(work)->request.sbatch, "%s", text);
    browser_of(work)->request.most_at_once = 0;
    start_launching(work);
}

static void take_job_count(workspace *work, const char *text)
{
    uint64_t count;
    if (!tbp_parse_count(text, &count) || !count) {
        complain(work, "The number of simulators must be 1 or more");
        return;
    }
    browser_of(work)->request.most_at_once = count;
    start_launching(work);
}

static void take_place(workspace *work, const char *where)
{
    browser_of(work)->request.on_slurm = strcmp(where, "slurm") == 0;
    if (browser_of(work)->request.on_slurm)
        open_prompt(work, "Options for sbatch", browser_of(work)->request.sbatch,
                    (dialog_handlers){.accept = take_sbatch_options});
    else
        open_prompt(work, "Simulators at a time",
                    format_short("%zu", TBP_MAX(browser_of(work)->request.most_at_once, 1)).text,
                    (dialog_handlers){.accept = take_job_count});
}

static void take_command(workspace *work, const char *text)
{
    snprintf(browser_of(work)->request.command, sizeof browser_of(work)->request.command, "%s",
             text);
    open_menu(work, "Run the jobs", (dialog_handlers){.accept = take_place});
    add_item(work, 'h', "here", "until they end, or the browser does", "here");
    add_item(work, 's', "on Slurm", "as an array, which outlives the browser", "slurm");
}

static void ask_for_command(workspace *work)
{
    open_prompt(work, "Simulator",
                *browser_of(work)->request.command ? browser_of(work)->request.command
                                                   : work->config->simulator,
                (dialog_handlers){.accept = take_command});
}

static void stop_jobs(workspace *work, const char *choice)
{
    (void)choice;
    work->run->watcher->should_stop = true;
    say(work, "Stopping the jobs");
}

void ask_to_simulate(workspace *work)
{
    if (!is_simulating(work)) {
        ask_for_folders(work, &tbp_accel_sim_exporter, "run", ask_for_command);
        return;
    }
    open_menu(work, "Jobs are running", (dialog_handlers){.accept = stop_jobs});
    add_item(work, 'c', "Let them go on", "", NULL);
    add_item(work, 's', "Stop them", "those that are done are kept", "stop");
}

bool can_run_results(const workspace *work)
{
    const opened_run *run = work->results;
    return run && !work->experiment &&
           (!run->paths.count || (run->paths.count == 1 && tbp_path_is_folder(*run->paths.items)));
}

static void take_results_folder(workspace *work, const char *typed)
{
    run_request *request = &browser_of(work)->request;
    TBP_AUTOFREE char *folder = expand_home(typed, &work->diag);
    snprintf(request->folder, sizeof request->folder, "%s", folder ? folder : "");
    request->is_of_results = true;
    *request->traces = '\0';
    if (*request->folder)
        ask_for_command(work);
}

void ask_to_run_results(workspace *work, bool refines)
{
    browser_of(work)->request.refines = refines;
    if (is_simulating(work))
        ask_to_simulate(work);
    else if (!can_run_results(work))
        complain(work, "Only a plan or one folder runs from here; use `tbpoint %s`",
                 work->experiment ? "experiment" : "simulate");
    else if (work->results->paths.count)
        take_results_folder(work, *work->results->paths.items);
    else
        open_prompt(work, "Into the folder", "run",
                    (dialog_handlers){.accept = take_results_folder});
}

typedef struct {
    const char *folder, *profile;
    opened_run *made;
} projecting;

static bool project(void *data, tbp_diag *diag)
{
    projecting *task = data;
    task->made = open_run(task->folder, (tbp_texts){0}, task->profile, diag);
    return task->made != NULL;
}

static void finish_projecting(workspace *work, void *data, task_outcome outcome, const char *error)
{
    TBP_AUTOFREE projecting *task = data;
    if (outcome == TASK_FAILED)
        show_error(work, error);
    if (outcome != TASK_DONE)
        return;

    show_run(work, task->made);
    opened_experiment_free(work->experiment);
    work->experiment = NULL;
    work->run->is_projected = task->made->seen.design_count;
    if (!work->run->is_projected)
        show_error(work, task->made->problem);
    else if (current_place(work)->view == VIEW_RESULTS)
        say(work, "The jobs are done");
    else
        say(work, "The jobs are done; the Plan view has the projection");
}

static void start_projecting(workspace *work)
{
    static const task_kind kind = {"Projecting", true, project, finish_projecting};
    projecting asked = {work->run->folder, work->options->profile, NULL};
    projecting *task = tbp_copy(&asked, 1, sizeof asked, &work->diag);
    if (task)
        start_task(work, &kind, task);
}

static bool watch(void *data, tbp_diag *diag)
{
    watcher *own = data;
    bool ok = (own->is_stopping ? tbp_runner_cancel : tbp_runner_poll)(own->live, diag);
    own->snapshot = tbp_runner_snapshot(own->live, diag);
    return ok && own->snapshot;
}

static void start_watching(workspace *work)
{
    watcher *own = work->run->watcher;
    own->live = work->run->live;
    own->is_stopping = own->should_stop;
    if (worker_start(&own->worker, watch, own, &work->diag))
        own->should_stop = false;
    else
        complain(work, "%s", work->diag.error);
}

static void take_news(workspace *work)
{
    watcher *own = work->run->watcher;
    const tbp_pool *warnings = &own->worker.warnings;
    bool ok = worker_join(&own->worker);
    if (!ok && own->is_stopping)
        show_error(work, own->worker.diag.error);
    else if (!ok || warnings->strings.count)
        complain(work, "%s", ok ? warnings->strings.items[0] : own->worker.diag.error);
    if (!own->snapshot)
        return;

    tbp_runner_close(work->run->runner);
    work->run->runner = own->snapshot;
    own->snapshot = NULL;
    work->list_is_stale |= is_showing_jobs(work);
}

void follow_simulation(workspace *work)
{
    simulation *run = work->run;
    if (!run->runner || run->concluded || (is_modal(work)))
        return;

    worker *helper = &run->watcher->worker;
    if (helper->running && worker_wait(helper, 0))
        take_news(work);
    if (!helper->running && tbp_runner_is_busy(run->runner))
        start_watching(work);

    /* A task would take the keys from a dialog that is being typed in. */
    run->concluded = !tbp_runner_is_busy(run->runner) && !work->dialog->kind;
    if (run->concluded &&
        tbp_runner_count(run->runner, TBP_JOB_DONE) == tbp_runner_job_count(run->runner))
        start_projecting(work);
}
