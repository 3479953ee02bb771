/* A sweep's configurations and results, in the order of columns that explore expects. */
#ifndef TUI_TABLES_SWEEP_H
#define TUI_TABLES_SWEEP_H

#include "core/experiment/comparison.h"
#include "core/sweep/sweep.h"
#include "tui/tables/table.h"

enum { SWEEP_RESULT_COLUMNS = 19 };

typedef struct {
    const tbp_sweep *sweep;
    const tbp_comparison *found;
    column columns[TBP_SWEPT_MAX + SWEEP_RESULT_COLUMNS];
    table_kind kind;
} sweep_layout;

/* `found` is NULL for the analytical model. The layout is filled in, and must outlive the table. */
table sweep_table(const tbp_sweep *sweep, const tbp_comparison *found, sweep_layout *layout);

#endif
