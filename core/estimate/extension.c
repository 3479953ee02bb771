#include "core/estimate/extension.h"

#include "core/estimate/schedule.h"

#include <inttypes.h>

static const double SETTLED_PERCENT = 10;

typedef struct {
    double cycles, insts, blocks;
} measurement;

/* `blocks` is whole epochs, all simulated. */
static measurement measure(const tbp_slice *slice, const tbp_timing *result, tbp_range blocks)
{
    measurement sum = {.blocks = (double)tbp_range_size(blocks)};
    for (uint64_t block = blocks.first; block <= blocks.last; block++)
        sum.cycles += tbp_block_cycles(tbp_timing_block(result, block));
    uint64_t last_epoch = blocks.last / slice->epoch_blocks;
    for (uint64_t epoch = blocks.first / slice->epoch_blocks; epoch <= last_epoch; epoch++)
        sum.insts += (double)slice->epoch_insts.items[epoch];
    return sum;
}

static double predict(const tbp_slice *slice, measurement rate, uint64_t block)
{
    if (rate.insts < 1)
        return rate.cycles / rate.blocks;
    uint64_t epoch = block / slice->epoch_blocks;
    uint64_t size =
        TBP_MIN(slice->epoch_blocks, slice->launch_blocks - epoch * slice->epoch_blocks);
    return rate.cycles / rate.insts * (double)slice->epoch_insts.items[epoch] / (double)size;
}

/* How much the IPC of the last measured epoch differs from that of the one before. */
static double change_percent(const tbp_slice *slice, const tbp_timing *result, tbp_range measured)
{
    uint64_t size = slice->epoch_blocks, last = measured.last + 1 - size;
    if (tbp_range_size(measured) < 2 * size)
        return 0;

    measurement before = measure(slice, result, (tbp_range){last - size, last - 1});
    measurement after = measure(slice, result, (tbp_range){last, measured.last});
    double earlier = before.insts * after.cycles, later = after.insts * before.cycles;
    if (earlier == later)
        return 0;
    return earlier > 0 ? 100 * (later - earlier) / earlier : 100;
}

typedef struct {
    const tbp_slice *slice;
    const tbp_timing *result;
    tbp_schedule launch;
    uint64_t next_block;
} rebuild;

/* Schedules the blocks before `end`, and returns the time of those that were predicted. */
static double schedule_until(rebuild *run, uint64_t end, measurement rate)
{
    double predicted = 0;
    for (; run->next_block < end; run->next_block++) {
        const tbp_block_time *time = tbp_timing_block(run->result, run->next_block);
        double duration =
            time ? tbp_block_cycles(time) : predict(run->slice, rate, run->next_block);
        tbp_schedule_add(&run->launch, duration);
        predicted += time ? 0 : duration;
    }
    return predicted;
}

/* The windows give the skipped blocks' time, which is shared out by their instructions. */
static bool schedule_by_windows(rebuild *run, double **window_cycles, tbp_diag *diag)
{
    const tbp_slice *slice = run->slice;
    measurement skipped = {.blocks = (double)(slice->launch_blocks - tbp_slice_block_count(slice))};
    for (size_t epoch = 0; epoch < slice->epoch_insts.count; epoch++)
        skipped.insts += (double)slice->epoch_insts.items[epoch];
    for (size_t i = 0; i < slice->blocks.count; i++)
        skipped.insts -= tbp_slice_insts_of(slice, slice->blocks.items[i]);
    *window_cycles = tbp_alloc(slice->windows.count, sizeof(double), diag);
    for (size_t i = 0; *window_cycles && i < slice->windows.count; i++) {
        double cycles = measure(slice, run->result, slice->windows.items[i].blocks).cycles;
        skipped.cycles += slice->windows.items[i].weight * cycles;
        (*window_cycles)[i] = cycles / (double)run->launch.slot_count;
    }
    schedule_until(run, slice->launch_blocks, skipped);
    return *window_cycles != NULL;
}

