#include "tui/tables/models.h"
#include "tui/tables/tables.h"

#include <inttypes.h>

enum {
    KERNEL,
    PC,
    PATTERN,
    INSTS,
    OFF,
    ON_LINES,
    SAFE_LINES,
    BOLD_LINES,
    ON_SECTORS,
    SAFE_SECTORS,
    BOLD_SECTORS,
    COUNT
};

static const column columns[COUNT] = {
    [KERNEL] = {"kernel", "kernel", AS_NAME, 4},
    [PC] = {"pc", "PC", AS_TEXT, 0},
    [PATTERN] = {"pattern", "pattern", AS_TEXT, 1},
    [INSTS] = {"warp_insts", "insts", AS_AMOUNT, 3},
    [OFF] = {"bytes_off", "off", AS_MEASURE, 0},
    [ON_LINES] = {"bytes_on_128", "on/128", AS_MEASURE, 0},
    [SAFE_LINES] = {"conservative_128", "cons", AS_TEXT, 0},
    [BOLD_LINES] = {"aggressive_128", "aggr", AS_TEXT, 0},
    [ON_SECTORS] = {"bytes_on_32", "on/32", AS_MEASURE, 2},
    [SAFE_SECTORS] = {"conservative_32", "cons", AS_TEXT, 2},
    [BOLD_SECTORS] = {"aggressive_32", "aggr", AS_TEXT, 2},
};

void cache_studies_free(cache_studies *studies)
{
    for (size_t i = 0; i < studies->kernels.count; i++)
        tbp_cache_study_free(&studies->kernels.items[i].study);
    free(studies->kernels.items);
}

static short_text pattern_text(tbp_pattern pattern)
{
    const char *jumps = pattern.has_jumps ? " runs" : "";
    if (!isfinite(pattern.stride))
        return format_short("%s", isnan(pattern.stride) ? "irregular" : "one lane");
    if (pattern.stride == 0 || fabs(pattern.stride) == 1)
        return format_short("%s%s", pattern.stride == 0 ? "broadcast" : "coalesced", jumps);
    return format_short("stride %g%s", pattern.stride, jumps);
}

static cell advice_cell(const tbp_load *load, tbp_fill fill, int offset)
{
    if (!offset)
        return real_cell(round((double)load->on[fill] / (double)load->executions));
    tbp_caching_policy policy = offset == SAFE_LINES - ON_LINES ? TBP_CONSERVATIVE : TBP_AGGRESSIVE;
    return text_cell(tbp_should_cache(load, fill, policy) ? "on" : "off");
}

static cell get(const void *data, size_t row, int index)
{
    const cache_studies *source = data;
    const kernel_caches *owner = source->kernels.items;
    for (; row >= owner->study.loads.loads.count; owner++)
        row -= owner->study.loads.loads.count;
    const tbp_load *load = &owner->study.loads.loads.items[row];
    switch (index) {
    case KERNEL:
        return kernel_cell(source->doc, owner->kernel);
    case PC:
        return (cell){.own = format_short("0x%04" PRIx64, load->pc)};
    case PATTERN:
        return (cell){.own = pattern_text(load->pattern)};
    case INSTS:
        return count_cell(load->warp_insts);
    case OFF:
        return real_cell(round((double)load->off / (double)load->executions));
    default:
        return index < ON_SECTORS ? advice_cell(load, TBP_FILL_LINE, index - ON_LINES)
                                  : advice_cell(load, TBP_FILL_SECTOR, index - ON_SECTORS);
    }
}

table loads_table(const cache_studies *source)
{
    static const table_kind kind = {"loads", columns, COUNT, get};
    size_t count = 0;
    for (size_t i = 0; i < source->kernels.count; i++)
        count += source->kernels.items[i].study.loads.loads.count;
    return (table){&kind, source, count, NULL};
}
