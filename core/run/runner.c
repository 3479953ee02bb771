#include "core/run/runner_state.h"

#include "core/base/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static bool is_active(const tbp_tracked_job *job)
{
    return job->status.state == TBP_JOB_WAITING || job->status.state == TBP_JOB_RUNNING;
}

static bool is_on_slurm(const tbp_tracked_job *job)
{
    return job->status.slurm_task && is_active(job);
}

static bool follow_queue(tbp_runner *runner, bool blocks, tbp_diag *diag)
{
    tbp_queue *queue = &runner->scheduler->queue;
    bool any = false;
    for (tbp_tracked_job *job = runner->tracked.items; job < TBP_END(&runner->tracked); job++)
        any |= is_on_slurm(job);
    if (any && !tbp_queue_update(queue, blocks, diag))
        return false;
    if (!any || runner->answers_seen == queue->answers)
        return true;

    runner->answers_seen = queue->answers;
    for (tbp_tracked_job *job = runner->tracked.items; job < TBP_END(&runner->tracked); job++) {
        tbp_task_state state =
            is_on_slurm(job) ? tbp_queue_state(queue, &job->task) : TBP_TASK_UNKNOWN;
        if (state == TBP_TASK_GONE) {
            tbp_job_judge(job);
        } else if (state == TBP_TASK_PENDING) {
            job->status.state = TBP_JOB_WAITING;
        } else if (state == TBP_TASK_RUNNING) {
            job->status.state = TBP_JOB_RUNNING;
            tbp_job_follow(job);
        }
    }
    return true;
}

/* An unfinished log is no failure while Slurm, or another tbpoint, may still be writing it. */
static bool track(tbp_runner *runner, const tbp_job *added, bool is_in_use, tbp_diag *diag)
{
    tbp_tracked_job *job = &runner->tracked.items[runner->tracked.count++];
    *job = (tbp_tracked_job){.status.job = added, .place = &runner->place};
    if (!tbp_job_load_task(job, diag))
        return false;

    tbp_job_judge(job);
    if (job->status.state == TBP_JOB_FAILED && (job->status.slurm_task || is_in_use)) {
        free(job->status.problem);
        job->status.problem = NULL;
        job->status.state = TBP_JOB_RUNNING;
        tbp_job_follow(job);
    }
    return (!is_on_slurm(job) ||
            tbp_queue_watch(&runner->scheduler->queue, job->task.cluster, diag)) &&
           tbp_progress(diag, "reading logs", runner->tracked.count, runner->jobs.count);
}

static bool note_arrays(const tbp_runner *runner, tbp_diag *diag)
{
    for (const tbp_tracked_job *job = runner->tracked.items; job < TBP_END(&runner->tracked);
         job++) {
        tbp_slurm_id array = job->task;
        array.id[strcspn(array.id, "_")] = '\0';
        if (is_on_slurm(job) &&
            !tbp_pool_add(&runner->scheduler->earlier_arrays, array.id, &(size_t){0}, diag))
            return false;
    }
    return true;
}

tbp_runner *tbp_runner_open(const tbp_plan *plan, const char *folder, bool any_gpu,
                            tbp_scheduler *scheduler, tbp_diag *diag)
{
    tbp_runner *runner = tbp_alloc(1, sizeof *runner, diag);
    if (!runner)
        return NULL;

    *runner = (tbp_runner){.place = {plan, tbp_format(diag, "%s", folder), .any_gpu = any_gpu},
                           .scheduler = scheduler,
                           .lock = -1};
    bool is_in_use = tbp_folder_is_locked(folder);
    bool ok = runner->place.folder && tbp_jobs_init(&runner->jobs, plan, diag) &&
              tbp_jobs_check_folder(&runner->jobs, folder, TBP_ACCEL_SIM, diag) &&
              tbp_provenance_load(&runner->place.provenance, folder, diag) &&
              TBP_RESERVE(&runner->tracked, runner->jobs.count + 1, diag);
    for (size_t i = 0; ok && i < runner->jobs.count; i++)
        ok = !runner->jobs.items[i].is_needed ||
             track(runner, &runner->jobs.items[i], is_in_use, diag);
    if (ok && follow_queue(runner, true, diag) && note_arrays(runner, diag))
        return runner;
    tbp_runner_close(runner);
    return NULL;
}

