#include "core/run/runner.h"

#include "core/io/output.h"
#include "core/io/path.h"
#include "core/plan/target.h"
#include "core/prime/priming.h"
#include "core/results/covariates.h"
#include "core/results/log.h"
#include "core/run/job_state.h"
#include "core/run/simulator.h"
#include "core/run/slurm.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define OPTIONS_FILE "simulator-options.txt"

/* Slurm's controller is shared, so it is asked less and less often. */
enum { QUEUE_PAUSE_MAX = 30, OPTIONS_MAX = 32 << 20 };

struct tbp_runner {
    tbp_workplace place;
    tbp_jobs jobs;
    TBP_VECTOR(tbp_tracked_job) tracked;

    tbp_simulator simulator;
    TBP_VECTOR(tbp_tracked_job *) line; /* longest first */
    size_t started, running, most_at_once;
    int lock;

    tbp_queue queue;
    time_t next_look, pause;
};

static bool is_active(const tbp_tracked_job *job)
{
    return job->status.state == TBP_JOB_WAITING || job->status.state == TBP_JOB_RUNNING;
}

static bool is_on_slurm(const tbp_tracked_job *job)
{
    return job->status.slurm_task && is_active(job);
}

static void follow_queue(tbp_runner *runner)
{
    for (tbp_tracked_job *job = runner->tracked.items; job < TBP_END(&runner->tracked); job++) {
        if (!is_on_slurm(job))
            continue;

        const char *state = tbp_queue_state(&runner->queue, job->status.slurm_task);
        if (!state) {
            tbp_job_judge(job, &runner->place);
        } else if (strcmp(state, "PD") == 0) {
            job->status.state = TBP_JOB_WAITING;
        } else {
            job->status.state = TBP_JOB_RUNNING;
            tbp_job_follow(job, &runner->place);
        }
    }
}

static bool look_at_queue(tbp_runner *runner, bool blocks, tbp_diag *diag)
{
    bool any = false;
    for (tbp_tracked_job *job = runner->tracked.items; job < TBP_END(&runner->tracked); job++)
        any |= is_on_slurm(job);
    if (!any || (!blocks && !runner->queue.process && time(NULL) < runner->next_look))
        return true;

    tbp_queue_progress progress = tbp_queue_ask(&runner->queue, blocks, diag);
    if (progress == TBP_QUEUE_ASKING)
        return true;

    runner->pause = TBP_MIN(runner->pause + 1, QUEUE_PAUSE_MAX);
    runner->next_look = time(NULL) + runner->pause;
    if (progress == TBP_QUEUE_ANSWERED)
        follow_queue(runner);
    return progress == TBP_QUEUE_ANSWERED;
}

/* An unfinished log is no failure while Slurm, or another tbpoint, may still be writing it. */
static bool track(tbp_runner *runner, const tbp_job *added, bool is_in_use, tbp_diag *diag)
{
    tbp_tracked_job *job = &runner->tracked.items[runner->tracked.count++];
    *job = (tbp_tracked_job){.status.job = added};
    if (!tbp_job_load_task(job, &runner->place, diag))
        return false;
    tbp_job_judge(job, &runner->place);
    if (job->status.state == TBP_JOB_FAILED && (job->status.slurm_task || is_in_use)) {
        free(job->status.problem);
        job->status.problem = NULL;
        job->status.state = TBP_JOB_RUNNING;
        tbp_job_follow(job, &runner->place);
    }
    return tbp_progress(diag, "reading logs", runner->tracked.count, runner->jobs.count);
}

tbp_runner *tbp_runner_open(const tbp_plan *plan, const char *folder, bool any_gpu, tbp_diag *diag)
{
    tbp_runner *runner = tbp_alloc(1, sizeof *runner, diag);
    if (!runner)
        return NULL;

    *runner = (tbp_runner){.place = {plan, tbp_format(diag, "%s", folder), any_gpu}, .lock = -1};
    bool is_in_use = tbp_folder_is_locked(folder);
    bool ok = runner->place.folder && tbp_jobs_init(&runner->jobs, plan, diag) &&
              tbp_jobs_check_folder(&runner->jobs, folder, tbp_accel_sim_exporter.name, diag) &&
              TBP_RESERVE(&runner->tracked, runner->jobs.count + 1, diag);
    for (size_t i = 0; ok && i < runner->jobs.count; i++)
        ok = !runner->jobs.items[i].is_needed ||
             track(runner, &runner->jobs.items[i], is_in_use, diag);
    if (ok && look_at_queue(runner, true, diag))
        return runner;
    tbp_runner_close(runner);
    return NULL;
}

