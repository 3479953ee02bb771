/* The Blocks view's state, which its pictures share. */
#ifndef TUI_VIEWS_BLOCKS_H
#define TUI_VIEWS_BLOCKS_H

#include "tui/tables/tables.h"
#include "tui/views/view.h"

/* One launch's blocks and layout, loaded off the drawing thread. */
typedef struct {
    launch_blocks counts;
    tbp_layout layout;
    stretches stretches;
} inspection;

typedef struct {
    inspection *inspected; /* NULL while it loads, and when it failed */
    bool failed;
    size_t launch; /* that the rest is about */
    uint64_t cursor, range_start;
    bool has_range, heat_map;
    window zoom;
    tbp_loop chosen_loop; /* while its iterations are being asked for */
} blocks_state;

static inline blocks_state *blocks_of(const workspace *work)
{
    return work->views->states[VIEW_BLOCKS];
}

enum { STRIP_LABEL_WIDTH = 11, STRIPS_HEIGHT = 7, TALL_STRIPS_HEIGHT = 16 };

/* Whether the Blocks view is zoomed in far enough to show single blocks. */
bool shows_single_blocks(const blocks_state *blocks);

void put_role(area line, int x, tbp_role shown);
void draw_strips(workspace *work, area in);
void draw_heat_map(const workspace *work, area in);

/* Takes what it needs from the bottom of the area: nothing for a launch without loops. */
void draw_loops(const workspace *work, area *in);
void ask_for_iterations(workspace *work);

#endif
