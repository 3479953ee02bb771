#include "tui/tables/tables.h"

enum { SLICE, LAUNCH, NAME, STANDS_FOR, WEIGHT, BLOCKS, OF, COST, BAR, JOB, RANGES, LOOPS, COUNT };

static const column columns[COUNT] = {
    [SLICE] = {"slice", "slice", AS_ID, 0},
    [LAUNCH] = {"launch", "launch", AS_ID, 0},
    [NAME] = {"kernel", "kernel", AS_NAME, 0},
    [STANDS_FOR] = {"cluster_launches", "launches", AS_COUNT, 3},
    [WEIGHT] = {"weight", "weight", AS_REAL, 0},
    [BLOCKS] = {"blocks", "blocks", AS_COUNT, 1},
    [OF] = {"launch_blocks", "of", AS_COUNT, 2},
    [COST] = {"cost_pct", "cost", AS_PERCENT, 1},
    [BAR] = {NULL, "", AS_BAR, 4},
    [JOB] = {"job", "job", AS_ID, 7},
    [RANGES] = {NULL, "kept blocks", AS_TEXT, 6},
    [LOOPS] = {"loop_share_pct", "loops cut to", AS_PERCENT, 2},
};

static cell ranges_cell(const tbp_slice *slice)
{
    const tbp_range *ranges = slice->blocks.items;
    size_t count = slice->blocks.count;
    if (!count)
        return text_cell("all");
    return (cell){.own = format_short("%s%s%s%s", format_range(ranges[0]).text,
                                      count > 2 ? " ..." : "", count > 1 ? " " : "",
                                      count > 1 ? format_range(ranges[count - 1]).text : "")};
}

static cell get(const void *data, size_t row, int index)
{
    const tbp_analysis *state = data;
    const tbp_slice *slice = &state->plan->slices.items[row];
    switch (index) {
    case SLICE:
        return count_cell(row);
    case LAUNCH:
        return count_cell(slice->launch);
    case NAME:
        return kernel_cell(state->doc, tbp_value(state->doc->profile, slice->launch, TBP_KERNEL));
    case STANDS_FOR:
        return count_cell(slice->cluster_launches);
    case WEIGHT:
        return real_cell(slice->weight);
    case BLOCKS:
        return count_cell(tbp_slice_block_count(slice));
    case OF:
        return count_cell(slice->launch_blocks);
    case COST:
        return real_cell(100 * slice->work / state->sample->simulated_work);
    case BAR:
        return real_cell(100 * slice->work / state->sample->longest_slice_work);
    case JOB:
        return count_cell(slice->job);
    case LOOPS:
        return real_cell(slice->loops ? 100 * slice->loops->share : NAN);
    default:
        return ranges_cell(slice);
    }
}

table slices_table(const tbp_analysis *state)
{
    static const table_kind kind = {"slices", columns, COUNT, get};
    return (table){&kind, state, state->plan ? state->plan->slices.count : 0, NULL};
}