static bool schedule_launch(rebuild *run, size_t index, tbp_projection *projection, tbp_diag *diag)
{
    const tbp_slice *slice = run->slice;
    if (slice->windows.count)
        return schedule_by_windows(run, &projection->window_cycles[index], diag);

    for (size_t i = 0; i < slice->regions.count; i++) {
        const tbp_plan_region *region = &slice->regions.items[i];
        if (!region->sampled)
            continue;
        double predicted = schedule_until(run, region->blocks.last + 1,
                                          measure(slice, run->result, region->measured));
        tbp_unsettled found = {index, i, change_percent(slice, run->result, region->measured),
                               slice->weight * predicted / (double)run->launch.slot_count};
        if (predicted > 0 && fabs(found.change_percent) >= SETTLED_PERCENT &&
            !TBP_PUSH(&projection->unsettled, found, diag))
            return false;
    }
    schedule_until(run, slice->launch_blocks, (measurement){0});
    return true;
}

static void schedule_slice(const tbp_slice *slice, const tbp_timing *result, tbp_schedule *schedule)
{
    for (size_t i = 0; result->is_widened && i < result->blocks.count; i++)
        tbp_schedule_add(schedule, tbp_block_cycles(&result->blocks.items[i]));
    for (size_t i = 0; !result->is_widened && i < slice->blocks.count; i++) {
        tbp_range range = slice->blocks.items[i];
        for (uint64_t block = range.first; block <= range.last; block++)
            tbp_schedule_add(schedule, tbp_block_cycles(tbp_timing_block(result, block)));
    }
}

static bool add_skipped_time(const tbp_slice *slice, const tbp_timing *result,
                             const tbp_covariates *model, size_t index, tbp_projection *projection,
                             tbp_diag *diag)
{
    rebuild run = {.slice = slice, .result = result};
    TBP_AUTO(tbp_schedule) alone = {0};
    size_t slots;
    bool ok = tbp_timing_concurrency(result, &slots, diag) &&
              tbp_schedule_init(&run.launch, slots, diag) &&
              tbp_schedule_init(&alone, slots, diag) &&
              schedule_launch(&run, index, projection, diag);
    if (ok) {
        schedule_slice(slice, result, &alone);
        tbp_calibration *fit = &projection->calibrations[index];
        if (model && !slice->loops && slots == slice->epoch_blocks && !result->is_widened)
            *fit = tbp_calibrate(slice, result, &model->slices[index]);
        projection->launch_cycles[index] +=
            fit->freedom > 0 ? fit->cycles : run.launch.end - alone.end;
    }

    if (ok && slots != slice->epoch_blocks && alone.end > 0)
        tbp_warn(diag,
                 "slice %zu ran %zu blocks at a time, but was planned for %" PRIu64
                 "; plan again with the simulated GPU as --gpu",
                 index, slots, slice->epoch_blocks);
    tbp_schedule_free(&run.launch);
    return ok;
}

static bool add_skipped_iterations(const tbp_slice *slice, const tbp_timings *results,
                                   const tbp_covariates *model, size_t index,
                                   tbp_projection *projection, tbp_diag *diag)
{
    double *cycles = &projection->launch_cycles[index];
    tbp_loop_fit fit =
        tbp_fit_loops(slice, results, index, model ? &model->slices[index] : NULL, *cycles);
    projection->loop_fits[index] = fit;
    *cycles = fmin((double)results->latency.per_launch, *cycles) + fit.cycles;
    for (size_t i = 0; i < slice->windows.count; i++)
        projection->window_cycles[index][i] /= fit.share;

    const char *doubt = tbp_loop_fit_doubt(&fit);
    if (doubt)
        tbp_warn(diag,
                 "the loop cut of launch %" PRIu64
                 " has not settled: %s. The interval allows for that; "
                 "`project --refine` and `simulate --until-error` lengthen the cut",
                 slice->launch, doubt);
    return TBP_PUSH(&projection->loop_cuts, index, diag);
}

bool tbp_extend_slice(const tbp_plan *plan, const tbp_timings *results, const tbp_covariates *model,
                      size_t index, tbp_projection *projection, tbp_diag *diag)
{
    const tbp_slice *slice = &plan->slices.items[index];
    const tbp_timing *result = &results->items[index];
    projection->launch_cycles[index] = (double)tbp_timing_cycles(result);
    if (slice->blocks.count && !add_skipped_time(slice, result, model, index, projection, diag))
        return false;
    if (slice->loops && !add_skipped_iterations(slice, results, model, index, projection, diag))
        return false;
    if (slice->blocks.count)
        projection->launch_cycles[index] += (double)results->latency.per_block *
                                            (double)(slice->launch_blocks - result->blocks.count);

    projection->busy_cycles[index] =
        fmax(projection->launch_cycles[index] - (double)results->latency.per_launch, 0);
    return true;
}
