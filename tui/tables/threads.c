#include "tui/tables/models.h"

enum { THREADS, BLOCKS, WARPS, ENOUGH, CYCLES, REGISTERS, SHARED, CURRENT, LOW, HIGH, COUNT };

static const column columns[COUNT] = {
    [THREADS] = {"block_threads", "block", AS_ID, 0},
    [BLOCKS] = {"blocks_per_sm", "per SM", AS_COUNT, 0},
    [WARPS] = {"warps_per_sm", "warps", AS_COUNT, 0},
    [ENOUGH] = {"saturates", "saturates", AS_TEXT, 1},
    [CYCLES] = {"cycles", "cycles", AS_CYCLES, 0},
    [REGISTERS] = {"freed_regs", "regs freed", AS_MEASURE, 2},
    [SHARED] = {"freed_smem", "smem freed", AS_MEASURE, 2},
    [CURRENT] = {"remark", "", AS_TEXT, 3},
    [LOW] = {"cycles_low", NULL, AS_CYCLES, 0},
    [HIGH] = {"cycles_high", NULL, AS_CYCLES, 0},
};

static cell get(const void *data, size_t row, int index)
{
    const tbp_block_size *size = &((const tbp_thread_advice *)data)->sizes[row];
    switch (index) {
    case THREADS:
        return count_cell(size->block_threads);
    case BLOCKS:
        return count_cell(size->blocks_per_sm);
    case WARPS:
        return count_cell(size->warps_per_sm);
    case ENOUGH:
        return text_cell(size->saturates ? "yes" : "no");
    case CYCLES:
        return real_cell(size->cycles);
    case LOW:
    case HIGH:
        return real_cell(index == LOW ? size->cycles_low : size->cycles_high);
    case REGISTERS:
        return real_cell(size->freed_registers);
    case SHARED:
        return real_cell(size->freed_shared_bytes);
    default:
        return text_cell(size->is_current_size ? "its size" : "");
    }
}

table block_sizes_table(const tbp_thread_advice *source)
{
    static const table_kind kind = {"threads", columns, COUNT, get};
    return (table){&kind, source, source->size_count, NULL};
}

static cell get_point(const void *data, size_t row, int index)
{
    const tbp_thread_advice *advice = data;
    return index ? real_cell(advice->curve[row].cycles)
                 : count_cell((uint64_t)advice->curve[row].warps);
}

table warp_curve_table(const tbp_thread_advice *source)
{
    static const column axes[] = {{"warps_per_sm", "warps", AS_COUNT, 0},
                                  {"cycles", "cycles", AS_CYCLES, 0}};
    static const table_kind kind = {"curve", axes, TBP_COUNT_OF(axes), get_point};
    return (table){&kind, source, source->point_count, NULL};
}

static cell get_saturation(const void *data, size_t row, int index)
{
    const tbp_explanation *about = data;
    (void)row;
    const cell cells[] = {
        text_cell(about->modelled.model.busiest), real_cell(about->threads.warps),
        real_cell(about->threads.advised_warps),  real_cell(about->threads.fewest_advised),
        real_cell(about->threads.most_advised),   real_cell(about->threads.least_cache_gain),
        real_cell(about->threads.most_cache_gain)};
    return cells[index];
}

table saturation_table(const tbp_explanation *source)
{
    static const column facts[] = {{"busiest_resource", "busiest resource", AS_TEXT, 0},
                                   {"saturating_warps", "warps that saturate it", AS_CYCLES, 0},
                                   {"advised_warps", "advised warps", AS_CYCLES, 0},
                                   {"advised_warps_low", "at the fewest", AS_CYCLES, 0},
                                   {"advised_warps_high", "at the most", AS_CYCLES, 0},
                                   {"cache_gain_low", "least gain of perfect caches", AS_REAL, 0},
                                   {"cache_gain_high", "most gain of perfect caches", AS_REAL, 0}};
    static const table_kind kind = {"saturation", facts, TBP_COUNT_OF(facts), get_saturation};
    return (table){&kind, source, 1, NULL};
}
