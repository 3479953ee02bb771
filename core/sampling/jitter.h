/*
 * Tells the work in a measured duration from the hardware's jitter, which a simulator does not
 * have.
 *
 * Launches are alike if they have one kernel, grid, block, shared memory and operator, and no jump
 * lies between their sorted durations. Where such launches still differ by more than jitter, they
 * are told apart by their place in a repeating sequence: their graph node, or the launch before.
 *
 * Like launches have durations d = w (1 + e), with work w and jitter e of variance s^2. If d varies
 * by v^2 > 2 s^2, most of that is work, and each keeps w = d. Otherwise all get their mean. Nothing
 * lies between, since the cheapest of nearly equal launches would be drawn, and stand for too
 * little. s is the profile's median v from one like launch to the next, as most kernels are regular
 * and jitter does not drift.
 */
#ifndef TBP_SAMPLING_JITTER_H
#define TBP_SAMPLING_JITTER_H

#include "core/profile/profile.h"

/* Of any duration, from the profiler's rounding to microseconds. */
#define TBP_CLOCK_JITTER_NS 250.0

typedef struct {
    double measured_ns, work_ns; /* above 0 */
    float error;                 /* of the work, as a share of it */
    float variation;             /* of the work among the launches like it */
    bool counts_differ; /* among those of its shape and operator, so its work follows its data */
    unsigned kinds;     /* the shapes and operators that its kernel has */
    unsigned variant;   /* numbers the operators that call its kernel with its shape, from 0 */
} tbp_timed_work;

/* Launches that are alike share an estimate. Zeroed, it has none. */
typedef struct {
    const tbp_profile *profile;
    double jitter;
    TBP_VECTOR(struct tbp_estimate) estimates;
    uint32_t *estimate_of; /* by launch, for those that have a duration */
    unsigned *kinds;       /* by kernel */
} tbp_timed_works;

/* Free them even after a failure. */
bool tbp_remove_jitter(const tbp_profile *profile, tbp_timed_works *works, tbp_diag *diag);
void tbp_timed_works_free(tbp_timed_works *works);

static inline bool tbp_is_timed(const tbp_timed_works *works, size_t launch)
{
    return works->profile && tbp_known(tbp_value(works->profile, launch, TBP_DURATION_NS));
}

/* For a launch that is timed. */
tbp_timed_work tbp_timed_work_of(const tbp_timed_works *works, size_t launch);

#endif
