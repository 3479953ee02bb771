/*
 * Runs the jobs that the accel-sim exporter has written, here or on Slurm. All state lies in the
 * folder, and a job is done exactly when its log is sound, so a later runner can take over.
 *
 * Open, configure, prepare if it needs traces, start, poll until it is no longer busy, close; then
 * see tbp_project_folder.
 */
#ifndef TBP_RUN_RUNNER_H
#define TBP_RUN_RUNNER_H

#include "core/export/export.h"
#include "core/plan/jobs.h"
#include "core/run/scheduler.h"
#include "core/run/simulator.h"

typedef struct tbp_runner tbp_runner;

typedef enum {
    TBP_JOB_NOT_RUN,
    TBP_JOB_WAITING,
    TBP_JOB_RUNNING,
    TBP_JOB_DONE,
    TBP_JOB_FAILED,
    TBP_JOB_STATE_COUNT,
} tbp_job_state;

typedef struct {
    const tbp_job *job;
    tbp_job_state state;
    double progress;  /* the share of its blocks that have finished; NaN if that is unknown */
    char *problem;    /* why it failed, or NULL */
    char *slurm_task; /* NULL unless it was last given to Slurm */
} tbp_job_status;

typedef struct {
    char *const *command; /* the simulator and its options, without -trace; ended by NULL */
    const tbp_simulator *simulator; /* instead, one that has been read */
    const char *store;              /* where it shares files with other folders; may be NULL */
    const char *program;            /* the folder there for runs of the same traces; may be empty */
    tbp_packing packing;
    bool is_cold;           /* the jobs are not to be primed */
    bool is_self_contained; /* they are to have no links to the user's traces */
    bool only_prepares;     /* none is to start */
} tbp_run_order;

/* Finds out where each job stands. `any_gpu` accepts another GPU than the plan's. */
tbp_runner *tbp_runner_open(const tbp_plan *plan, const char *folder, bool any_gpu,
                            tbp_scheduler *scheduler, tbp_diag *diag);
/* Stops the simulators that it started here. Those on Slurm go on. */
void tbp_runner_close(tbp_runner *runner);
TBP_DEFINE_AUTOPTR(tbp_runner, tbp_runner_close)

/*
 * Reads and checks the simulator's command, and changes nothing in the folder. If the jobs cannot
 * be primed, a warning says why. A folder whose first jobs ran cold stays cold.
 */
bool tbp_runner_configure(tbp_runner *runner, const tbp_run_order *order, tbp_diag *diag);

/* Results of two configurations must not meet in one folder. */
bool tbp_check_options(const char *folder, const tbp_bytes *options, tbp_diag *diag);

/* Whether jobs have yet to be exported, mended or primed. */
bool tbp_runner_needs_traces(const tbp_runner *runner);

/* Does that. Of `from` it takes the profile, the tracing and the listener. */
bool tbp_runner_prepare(tbp_runner *runner, const tbp_export_request *from, tbp_diag *diag);

/*
 * Has every job wait that has failed or not run, longest first. Polling starts them; but those of a
 * store go to Slurm together, by tbp_scheduler_submit.
 */
bool tbp_runner_start(tbp_runner *runner, tbp_diag *diag);

/* Updates the states and starts waiting jobs. Waits for nothing; call it a few times a second. */
bool tbp_runner_poll(tbp_runner *runner, tbp_diag *diag);
bool tbp_runner_is_busy(const tbp_runner *runner);

/*
 * The jobs' states as they are now, for the functions below, while another thread polls on.
 * Close it like any runner, and read it only while its source is open.
 */
tbp_runner *tbp_runner_snapshot(const tbp_runner *runner, tbp_diag *diag);

/* Stops every job, on Slurm too. */
bool tbp_runner_cancel(tbp_runner *runner, tbp_diag *diag);

/* Fails if, after that, another tbpoint still runs jobs in the folder. */
bool tbp_check_all_cancelled(const char *folder, tbp_diag *diag);

/* The jobs that the projection needs, by number. */
size_t tbp_runner_job_count(const tbp_runner *runner);
const tbp_job_status *tbp_runner_job(const tbp_runner *runner, size_t index);
size_t tbp_runner_count(const tbp_runner *runner, tbp_job_state state);
/* The share of all their work that is done. */
double tbp_runner_progress(const tbp_runner *runner);

const char *tbp_job_state_name(tbp_job_state state);

#endif
