/* How fast a stage of work goes, and how long it will take. */
#ifndef TUI_BASE_PACE_H
#define TUI_BASE_PACE_H

#include "core/base/clock.h"
#include "tui/base/format.h"

/* Zeroed, it has seen nothing. */
typedef struct {
    uint64_t stage_hash, first_done, done, total;
    double start, now;
} pace;

/* A new stage or total starts it afresh. `now` is in seconds. */
void pace_observe(pace *work, const char *stage, uint64_t done, uint64_t total, double now);

/* "412M/s, 1.5 min left", as far as that is known; empty at first. */
short_text pace_text(const pace *work);

#endif