bool tbp_runner_is_exported(const tbp_runner *runner)
{
    for (tbp_tracked_job *job = runner->tracked.items; job < TBP_END(&runner->tracked); job++)
        if (!tbp_job_is_exported(runner->place.folder, job->status.job))
            return false;
    return true;
}

/* Results of two configurations must not meet in one folder. */
static bool check_options(const tbp_runner *runner, const tbp_bytes *options, tbp_diag *diag)
{
    if (!tbp_runner_count(runner, TBP_JOB_DONE) && !tbp_runner_is_busy(runner))
        return true;

    tbp_diag ignored = {0};
    TBP_AUTOFREE tbp_bytes earlier = {0};
    TBP_AUTOFREE char *path = tbp_path_join(runner->place.folder, OPTIONS_FILE, &ignored);
    TBP_AUTOPTR(tbp_stream) stream = path ? tbp_stream_open(path, &ignored) : NULL;
    if (!stream || !tbp_stream_read_all(stream, OPTIONS_MAX, &earlier, &ignored))
        return true;

    if (earlier.count == options->count &&
        (!earlier.count || memcmp(earlier.items, options->items, earlier.count) == 0))
        return true;

    return tbp_fail(diag,
                    "%s: its jobs were run with other simulator options, which are in %s; give "
                    "each configuration a folder of its own",
                    runner->place.folder, path);
}

static bool prepare(const tbp_runner *runner, const tbp_run_order *order, tbp_simulator *simulator,
                    tbp_diag *diag)
{
    if (order->is_cold && tbp_has_been_primed(runner->place.folder))
        return tbp_fail(diag, "%s: its jobs are primed; give cold ones a folder of their own",
                        runner->place.folder);

    static char *const progress[] = {TBP_PROGRESS_OPTIONS, NULL};
    return tbp_simulator_init(simulator, order->command, diag) &&
           (!tbp_plan_cuts_loops(runner->place.plan) ||
            tbp_strings_add_all(&simulator->command, progress, diag)) &&
           (runner->place.any_gpu ||
            tbp_simulator_check_target(simulator, runner->place.plan, diag)) &&
           check_options(runner, &simulator->options, diag);
}

bool tbp_runner_check(const tbp_runner *runner, const tbp_run_order *order, tbp_diag *diag)
{
    TBP_AUTO(tbp_simulator) simulator = {0};
    return prepare(runner, order, &simulator, diag);
}

static bool has_cold_results(const tbp_runner *runner)
{
    if (!tbp_runner_count(runner, TBP_JOB_DONE) && !tbp_runner_is_busy(runner))
        return false;
    return !tbp_has_been_primed(runner->place.folder);
}

bool tbp_runner_needs_priming(const tbp_runner *runner, const tbp_run_order *order, tbp_diag *diag)
{
    TBP_AUTO(tbp_simulator) simulator = {0};
    TBP_AUTO(tbp_machine) machine = {0};
    tbp_diag cause = {0};
    if (order->is_cold || !tbp_simulator_init(&simulator, order->command, &cause))
        return false;
    if (tbp_is_primed(runner->place.plan, runner->place.folder, &simulator.options))
        return false;

    bool can_model = false;
    if (!tbp_gpu_of_options(&simulator.options, "", &(tbp_gpu){0}))
        tbp_set_error(&cause, "its command does not name the -config files");
    else
        can_model = tbp_machine_init(&machine, &simulator.options, &cause);
    if (can_model && !has_cold_results(runner))
        return true;

    if (can_model)
        tbp_warn(diag,
                 "%s: it was begun without priming, and stays so; to compare it with primed runs, "
                 "simulate into a new folder",
                 runner->place.folder);
    else
        tbp_warn(diag,
                 "the simulator's caches cannot be modelled, so slices start cold and intervals "
                 "are wide: %s",
                 cause.error);
    return false;
}

