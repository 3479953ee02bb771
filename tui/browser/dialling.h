/* Moving the default method along its curve of error against sample, for all kernels or for one. */
#ifndef TUI_BROWSER_DIALLING_H
#define TUI_BROWSER_DIALLING_H

#include "tui/widgets/actions.h"
#include "tui/workspace/workspace.h"

/* The keys that move it, while it is active. */
void turn_dial(workspace *work, const event *what);

/* Until then, keys must wait. */
bool awaits_curve(const workspace *work);

/* Starts tracing the curve if it is wanted and missing, and says whether a task is needed. */
bool keep_tracing(workspace *work);

/* The prospects of the draft, if it is at a stop of the curve; otherwise NULL. */
const tbp_prospect *prospects_at_stop(const workspace *work);

void draw_dial_panel(workspace *work, area in);
void forget_curve(workspace *work);

#endif
