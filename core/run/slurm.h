/* Slurm, through its commands sbatch, squeue and scancel. Private to this folder. */
#ifndef TBP_RUN_SLURM_H
#define TBP_RUN_SLURM_H

#include "core/base/strings.h"
#include "core/io/process.h"

#include <stdio.h>
#include <time.h>

enum { TBP_SLURM_NAME_MAX = 64 };

typedef struct {
    char id[TBP_SLURM_NAME_MAX];      /* an array's, as in 1234, or its task's, as in 1234_5 */
    char cluster[TBP_SLURM_NAME_MAX]; /* empty for the one that the commands ask by default */
} tbp_slurm_id;

/* From "1234_5" or "1234_5;cluster". The parts become words of commands, so little is allowed. */
bool tbp_slurm_id_parse(const char *text, tbp_slurm_id *id);

/* Writes the script that runs `command` in a job of this folder. */
bool tbp_slurm_write_job_script(const char *folder, const tbp_strings *command, tbp_diag *diag);

typedef struct {
    const char *folder; /* where sbatch runs, and Slurm leaves its own output */
    char *const *jobs;  /* their folders, seen from there */
    size_t job_count;
    size_t most_at_once;  /* 0 leaves it to Slurm */
    double time_limit;    /* in seconds; the same */
    const char *after;    /* as in ":12:13", the arrays that must end first; may be empty */
    char *const *options; /* the user's, ended by NULL; may be NULL */
} tbp_array_order;

bool tbp_slurm_submit(const tbp_array_order *order, tbp_slurm_id *array, tbp_diag *diag);

bool tbp_slurm_cancel(const tbp_slurm_id *tasks, size_t count, tbp_diag *diag);

/* A command of Slurm's, and its output. */
typedef struct {
    pid_t process;
    FILE *output;
    tbp_strings rows;
} tbp_slurm_call;

typedef struct {
    char cluster[TBP_SLURM_NAME_MAX];
    tbp_slurm_call asking;
    tbp_strings rows; /* of the last answer, sorted */
    bool is_known;
} tbp_cluster_queue;

/* The user's jobs, on each cluster that is watched. Zeroed, it watches none. */
typedef struct {
    TBP_VECTOR(tbp_cluster_queue) clusters;
    uint64_t answers; /* so far */
    time_t next_look, pause;
} tbp_queue;

bool tbp_queue_watch(tbp_queue *queue, const char *cluster, tbp_diag *diag);

/*
 * Asks when that is due, and takes in answers. If it `blocks`, it only asks what is not known at
 * all, and waits for that. Without Slurm, the queue is empty.
 */
bool tbp_queue_update(tbp_queue *queue, bool blocks, tbp_diag *diag);

/* After a change to the queue, which an answer that is under way would not show. */
void tbp_queue_forget(tbp_queue *queue);
void tbp_queue_free(tbp_queue *queue);

typedef enum { TBP_TASK_UNKNOWN, TBP_TASK_PENDING, TBP_TASK_RUNNING, TBP_TASK_GONE } tbp_task_state;

tbp_task_state tbp_queue_state(const tbp_queue *queue, const tbp_slurm_id *task);

#endif
