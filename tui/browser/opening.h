/* The file picker, and loading what it or the command line names. */
#ifndef TUI_BROWSER_OPENING_H
#define TUI_BROWSER_OPENING_H

#include "tui/views/view.h"

void open_profile(workspace *work, const char *path);
void open_designs_demo(workspace *work);
void open_picker(workspace *work);
void close_workspace(workspace *work);

/* Goes to a view of the open results' profile, which is opened first if need be. A kernel is the
 * plan's. */
void open_planned(workspace *work, place then);

#endif
