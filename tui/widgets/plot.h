/* Small pictures of numbers. A NaN leaves a gap. */
#ifndef TUI_WIDGETS_PLOT_H
#define TUI_WIDGETS_PLOT_H

#include "core/base/count.h"
#include "tui/widgets/canvas.h"

/* A bar from the left of row y, for a fraction of the area's width. */
void plot_bar(area in, int y, role look, double fraction);

/* A column from the bottom, for a fraction of the area's height. Even 0 shows. */
void plot_column(area in, int x, role look, double fraction);

/* One column a value, scaled to the largest. */
void plot_trend(area in, role look, const double *values, size_t count);

/* One Braille dot, or four if `large`; x and y are fractions, from the bottom left. */
void plot_dot(area in, role look, double x, double y, bool large);
/* A glyph in the cell where that dot would be. */
void plot_mark(area in, role look, double x, double y, wchar_t glyph);

/* Adds a horizontal or vertical line, joining those that are there. */
void plot_line(area in, role look, int x0, int y0, int x1, int y1);

/* The stretch of a long sequence that a zoomable picture shows. */
typedef struct {
    uint64_t first, count; /* a count of 0 is the whole */
} window;

/* Halves (direction 1) or doubles (-1) the window, around `centre`. */
void window_zoom(window *view, int direction, uint64_t centre, uint64_t total);
/* Moves the window as little as it takes to hold `item`, and returns what it shows. */
tbp_range window_follow(window *view, uint64_t item, uint64_t total);

/* The items that column x of `width` stands for; with few items, columns share one. */
tbp_range items_of_column(tbp_range shown, int x, int width);

#endif
