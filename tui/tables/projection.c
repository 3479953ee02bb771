#include "tui/tables/projection.h"

#include "core/estimate/interval.h"
#include "tui/tables/tables.h"

void projected_free(projected *answer)
{
    tbp_projection_free(&answer->projection);
    for (size_t i = 0; i < answer->variants.count; i++)
        tbp_projection_free(&answer->variants.items[i]);
    free(answer->variants.items);
    phase_cycles_free(&answer->by_phase);
}

static cell ratio_cell(double amount, double base)
{
    return real_cell(base > 0 ? amount / base : NAN);
}

static cell error_cell(double projected_value, double actual)
{
    return real_cell(tbp_error_percent(projected_value, actual));
}

enum {
    CYCLES,
    LOW,
    HIGH,
    THREAD_IPC,
    WARP_IPC,
    BUSY_CYCLES,
    BUSY_THREAD_IPC,
    BUSY_WARP_IPC,
    THREAD_INSTS,
    WARP_INSTS,
    SAMPLE,
    LEFT_OUT,
    ACTUAL,
    ERROR,
    BUSY_ERROR,
    VARIANT,
    SPEEDUP,
    SPEEDUP_LOW,
    SPEEDUP_HIGH,
    COMMUNICATION,
    TIMELINE,
    TIMELINE_SPEEDUP,
    TIMELINE_CLOCK,
};

static const column program_columns[] = {
    [CYCLES] = {"cycles", "cycles", AS_CYCLES, 0},
    [LOW] = {"cycles_low", "95% low", AS_CYCLES, 1},
    [HIGH] = {"cycles_high", "95% high", AS_CYCLES, 1},
    [THREAD_IPC] = {"thread_ipc", "thread IPC", AS_REAL, 0},
    [WARP_IPC] = {"warp_ipc", "warp IPC", AS_REAL, 0},
    [BUSY_CYCLES] = {"cycles_without_latency", "cycles less launch latency", AS_CYCLES, 1},
    [BUSY_THREAD_IPC] = {"thread_ipc_without_latency", "thread IPC less latency", AS_REAL, 2},
    [BUSY_WARP_IPC] = {"warp_ipc_without_latency", "warp IPC less latency", AS_REAL, 2},
    [THREAD_INSTS] = {"thread_insts", "thread instructions", AS_COUNT, 1},
    [WARP_INSTS] = {"warp_insts", "warp instructions", AS_COUNT, 1},
    [SAMPLE] = {"sample_pct", "work simulated", AS_PERCENT, 0},
    [LEFT_OUT] = {"left_out_pct", "work left out", AS_PERCENT, 0},
    [ACTUAL] = {"true_cycles", "cycles of the full run", AS_CYCLES, 1},
    [ERROR] = {"error_pct", "error", AS_ERROR, 1},
    [BUSY_ERROR] = {"error_without_latency_pct", "error less latency", AS_ERROR, 2},
    [VARIANT] = {"variant_cycles", "cycles of the variant", AS_CYCLES, 1},
    [SPEEDUP] = {"speedup", "speed-up of the variant", AS_REAL, 1},
    [SPEEDUP_LOW] = {"speedup_low", "speed-up, 95% low", AS_REAL, 1},
    [SPEEDUP_HIGH] = {"speedup_high", "speed-up, 95% high", AS_REAL, 1},
    [COMMUNICATION] = {"communication_ns", "communication, as profiled", AS_NANOSECONDS, 1},
    [TIMELINE] = {"timeline_cycles", "cycles on the timeline", AS_CYCLES, 1},
    [TIMELINE_SPEEDUP] = {"timeline_speedup", "speed-up in time, on the timeline", AS_REAL, 1},
    [TIMELINE_CLOCK] = {"timeline_clock_ghz", NULL, AS_REAL, 1},
};

