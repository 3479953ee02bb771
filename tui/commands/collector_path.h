/* Where the library that `record` injects is. */
#ifndef TUI_COMMANDS_COLLECTOR_PATH_H
#define TUI_COMMANDS_COLLECTOR_PATH_H

#include "core/base/diag.h"

/* One that the user names, then the one in the build folder, then the installed one. */
char *find_collector(tbp_diag *diag);

/* For the processes that this one starts. A NULL value unsets it. */
bool set_variable(const char *name, const char *value, tbp_diag *diag);
bool inject_collector(const char *collector, const char *spool_folder, tbp_diag *diag);
void withdraw_collector(void);

#endif
