/* A projection by phase. A row is a phase. */
#ifndef TUI_TABLES_PHASE_CYCLES_H
#define TUI_TABLES_PHASE_CYCLES_H

#include "core/estimate/breakdown.h"
#include "tui/tables/phases.h"

/* Zeroed, it is empty. */
typedef struct {
    phase_tree tree;
    tbp_breakdown baseline, variant; /* the second may stay zeroed */
} phase_cycles;

/* Free them even after a failure. The variant's plan and projection may be NULL. */
bool phase_cycles_init(phase_cycles *by_phase, const tbp_phases *phases, const tbp_plan *plans[2],
                       const tbp_projection *projections[2], tbp_diag *diag);
void phase_cycles_free(phase_cycles *by_phase);

/* Leaves out the phases of which the plan covers nothing. */
bool list_projected_phases(phase_cycles *by_phase, tbp_diag *diag);
table phase_cycles_table(const phase_cycles *by_phase);

#define TIMELINE_ASSUMPTIONS                                                                    \
    "On the timeline, launches overlap as they were profiled and do not slow each other; idle " \
    "time and what is left out, such as communication, take as long as they did"

#endif
