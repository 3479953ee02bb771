#include "core/sampling/auto/forecast.h"

#include "core/profile/calls.h"
#include "core/sampling/auto/constants.h"
#include "core/sampling/layout.h"
#include "core/trace/instruction.h"

typedef struct {
    double computing, memory;
} cycles;

static double value_or(const tbp_study *study, size_t launch, tbp_column column, uint64_t fallback)
{
    return (double)tbp_known_or(tbp_value(study->profile, launch, column), fallback);
}

static double waves_of(const tbp_study *study, size_t launch)
{
    return ceil(fmax(value_or(study, launch, TBP_BLOCKS, 1), 1) /
                (double)tbp_launch_occupancy(study->profile, launch, &study->gpu).epoch_blocks);
}

static double block_variation(const tbp_study *study, size_t launch)
{
    return fmax(tbp_feature_value(study->profile, launch, TBP_FEATURE_BLOCK_VARIATION), 0);
}

bool tbp_is_irregular(const tbp_study *study, size_t launch)
{
    return block_variation(study, launch) > UNLIKE;
}

/* Where the counts follow the data, so do things that no count shows. */
static bool follows_data(const tbp_study *study, size_t launch)
{
    return tbp_group_of(study, launch)->tree.leaf_count > 1 && block_variation(study, launch) > 0;
}

/* The time that the SMs are busy, plus that of one warp for each wave. */
static cycles time_of(const tbp_study *study, size_t launch, double insts, double requests,
                      double blocks, double waves)
{
    double sms = (double)study->gpu.limits[TBP_GPU_SMS];
    double threads = (double)tbp_known_or(tbp_threads_per_block(study->profile, launch), 0);
    double warps = blocks * ceil(threads / (double)study->gpu.limits[TBP_GPU_WARP_SIZE]);
    double per_warp = warps > 0 ? waves / warps : 0;
    return (cycles){waves + insts * (ISSUE_CYCLES / sms + INST_LATENCY * per_warp),
                    requests * (SECTOR_CYCLES / sms + SECTOR_LATENCY * per_warp)};
}

static cycles launch_time(const tbp_study *study, size_t launch)
{
    return time_of(study, launch, value_or(study, launch, TBP_WARP_INSTS, 0),
                   value_or(study, launch, TBP_MEM_REQUESTS, 0),
                   value_or(study, launch, TBP_BLOCKS, 0), waves_of(study, launch));
}

static float trait(double sensitivity, double value)
{
    return (float)(sensitivity * log(value));
}

static float memory_trait(double insts, double requests)
{
    return trait(MEMORY_SENSITIVITY, MEMORY_FLOOR + requests / (insts + 1));
}

static void add_launch_traits(tbp_unit *unit, const tbp_study *study, size_t launch)
{
    double insts = value_or(study, launch, TBP_WARP_INSTS, 0);
    double blocks = fmax(value_or(study, launch, TBP_BLOCKS, 1), 1);
    double drift = follows_data(study, launch) ? DATA_SWING : DRIFT;

    float *at = unit->traits.at;
    at[TBP_TRAIT_SIZE] = trait(SIZE_SENSITIVITY, unit->size);
    at[TBP_TRAIT_BLOCKS] = trait(SIZE_SENSITIVITY, blocks);
    at[TBP_TRAIT_BLOCK_WORK] = trait(LAUNCH_WORK_SENSITIVITY, 1 + insts / blocks);
    at[TBP_TRAIT_MEMORY] = memory_trait(insts, value_or(study, launch, TBP_MEM_REQUESTS, 0));
    at[TBP_TRAIT_VARIATION] = trait(VARIATION_SENSITIVITY, 1 + block_variation(study, launch));
    at[TBP_TRAIT_POSITION] = (float)(drift * (double)launch / (double)study->profile->launch_count);
    at[TBP_TRAIT_EARLY] = tbp_place_of(study, launch) ? 0 : (float)DRIFT;
}

