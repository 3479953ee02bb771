/* When launches ran, as profiled: in each stream, and on each GPU of each rank. */
#ifndef TBP_PROFILE_TIMELINE_H
#define TBP_PROFILE_TIMELINE_H

#include "core/base/order.h"
#include "core/profile/profile.h"

/* The time during which something held. */
typedef struct {
    uint64_t total, first, until;
    /* Its spans, where they were asked for: when each starts, and the time in the earlier ones. */
    tbp_series starts, before;
} tbp_cover;

/* How much of the time from `start` up to `end` it holds. */
uint64_t tbp_covered(const tbp_cover *cover, uint64_t start, uint64_t end);

/* A stream or a whole GPU. Each of the three may be unknown. */
typedef struct {
    uint64_t rank, device, stream;
    uint64_t duration_ns; /* of its launches, added up */
    tbp_cover busy;
    tbp_cover computing;  /* with anything but communication */
    tbp_cover overlapped; /* with two launches or more */
} tbp_lane;

typedef TBP_VECTOR(tbp_lane) tbp_lanes;

typedef struct {
    tbp_lanes gpus, streams; /* by rank, device and stream */
    tbp_cover busy;          /* of any GPU; without spans */
} tbp_timeline;

/* Whether every launch has a start and a duration. */
bool tbp_has_timeline(const tbp_profile *profile);

/* The rest is for a profile that has. */
static inline uint64_t tbp_end_of(const tbp_profile *profile, size_t launch)
{
    return tbp_value(profile, launch, TBP_START_NS) + tbp_value(profile, launch, TBP_DURATION_NS);
}

/* Every launch, in the order of their starts. For the caller to free. */
uint32_t *tbp_start_order(const tbp_profile *profile, tbp_diag *diag);

/* `is_wanted` is by launch, or NULL for all. Free it even after a failure. */
bool tbp_timeline_init(tbp_timeline *timeline, const tbp_profile *profile, const bool *is_wanted,
                       bool keeps_spans, tbp_diag *diag);
void tbp_timeline_free(tbp_timeline *timeline);

static inline bool tbp_is_on_gpu(const tbp_lane *gpu, const tbp_profile *profile, size_t launch)
{
    return gpu->rank == tbp_value(profile, launch, TBP_RANK) &&
           gpu->device == tbp_value(profile, launch, TBP_DEVICE);
}

#endif
