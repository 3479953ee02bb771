/* All that comes before a runner's jobs start: checks, copies, export and priming. */
#include "core/run/runner_state.h"

#include "core/io/output.h"
#include "core/io/path.h"
#include "core/model/machine.h"
#include "core/plan/target.h"
#include "core/prime/priming.h"
#include "core/run/sharing.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static bool take_simulator(tbp_runner *runner, const tbp_run_order *order, tbp_diag *diag)
{
    static char *const ours[] = {TBP_BLOCK_TIME_OPTIONS, "-trace", ("./" TBP_JOB_LIST), NULL};
    static char *const progress[] = {TBP_PROGRESS_OPTIONS, NULL};
    tbp_simulator *simulator = &runner->simulator;
    TBP_AUTOFREE char *copies = tbp_path_join(runner->place.folder, TBP_INPUTS_FOLDER, diag);
    tbp_command_context context = {.copies = copies,
                                   .pinning = tbp_runner_has_begun(runner) ? TBP_PIN_COMPANIONS
                                                                           : TBP_PIN_NONE};

    tbp_simulator_free(simulator);
    return copies &&
           (order->simulator ? tbp_simulator_append(simulator, order->simulator, diag)
                             : tbp_simulator_read(simulator, order->command, &context, diag)) &&
           tbp_strings_add_all(&simulator->command, ours, diag) &&
           (!tbp_plan_cuts_loops(runner->place.plan) ||
            tbp_strings_add_all(&simulator->command, progress, diag));
}

bool tbp_check_options(const char *folder, const tbp_bytes *options, tbp_diag *diag)
{
    TBP_AUTOFREE tbp_bytes earlier = {0};
    return !tbp_recorded_options(folder, &earlier) || tbp_bytes_equal(&earlier, options) ||
           tbp_fail(diag,
                    "%s: its jobs were run with other simulator options, which are in "
                    "its " TBP_OPTIONS_FILE
                    "; give those to go on, or give each configuration a folder of its own",
                    folder);
}

/* Whoever gets a self-contained folder may run any job again. */
static bool is_to_run(const tbp_runner *runner, const tbp_tracked_job *job)
{
    return job->status.state == TBP_JOB_NOT_RUN || job->status.state == TBP_JOB_FAILED ||
           (job->status.state == TBP_JOB_DONE && runner->order.is_self_contained);
}

static bool holds_for_jobs_to_run(const tbp_runner *runner,
                                  bool (*holds)(const char *, const tbp_job *))
{
    for (const tbp_tracked_job *job = runner->tracked.items; job < TBP_END(&runner->tracked); job++)
        if (is_to_run(runner, job) && !holds(runner->place.folder, job->status.job))
            return false;
    return true;
}

static bool needs_priming(const tbp_runner *runner, tbp_diag *diag)
{
    const char *folder = runner->place.folder;
    const tbp_bytes *options = &runner->simulator.options;
    if (tbp_is_primed(runner->place.plan, folder, options))
        return !holds_for_jobs_to_run(runner, tbp_job_can_run) ||
               !holds_for_jobs_to_run(runner, tbp_job_is_primed);

    TBP_AUTO(tbp_machine) machine = {0};
    tbp_diag cause = {0};
    bool can_model = tbp_gpu_of_options(options, "", &(tbp_gpu){0})
                         ? tbp_machine_init(&machine, options, &cause)
                         : tbp_fail(&cause, "its command does not name the -config files");
    if (can_model && (!tbp_runner_has_begun(runner) || tbp_has_been_primed(folder)))
        return true;

    if (can_model)
        tbp_warn(diag,
                 "%s: it was begun without priming, and stays so; to compare it with primed runs, "
                 "simulate into a new folder",
                 folder);
    else
        tbp_warn(diag,
                 "the simulator's caches cannot be modelled, so slices start cold and intervals "
                 "are wide: %s",
                 cause.error);
    return false;
}

