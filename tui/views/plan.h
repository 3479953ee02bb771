/* What the browser asks of the Plan view, which lists either slices or jobs. */
#ifndef TUI_VIEWS_PLAN_H
#define TUI_VIEWS_PLAN_H

#include "tui/views/view.h"

void show_jobs(workspace *work);
bool is_showing_jobs(const workspace *work);
/* How the jobs stand, in a box that it takes off the top. */
void draw_simulation(const workspace *work, area *in);

#endif
