#include "tui/tables/models.h"
#include "tui/tables/tables.h"

enum {
    KERNEL,
    MRPB,
    READS,
    MISSES,
    READ_RATE,
    BYPASSED,
    STALLS,
    TRAFFIC,
    INTRA_WARP,
    CROSS_WARP,
    CROSS_BLOCK,
    CYCLES,
    SPEEDUP,
    WRITES,
    WRITE_MISSES,
    RATE,
    LAUNCHES,
    BLOCKS,
    COUNT
};

static const column columns[COUNT] = {
    [KERNEL] = {"kernel", "kernel", AS_NAME, 0},
    [MRPB] = {"mrpb", "MRPB", AS_TEXT, 0},
    [READS] = {"reads", "reads", AS_AMOUNT, 1},
    [MISSES] = {"read_misses", "misses", AS_AMOUNT, 0},
    [READ_RATE] = {"read_miss_pct", "rate", AS_PERCENT, 1},
    [BYPASSED] = {"bypassed", "bypassed", AS_AMOUNT, 1},
    [STALLS] = {"stall_cycles", "stalls", AS_AMOUNT, 0},
    [TRAFFIC] = {"fetched_bytes", "bytes in", AS_AMOUNT, 0},
    [INTRA_WARP] = {"intra_warp", "intra-warp", AS_AMOUNT, 2},
    [CROSS_WARP] = {"cross_warp", "cross-warp", AS_AMOUNT, 2},
    [CROSS_BLOCK] = {"cross_block", "cross-block", AS_AMOUNT, 2},
    [CYCLES] = {"model_cycles", "cycles", AS_AMOUNT, 0},
    [SPEEDUP] = {"speedup", "speed-up", AS_REAL, 0},
    [WRITES] = {"writes", NULL, AS_COUNT, 0},
    [WRITE_MISSES] = {"write_misses", NULL, AS_COUNT, 0},
    [RATE] = {"miss_pct", NULL, AS_PERCENT, 0},
    [LAUNCHES] = {"launches", NULL, AS_COUNT, 0},
    [BLOCKS] = {"blocks", NULL, AS_COUNT, 0},
};

static const tbp_l1_counter counters[COUNT] = {
    [READS] = TBP_L1_READS,
    [MISSES] = TBP_L1_READ_MISSES,
    [BYPASSED] = TBP_L1_BYPASSED,
    [STALLS] = TBP_L1_STALLS,
    [TRAFFIC] = TBP_L1_FETCHED_BYTES,
    [INTRA_WARP] = TBP_L1_INTRA_WARP,
    [CROSS_WARP] = TBP_L1_CROSS_WARP,
    [CROSS_BLOCK] = TBP_L1_CROSS_BLOCK,
    [CYCLES] = TBP_L1_CYCLES,
    [WRITES] = TBP_L1_WRITES,
    [WRITE_MISSES] = TBP_L1_WRITE_MISSES,
};

static cell ratio_cell(uint64_t part, uint64_t whole, double scale)
{
    return real_cell(whole ? scale * (double)part / (double)whole : NAN);
}

static cell get(const void *data, size_t row, int index)
{
    const cache_studies *source = data;
    const kernel_caches *owner = &source->kernels.items[row / 2];
    const tbp_cache_study *study = &owner->study;
    const uint64_t *counts = row % 2 ? study->with_mrpb.counts : study->plain.counts;
    switch (index) {
    case KERNEL:
        return kernel_cell(source->doc, owner->kernel);
    case MRPB:
        return text_cell(row % 2 ? "on" : "off");
    case READ_RATE:
        return ratio_cell(counts[TBP_L1_READ_MISSES], counts[TBP_L1_READS], 100);
    case RATE:
        return ratio_cell(counts[TBP_L1_READ_MISSES] + counts[TBP_L1_WRITE_MISSES],
                          counts[TBP_L1_READS] + counts[TBP_L1_WRITES], 100);
    case SPEEDUP:
        return ratio_cell(study->plain.counts[TBP_L1_CYCLES], counts[TBP_L1_CYCLES], 1);
    case LAUNCHES:
        return count_cell(study->launches);
    case BLOCKS:
        return count_cell(study->blocks);
    default:
        return count_cell(counts[counters[index]]);
    }
}

table mrpb_table(const cache_studies *source)
{
    static const table_kind kind = {"mrpb", columns, COUNT, get};
    return (table){&kind, source, 2 * source->kernels.count, NULL};
}
