/* The tables and sentences of a plan's results, for looking through them. */
#ifndef TUI_TABLES_INSPECTION_H
#define TUI_TABLES_INSPECTION_H

#include "core/session/inspection.h"
#include "tui/tables/sentences.h"
#include "tui/tables/table.h"

/* A row is one of the plan's kernels; they come costliest first. */
table inspected_kernels_table(const tbp_inspection *seen);
/* A row is a metric. */
table inspected_metrics_table(const tbp_inspection *seen);

/* In the order in which a user would ask; each may be empty. */
enum { ON_CYCLES, ON_SPEEDUP, ON_ITS_SOURCES, ON_DOUBT, SUMMARY_LINES };

void summarize_inspection(const tbp_inspection *seen, char lines[SUMMARY_LINES][ADVICE_MAX]);

#endif
