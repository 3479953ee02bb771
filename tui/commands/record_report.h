/* What `record` tells the user once the program has ended. */
#ifndef TUI_COMMANDS_RECORD_REPORT_H
#define TUI_COMMANDS_RECORD_REPORT_H

#include "collectors/import/spool.h"

/* How many launches have block counts, and why the others have none. */
bool report_coverage(const tbp_profile *profile, const tbp_recorded_process *process,
                     tbp_diag *diag);

/* Sets the error to the likely cause of a recording without launches. */
void explain_empty_recording(const tbp_recording *recording, tbp_diag *diag);

/* Starts it in this process, which must not be recorded. */
bool check_driver(tbp_diag *diag);

#endif