/* The first sound logs decide which builds of the simulator the folder accepts. */
static bool update_provenance(tbp_workplace *place, tbp_diag *diag)
{
    tbp_provenance_free(&place->provenance);
    if (!tbp_provenance_load(&place->provenance, place->folder, diag))
        return false;

    tbp_pool *accepted = &place->provenance.builds;
    if (accepted->strings.count)
        return true;
    for (size_t i = 0; i < place->builds.strings.count; i++)
        if (!tbp_accept_build(place->folder, place->builds.strings.items[i], diag))
            return false;
    return tbp_pool_add_all(accepted, &place->builds, diag);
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
    for (tbp_tracked_job *job = runner->tracked.items; job < TBP_END(&runner->tracked); job++) {
        if (job->status.state == TBP_JOB_DONE || is_on_slurm(job))
            continue;

        tbp_job_judge(job);
        if (job->status.state == TBP_JOB_DONE)
            continue;

        TBP_AUTOFREE char *folder = tbp_job_path(runner->place.folder, job->status.job, NULL, diag);
        if (!folder || !tbp_simulator_link_companions(&runner->simulator, folder, diag) ||
            !TBP_PUSH(&runner->line, job, diag))
            return false;
    }
    tbp_sort(runner->line.items, runner->line.count, sizeof *runner->line.items, longest_first);
    return true;
}

static bool have_wait(tbp_runner *runner, tbp_diag *diag)
{
    tbp_scheduler *scheduler = runner->scheduler;
    bool on_slurm = scheduler->placement.on_slurm;
    if (on_slurm &&
        !tbp_slurm_write_job_script(runner->place.folder, &runner->simulator.command, diag))
        return false;

    for (size_t i = 0; i < runner->line.count; i++)
        if (!tbp_job_reset(runner->line.items[i], diag) ||
            (on_slurm && !TBP_PUSH(&scheduler->backlog, runner->line.items[i], diag)))
            return false;

    if (on_slurm) {
        runner->line.count = 0;
        tbp_simulator_free(&runner->simulator); /* a large sweep has all of its runners open */
    }
    return true;
}

static void unlock(tbp_runner *runner)
{
    if (runner->lock >= 0)
        close(runner->lock);
    runner->lock = -1;
}

static void drop_waiting(tbp_runner *runner)
{
    runner->line.count = runner->started;
    tbp_scheduler_withdraw(runner->scheduler, &runner->place);
    for (tbp_tracked_job *job = runner->tracked.items; job < TBP_END(&runner->tracked); job++)
        if (job->status.state == TBP_JOB_WAITING && !job->status.slurm_task)
            tbp_job_judge(job);
}

bool tbp_runner_start(tbp_runner *runner, tbp_diag *diag)
{
    runner->lock = tbp_lock_folder(runner->place.folder, diag);
    bool ok = runner->lock >= 0 && tbp_runner_keep_inputs(runner, diag) &&
              update_provenance(&runner->place, diag) &&
              (runner->order.only_prepares || (line_up(runner, diag) && have_wait(runner, diag)));
    if (!ok)
        drop_waiting(runner);

    /* Jobs for Slurm need the lock until they are submitted, unless their store has one. */
    if (!ok || !tbp_runner_is_busy(runner) || (runner->order.store && !runner->line.count))
        unlock(runner);
    return ok;
}

static bool start_here(tbp_runner *runner, tbp_tracked_job *job, tbp_diag *diag)
{
    TBP_AUTOFREE char *folder = tbp_job_path(runner->place.folder, job->status.job, NULL, diag);
    TBP_AUTOFREE char *path =
        tbp_job_path(runner->place.folder, job->status.job, TBP_JOB_LOG, diag);
    if (!folder || !path)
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
    job->started_at = tbp_seconds_now();
    job->status.state = TBP_JOB_RUNNING;
    runner->running++;
    runner->scheduler->running++;
    return tbp_process_tie(process, &runner->scheduler->lifeline, diag);
}

