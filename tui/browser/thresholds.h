/* Moving the paper's thresholds. */
#ifndef TUI_BROWSER_THRESHOLDS_H
#define TUI_BROWSER_THRESHOLDS_H

#include "core/sampling/methods/thresholds.h"
#include "tui/widgets/actions.h"
#include "tui/workspace/workspace.h"

void turn_knob(workspace *work, tbp_knob knob, double value);
/* The keys that move the active one. */
void move_threshold(workspace *work, const event *what);

void start_curves(workspace *work);
void draw_thresholds_panel(workspace *work, area in);

#endif