static double epoch_noise(const tbp_study *study, bool blocks_differ)
{
    return tbp_expects_priming(study) && !blocks_differ ? IN_STEP_NOISE : EPOCH_NOISE;
}

tbp_unit tbp_forecast_launch(const tbp_study *study, size_t launch)
{
    tbp_unit unit = {.id = launch};
    if (study->work_unit == TBP_WORK_WARP_INSTS) {
        cycles time = launch_time(study, launch);
        unit.size = time.computing + time.memory;
        bool is_unseen = follows_data(study, launch) && !tbp_expects_priming(study);
        double waves = waves_of(study, launch), per_wave = is_unseen ? DATA_SWING : WAVE_NOISE;
        if (waves >= LEAST_EPOCHS)
            per_wave = fmax(per_wave, epoch_noise(study, tbp_is_irregular(study, launch)));
        unit.noise = (float)(LAUNCH_NOISE + per_wave / sqrt(waves));
    } else {
        unit.size = fmax((double)tbp_work(study, launch), 1);
        unit.noise = (float)BLIND_NOISE;
    }

    add_launch_traits(&unit, study, launch);
    return unit;
}

static tbp_unit forecast_timed_launch(const tbp_study *study, size_t launch, tbp_timed_work work,
                                      bool is_thorough)
{
    /* With more kinds than strata, most are not drawn, and each differs from its stand-in. */
    double unlikeness = work.kinds > MOST_STRATA ? 1 : fmin(work.variation / FULL_VARIATION, 1);
    tbp_unit unit = {.id = launch, .size = work.work_ns};
    if (is_thorough || work.counts_differ) {
        unlikeness = 1;
        unit.size = work.measured_ns;
        unit.noise = (float)hypot(WAVE_NOISE, TBP_CLOCK_JITTER_NS / unit.size);
    } else {
        unit.tiebreak = (float)work.measured_ns;
        unit.noise = (float)fmax(hypot(LAUNCH_NOISE, work.error), unlikeness * WAVE_NOISE);
        double unevenness = fmax(WAVE_NOISE, fabs(work.measured_ns / work.work_ns - 1));
        unit.reserve = (float)sqrt(fmax(pow(unevenness, 2) - pow(unit.noise, 2), 0));
    }
    add_launch_traits(&unit, study, launch);

    /* Other input shapes are other work, and only work that follows its data drifts. */
    unit.traits.at[TBP_TRAIT_BLOCK_WORK] += trait(OPERATOR_SENSITIVITY, 1 + work.variant);
    unit.traits.at[TBP_TRAIT_POSITION] *= (float)unlikeness;
    return unit;
}

tbp_unit tbp_forecast_unit(const tbp_study *study, const tbp_timed_works *timed, size_t launch,
                           bool is_thorough)
{
    return tbp_is_timed(timed, launch)
               ? forecast_timed_launch(study, launch, tbp_timed_work_of(timed, launch), is_thorough)
               : tbp_forecast_launch(study, launch);
}

/* Durations include it already. */
double tbp_forecast_idle(const tbp_study *study, size_t launches)
{
    uint64_t latency = tbp_known_or(study->gpu.limits[TBP_GPU_LAUNCH_LATENCY], 0);
    return study->work_unit == TBP_WORK_WARP_INSTS ? (double)launches * (double)latency : 0;
}

static double fading(double share, double epochs)
{
    return share * exp(-fmax(epochs, 0) / FADING_EPOCHS);
}

