/* A plan and its results on one design or two, gathered by kernel for a user to look through. */
#ifndef TBP_SESSION_INSPECTION_H
#define TBP_SESSION_INSPECTION_H

#include "core/base/text.h"
#include "core/estimate/metrics.h"

enum { TBP_DESIGNS = 2 }; /* the baseline, and a variant */

typedef struct {
    size_t slices;
    double cycles[TBP_DESIGNS]; /* NaN where unknown */
    tbp_error_source doubt;     /* its parts of the baseline's variance */
} tbp_inspected_kernel;

/* Set the plans, and any statistics, and leave the rest zeroed. */
typedef struct {
    const tbp_plan *plans[TBP_DESIGNS]; /* the same twice if the designs share one */
    tbp_statistics statistics;

    size_t design_count; /* that have been projected */
    tbp_projection projections[TBP_DESIGNS];
    tbp_inspected_kernel *kernels; /* by the baseline's plan */
    size_t *ranking;               /* of those, costliest first */
} tbp_inspection;

/* Of none, one or two folders, logs or CSV files. After a failure it is that of the plan alone. */
bool tbp_inspect(tbp_inspection *inspection, tbp_texts results, tbp_diag *diag);
void tbp_inspection_free(tbp_inspection *inspection);

/* The rest is for two designs. The variant's figure over the baseline's: */
tbp_bounded tbp_inspected_ratio(const tbp_inspection *inspection, size_t metric);
tbp_bounded tbp_inspected_speedup(const tbp_inspection *inspection);

/* In percent of the baseline's cycles. */
typedef struct {
    double unchanged;   /* the share of kernels whose speed moves by under 1% */
    double saved, lost; /* by the others, that get faster and slower */
    size_t most_saving, most_losing;
} tbp_speedup_sources;

tbp_speedup_sources tbp_find_speedup_sources(const tbp_inspection *inspection);

/* The kernel that adds most to the interval; TBP_NONE if there is none. For one design too. */
size_t tbp_most_doubted_kernel(const tbp_inspection *inspection);

#endif