static cell get_program(const void *data, size_t row, int index)
{
    (void)row;
    const projected *source = data;
    const tbp_plan *plan = source->plan;
    const tbp_projection *all = &source->projection;
    double busy = all->cycles - all->activity.latency_cycles;
    double actual = source->has_actual ? source->actual.cycles : NAN;
    const tbp_projection *variant = source->variants.count ? source->variants.items : NULL;
    tbp_bounded speedup = {NAN, NAN, NAN};
    if (variant && index >= SPEEDUP)
        speedup = tbp_speedup(plan, all, variant);

    const tbp_breakdown *laid = &source->by_phase.baseline;
    double timeline = laid->phase_cycles ? laid->timeline_cycles : NAN;
    const cell cells[] = {
        [CYCLES] = real_cell(all->cycles),
        [LOW] = real_cell(all->cycles_low),
        [HIGH] = real_cell(all->cycles_high),
        [THREAD_IPC] = real_cell(tbp_ipc(tbp_real(all->thread_insts), all->cycles)),
        [WARP_IPC] = real_cell(tbp_ipc(tbp_real(all->warp_insts), all->cycles)),
        [BUSY_CYCLES] = real_cell(busy),
        [BUSY_THREAD_IPC] = real_cell(tbp_ipc(tbp_real(all->thread_insts), busy)),
        [BUSY_WARP_IPC] = real_cell(tbp_ipc(tbp_real(all->warp_insts), busy)),
        [THREAD_INSTS] = count_cell(all->thread_insts),
        [WARP_INSTS] = count_cell(all->warp_insts),
        [SAMPLE] = real_cell(all->sample_percent),
        [LEFT_OUT] = real_cell(100 * (double)plan->left_out_work /
                               ((double)plan->work + (double)plan->left_out_work)),
        [ACTUAL] = real_cell(actual),
        [ERROR] = error_cell(all->cycles, actual),
        [BUSY_ERROR] = error_cell(busy, actual - source->actual.activity.latency_cycles),
        [VARIANT] = real_cell(variant ? variant->cycles : NAN),
        [SPEEDUP] = real_cell(speedup.value),
        [SPEEDUP_LOW] = real_cell(speedup.low),
        [SPEEDUP_HIGH] = real_cell(speedup.high),
        [COMMUNICATION] = count_cell(plan->communication.launches ? plan->communication.duration_ns
                                                                  : TBP_UNKNOWN),
        [TIMELINE] = real_cell(timeline),
        [TIMELINE_SPEEDUP] = real_cell(tbp_timeline_speedup(laid, &source->by_phase.variant)),
        [TIMELINE_CLOCK] = real_cell(isnan(timeline) ? NAN : laid->clock_ghz),
    };
    return cells[index];
}

table program_table(const projected *source)
{
    static const table_kind kind = {"program", program_columns, TBP_COUNT_OF(program_columns),
                                    get_program};
    return (table){&kind, source, 1, NULL};
}

static const column kernel_columns[] = {
    {"kernel", "kernel", AS_NAME, 0},
    {"launches", "launches", AS_COUNT, 2},
    {"cycles", "cycles", AS_CYCLES, 0},
    {"share_pct", "share", AS_PERCENT, 1},
    {"thread_ipc", "thread IPC", AS_REAL, 3},
    {"warp_ipc", "warp IPC", AS_REAL, 3},
    {"cycles_without_latency", "less latency", AS_CYCLES, 4},
    {"thread_ipc_without_latency", NULL, AS_REAL, 5},
    {"warp_ipc_without_latency", NULL, AS_REAL, 5},
    {"speedup", "speed-up", AS_REAL, 2},
};

static cell get_kernel(const void *data, size_t row, int index)
{
    const projected *source = data;
    const tbp_plan_kernel *kernel = &source->plan->kernels.items[row];
    double cycles = kernel->mixed ? NAN : source->projection.kernel_cycles[row];
    const tbp_activity *activity = &source->projection.kernel_activity[row];
    double busy = cycles - activity->latency_cycles;
    double thread_insts = activity->counters[TBP_COUNTER_THREAD_INSTS];
    double warp_insts = activity->counters[TBP_COUNTER_WARP_INSTS];
    const cell numbers[] = {
        count_cell(kernel->launches),
        real_cell(cycles),
        real_cell(100 * cycles / source->projection.cycles),
        real_cell(tbp_ipc(thread_insts, cycles)),
        real_cell(tbp_ipc(warp_insts, cycles)),
        real_cell(busy),
        real_cell(tbp_ipc(thread_insts, busy)),
        real_cell(tbp_ipc(warp_insts, busy)),
        ratio_cell(cycles,
                   source->variants.count ? source->variants.items[0].kernel_cycles[row] : NAN),
    };
    return index ? numbers[index - 1] : kernel_name_cell(kernel->name);
}

table projected_kernels_table(const projected *source)
{
    static const table_kind kind = {"kernels", kernel_columns, TBP_COUNT_OF(kernel_columns),
                                    get_kernel};
    return (table){&kind, source, source->plan->kernels.count, NULL};
}

