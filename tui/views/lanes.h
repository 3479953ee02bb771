/* The profile's timeline: a lane for each stream of each rank, and each GPU's overlap and idle
 * time. */
#ifndef TUI_VIEWS_LANES_H
#define TUI_VIEWS_LANES_H

#include "core/profile/timeline.h"
#include "tui/widgets/plot.h"

/* Times are in nanoseconds from the timeline's start. */
typedef struct {
    tbp_timeline timeline;
    window zoom;
    tbp_range marked;
    size_t first_lane, lanes_drawn;
} lanes;

static inline uint64_t lanes_length(const lanes *shown)
{
    return TBP_MAX(shown->timeline.busy.until - shown->timeline.busy.first, 1);
}

size_t lane_count(const lanes *shown);

/* The time in sight. */
tbp_range lanes_window(lanes *shown);

/* Inside a box, with a row for the mark. */
void draw_lanes(lanes *shown, area in);

#endif
