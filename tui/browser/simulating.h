/* Starting a plan's jobs, following them, and projecting their results. */
#ifndef TUI_BROWSER_SIMULATING_H
#define TUI_BROWSER_SIMULATING_H

#include "tui/workspace/workspace.h"

void ask_to_simulate(workspace *work);
/* Call it a few times a second while is_simulating. */
void follow_simulation(workspace *work);

/* The same for the plan of the open results. Those of two designs take two simulators, so they
 * cannot. */
bool can_run_results(const workspace *work);
void ask_to_run_results(workspace *work, bool refines);

#endif