/* `cause` may be NULL. */
static void end_here(tbp_runner *runner, tbp_tracked_job *job, const char *cause)
{
    job->process = 0;
    runner->running--;
    runner->scheduler->running--;
    if (cause)
        tbp_job_note_end(job, cause);
    tbp_job_judge(job);
}

static bool follow_process(tbp_runner *runner, tbp_tracked_job *job, tbp_diag *diag)
{
    double limit = runner->scheduler->placement.time_limit;
    int status;
    if (tbp_process_reap(job->process, false, &status)) {
        bool knows_build = runner->place.provenance.builds.strings.count;
        if (!knows_build) /* another runner of the store may have found it */
            update_provenance(&runner->place, &(tbp_diag){0});
        end_here(runner, job, WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : NULL);
        return knows_build || !runner->place.builds.strings.count ||
               update_provenance(&runner->place, diag);
    }

    if (limit > 0 && tbp_seconds_now() > job->started_at + limit) {
        tbp_processes_stop(&job->process, 1);
        end_here(runner, job, TBP_AT_TIME_LIMIT);
    } else {
        tbp_job_follow(job);
    }
    return true;
}

/* Jobs that another tbpoint has started show as running until it unlocks the folder. */
static void follow_foreign_jobs(tbp_runner *runner)
{
    for (tbp_tracked_job *job = runner->tracked.items; job < TBP_END(&runner->tracked); job++)
        if (job->status.state == TBP_JOB_RUNNING && !job->process && !job->status.slurm_task)
            (tbp_folder_is_locked(runner->place.folder) ? tbp_job_follow : tbp_job_judge)(job);
}

bool tbp_runner_poll(tbp_runner *runner, tbp_diag *diag)
{
    tbp_scheduler *scheduler = runner->scheduler;
    bool ok = true;
    for (size_t i = 0; ok && i < runner->started; i++)
        ok = !runner->line.items[i]->process || follow_process(runner, runner->line.items[i], diag);
    while (ok && runner->started < runner->line.count && tbp_scheduler_has_room(scheduler))
        ok = start_here(runner, runner->line.items[runner->started++], diag);
    ok = ok && (runner->order.store || tbp_scheduler_submit(scheduler, diag));
    if (!ok)
        drop_waiting(runner);
    if (!runner->running && runner->started == runner->line.count && !scheduler->backlog.count)
        unlock(runner);

    follow_foreign_jobs(runner);
    if (ok && !follow_queue(runner, false, diag))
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
        if (job->process)
            end_here(runner, job, NULL);

    drop_waiting(runner);
    unlock(runner);
}

bool tbp_runner_cancel(tbp_runner *runner, tbp_diag *diag)
{
    stop_here(runner);
    runner->scheduler->queue.pause = runner->scheduler->queue.next_look = 0;

    TBP_AUTOFREE TBP_VECTOR(tbp_slurm_id) tasks = {0};
    for (tbp_tracked_job *job = runner->tracked.items; job < TBP_END(&runner->tracked); job++)
        if (is_on_slurm(job) && !TBP_PUSH(&tasks, job->task, diag))
            return false;
    return tbp_slurm_cancel(tasks.items, tasks.count, diag);
}

bool tbp_check_all_cancelled(const char *folder, tbp_diag *diag)
{
    return !tbp_folder_is_locked(folder) ||
           tbp_fail(
               diag,
               "%s: --cancel stops only Slurm's jobs; interrupt the tbpoint that is at work there",
               folder);
}

void tbp_runner_close(tbp_runner *runner)
{
    if (!runner)
        return;

    if (runner->scheduler)
        stop_here(runner);
    for (size_t i = 0; i < runner->tracked.count; i++) {
        free(runner->tracked.items[i].status.problem);
        free(runner->tracked.items[i].status.slurm_task);
    }

    tbp_provenance_free(&runner->place.provenance);
    tbp_pool_free(&runner->place.builds);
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
