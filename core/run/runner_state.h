/* Private to runner.c and readying.c. */
#ifndef TBP_RUN_RUNNER_STATE_H
#define TBP_RUN_RUNNER_STATE_H

#include "core/run/scheduler_state.h"

struct tbp_runner {
    tbp_workplace place;
    tbp_jobs jobs;
    TBP_VECTOR(tbp_tracked_job) tracked;
    tbp_scheduler *scheduler; /* NULL in a snapshot */
    uint64_t answers_seen;    /* of the scheduler's queue */

    tbp_run_order order;
    tbp_simulator simulator;
    bool will_prime;

    TBP_VECTOR(tbp_tracked_job *) line; /* to run here, longest first */
    size_t started, running;
    int lock;
};

/* Whether a job is done or under way, so that the folder is bound to its options. */
static inline bool tbp_runner_has_begun(const tbp_runner *runner)
{
    return tbp_runner_count(runner, TBP_JOB_DONE) || tbp_runner_is_busy(runner);
}

/* Saves the simulator's options and inputs in the folder. */
bool tbp_runner_keep_inputs(tbp_runner *runner, tbp_diag *diag);

#endif
