#include "tui/tables/tables.h"

enum { LAUNCH, REGION, FIRST, LAST, EPOCHS, SIZE, STALL, VARIATION, SKIPPED, COUNT };

static const column columns[COUNT] = {
    [LAUNCH] = {"launch", "launch", AS_ID, 9},
    [REGION] = {"region", "region", AS_TEXT, 0},
    [FIRST] = {"first_block", "first", AS_ID, 0},
    [LAST] = {"last_block", "last", AS_ID, 0},
    [EPOCHS] = {"epochs", "epochs", AS_COUNT, 1},
    [SIZE] = {"warp_insts", "warp insts", AS_AMOUNT, 4},
    [STALL] = {"stall_probability", "stall prob", AS_REAL, 2},
    [VARIATION] = {"variation", "variation", AS_REAL, 3},
    [SKIPPED] = {"skipped_epochs", "skipped", AS_COUNT, 1},
};

short_text region_name(size_t region)
{
    enum { LETTERS = 26 };
    return format_short("%s%c", region >= LETTERS ? region_name(region / LETTERS - 1).text : "",
                        (int)('A' + region % LETTERS));
}

static bool is_short_epoch(const tbp_layout *layout, size_t epoch)
{
    return epoch >= layout->epochs->tree.point_count;
}

bool find_stretches(stretches *found, size_t launch, const tbp_layout *layout, tbp_diag *diag)
{
    found->launch = launch;
    found->layout = layout;
    found->epochs.count = 0;
    for (size_t epoch = 0; layout->epochs && epoch < layout->epochs->count; epoch++) {
        if (found->epochs.count && !is_short_epoch(layout, epoch) &&
            tbp_region_of(layout, epoch) == tbp_region_of(layout, epoch - 1))
            found->epochs.items[found->epochs.count - 1].last = epoch;
        else if (!TBP_PUSH(&found->epochs, ((tbp_range){epoch, epoch}), diag))
            return false;
    }
    return true;
}

static cell summary_cell(const tbp_layout *layout, tbp_range range, int index)
{
    tbp_epoch sum = {0};
    uint64_t skipped = 0;
    for (size_t epoch = range.first; epoch <= range.last; epoch++) {
        const tbp_epoch *item = &layout->epochs->items[epoch];
        sum.warp_insts += item->warp_insts;
        sum.stall += item->stall / (double)tbp_range_size(range);
        sum.variation = fmax(sum.variation, item->variation);
        skipped += layout->roles[epoch] == TBP_ROLE_SKIPPED;
    }
    return (cell){.count = index == SIZE ? sum.warp_insts : skipped,
                  .real = index == STALL ? sum.stall : sum.variation};
}

static cell get(const void *data, size_t row, int index)
{
    const stretches *source = data;
    tbp_range range = source->epochs.items[row];
    size_t region = tbp_region_of(source->layout, range.first);
    switch (index) {
    case LAUNCH:
        return count_cell(source->launch);
    case REGION:
        if (region != TBP_NONE)
            return (cell){.own = region_name(region)};
        return text_cell(is_short_epoch(source->layout, range.first) ? "tail" : "outlier");
    case FIRST:
        return count_cell(tbp_blocks_of_epochs(source->layout->epochs, range).first);
    case LAST:
        return count_cell(tbp_blocks_of_epochs(source->layout->epochs, range).last);
    case EPOCHS:
        return count_cell(tbp_range_size(range));
    default:
        return summary_cell(source->layout, range, index);
    }
}

table stretches_table(const stretches *source)
{
    static const table_kind kind = {"regions", columns, COUNT, get};
    return (table){&kind, source, source->epochs.count, NULL};
}