tbp_unit tbp_forecast_window(const tbp_study *study, size_t launch, const tbp_epochs *epochs,
                             tbp_range window)
{
    double insts = 0, requests = 0, variation = 0, count = (double)tbp_range_size(window);
    for (size_t epoch = window.first; epoch <= window.last; epoch++) {
        insts += (double)epochs->items[epoch].warp_insts;
        requests += (double)epochs->items[epoch].mem_requests;
        variation += epochs->items[epoch].variation / count;
    }

    double slots = (double)epochs->epoch_blocks;
    cycles time = time_of(study, launch, insts, requests, count * slots, count);
    double epochs_after = floor((double)epochs->block_count / slots) - (double)window.last - 2;
    tbp_unit unit = {.id = window.first,
                     .size = time.computing + time.memory,
                     .noise = (float)hypot(epoch_noise(study, variation > UNLIKE) / sqrt(count),
                                           fading(EDGE, epochs_after))};

    float *at = unit.traits.at;
    at[TBP_TRAIT_BLOCK_WORK] = trait(WINDOW_WORK_SENSITIVITY, 1 + insts / (count * slots));
    at[TBP_TRAIT_MEMORY] = memory_trait(insts, requests);
    at[TBP_TRAIT_VARIATION] = trait(VARIATION_SENSITIVITY, 1 + variation);
    at[TBP_TRAIT_POSITION] = (float)(DRIFT * (double)window.first / (double)epochs->count);
    at[TBP_TRAIT_EARLY] = (float)(EDGE * exp(-(double)window.first / SETTLING_EPOCHS));
    return unit;
}

double tbp_forecast_least_slice(const tbp_study *study, size_t launch, double skipped)
{
    return pow(epoch_noise(study, tbp_is_irregular(study, launch)) * skipped, 2) +
           tbp_forecast_jumps(skipped);
}

/* If it is unknown, every request counts as a new sector. */
static double footprint_of(const tbp_study *study, size_t launch)
{
    return value_or(study, launch, TBP_FOOTPRINT,
                    tbp_known_or(tbp_value(study->profile, launch, TBP_MEM_REQUESTS), 0));
}

double tbp_forecast_cold_start(const tbp_study *study, size_t launch)
{
    if (!tbp_call_of(study->profile, launch))
        return 0;
    if (study->work_unit != TBP_WORK_WARP_INSTS)
        return COLD * FILLING_NS / fmax(value_or(study, launch, TBP_DURATION_NS, 0), FILLING_NS);

    cycles time = launch_time(study, launch);
    double all = time.computing + time.memory;
    double waiting =
        tbp_known(tbp_value(study->profile, launch, TBP_MEM_REQUESTS)) ? time.memory / all : 1;
    bool fills = tbp_known(tbp_value(study->profile, launch, TBP_FOOTPRINT)) &&
                 tbp_forecast_filling(study, launch) > 0;

    double l2_sectors = (double)study->gpu.limits[TBP_GPU_L2_BYTES] / TBP_SECTOR_BYTES;
    double held = l2_sectors / fmax(footprint_of(study, launch), fmax(l2_sectors, 1));
    return held * ((fills ? COLD_STREAM : COLD) * waiting + MISS_CYCLES / (MISS_CYCLES + all));
}

double tbp_forecast_start(const tbp_study *study, size_t launch)
{
    return tbp_expects_priming(study) ? PRIMED : tbp_forecast_cold_start(study, launch);
}

double tbp_forecast_filling(const tbp_study *study, size_t launch)
{
    bool is_bound =
        footprint_of(study, launch) >= DRAM_BOUND * value_or(study, launch, TBP_WARP_INSTS, 0);
    return is_bound ? tbp_requests_to_warm(study, launch) : 0;
}

double tbp_forecast_transient(size_t epochs_before, double filled)
{
    return pow(fading(OPENING, (double)epochs_before), 2) + pow(UNFILLED * fmax(1 - filled, 0), 2);
}

double tbp_forecast_after_jump(size_t epochs_since)
{
    return pow(fading(JUMP, (double)epochs_since), 2);
}

double tbp_forecast_jumps(double skipped)
{
    return pow(SKIPPING * skipped, 2);
}

double tbp_forecast_loop_cut(double share, const tbp_loop_cut *cuts, size_t count)
{
    double iterations = INFINITY;
    for (size_t i = 0; i < count; i++)
        iterations = fmin(iterations, (double)tbp_cut_iterations(&cuts[i]));
    return (1 - share) * hypot(LOOP_DRIFT, ITERATION_NOISE / sqrt(iterations));
}
