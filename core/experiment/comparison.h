/* The figures of an experiment's finished runs, each beside its baseline's. */
#ifndef TBP_EXPERIMENT_COMPARISON_H
#define TBP_EXPERIMENT_COMPARISON_H

#include "core/estimate/metrics.h"
#include "core/experiment/grid.h"

/* These come before a projection's metrics. */
enum { TBP_SPEEDUP_METRIC, TBP_SAMPLE_METRIC, TBP_FIRST_PROJECTED };

/* Whatever is unknown is NaN. */
typedef struct {
    tbp_bounded own;
    tbp_bounded ratio; /* to the baseline's; unknown for the baseline itself */
} tbp_finding;

typedef struct {
    const tbp_grid *grid;
    tbp_statistics statistics;
    size_t metric_count;
    tbp_finding *findings;
    tbp_pool builds; /* of the simulator */
    size_t primed_runs, unpaired_runs;
} tbp_comparison;

/* A run that cannot be projected fails. Free the comparison even after a failure. */
bool tbp_compare(tbp_comparison *comparison, tbp_grid *grid, tbp_diag *diag);
void tbp_comparison_free(tbp_comparison *comparison);

/*
 * After the last benchmark comes their geometric mean, once all of them have the figure. Its
 * interval is the mean of theirs, which holds however their errors go together.
 */
tbp_finding *tbp_finding_at(const tbp_comparison *comparison, size_t benchmark, size_t config,
                            size_t metric);

/* Whether it is compared with the baseline, and the interval leaves open which is greater. */
bool tbp_is_unsupported(const tbp_finding *finding);

const char *tbp_comparison_key(const tbp_comparison *comparison, size_t metric);
bool tbp_find_metric(const tbp_comparison *comparison, const char *key, size_t *metric,
                     tbp_diag *diag);

#endif
