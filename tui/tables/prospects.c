#include "tui/tables/tables.h"

static const column columns[] = {
    {"kernel", "kernel", AS_NAME, 0},         {"share_pct", "share", AS_PERCENT, 2},
    {"launches", "launches", AS_COUNT, 3},    {"slices", "slices", AS_COUNT, 1},
    {"sample_pct", "sample", AS_PERCENT, 0},  {"predicted_error_pct", "error", AS_PERCENT, 0},
    {"doubt_pct", "of doubt", AS_PERCENT, 1}, {NULL, "", AS_BAR, 4},
};

kernel_prospects prospects_of_kernels(const tbp_analysis *state, const tbp_prospect *kernels)
{
    return (kernel_prospects){
        state, kernels, tbp_prospect_total(kernels, state->doc->profile->kernels.strings.count)};
}

static cell get(const void *data, size_t row, int index)
{
    const kernel_prospects *all = data;
    const tbp_prospect *own = &all->kernels[row];
    const cell cells[] = {
        kernel_cell(all->state->doc, row),
        real_cell(all->state->kernels.items[row].share),
        count_cell(own->launches),
        count_cell(own->slices),
        real_cell(tbp_prospect_sample(own)),
        real_cell(tbp_prospect_error(own)),
        real_cell(tbp_doubt_share(own, &all->total)),
        real_cell(tbp_doubt_share(own, &all->total)),
    };
    return cells[index];
}

table prospects_table(const kernel_prospects *all)
{
    static const table_kind kind = {"kernels", columns, TBP_COUNT_OF(columns), get};
    return (table){&kind, all, all->state->kernels.count, all->state->kernels.ranking};
}
