/*
 * The screen as a grid of cells, with no curses, so that tests can read it. Drawing is clipped to
 * an area, which may be empty. Code draws in UTF-8; without Unicode the canvas finds ASCII for it.
 */
#ifndef TUI_WIDGETS_CANVAS_H
#define TUI_WIDGETS_CANVAS_H

#include "core/base/memory.h"

#include <stdio.h>
#include <wchar.h>

enum { SERIES_COUNT = 6 };

/* What a cell means; a theme gives each a look. */
typedef enum {
    ROLE_TEXT,
    ROLE_QUIET,
    ROLE_TITLE,
    ROLE_BORDER,
    ROLE_ACCENT,
    ROLE_SELECTED,
    ROLE_KEY,
    ROLE_WARNING,
    ROLE_BAR,
    ROLE_MEASURED,
    ROLE_WARMUP,
    ROLE_SIMULATED,
    ROLE_SKIPPED,
    ROLE_SERIES, /* the first of SERIES_COUNT, for telling neighbours apart */
    ROLE_COUNT = ROLE_SERIES + SERIES_COUNT,
} role;

static inline role series_role(size_t number)
{
    return ROLE_SERIES + number % SERIES_COUNT;
}

typedef struct {
    wchar_t glyph; /* 0 in the right half of a wide one */
    role look;
} screen_cell;

typedef struct canvas canvas;

typedef struct {
    canvas *on;
    int x, y, width, height;
} area;

/* Where a click means something. Later ones lie on top. */
typedef struct {
    area where;
    int action;
    size_t argument;
} hotspot;

struct canvas {
    int width, height;
    bool unicode;
    screen_cell *cells;
    TBP_VECTOR(hotspot) hotspots;
};

bool canvas_resize(canvas *screen, int width, int height, tbp_diag *diag);
/* Blanks it and returns the whole of it. */
area canvas_start(canvas *screen);
void canvas_print(const canvas *screen, FILE *file);
void canvas_free(canvas *screen);

/* These take a strip off `from` and return it; it is as large as there is room for. */
area cut_top(area *from, int rows);
area cut_bottom(area *from, int rows);
area cut_left(area *from, int columns);
area cut_right(area *from, int columns);
area part_of(area whole, int x, int y, int width, int height);

void put_glyph(area in, int x, int y, role look, wchar_t glyph);
void fill(area in, role look, wchar_t glyph);
void recolour(area in, role look);

/* Each returns the column after the text. Text that does not fit ends in an ellipsis. */
int put_text(area in, int x, int y, role look, const char *text);
int put_format(area in, int x, int y, role look, const char *format, ...) TBP_PRINTF(5, 6);
void put_right(area in, int y, role look, const char *text);

/* Breaks lines at spaces where it can. Starts at row y, and returns the row after the last. */
int put_wrapped(area in, int y, role look, const char *text);

/* Draws a frame and returns its inside, with a column of margin on either side. */
area put_box(area in, const char *title);
/* A remark in the top or bottom border of a box whose inside is `inside`, at the right. */
void put_box_note(area inside, bool at_top, const char *note);

int width_on(area in, const char *text);

void add_hotspot(area where, int action, size_t argument);
const hotspot *find_hotspot(const canvas *screen, int x, int y);

#endif
