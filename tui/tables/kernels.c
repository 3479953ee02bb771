#include "tui/tables/tables.h"

#include "core/profile/names.h"

enum {
    NAME,
    SHARE,
    BAR,
    RUNNING,
    LAUNCHES,
    CLUSTERS,
    SAMPLE,
    KIND,
    TREND,
    WORK,
    NUMBER,
    ERROR,
    COUNT
};

static const column columns[COUNT] = {
    [NAME] = {"kernel", "kernel", AS_NAME, 0},
    [SHARE] = {"share_pct", "share", AS_PERCENT, 0},
    [BAR] = {NULL, "", AS_BAR, 3},
    [RUNNING] = {"running_share_pct", "cum", AS_PERCENT, 5},
    [LAUNCHES] = {"launches", "launches", AS_COUNT, 1},
    [CLUSTERS] = {"clusters", "clusters", AS_COUNT, 1},
    [SAMPLE] = {"sample_pct", "sample", AS_PERCENT, 6},
    [KIND] = {"kind", "kind", AS_TEXT, 2},
    [TREND] = {NULL, "trend", AS_TREND, 4},
    [WORK] = {"work", "work", AS_AMOUNT, 7},
    [NUMBER] = {"number", NULL, AS_ID, 0},
    [ERROR] = {"predicted_error_pct", "error", AS_PERCENT, 2},
};

cell kernel_cell(const tbp_document *doc, size_t kernel)
{
    return (cell){.text = doc->names[kernel].shortened, .exact = doc->names[kernel].demangled};
}

cell kernel_name_cell(const char *name)
{
    tbp_diag ignored = {0};
    TBP_AUTOFREE char *shortened = tbp_short_name(name, &ignored);
    cell value = {.own = format_short("%s", shortened ? shortened : name), .exact = name};
    return value;
}

static cell get(const void *data, size_t row, int index)
{
    const tbp_analysis *state = data;
    const tbp_kernel_summary *kernel = &state->kernels.items[row];
    switch (index) {
    case NAME:
        return kernel_cell(state->doc, row);
    case SHARE:
        return real_cell(kernel->share);
    case BAR:
        return real_cell(100 * kernel->share /
                         state->kernels.items[state->kernels.ranking[0]].share);
    case RUNNING:
        return real_cell(kernel->running_share);
    case LAUNCHES:
        return count_cell(kernel->launches);
    case CLUSTERS:
        return count_cell(state->sample ? kernel->clusters : TBP_UNKNOWN);
    case SAMPLE:
        return real_cell(100 * kernel->simulated_work / (double)kernel->covered_work);
    case KIND:
        if (state->sample && !kernel->clusters)
            return text_cell("left out");
        return text_cell(kernel->irregular ? "irregular" : "regular");
    case TREND:
        return (cell){.series = kernel->trend, .count = TBP_TREND_POINTS};
    case WORK:
        return count_cell(kernel->work);
    case ERROR:
        if (!state->sample || !state->sample->prospects)
            return real_cell(NAN);
        return real_cell(tbp_prospect_error(&state->sample->prospects[row]));
    default:
        return count_cell(row);
    }
}

table kernels_table(const tbp_analysis *state)
{
    static const table_kind kind = {"kernels", columns, COUNT, get};
    return (table){&kind, state, state->kernels.count, state->kernels.ranking};
}