bool tbp_runner_configure(tbp_runner *runner, const tbp_run_order *order, tbp_diag *diag)
{
    const tbp_workplace *place = &runner->place;
    const tbp_simulator *simulator = &runner->simulator;
    if (order->is_cold && tbp_has_been_primed(place->folder))
        return tbp_fail(diag, "%s: its jobs are primed; give cold ones a folder of their own",
                        place->folder);
    if (!take_simulator(runner, order, diag))
        return false;

    const char *program = simulator->command.items[0];
    bool will_run =
        !order->only_prepares && tbp_runner_count(runner, TBP_JOB_DONE) < runner->tracked.count;
    if (will_run && strchr(program, '/') && access(program, X_OK) != 0)
        return tbp_fail(diag, "cannot run %s: %s", program, strerror(errno));
    if (!tbp_simulator_check(simulator, place->any_gpu ? NULL : place->plan, diag) ||
        (tbp_runner_has_begun(runner) &&
         !tbp_check_options(place->folder, &simulator->options, diag)))
        return false;

    runner->order = *order;
    runner->will_prime = !order->is_cold && needs_priming(runner, diag);
    return true;
}

bool tbp_runner_needs_traces(const tbp_runner *runner)
{
    return runner->will_prime || !holds_for_jobs_to_run(runner, tbp_job_can_run);
}

/* A trace may have been removed as damaged, and the store has the same file. */
static bool export_jobs(const tbp_runner *runner, const tbp_export_request *request, tbp_diag *diag)
{
    bool has_lost_any = false;
    for (const tbp_tracked_job *job = runner->tracked.items; job < TBP_END(&runner->tracked); job++)
        has_lost_any |= tbp_job_is_exported(request->folder, job->status.job) &&
                        !tbp_job_can_run(request->folder, job->status.job);
    return runner->order.store && !has_lost_any
               ? tbp_export_through(&runner->order, request, diag)
               : tbp_export(&tbp_accel_sim_exporter, request, diag);
}

/* Every run in a store goes by one list of builds. */
static bool link_builds(const tbp_runner *runner, tbp_diag *diag)
{
    const char *folder = runner->place.folder;
    TBP_AUTOFREE char *link = tbp_path_join(folder, TBP_BUILDS_FILE, diag),
                      *up = tbp_path_relative(folder, runner->order.store, diag);
    TBP_AUTOFREE char *target = up ? tbp_path_join(up, TBP_BUILDS_FILE, diag) : NULL;
    return link && target && tbp_replace_link(target, link, diag) &&
           (tbp_path_exists(link) ||
            tbp_write_file_in(runner->order.store, TBP_BUILDS_FILE, tbp_write_text, "", diag));
}

bool tbp_runner_keep_inputs(tbp_runner *runner, tbp_diag *diag)
{
    const tbp_run_order *order = &runner->order;
    const char *folder = runner->place.folder;
    TBP_AUTOFREE char *copies = tbp_path_join(folder, TBP_INPUTS_FOLDER, diag);
    return copies &&
           tbp_write_file_in(folder, TBP_OPTIONS_FILE, tbp_write_bytes, &runner->simulator.options,
                             diag) &&
           tbp_simulator_save_inputs(&runner->simulator, copies, diag) &&
           (!order->store || link_builds(runner, diag)) &&
           (!order->store || !order->is_self_contained ||
            tbp_copy_export_links(order, runner->place.plan, diag)) &&
           tbp_share_files(folder, order->store, order->is_self_contained, diag);
}

/* Other options may make such a log look sound, but it ran with another primer. */
static bool set_refused_logs_aside(tbp_runner *runner, tbp_diag *diag)
{
    for (tbp_tracked_job *job = runner->tracked.items; job < TBP_END(&runner->tracked); job++) {
        if (job->status.state != TBP_JOB_FAILED)
            continue;
        if (!tbp_job_reset(job, diag))
            return false;
        tbp_job_judge(job);
    }
    return true;
}

bool tbp_runner_prepare(tbp_runner *runner, const tbp_export_request *from, tbp_diag *diag)
{
    tbp_export_request request = *from;
    request.plan = runner->place.plan;
    request.folder = runner->place.folder;
    request.packing = runner->order.packing;
    request.will_copy_links = runner->order.is_self_contained;
    if (!export_jobs(runner, &request, diag))
        return false;
    if (!runner->will_prime)
        return true;

    int lock = tbp_lock_folder(request.folder, diag);
    runner->will_prime = lock < 0 || !set_refused_logs_aside(runner, diag) ||
                         !tbp_prime(&request, &runner->simulator.options, diag);
    if (lock >= 0)
        close(lock);
    return !runner->will_prime;
}
