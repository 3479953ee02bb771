/* What a job's folder tells of it. Private to this folder. */
#ifndef TBP_RUN_JOB_STATE_H
#define TBP_RUN_JOB_STATE_H

#include "core/results/provenance.h"
#include "core/run/runner.h"
#include "core/run/slurm.h"

#include <sys/types.h>

typedef struct {
    const tbp_plan *plan;
    char *folder;
    bool any_gpu;
    tbp_provenance provenance;
    tbp_pool builds; /* of its sound logs */
} tbp_workplace;

typedef struct {
    tbp_job_status status;
    tbp_workplace *place;
    tbp_slurm_id task; /* if the status has one */
    pid_t process;     /* 0 unless it runs here, for us */
    double started_at; /* by tbp_seconds_now() */
    off_t log_read;
    uint64_t blocks_done;
} tbp_tracked_job;

/* Sets the state of a job that is not running, from its log. */
void tbp_job_judge(tbp_tracked_job *tracked);

/* Reads what a running job has added to its log, for its progress. */
void tbp_job_follow(tbp_tracked_job *tracked);

/* Sets an earlier attempt's log aside, and has the job wait. */
bool tbp_job_reset(tbp_tracked_job *tracked, tbp_diag *diag);

/* Notes what stopped its simulator, for whoever judges it. */
#define TBP_AT_TIME_LIMIT "stopped at its time limit"
void tbp_job_note_end(const tbp_tracked_job *tracked, const char *cause);

bool tbp_job_load_task(tbp_tracked_job *tracked, tbp_diag *diag);
/* Slurm writes its own output, which says why it stopped a task, in `submitted_from`. */
bool tbp_job_save_task(tbp_tracked_job *tracked, const tbp_slurm_id *array, size_t index,
                       const char *submitted_from, tbp_diag *diag);

#endif