bool tbp_runner_prime(const tbp_run_order *order, const tbp_export_request *exported,
                      tbp_diag *diag)
{
    TBP_AUTO(tbp_simulator) simulator = {0};
    int lock = tbp_lock_folder(exported->folder, diag);
    if (lock < 0)
        return false;

    bool ok = tbp_simulator_init(&simulator, order->command, diag) &&
              tbp_prime(exported, &simulator.options, diag);
    close(lock);
    return ok;
}

static int longest_first(const void *left, const void *right)
{
    const tbp_job *a = (*(tbp_tracked_job *const *)left)->status.job;
    const tbp_job *b = (*(tbp_tracked_job *const *)right)->status.job;
    return a->work != b->work ? TBP_COMPARE(b->work, a->work) : TBP_COMPARE(a->number, b->number);
}

/* With the lock held, only Slurm can be at work on a job; anything else is judged afresh. */
static bool line_up(tbp_runner *runner, tbp_diag *diag)
{
    runner->line.count = runner->started = 0;
    for (tbp_tracked_job *job = runner->tracked.items; job < TBP_END(&runner->tracked); job++) {
        if (job->status.state == TBP_JOB_DONE || is_on_slurm(job))
            continue;

        tbp_job_judge(job, &runner->place);
        if (job->status.state == TBP_JOB_DONE)
            continue;

        char *folder = tbp_job_path(runner->place.folder, job->status.job, NULL, diag);
        bool ok = folder && tbp_simulator_link_files(&runner->simulator, folder, diag) &&
                  TBP_PUSH(&runner->line, job, diag);
        free(folder);
        if (!ok)
            return false;
    }
    tbp_sort(runner->line.items, runner->line.count, sizeof *runner->line.items, longest_first);
    return true;
}

static bool submit_array(tbp_runner *runner, const tbp_run_order *order, tbp_diag *diag)
{
    tbp_tracked_job **jobs = runner->line.items + runner->started;
    uint64_t numbers[TBP_ARRAY_MAX], id;
    tbp_array_order array = {runner->place.folder, numbers,
                             TBP_MIN(runner->line.count - runner->started, (size_t)TBP_ARRAY_MAX),
                             order->most_at_once, order->sbatch_options};

    for (size_t i = 0; i < array.job_count; i++) {
        numbers[i] = jobs[i]->status.job->number;
        if (!tbp_job_reset(jobs[i], &runner->place, diag))
            return false;
    }
    if (!tbp_slurm_submit(&array, &id, diag))
        return false;

    runner->started += array.job_count;
    for (size_t i = 0; i < array.job_count; i++) {
        jobs[i]->status.state = TBP_JOB_WAITING;
        if (!tbp_job_save_task(jobs[i], &runner->place, id, i, diag))
            return tbp_fail(diag, "%s; stop the array with `scancel %" PRIu64 "`", diag->error, id);
    }
    return true;
}

static bool submit(tbp_runner *runner, const tbp_run_order *order, tbp_diag *diag)
{
    tbp_queue_free(&runner->queue); /* an answer under way would not list these tasks */
    runner->pause = runner->next_look = 0;
    bool ok = tbp_slurm_write_script(runner->place.folder, &runner->simulator.command, diag);
    while (ok && runner->started < runner->line.count)
        ok = submit_array(runner, order, diag);
    return ok;
}

static void unlock(tbp_runner *runner)
{
    if (runner->lock >= 0)
        close(runner->lock);
    runner->lock = -1;
}

static bool claim_folder(tbp_runner *runner, tbp_diag *diag)
{
    const char *folder = runner->place.folder;
    runner->lock = tbp_lock_folder(folder, diag);
    return runner->lock >= 0 && tbp_write_file_in(folder, OPTIONS_FILE, tbp_write_bytes,
                                                  &runner->simulator.options, diag);
}

