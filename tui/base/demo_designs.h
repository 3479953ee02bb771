/* The second demo: a plan, and what Accel-Sim made of it on two designs. */
#ifndef TUI_BASE_DEMO_DESIGNS_H
#define TUI_BASE_DEMO_DESIGNS_H

#include "core/base/strings.h"

#define DESIGNS_DEMO_NAME "designs"

/* The folder must not exist yet. */
bool write_designs_demo(const char *folder, tbp_diag *diag);

/* Its plan and two runs, in a folder that lasts as long as the process. NULL on failure. */
const tbp_strings *designs_demo_paths(tbp_diag *diag);

#endif
