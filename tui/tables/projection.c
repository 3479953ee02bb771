#include "tui/tables/projection.h"

#include "core/base/names.h"
#include "tui/tables/tables.h"

static cell ipc_cell(uint64_t insts, double cycles)
{
    return real_cell(cycles > 0 ? tbp_real(insts) / cycles : NAN);
}

enum { CYCLES, LOW, HIGH, THREAD_IPC, WARP_IPC, THREAD_INSTS, WARP_INSTS, SAMPLE, LEFT_OUT };

static const column program_columns[] = {
    [CYCLES] = {"cycles", "cycles", AS_CYCLES, 0},
    [LOW] = {"cycles_low", "95% low", AS_CYCLES, 1},
    [HIGH] = {"cycles_high", "95% high", AS_CYCLES, 1},
    [THREAD_IPC] = {"thread_ipc", "thread IPC", AS_REAL, 0},
    [WARP_IPC] = {"warp_ipc", "warp IPC", AS_REAL, 0},
    [THREAD_INSTS] = {"thread_insts", "thread instructions", AS_COUNT, 1},
    [WARP_INSTS] = {"warp_insts", "warp instructions", AS_COUNT, 1},
    [SAMPLE] = {"sample_pct", "work simulated", AS_PERCENT, 0},
    [LEFT_OUT] = {"left_out_pct", "work left out", AS_PERCENT, 0},
};

static cell get_program(const void *data, size_t row, int index)
{
    (void)row;
    const tbp_plan *plan = ((const projected *)data)->plan;
    const tbp_projection *all = &((const projected *)data)->projection;
    const cell cells[] = {
        [CYCLES] = real_cell(all->cycles),
        [LOW] = real_cell(all->cycles_low),
        [HIGH] = real_cell(all->cycles_high),
        [THREAD_IPC] = ipc_cell(all->thread_insts, all->cycles),
        [WARP_IPC] = ipc_cell(all->warp_insts, all->cycles),
        [THREAD_INSTS] = count_cell(all->thread_insts),
        [WARP_INSTS] = count_cell(all->warp_insts),
        [SAMPLE] = real_cell(tbp_plan_sample_percent(plan)),
        [LEFT_OUT] = real_cell(100 * (double)plan->left_out_work /
                               ((double)plan->work + (double)plan->left_out_work)),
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
    {"kernel", "kernel", AS_NAME, 0},         {"launches", "launches", AS_COUNT, 2},
    {"cycles", "cycles", AS_CYCLES, 0},       {"share_pct", "share", AS_PERCENT, 1},
    {"thread_ipc", "thread IPC", AS_REAL, 3}, {"warp_ipc", "warp IPC", AS_REAL, 3},
};

static cell name_cell(const char *name)
{
    tbp_diag ignored = {0};
    char *shortened = tbp_short_name(name, &ignored);
    cell value = {.own = format_short("%s", shortened ? shortened : name), .exact = name};
    free(shortened);
    return value;
}

static cell get_kernel(const void *data, size_t row, int index)
{
    const projected *source = data;
    const tbp_plan_kernel *kernel = &source->plan->kernels.items[row];
    double cycles = source->projection.kernel_cycles[row];
    const cell numbers[] = {count_cell(kernel->launches), real_cell(cycles),
                            real_cell(100 * cycles / source->projection.cycles),
                            ipc_cell(kernel->thread_insts, cycles),
                            ipc_cell(kernel->warp_insts, cycles)};
    return index ? numbers[index - 1] : name_cell(kernel->name);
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
