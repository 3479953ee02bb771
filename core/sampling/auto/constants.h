/*
 * Every constant of the default method, beside the equation that it is in. They only decide where
 * the sample goes and what error is expected: the results set the estimate and rescale the
 * interval. Those of timing jitter are in jitter.c.
 */
#ifndef TBP_SAMPLING_AUTO_CONSTANTS_H
#define TBP_SAMPLING_AUTO_CONSTANTS_H

/*
 * A unit is a launch or a window. Its size is its expected cycles, from its warp instructions I and
 * sectors R, on S SMs with W warps in a wave:
 *
 *     size = (ISSUE_CYCLES I + SECTOR_CYCLES R) / S + (INST_LATENCY I + SECTOR_LATENCY R) / W
 */
#define ISSUE_CYCLES 0.5
#define SECTOR_CYCLES 3.0
#define INST_LATENCY 10.0
#define SECTOR_LATENCY 20.0

/*
 * Its rate, true time over size, is a Gaussian process over its traits. Two units a distance d
 * apart differ by a smooth trend (Matern 3/2) and by steps that no trait explains, with the
 * variance
 *
 *     2 TREND_REACH^2 (1 - (1 + d / TREND_REACH) exp(-d / TREND_REACH))
 *         + ROUGHNESS ROUGH_REACH (1 - exp(-d / ROUGH_REACH))
 */
#define TREND_REACH 0.6
#define ROUGHNESS 0.04
#define ROUGH_REACH 0.2

/*
 * Most traits are a sensitivity times a logarithm: of the size and the blocks, of the instructions
 * in a block, of MEMORY_FLOOR + R / I, of 1 + the blocks' variation, and of the operator's number.
 */
#define SIZE_SENSITIVITY 0.1
#define LAUNCH_WORK_SENSITIVITY 0.15
#define WINDOW_WORK_SENSITIVITY 0.3
#define MEMORY_SENSITIVITY 0.4
#define MEMORY_FLOOR 0.05
#define VARIATION_SENSITIVITY 0.2
#define OPERATOR_SENSITIVITY 0.015

/*
 * The others are of position. Rates drift by DRIFT from start to end, and a kernel's first launch
 * stands DRIFT apart. A window e epochs from the start of its launch stands EDGE exp(-e /
 * SETTLING_EPOCHS) apart.
 */
#define DRIFT 0.02
#define EDGE 0.1
#define SETTLING_EPOCHS 16.0

/*
 * Like units still differ, with a deviation of LAUNCH_NOISE + WAVE_NOISE / sqrt(waves) for a
 * launch, and EPOCH_NOISE / sqrt(epochs) for a window. Like blocks fall into step and out of it, in
 * the simulator and the cache model at other times, so with traces IN_STEP_NOISE replaces both, in
 * a launch of LEAST_EPOCHS or more. Launches that have only durations differ by WAVE_NOISE, or by
 * less if their work varies by less than FULL_VARIATION; those with only a shape differ by
 * BLIND_NOISE.
 */
#define LAUNCH_NOISE 0.005
#define WAVE_NOISE 0.04
#define EPOCH_NOISE 0.03
#define IN_STEP_NOISE 0.06
#define FULL_VARIATION 0.2
#define BLIND_NOISE 0.3

/*
 * Where a kernel's counts follow its data, so does its longest chain of dependent steps, which no
 * count shows. This then takes the place of DRIFT, and of WAVE_NOISE if there are no traces to
 * model.
 */
#define DATA_SWING 0.25

/*
 * A disturbance fades as exp(-e / FADING_EPOCHS) over e epochs. A window's rate is off by OPENING
 * at the start of a slice, where blocks run in step, by JUMP after skipped blocks, and by EDGE
 * where the GPU drains. Without priming it is off by UNFILLED until L2 has filled. SKIPPING of the
 * skipped time is in doubt however many windows there are.
 */
#define FADING_EPOCHS 2.0
#define OPENING 0.3
#define JUMP 0.08
#define UNFILLED 0.4
#define SKIPPING 0.01

/*
 * Blocks or epochs are unlike if their counts vary by more than UNLIKE. A region that is STRETCH of
 * its launch or more gets a window of its own. L2's filling matters to a launch with more new
 * sectors an instruction than DRAM_BOUND.
 */
#define UNLIKE 0.1
#define STRETCH 0.1
#define DRAM_BOUND 0.15

/*
 * Unprimed, a launch that L2 could hold is off by COLD of the time that it waits for memory, or by
 * COLD_STREAM if it fills L2, and by one wait of MISS_CYCLES. DRAM fills any L2 in about
 * FILLING_NS. Primed, it is off by PRIMED.
 */
#define COLD 0.04
#define COLD_STREAM 0.15
#define MISS_CYCLES 100.0
#define FILLING_NS 5000.0
#define PRIMED 0.005

/*
 * The rate of n iterations differs from that of the skipped ones by ITERATION_NOISE / sqrt(n), and
 * by LOOP_DRIFT however many there are. All launches of a kernel err alike in this. A cut pays if
 * it leaves MOST_KEPT or less, of a launch of LEAST_LOOPING_INSTS and a loop of LEAST_TRIPS or
 * more.
 */
#define ITERATION_NOISE 0.12
#define LOOP_DRIFT 0.02
#define MOST_KEPT 0.5
#define LEAST_LOOPING_INSTS 100000
enum { LEAST_ITERATIONS = 16, LEAST_TRIPS = 64 };

/*
 * Two keep tiny jobs from abounding. Starting a slice costs SLICE_COST of the mean launch. Past
 * half the budget, spending stops when 1% more sample would take less than LEAST_RETURN% off the
 * variance.
 */
#define SLICE_COST 0.02
#define LEAST_RETURN 0.05

/*
 * In percent. Without an aim, sampling stops at a half-width of DEFAULT_WIDTH or at DEFAULT_BUDGET,
 * or TRACED_BUDGET where the cache model will help; with a budget, at FINEST_WIDTH. No plan is
 * wider than its WORKABLE width. Durations say less of another GPU than counts do. A default plan
 * with traces, or of what to trace, is held closer: a launch that was not traced cannot be added.
 */
#define DEFAULT_BUDGET 20.0
#define TRACED_BUDGET 12.0
#define DEFAULT_WIDTH 1.0
#define FINEST_WIDTH 0.1
#define WORKABLE_FOR_TRACES 3.0
#define WORKABLE_ON_COUNTS 5.0
#define WORKABLE_ON_A_BUDGET 6.0
#define WORKABLE_OTHERWISE 12.0

/* Sampling error of this share of the error that no sample removes widens the interval by 12%. */
#define NEGLIGIBLE 0.5

/* For a kernel's launches; a launch's windows fall into half as many. */
enum { MOST_STRATA = 96 };

/* A slice opens with so many epochs, has windows of so many, and is at least so long. */
enum { OPENING_EPOCHS = 2, WINDOW_EPOCHS = 2, LEAST_EPOCHS = 7 };

#endif
