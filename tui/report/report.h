/* An experiment's results as people read them: in the terminal, as LaTeX, and as a figure. */
#ifndef TUI_REPORT_REPORT_H
#define TUI_REPORT_REPORT_H

#include "core/io/output.h"
#include "tui/tables/findings.h"

typedef struct {
    const tbp_comparison *found;
    size_t metric; /* of the chart or the LaTeX table */
} report;

/* The baseline's speed-up is 1, so it is left out, unless it is alone. */
static inline size_t first_shown_config(const report *shown)
{
    return shown->metric == TBP_SPEEDUP_METRIC && shown->found->grid->experiment->configs.count > 1;
}

/* With the geometric mean, unless that is of one. */
static inline size_t shown_benchmarks(const report *shown)
{
    return benchmark_rows(shown->found) > 2 ? benchmark_rows(shown->found) : 1;
}

/* A paragraph that a paper can quote, for the caller to free. */
char *describe_experiment(const tbp_comparison *found, tbp_diag *diag);

/* Their content is a report. */
tbp_writer write_text_report, write_latex_table;

/* `format` is pdf or svg. The gnuplot script stays beside the figure, with .gp added to its name.
 */
bool draw_figure(const report *shown, const char *format, const char *path, tbp_diag *diag);

#endif
