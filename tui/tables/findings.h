/* The tables of an experiment. */
#ifndef TUI_TABLES_FINDINGS_H
#define TUI_TABLES_FINDINGS_H

#include "core/experiment/comparison.h"
#include "tui/tables/table.h"

#define UNSUPPORTED_MARK "~"

typedef TBP_VECTOR(size_t) table_rows;

/* With the geometric mean, as the last. */
size_t benchmark_rows(const tbp_comparison *found);
const char *benchmark_name(const tbp_comparison *found, size_t benchmark);

const char *metric_title(const tbp_comparison *found, size_t metric);
/* What a metric is multiplied by to be shown: 100 for a rate. */
double metric_scale(size_t metric);
short_text format_metric(size_t metric, double value);

/* A row is one known figure of one run. `rows` is filled in, and must outlive the table. */
bool findings_table(const tbp_comparison *found, bool with_marks, table_rows *rows, table *made,
                    tbp_diag *diag);

enum { OVERVIEW_METRICS = 4 };

typedef struct {
    const tbp_comparison *found;
    size_t metrics[OVERVIEW_METRICS];
    column columns[2 + OVERVIEW_METRICS];
    table_kind kind;
} overview_layout;

/* For people: a row is a run, with a few figures and their half-widths. The same goes for the
 * layout. */
table overview_table(const tbp_comparison *found, const size_t *metrics, size_t count,
                     overview_layout *layout);

/* A row is a run or, after those, a mean of them: its speed-up and its cycles. */
table speedups_table(const tbp_comparison *found);

/* A row is a run, and how it stands. */
table runs_table(const tbp_grid *grid);

#endif
