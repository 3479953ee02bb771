/* What a runner sees of its scheduler. Private to this folder. */
#ifndef TBP_RUN_SCHEDULER_STATE_H
#define TBP_RUN_SCHEDULER_STATE_H

#include "core/run/job_state.h"

struct tbp_scheduler {
    char *folder;
    tbp_placement placement;
    tbp_strings sbatch_options; /* which the placement points to */

    size_t running; /* here */
    tbp_lifeline lifeline;

    tbp_queue queue;
    TBP_VECTOR(tbp_tracked_job *) backlog; /* not yet with Slurm */
    tbp_pool earlier_arrays;               /* that were in the queue already */
    size_t array_max;
    /* A limit on all jobs is divided among lanes, in each of which an array waits for the last. */
    tbp_strings lanes;
    size_t arrays_submitted;
    double next_submission;
};

/* Takes a runner's jobs out of the backlog. */
void tbp_scheduler_withdraw(tbp_scheduler *scheduler, const tbp_workplace *place);

#endif
