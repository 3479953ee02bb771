/* A plan's jobs, and the folder in which each has a subfolder, job-N. */
#ifndef TBP_PLAN_JOBS_H
#define TBP_PLAN_JOBS_H

#include "core/base/strings.h"
#include "core/plan/plan.h"

#define TBP_ACCEL_SIM "accel-sim"

/* What a job for Accel-Sim holds. Once it has been modelled, it lists a primer or has the note. */
#define TBP_JOB_LOG "sim.log"
#define TBP_JOB_LIST "kernelslist.g"
#define TBP_PRIMER_FILE "kernel-primer.traceg"
#define TBP_NO_PRIMER_FILE "no-primer.txt"

typedef struct {
    uint64_t number;
    const size_t *slices; /* in running order */
    size_t slice_count;
    double work;
    bool is_needed; /* not if it is all warm-up, as is one that a refined plan has replaced */
} tbp_job;

typedef struct {
    const tbp_plan *plan;
    tbp_job *items; /* by number */
    size_t count;
    size_t *slices;
} tbp_jobs;

/* Free them even after a failure. The plan must outlive them. */
bool tbp_jobs_init(tbp_jobs *jobs, const tbp_plan *plan, tbp_diag *diag);
void tbp_jobs_free(tbp_jobs *jobs);

/* FOLDER/job-N/NAME, or FOLDER/job-N for a NULL name. */
char *tbp_job_path(const char *folder, const tbp_job *job, const char *name, tbp_diag *diag);

bool tbp_job_is_exported(const char *folder, const tbp_job *job);

/* The traces in the list of a job for Accel-Sim. */
bool tbp_job_list_traces(const char *folder, const tbp_job *job, tbp_strings *names,
                         tbp_diag *diag);
/* Whether such a job is exported, and has lost neither its list nor a trace that it names. */
bool tbp_job_can_run(const char *folder, const tbp_job *job);

/* Fails if `folder` holds a job of another plan, or for another simulator than `format`. */
bool tbp_jobs_check_folder(const tbp_jobs *jobs, const char *folder, const char *format,
                           tbp_diag *diag);

/* Fills the empty folder `into`. Several jobs may be written at once. */
typedef bool tbp_job_writer(const tbp_job *job, const char *into, void *context, tbp_diag *diag);

/*
 * Writes the needed jobs that `folder` lacks; each appears whole or not at all. A job for Accel-Sim
 * that cannot run gets new traces, and keeps its logs.
 */
bool tbp_jobs_write(const tbp_jobs *jobs, const char *folder, const char *format,
                    tbp_job_writer *write, void *context, tbp_diag *diag);

/*
 * Keeps other tbpoints out of `folder` until the descriptor, and each copy that a simulator has
 * inherited, is closed. -1 on failure.
 */
int tbp_lock_folder(const char *folder, tbp_diag *diag);
bool tbp_folder_is_locked(const char *folder);

#endif
