#include "tui/tables/phase_cycles.h"

bool phase_cycles_init(phase_cycles *by_phase, const tbp_phases *phases, const tbp_plan *plans[2],
                       const tbp_projection *projections[2], tbp_diag *diag)
{
    *by_phase = (phase_cycles){0};
    if (!tbp_break_down(plans[0], projections[0], phases, NULL, &by_phase->baseline, diag))
        return false;
    if (projections[1] && !tbp_break_down(plans[1], projections[1], phases, &by_phase->baseline,
                                          &by_phase->variant, diag))
        return false;
    return phase_tree_init(&by_phase->tree, phases, by_phase->baseline.phase_cycles, diag);
}

void phase_cycles_free(phase_cycles *by_phase)
{
    phase_tree_free(&by_phase->tree);
    tbp_breakdown_free(&by_phase->baseline);
    tbp_breakdown_free(&by_phase->variant);
}

bool list_projected_phases(phase_cycles *by_phase, tbp_diag *diag)
{
    row_vector *rows = &by_phase->tree.rows;
    if (!list_phases(&by_phase->tree, diag))
        return false;

    size_t kept = 0;
    for (size_t i = 0; i < rows->count; i++)
        if (by_phase->baseline.phase_launches[rows->items[i]] > 0)
            rows->items[kept++] = rows->items[i];
    rows->count = kept;
    return true;
}

static const column columns[] = {
    {NULL, "phase", AS_NAME, 0},           {"phase", NULL, AS_TEXT, 0},
    {"launches", "launches", AS_COUNT, 2}, {"cycles", "cycles", AS_CYCLES, 0},
    {"share_pct", "share", AS_PERCENT, 1}, {NULL, "", AS_BAR, 7},
    {"speedup", "speed-up", AS_REAL, 0},   {"saved_pct", "saves", AS_ERROR, 1},
};

static cell get(const void *data, size_t row, int index)
{
    const phase_cycles *by_phase = data;
    if (index < 2)
        return index ? phase_id_cell(by_phase->tree.phases, row)
                     : phase_name_cell(&by_phase->tree, row);

    const double *cycles = by_phase->baseline.phase_cycles;
    double variant = by_phase->variant.phase_cycles ? by_phase->variant.phase_cycles[row] : NAN;
    const double numbers[] = {
        cycles[row], 100 * cycles[row] / cycles[0], 100 * cycles[row] / cycles[0],
        variant > 0 ? cycles[row] / variant : NAN, 100 * (cycles[row] - variant) / cycles[0]};
    return index == 2 ? count_cell((uint64_t)by_phase->baseline.phase_launches[row])
                      : real_cell(numbers[index - 3]);
}

table phase_cycles_table(const phase_cycles *by_phase)
{
    static const table_kind kind = {"phases", columns, TBP_COUNT_OF(columns), get};
    return (table){&kind, by_phase, by_phase->tree.rows.count, by_phase->tree.rows.items};
}
