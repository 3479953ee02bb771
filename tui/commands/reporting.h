/* What `experiment` prints at its end, and `report` at any time. */
#ifndef TUI_COMMANDS_REPORTING_H
#define TUI_COMMANDS_REPORTING_H

#include "tui/commands/command.h"
#include "tui/report/report.h"

/* To standard output, in the format asked for. */
bool print_report(const invocation *call, tbp_grid *grid, tbp_diag *diag);

#endif
