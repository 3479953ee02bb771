/* The tables of a projection. */
#ifndef TUI_TABLES_PROJECTION_H
#define TUI_TABLES_PROJECTION_H

#include "core/estimate/projection.h"
#include "core/results/truth.h"
#include "tui/tables/phase_cycles.h"

typedef struct {
    const tbp_plan *plan;
    tbp_projection projection;
    TBP_VECTOR(tbp_projection) variants; /* of further configurations */
    const tbp_results *results;          /* NULL if there is neither a variant nor a statistic */
    bool has_actual;
    tbp_actual actual;     /* of a full run */
    phase_cycles by_phase; /* empty without the profile */
} projected;

void projected_free(projected *answer);

/* One row: the whole program. */
table program_table(const projected *source);
/* A row is one of the plan's kernels. */
table projected_kernels_table(const projected *source);
/* A row is one of the counters that logs give; there are none without logs. */
table counters_table(const projected *source);
/* A row is IPC or a miss rate. */
table rates_table(const projected *source);
/* A row is a variant, with what sets it apart. */
table variants_table(const projected *source);
/* A row is one metric of one variant, beside the baseline's. */
table comparisons_table(const projected *source);
/* A row is a slice. */
table loop_cuts_table(const projected *source);
/* A row is a region that failed the stability rule. */
table unsettled_table(const projected *source);

/* A row is one of the `most` clusters that add most to the interval. */
table error_sources_table(const projected *source, size_t most);

#endif
