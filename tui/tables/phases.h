/* The tables of a program's phases. A row is a phase. */
#ifndef TUI_TABLES_PHASES_H
#define TUI_TABLES_PHASES_H

#include "core/phase/phases.h"
#include "core/sampling/sample.h"
#include "tui/tables/arrange.h"

/* Which phases show their children. */
typedef struct {
    const tbp_phases *phases;
    bool *is_open;
    size_t root;  /* whose descendants are listed; TBP_NO_PHASE for all */
    bool is_flat; /* the rows are sorted or filtered, so each needs its whole name */
    bool ignores_folds;
    row_vector rows; /* from list_phases */
} phase_tree;

/* Opens the way down to what costs most. `costs` is by phase. Free it even after a failure. */
bool phase_tree_init(phase_tree *tree, const tbp_phases *phases, const double *costs,
                     tbp_diag *diag);
void phase_tree_free(phase_tree *tree);
void unfold_all(phase_tree *tree);
bool list_phases(phase_tree *tree, tbp_diag *diag);

/* TBP_NO_PHASE if it has none. */
size_t costliest_child(const tbp_phases *phases, const double *costs, size_t phase);

/* "6 x 1,428", "turn 2", or the name of a range. */
short_text phase_label(const tbp_phases *phases, size_t phase);
/* The same, indented and with a mark for folding. */
cell phase_name_cell(const phase_tree *tree, size_t phase);
cell phase_id_cell(const tbp_phases *phases, size_t phase);

typedef struct {
    phase_tree tree;
    double *work, *duration_ns, *communication_ns; /* NaN where unknown */
    double *covered_work, *simulated_work;         /* by a sample */
} phase_costs;

/* Free them even after a failure. */
bool phase_costs_init(phase_costs *costs, const tbp_phases *phases, tbp_diag *diag);
bool phase_costs_take_sample(phase_costs *costs, const tbp_sample *sample, tbp_diag *diag);
void phase_costs_free(phase_costs *costs);

table phases_table(const phase_costs *costs);

#endif
