/* A slider along the curve of predicted error against sample. The sample's scale is logarithmic. */
#ifndef TUI_WIDGETS_DIAL_H
#define TUI_WIDGETS_DIAL_H

#include "core/sampling/auto/curve.h"
#include "tui/widgets/canvas.h"

enum { DIAL_HEIGHT = 9 };

typedef struct {
    const tbp_error_curve *curve; /* NULL while it is not known */
    tbp_prospect now;
    bool focused;
} dial;

/* The stop under column x of a track of that width. */
size_t dial_stop_at(const tbp_error_curve *curve, int x, int width);

/* Stacked in DIAL_HEIGHT rows, or with its figures at the side in fewer. */
void dial_draw(const dial *shown, area in);

#endif