bool tbp_runner_start(tbp_runner *runner, const tbp_run_order *order, tbp_diag *diag)
{
    const char *folder = runner->place.folder;
    if (runner->lock >= 0)
        return tbp_fail(diag, "%s: its jobs are running already", folder);
    if (!tbp_runner_is_exported(runner))
        return tbp_fail(diag, "%s: not all of the plan's jobs have been exported there", folder);

    tbp_simulator_free(&runner->simulator);
    runner->most_at_once = TBP_MAX(order->most_at_once, 1);
    bool ok = prepare(runner, order, &runner->simulator, diag) && claim_folder(runner, diag) &&
              line_up(runner, diag);
    if (ok && order->on_slurm)
        ok = submit(runner, order, diag);
    if (!ok)
        runner->line.count = runner->started = 0;

    for (size_t i = runner->started; i < runner->line.count; i++) {
        tbp_job_status *status = &runner->line.items[i]->status;
        free(status->slurm_task);
        free(status->problem);
        *status = (tbp_job_status){.job = status->job, .state = TBP_JOB_WAITING};
    }

    if (runner->started == runner->line.count)
        unlock(runner);
    return ok;
}

static bool start_here(tbp_runner *runner, tbp_tracked_job *job, tbp_diag *diag)
{
    TBP_AUTOFREE char *folder = tbp_job_path(runner->place.folder, job->status.job, NULL, diag);
    TBP_AUTOFREE char *path =
        tbp_job_path(runner->place.folder, job->status.job, TBP_JOB_LOG, diag);
    if (!folder || !path || !tbp_job_reset(job, &runner->place, diag))
        return false;

    int log = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, DEFFILEMODE);
    if (log < 0)
        return tbp_fail(diag, "%s: cannot write it: %s", path, strerror(errno));

    tbp_process_order order = {runner->simulator.command.items, folder, log,
                               .inherited = runner->lock};
    pid_t process = tbp_process_start(&order, diag);
    close(log);
    if (process < 0) {
        unlink(path);
        return false;
    }

    job->process = process;
    job->status.state = TBP_JOB_RUNNING;
    runner->running++;
    return true;
}

static void explain_end(tbp_job_status *status, int wait_status)
{
    if (!status->problem || !WIFSIGNALED(wait_status))
        return;
    char *fuller = tbp_format(&(tbp_diag){0}, "%s (the simulator's end: %s)", status->problem,
                              strsignal(WTERMSIG(wait_status)));
    if (fuller) {
        free(status->problem);
        status->problem = fuller;
    }
}

static void follow_processes(tbp_runner *runner)
{
    for (size_t i = 0; i < runner->started; i++) {
        tbp_tracked_job *job = runner->line.items[i];
        int wait_status;
        if (job->process && tbp_process_reap(job->process, false, &wait_status)) {
            job->process = 0;
            runner->running--;
            tbp_job_judge(job, &runner->place);
            explain_end(&job->status, wait_status);
        } else if (job->process) {
            tbp_job_follow(job, &runner->place);
        }
    }
}

static void drop_waiting(tbp_runner *runner)
{
    while (runner->line.count > runner->started)
        tbp_job_judge(runner->line.items[--runner->line.count], &runner->place);
}

/* Jobs that another tbpoint has started show as running until it unlocks the folder. */
static void follow_foreign_jobs(tbp_runner *runner)
{
    for (tbp_tracked_job *job = runner->tracked.items; job < TBP_END(&runner->tracked); job++)
        if (job->status.state == TBP_JOB_RUNNING && !job->process && !job->status.slurm_task) {
            if (tbp_folder_is_locked(runner->place.folder))
                tbp_job_follow(job, &runner->place);
            else
                tbp_job_judge(job, &runner->place);
        }
}

bool tbp_runner_poll(tbp_runner *runner, tbp_diag *diag)
{
    bool ok = true;
    follow_processes(runner);
    while (ok && runner->started < runner->line.count && runner->running < runner->most_at_once)
        ok = start_here(runner, runner->line.items[runner->started++], diag);
    if (!ok)
        drop_waiting(runner);
    if (!runner->running)
        unlock(runner);
    follow_foreign_jobs(runner);
    if (ok && !look_at_queue(runner, false, diag))
        tbp_warn(diag, "%s; it will be asked again", diag->error);
    return ok;
}

