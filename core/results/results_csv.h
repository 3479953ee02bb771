/* The results CSV, which any simulator can write. */
#ifndef TBP_RESULTS_RESULTS_CSV_H
#define TBP_RESULTS_RESULTS_CSV_H

#include "core/plan/plan.h"
#include "core/results/timings.h"

/* Columns `launch` and `kernel`, if it has them, must agree with the plan. */
bool tbp_results_read_csv(const tbp_plan *plan, tbp_timings *timings, tbp_stream *stream,
                          tbp_diag *diag);

#endif
