#ifndef TBP_BASE_CLOCK_H
#define TBP_BASE_CLOCK_H

#include <time.h>

/* On a clock that never goes back. */
static inline double tbp_seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

#endif