static const column unsettled_columns[] = {
    {"slice", "slice", AS_ID, 0},
    {"launch", "launch", AS_ID, 0},
    {"region", "region", AS_TEXT, 0},
    {"first_block", "first block", AS_ID, 1},
    {"last_block", "last block", AS_ID, 1},
    {"ipc_change_pct", "IPC change", AS_ERROR, 0},
    {"share_pct", "share of cycles", AS_PERCENT, 0},
};

static cell get_unsettled(const void *data, size_t row, int index)
{
    const projected *source = data;
    const tbp_unsettled *found = &source->projection.unsettled.items[row];
    const tbp_slice *slice = &source->plan->slices.items[found->slice];
    tbp_range blocks = slice->regions.items[found->region].blocks;
    const cell cells[] = {
        count_cell(found->slice),
        count_cell(slice->launch),
        {.own = region_name(found->region)},
        count_cell(blocks.first),
        count_cell(blocks.last),
        real_cell(found->change_percent),
        real_cell(100 * found->skipped_cycles / source->projection.cycles),
    };
    return cells[index];
}

table unsettled_table(const projected *source)
{
    static const table_kind kind = {"unsettled_regions", unsettled_columns,
                                    TBP_COUNT_OF(unsettled_columns), get_unsettled};
    return (table){&kind, source, source->projection.unsettled.count, NULL};
}

static const column source_columns[] = {
    {"cluster", "cluster", AS_ID, 0},
    {"kernel", "kernel", AS_NAME, 0},
    {"slice", "slice", AS_ID, 2},
    {"variance_pct", "of variance", AS_PERCENT, 0},
    {"launches_pct", "launches", AS_PERCENT, 1},
    {"blocks_pct", "blocks", AS_PERCENT, 1},
    {"cold_start_pct", "cold start", AS_PERCENT, 1},
    {"loops_pct", "loops", AS_PERCENT, 1},
};

static cell get_source(const void *data, size_t row, int index)
{
    const projected *all = data;
    const tbp_error_source *source = &all->projection.sources.items[row];
    const tbp_slice *slice = &all->plan->slices.items[source->slice];
    const cell cells[] = {
        count_cell(slice->cluster),
        kernel_name_cell(all->plan->kernels.items[slice->kernel].name),
        count_cell(source->slice),
        real_cell(tbp_error_share(source)),
        real_cell(source->launches),
        real_cell(source->blocks),
        real_cell(source->cold_start),
        real_cell(source->loops),
    };
    return cells[index];
}

table error_sources_table(const projected *source, size_t most)
{
    static const table_kind kind = {"error_sources", source_columns, TBP_COUNT_OF(source_columns),
                                    get_source};
    return (table){&kind, source, TBP_MIN(source->projection.sources.count, most), NULL};
}

static const column loop_cut_columns[] = {
    {"slice", "slice", AS_ID, 3},
    {"launch", "launch", AS_ID, 0},
    {"kernel", "kernel", AS_NAME, 0},
    {"kept_pct", "kept", AS_PERCENT, 0},
    {"drift_pct", "drift", AS_ERROR, 1},
    {"crowding_pct", "crowding", AS_PERCENT, 1},
    {"traffic_pct", "traffic", AS_ERROR, 1},
    {"unlikeness_pct", "unlike", AS_ERROR, 1},
    {"unevenness_pct", "uneven", AS_ERROR, 1},
    {"deviation_pct", "deviation", AS_PERCENT, 2},
    {"settled", "settled", AS_TEXT, 0},
};

static cell get_loop_cut(const void *data, size_t row, int index)
{
    const projected *all = data;
    const tbp_slice *slice = &all->plan->slices.items[row];
    const tbp_loop_fit *fit = &all->projection.loop_fits[row];
    const cell cells[] = {
        count_cell(row),
        count_cell(slice->launch),
        kernel_name_cell(all->plan->kernels.items[slice->kernel].name),
        real_cell(100 * fit->share),
        real_cell(100 * expm1(fit->drift)),
        real_cell(100 * expm1(fit->crowding)),
        real_cell(100 * expm1(fit->traffic)),
        real_cell(100 * expm1(fit->unlikeness)),
        real_cell(100 * expm1(fit->unevenness)),
        ratio_cell(100 * fit->deviation, fit->cycles),
        text_cell(tbp_loop_fit_doubt(fit) ? "no" : "yes"),
    };
    return cells[index];
}

table loop_cuts_table(const projected *source)
{
    static const table_kind kind = {"loop_cuts", loop_cut_columns, TBP_COUNT_OF(loop_cut_columns),
                                    get_loop_cut};
    return (table){&kind, source, source->projection.loop_cuts.count,
                   source->projection.loop_cuts.items};
}
