/* Tuning with the dial or the thresholds. Each move changes the draft, which Enter keeps and Esc
 * discards. */
#ifndef TUI_BROWSER_TUNING_H
#define TUI_BROWSER_TUNING_H

#include "tui/widgets/actions.h"
#include "tui/workspace/workspace.h"

bool tuning_event(workspace *work, const event *what);

/* Takes what the sliders need off `body`, and draws them there. */
void draw_sliders(workspace *work, area *body);

#endif
