/* Finds the trace of each launch of a profile, which may have come from another source. */
#ifndef TBP_PLAN_JOIN_H
#define TBP_PLAN_JOIN_H

#include "core/plan/plan.h"
#include "core/trace/list.h"

/*
 * Gives, by launch, its index in the list or TBP_NONE, for the caller to free. A list of as many
 * launches is joined by order and a shorter one by the tracer's ids; names and grids must agree.
 */
size_t *tbp_join_traces(const tbp_profile *profile, const tbp_trace_list *list, tbp_diag *diag);

/* The same for the list that the profile was made from, by the files' names. */
size_t *tbp_find_own_traces(const tbp_profile *profile, const tbp_trace_list *list, tbp_diag *diag);

/* Whether two tools may mean one kernel. Some give mangled names, and some leave parts out. */
bool tbp_same_kernel(const char *a, const char *b);

#endif
