#include "tui/tables/models.h"
#include "tui/tables/tables.h"

enum { NAME, SHARE, BAR, RUNNING, TIME, CALLS, CEILING, SELECTED, COUNT };

static const column columns[COUNT] = {
    [NAME] = {"name", "name", AS_NAME, 0},
    [SHARE] = {"share_pct", "share", AS_PERCENT, 0},
    [BAR] = {NULL, "", AS_BAR, 4},
    [RUNNING] = {"running_share_pct", "cum", AS_PERCENT, 3},
    [TIME] = {"duration_ns", "time", AS_NANOSECONDS, 1},
    [CALLS] = {"calls", "calls", AS_COUNT, 2},
    [CEILING] = {"ceiling", "ceiling", AS_REAL, 2},
    [SELECTED] = {"selected", "selected", AS_TEXT, 0},
};

static cell time_cell(double seconds)
{
    return count_cell(seconds < 9e9 ? (uint64_t)round(seconds * 1e9) : TBP_UNKNOWN);
}

/* Files have no infinity, so there it is an empty value, and the words are for people. */
static cell factor_cell(double factor, const char *if_infinite)
{
    return isinf(factor) ? (cell){.real = INFINITY, .text = if_infinite} : real_cell(factor);
}

static cell get(const void *data, size_t row, int index)
{
    const hotspots *source = data;
    const tbp_hotspots *ranked = &source->ranked;
    const tbp_hotspot *one = &ranked->items.items[row];
    switch (index) {
    case NAME:
        return ranked->is_host ? text_cell(ranked->names.strings.items[one->name])
                               : kernel_cell(source->doc, one->name);
    case SHARE:
        return real_cell(one->share);
    case BAR:
        return real_cell(100 * one->share / ranked->items.items[0].share);
    case RUNNING:
        return real_cell(one->running_share);
    case TIME:
        return time_cell(tbp_hotspots_seconds(ranked, source->parameters) * one->share / 100);
    case CALLS:
        return count_cell(one->calls);
    case CEILING:
        return factor_cell(tbp_amdahl_ceiling(one->share), "none");
    default:
        return text_cell(one->is_selected ? "yes" : "");
    }
}

table hotspots_table(const hotspots *source)
{
    static const table_kind kind = {"hotspots", columns, COUNT, get};
    return (table){&kind, source, source->ranked.items.count, NULL};
}

enum { PART, WHOLE_TIME, PART_TIME, LAUNCHES, OVERHEAD, MOST, GAIN, EVEN, MISSING, GAIN_COUNT };

static const column gain_columns[GAIN_COUNT] = {
    [PART] = {"selected_pct", "selected", AS_PERCENT, 0},
    [WHOLE_TIME] = {"duration_ns", "whole time", AS_NANOSECONDS, 0},
    [PART_TIME] = {"selected_ns", "selected time", AS_NANOSECONDS, 1},
    [LAUNCHES] = {"new_launches", "new launches", AS_CYCLES, 0},
    [OVERHEAD] = {"overhead_ns", "overhead", AS_NANOSECONDS, 0},
    [MOST] = {"ceiling", "Amdahl's ceiling", AS_REAL, 0},
    [GAIN] = {"gain", "projected gain", AS_REAL, 0},
    [EVEN] = {"break_even_speedup", "break-even speed-up", AS_REAL, 0},
    [MISSING] = {"missing", "missing", AS_NAME, 1},
};

static cell get_gain(const void *data, size_t row, int index)
{
    const tbp_gain *gain = data;
    const cell cells[GAIN_COUNT] = {
        [PART] = real_cell(gain->share),
        [WHOLE_TIME] = time_cell(gain->seconds),
        [PART_TIME] = time_cell(gain->selected_seconds),
        [LAUNCHES] = real_cell(gain->launches),
        [OVERHEAD] = time_cell(gain->overhead_seconds),
        [MOST] = factor_cell(gain->ceiling, "none"),
        [GAIN] = real_cell(gain->gain),
        [EVEN] = factor_cell(gain->break_even, "never"),
        [MISSING] = text_cell(gain->missing),
    };
    (void)row;
    return cells[index];
}

table gain_table(const tbp_gain *source)
{
    static const table_kind kind = {"gain", gain_columns, GAIN_COUNT, get_gain};
    return (table){&kind, source, 1, NULL};
}
