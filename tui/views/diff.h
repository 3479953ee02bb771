/* The Diff view: the open profile against another. */
#ifndef TUI_VIEWS_DIFF_H
#define TUI_VIEWS_DIFF_H

#include "tui/workspace/workspace.h"

/* Reads the other profile, and then goes to the view. */
void compare_with(workspace *work, const char *path);

#endif
