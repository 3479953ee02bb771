/*
 * All that the automatic method assumes of a GPU before it is simulated. A poor forecast costs
 * samples, not truth: sizes matter only relative to each other, and results rescale the interval.
 */
#ifndef TBP_SAMPLING_AUTO_FORECAST_H
#define TBP_SAMPLING_AUTO_FORECAST_H

#include "core/profile/loops.h"
#include "core/sampling/auto/strata.h"
#include "core/sampling/jitter.h"
#include "core/sampling/study.h"

/* A launch's traits, in their order. */
typedef enum {
    TBP_TRAIT_SIZE,
    TBP_TRAIT_BLOCKS,
    TBP_TRAIT_BLOCK_WORK,
    TBP_TRAIT_MEMORY,
    TBP_TRAIT_VARIATION,
    TBP_TRAIT_POSITION,
    TBP_TRAIT_EARLY
} tbp_trait;

/* With traces, `simulate` primes L2, so no slice has to be long enough to fill it. */
static inline bool tbp_expects_priming(const tbp_study *study)
{
    return tbp_profile_is_traced(study->profile);
}

/* Whether its blocks differ in their work. */
bool tbp_is_irregular(const tbp_study *study, size_t launch);

/* For a launch that is studied. */
tbp_unit tbp_forecast_launch(const tbp_study *study, size_t launch);

/*
 * The same, but timed launches of the same work are expected to take the same
 * time, and the noise that a target may add is kept in reserve. A thorough plan draws each kind
 * many times, which averages jitter out, so it takes every measured difference for real.
 */
tbp_unit tbp_forecast_unit(const tbp_study *study, const tbp_timed_works *timed, size_t launch,
                           bool is_thorough);

/* The latency of so many launches, which is part of the total and in no doubt. */
double tbp_forecast_idle(const tbp_study *study, size_t launches);

/* For some whole epochs of a launch. Its id is the first of them. */
tbp_unit tbp_forecast_window(const tbp_study *study, size_t launch, const tbp_epochs *epochs,
                             tbp_range window);

/* How much a launch's time may change when it starts with a cold L2, as a share of it. */
double tbp_forecast_cold_start(const tbp_study *study, size_t launch);

/* The same as it is expected to be simulated: primed, or else cold. */
double tbp_forecast_start(const tbp_study *study, size_t launch);

/* How many memory requests a cold slice must make before it runs at its steady rate; may be 0. */
double tbp_forecast_filling(const tbp_study *study, size_t launch);

/* The variance of a window's rate after this many epochs and this share of the filling. */
double tbp_forecast_transient(size_t epochs_before, double filled);

/* The variance of its rate this many epochs after a jump over skipped blocks. */
double tbp_forecast_after_jump(size_t epochs_since);

/* The variance, relative to a launch's time, that comes of jumping over a share of it. */
double tbp_forecast_jumps(double skipped);

/* The deviation, relative to a launch's time, when its loops keep this share. */
double tbp_forecast_loop_cut(double share, const tbp_loop_cut *cuts, size_t count);

/* The variance of jumping, with the sampling error of the shortest slice. */
double tbp_forecast_least_slice(const tbp_study *study, size_t launch, double skipped);

#endif
