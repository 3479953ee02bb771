/* Where the library that `record` injects is. */
#ifndef TUI_COMMANDS_COLLECTOR_PATH_H
#define TUI_COMMANDS_COLLECTOR_PATH_H

#include "core/base/diag.h"

/* One that the user names, then the one in the build folder, then the installed one. */
char *find_collector(tbp_diag *diag);

#endif