static void stop_here(tbp_runner *runner)
{
    pid_t *processes = tbp_alloc(runner->running, sizeof *processes, &(tbp_diag){0});
    size_t count = 0;
    for (tbp_tracked_job *job = runner->tracked.items; job < TBP_END(&runner->tracked); job++)
        if (job->process && processes)
            processes[count++] = job->process;
        else if (job->process)
            tbp_processes_stop(&job->process, 1);

    tbp_processes_stop(processes, count);
    free(processes);
    for (tbp_tracked_job *job = runner->tracked.items; job < TBP_END(&runner->tracked); job++)
        if (job->process) {
            job->process = 0;
            tbp_job_judge(job, &runner->place);
        }

    runner->running = 0;
    drop_waiting(runner);
    unlock(runner);
}

bool tbp_runner_cancel(tbp_runner *runner, tbp_diag *diag)
{
    stop_here(runner);
    runner->pause = runner->next_look = 0;

    TBP_AUTO(tbp_strings) tasks = {0};
    for (tbp_tracked_job *job = runner->tracked.items; job < TBP_END(&runner->tracked); job++)
        if (is_on_slurm(job) && !tbp_strings_add(&tasks, diag, "%s", job->status.slurm_task))
            return false;
    return !tasks.count || tbp_slurm_cancel(&tasks, diag);
}

void tbp_runner_close(tbp_runner *runner)
{
    if (!runner)
        return;

    stop_here(runner);
    for (size_t i = 0; i < runner->tracked.count; i++) {
        free(runner->tracked.items[i].status.problem);
        free(runner->tracked.items[i].status.slurm_task);
    }

    tbp_queue_free(&runner->queue);
    tbp_simulator_free(&runner->simulator);
    tbp_jobs_free(&runner->jobs);
    free(runner->tracked.items);
    free(runner->line.items);
    free(runner->place.folder);
    free(runner);
}

tbp_runner *tbp_runner_snapshot(const tbp_runner *runner, tbp_diag *diag)
{
    tbp_runner *copy = tbp_copy(&(tbp_runner){.lock = -1}, 1, sizeof *copy, diag);
    bool ok = copy && TBP_RESERVE(&copy->tracked, runner->tracked.count + 1, diag);
    for (const tbp_tracked_job *job = runner->tracked.items; ok && job < TBP_END(&runner->tracked);
         job++) {
        tbp_job_status status = job->status;
        status.problem = status.problem ? strdup(status.problem) : NULL;
        status.slurm_task = status.slurm_task ? strdup(status.slurm_task) : NULL;
        copy->tracked.items[copy->tracked.count++] = (tbp_tracked_job){.status = status};
    }

    if (!ok)
        tbp_runner_close(copy);
    return ok ? copy : NULL;
}

size_t tbp_runner_job_count(const tbp_runner *runner)
{
    return runner->tracked.count;
}

const tbp_job_status *tbp_runner_job(const tbp_runner *runner, size_t index)
{
    return &runner->tracked.items[index].status;
}

size_t tbp_runner_count(const tbp_runner *runner, tbp_job_state state)
{
    size_t count = 0;
    for (tbp_tracked_job *job = runner->tracked.items; job < TBP_END(&runner->tracked); job++)
        count += job->status.state == state;
    return count;
}

bool tbp_runner_is_busy(const tbp_runner *runner)
{
    return tbp_runner_count(runner, TBP_JOB_WAITING) || tbp_runner_count(runner, TBP_JOB_RUNNING);
}

double tbp_runner_progress(const tbp_runner *runner)
{
    double done = 0, all = 0;
    for (tbp_tracked_job *job = runner->tracked.items; job < TBP_END(&runner->tracked); job++) {
        all += job->status.job->work;
        done += isnan(job->status.progress) ? 0 : job->status.job->work * job->status.progress;
    }
    return all > 0 ? done / all : 0;
}

const char *tbp_job_state_name(tbp_job_state state)
{
    static const char *const names[] = {"not run", "waiting", "running", "done", "failed"};
    return names[state];
}
