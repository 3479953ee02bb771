/*
 * Where jobs run: here, or on Slurm. Runners that share a scheduler share its limit, its arrays and
 * its questions to Slurm.
 */
#ifndef TBP_RUN_SCHEDULER_H
#define TBP_RUN_SCHEDULER_H

#include "core/base/memory.h"

typedef struct tbp_scheduler tbp_scheduler;

typedef struct {
    size_t most_at_once; /* 0 for one here, or for as many as Slurm likes */
    double time_limit;   /* of a job, in seconds; 0 for none */
    bool on_slurm;
    char *const *sbatch_options; /* ended by NULL; may be NULL */
} tbp_placement;

/* The runners' folders lie in `folder`. Close them before the scheduler. */
tbp_scheduler *tbp_scheduler_new(const char *folder, const tbp_placement *placement,
                                 tbp_diag *diag);
void tbp_scheduler_free(tbp_scheduler *scheduler);
TBP_DEFINE_AUTOPTR(tbp_scheduler, tbp_scheduler_free)

/* Whether more jobs could start here now. */
bool tbp_scheduler_has_room(const tbp_scheduler *scheduler);

/* Gives Slurm the waiting jobs, or as many as its limits allow. It may be called often. */
bool tbp_scheduler_submit(tbp_scheduler *scheduler, tbp_diag *diag);
/* Fails if Slurm has had no room for some. */
bool tbp_scheduler_check_submitted(const tbp_scheduler *scheduler, tbp_diag *diag);

void tbp_pause_between_polls(void);

/* As in "90s", "30m", "12h", "2d" or "1:30:00". */
bool tbp_parse_time_limit(const char *text, double *seconds, tbp_diag *diag);

#endif
