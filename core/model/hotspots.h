/* Where a program's time goes, and what speeding up part of it would gain. */
#ifndef TBP_MODEL_HOTSPOTS_H
#define TBP_MODEL_HOTSPOTS_H

#include "core/base/pool.h"
#include "core/model/parameters.h"

typedef struct {
    size_t name;                 /* numbers a host function in `names`, or a profile's kernel */
    double share, running_share; /* percent */
    uint64_t calls;              /* may be unknown */
    bool is_selected;
} tbp_hotspot;

/* Zeroed, it is empty. */
typedef struct {
    bool is_host;
    tbp_pool names;
    TBP_VECTOR(tbp_hotspot) items;
    double seconds;      /* of them all; may be NaN... */
    const char *missing; /* ...and then this says what to collect */
} tbp_hotspots;

/* Looks at the start of an unread text stream for gprof's flat profile or a `perf report`. */
bool tbp_host_profile_detect(tbp_stream *stream, bool *is_host, tbp_diag *diag);
/* By self time, ranked. Free the hotspots even after a failure. */
bool tbp_host_profile_read(tbp_stream *stream, tbp_hotspots *hotspots, tbp_diag *diag);

/* Puts the costliest first, and adds up the running shares. */
void tbp_hotspots_rank(tbp_hotspots *hotspots);
void tbp_hotspots_free(tbp_hotspots *hotspots);

/* The profile's, unless total_seconds is set. */
double tbp_hotspots_seconds(const tbp_hotspots *hotspots, const tbp_parameters *parameters);

/* The most that speeding up that share of a program can gain; infinite for all of it. */
double tbp_amdahl_ceiling(double percent);

/* NaN is unknown, and `missing` says what would tell. */
typedef struct {
    double share, seconds, selected_seconds;
    double launches, overhead_seconds;
    double ceiling, gain; /* of the whole program */
    double break_even;    /* the speed-up that pays for the overhead; infinite if none does */
    const char *missing;
} tbp_gain;

/* Of the selected ones. Kernels are on the GPU already, so by default they add no launches. */
tbp_gain tbp_project_gain(const tbp_hotspots *hotspots, const tbp_parameters *parameters);

#endif
