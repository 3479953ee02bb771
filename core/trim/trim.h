/*
 * The second stage of planning. A plan has chosen launches from a profile; with the traces of only
 * those, this samples blocks and iterations inside them. The first stage's weights and doubts stay,
 * so the interval covers both.
 */
#ifndef TBP_TRIM_TRIM_H
#define TBP_TRIM_TRIM_H

#include "core/plan/plan.h"
#include "core/tracer/numbering.h"

typedef struct {
    tbp_tracing tracing;
    const tbp_gpu *gpu;    /* NULL keeps the plan's */
    double budget, error;  /* as in the settings; 0 if not given */
    const char *loops;     /* "auto" or "off"; NULL keeps the plan's */
    bool skip_unsimulable; /* leaves out a cluster of which no launch can be had */
} tbp_trim_order;

/*
 * Changes the plan. A launch with no usable trace gives way to another member of its cluster. If
 * that has no trace either, nothing is cut and the plan stays untrimmed; *next then lists the
 * tracer's numbers of the launches to trace, for the caller to free, and is otherwise NULL.
 */
bool tbp_trim_plan(tbp_plan *plan, const tbp_profile *profile, const tbp_trim_order *order,
                   char **next, tbp_diag *diag);

#endif
