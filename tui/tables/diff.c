#include "tui/tables/diff.h"

#include <string.h>

enum {
    LEVEL,
    NAME,
    SHOWN_NAME,
    SHAPE,
    STATUS,
    LAUNCHES,
    LAUNCHES_AFTER,
    DURATION,
    DURATION_AFTER,
    INSTS,
    INSTS_AFTER,
    CHANGE,
    EACH,
    OF_TOTAL,
    SHAPES,
    CAME,
    WENT,
    COUNT
};

static const column columns[COUNT] = {
    [LEVEL] = {"level", NULL, AS_TEXT, 0},
    [NAME] = {"name", NULL, AS_TEXT, 0},
    [SHOWN_NAME] = {NULL, "name", AS_NAME, 0},
    [SHAPE] = {"shape", NULL, AS_TEXT, 0},
    [STATUS] = {"status", "status", AS_TEXT, 0},
    [LAUNCHES] = {"launches_before", "launches", AS_MEASURE, 1},
    [LAUNCHES_AFTER] = {"launches_after", "after", AS_MEASURE, 1},
    [DURATION] = {"duration_ns_before", "time", AS_NANOSECONDS, 2},
    [DURATION_AFTER] = {"duration_ns_after", "after", AS_NANOSECONDS, 2},
    [INSTS] = {"warp_insts_before", "warp insts", AS_AMOUNT, 6},
    [INSTS_AFTER] = {"warp_insts_after", "after", AS_AMOUNT, 6},
    [CHANGE] = {"change_pct", "change", AS_ERROR, 0},
    [EACH] = {"change_per_launch_pct", "a launch", AS_ERROR, 7},
    [OF_TOTAL] = {"change_of_total_pct", "of total", AS_ERROR, 6},
    [SHAPES] = {NULL, "shapes", AS_TEXT, 3},
    [CAME] = {"shapes_came", NULL, AS_COUNT, 0},
    [WENT] = {"shapes_went", NULL, AS_COUNT, 0},
};

/* A side without launches has none of what the profile lacks, either. */
static cell total_cell(double own, double of_program)
{
    return count_cell(own < 0x1p63 && (own > 0 || !isnan(of_program)) ? (uint64_t)round(own)
                                                                      : TBP_UNKNOWN);
}

static cell shown_name(const tbp_diff_row *row)
{
    if (row->level == TBP_DIFF_SHAPE)
        return (cell){.own = format_short("  %s", row->shape)};
    return text_cell(row->short_name ? row->short_name : row->name);
}

static cell get(const void *data, size_t number, int index)
{
    static const char *const levels[] = {"program", "kernel", "shape", "phase"};
    const tbp_diff *diff = data;
    const tbp_diff_row *program = diff->rows.items, *row = program + number;
    const tbp_diff_side *sides = row->sides;
    double before = tbp_diff_work(diff, &sides[TBP_BEFORE]),
           after = tbp_diff_work(diff, &sides[TBP_AFTER]);

    switch (index) {
    case LEVEL:
        return text_cell(levels[row->level]);
    case NAME:
        return text_cell(row->level == TBP_DIFF_SHAPE ? program[row->kernel].name : row->name);
    case SHOWN_NAME:
        return shown_name(row);
    case SHAPE:
        return text_cell(row->shape);
    case STATUS:
        return text_cell(tbp_diff_status(diff, row));
    case LAUNCHES:
    case LAUNCHES_AFTER:
        return real_cell(sides[index - LAUNCHES].launches);
    case DURATION:
    case DURATION_AFTER:
        return total_cell(sides[index - DURATION].duration_ns,
                          program->sides[index - DURATION].duration_ns);
    case INSTS:
    case INSTS_AFTER:
        return total_cell(sides[index - INSTS].warp_insts,
                          program->sides[index - INSTS].warp_insts);
    case CHANGE:
        return real_cell(tbp_error_percent(after, before));
    case EACH:
        return real_cell(tbp_error_percent(after / sides[TBP_AFTER].launches,
                                           before / sides[TBP_BEFORE].launches));
    case OF_TOTAL:
        return real_cell(100 * (after - before) / fmax(tbp_diff_work(diff, program->sides), 1));
    case SHAPES:
        if (!row->shapes_came && !row->shapes_went)
            return text_cell("");
        return (cell){.own = format_short("+%zu -%zu", row->shapes_came, row->shapes_went)};
    default:
        if (row->level > TBP_DIFF_KERNEL)
            return count_cell(TBP_UNKNOWN);
        return count_cell(index == CAME ? row->shapes_came : row->shapes_went);
    }
}

table diff_table(const tbp_diff *diff)
{
    static const table_kind kind = {"differences", columns, COUNT, get};
    return (table){&kind, diff, diff->order.count, diff->order.items};
}

static size_t count_kernels(const tbp_diff *diff, const char *status)
{
    size_t count = 0;
    for (size_t i = 0; i < diff->order.count; i++) {
        const tbp_diff_row *row = &diff->rows.items[diff->order.items[i]];
        count += row->level == TBP_DIFF_KERNEL &&
                 (!status || strcmp(tbp_diff_status(diff, row), status) == 0);
    }
    return count;
}

void describe_diff(const tbp_diff *diff, char text[ADVICE_MAX])
{
    const tbp_diff_side *sides = diff->rows.items->sides;
    double before = tbp_diff_work(diff, &sides[TBP_BEFORE]),
           after = tbp_diff_work(diff, &sides[TBP_AFTER]);
    short_text work = {""}, change = format_error(tbp_error_percent(after, before));
    if (diff->unit == TBP_WORK_DURATION)
        work = format_short(", and %s become %s (%s)", format_seconds(before * 1e-9).text,
                            format_seconds(after * 1e-9).text, change.text);
    else if (diff->unit == TBP_WORK_WARP_INSTS)
        work = format_short(", and %s warp instructions %s (%s)", format_amount(before).text,
                            format_amount(after).text, change.text);

    size_t came = count_kernels(diff, "new"), went = count_kernels(diff, "gone"),
           same = count_kernels(diff, "same");
    snprintf(
        text, ADVICE_MAX,
        "%.20s launches become %.20s%s. Kernels: %zu new, %zu gone, %zu changed, %zu the same.",
        format_count((uint64_t)sides[TBP_BEFORE].launches).text,
        format_count((uint64_t)sides[TBP_AFTER].launches).text, work.text, came, went,
        count_kernels(diff, NULL) - came - went - same, same);
}
