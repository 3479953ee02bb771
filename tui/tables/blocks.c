#include "tui/tables/tables.h"

enum { LAUNCH, BLOCK, FIRST_COUNT };

/* The block columns of a table profile, so that this table can be imported again. */
static const column columns[FIRST_COUNT + TBP_BLOCK_COLUMN_COUNT] = {
    [LAUNCH] = {"launch", "launch", AS_ID, 9},     [BLOCK] = {"block", "block", AS_ID, 0},
    {"thread_insts", "thread insts", AS_COUNT, 1}, {"warp_insts", "warp insts", AS_COUNT, 0},
    {"mem_requests", "mem requests", AS_COUNT, 0}, {"mem_insts", "mem insts", AS_COUNT, 2},
    {"barriers", "barriers", AS_COUNT, 3},
};

static cell get(const void *data, size_t block, int index)
{
    const launch_blocks *source = data;
    if (index < FIRST_COUNT)
        return count_cell(index == LAUNCH ? source->launch : block);
    const uint64_t *counts = source->blocks.columns[index - FIRST_COUNT];
    return count_cell(counts ? counts[block] : TBP_UNKNOWN);
}

table blocks_table(const launch_blocks *source)
{
    static const table_kind kind = {"blocks", columns, TBP_COUNT_OF(columns), get};
    return (table){&kind, source, source->blocks.count, NULL};
}
