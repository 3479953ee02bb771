/* How a profile's measured time was spent. Each total is unknown if a launch in it has no time. */
#ifndef TBP_PROFILE_TIMES_H
#define TBP_PROFILE_TIMES_H

#include "core/profile/profile.h"

typedef struct {
    uint64_t communication_ns; /* the sum over NCCL's and RCCL's launches */
    uint64_t busy_ns;          /* during which any launch ran */
    uint64_t span_ns;          /* from the first start to the last end */

    /* The rest is found for each GPU, and added up. */
    uint64_t idle_ns;
    uint64_t exposed_ns;        /* during which nothing ran but communication */
    uint64_t overlap_ns;        /* by which the launches' durations exceed the busy time */
    uint64_t stream_overlap_ns; /* the part of that within single streams */
    double overlap_percent, stream_overlap_percent; /* of the busy time */
    size_t gpus;
} tbp_times;

/* `is_wanted` is by launch, or NULL for all. */
bool tbp_total_times(const tbp_profile *profile, const bool *is_wanted, tbp_times *times,
                     tbp_diag *diag);

#endif
