/* A threshold on a scale of round values, with a curve of the sample at each. */
#ifndef TUI_WIDGETS_SLIDER_H
#define TUI_WIDGETS_SLIDER_H

#include "core/sampling/settings.h"
#include "tui/widgets/canvas.h"

enum { SLIDER_STOPS = 24, SLIDER_HEIGHT = 6 };

/* "Off" is at the end where it belongs: the left for a level, the right for variation. */
double slider_stop(tbp_threshold threshold, int stop);

/* The stop next above (direction 1) or below (-1) `value`; at the end of the scale, `value`. */
double slider_step(tbp_threshold threshold, double value, int direction);

/* The stop under column x of a track of that width. */
int slider_stop_at(int x, int width);

typedef struct {
    tbp_threshold threshold;
    double value;
    const double *curve; /* the sample in percent at each stop; NULL while it is not known */
    bool focused, own;   /* `own`: one kernel's value, not the general one */
} slider;

/* Stacked in SLIDER_HEIGHT rows, or side by side in fewer. */
void slider_draw(const slider *shown, area in);

#endif
