/*
 * Every constant of the intervals that results alone cannot give. Each deviation is a standard one,
 * as a share of the amount that it names.
 */
#ifndef TBP_ESTIMATE_ALLOWANCES_H
#define TBP_ESTIMATE_ALLOWANCES_H

/* The plan's expectation weighs as so many comparisons of like slices, and has so many degrees of
 * freedom. */
#define TBP_PRIOR_COMPARISONS 4.0
#define TBP_PRIOR_FREEDOM 10.0

/* The error expected of a launch's speed-up, over that of its cycles. */
#define TBP_PAIRING 0.7

/* What was not simulated differs between configurations by at most so many times what was. */
#define TBP_UNSEEN_DIFFERENCE 2.0

/*
 * Of an epoch's time, against the cache model's (calibration.h). Its white noise and its lasting
 * noise are each EPOCH_MISFIT, and PERSISTENCE of the latter carries over to the next epoch. The
 * start of a run is off by EDGE_MISFIT, which fades over SETTLING epochs, and so is the wait for
 * its last blocks. WORK_MISFIT of the time may follow the instructions instead.
 */
#define TBP_EPOCH_MISFIT 0.04
#define TBP_PERSISTENCE 0.75
#define TBP_EDGE_MISFIT 0.15
#define TBP_SETTLING 3.0
#define TBP_WORK_MISFIT 0.5

/* The model's clock is left out if instructions alone leave this share of its residual, or less. */
#define TBP_PLAINLY_BETTER 0.1

/*
 * Of the time of a launch whose loops are cut (loop_fit.h), beyond what the plan expects: these
 * multiples of its signs, and of the corrections for its start and by the model. The model's beyond
 * USUAL_CORRECTION is as often an accident of its own, and is halved unless uneven work explains
 * it.
 */
#define TBP_CROWDING_ERROR 1.0
#define TBP_DRIFT_ERROR 0.5
#define TBP_TRAFFIC_ERROR 0.5
#define TBP_UNLIKENESS_ERROR 0.5
#define TBP_LOOP_CORRECTION_ERROR 0.25
#define TBP_USUAL_CORRECTION 0.1

/* The same, if its log has no progress curve, and if there is no model. */
#define TBP_UNWATCHED_ERROR 0.1
#define TBP_UNMODELLED_ERROR 0.35

/* A rate is level while it changes by less than LEVEL, and a cut unsettled from a sign of
 * UNSETTLED. */
#define TBP_LEVEL 0.05
#define TBP_UNSETTLED 0.1

/* A primed launch still meets a fresh simulator: so many cycles, but at most this share of it. */
#define TBP_FRESH_CYCLES 75.0
#define TBP_FRESH_SHARE 0.015

/*
 * Nor does it take the same course as in the full run, since the least change in the order of
 * requests grows. That is this share of a launch of one wave, and evens out over more.
 */
#define TBP_OTHER_COURSE 0.06

/* Of a count outside the slices by the cache model, and of any correction of one by the other. */
#define TBP_MODEL_ERROR 0.01
#define TBP_CORRECTION_ERROR 0.5

/*
 * Of the misses, and of the reads among them, that one more way would have spared. They hang on the
 * exact order of accesses, and no slice can check them, as it is primed by the model's order.
 */
#define TBP_NARROW_MISS_ERROR 0.03
#define TBP_NARROW_READ_ERROR 0.15

/* Of a count outside the slices, if it is only taken to grow with instructions or another count. */
#define TBP_PROPORTION_ERROR 0.1

/* Of the L2 misses and DRAM traffic of a launch whose loops are cut, which rest on the model alone.
 */
#define TBP_LOOP_COUNT_ERROR 0.03

/* The floor k of a modelled count, as a share of the accesses to its cache. */
#define TBP_COUNT_FLOOR 0.05

/* Slices that disagree with the model by more than this share get a warning. */
#define TBP_NOTABLE_DISAGREEMENT 0.1

#endif
