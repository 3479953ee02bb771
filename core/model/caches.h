/* One pass over a kernel's traces: advice for each load, and its L1 with and without MRPB. */
#ifndef TBP_MODEL_CACHES_H
#define TBP_MODEL_CACHES_H

#include "core/model/l1.h"
#include "core/model/loads.h"

#define TBP_NO_TRACE \
    "no addresses; trace the program with Accel-Sim's tracer, and open the traces' folder"

/* Zeroed, it is empty. */
typedef struct {
    uint64_t launches, blocks;
    tbp_loads loads;
    tbp_l1_counts plain, with_mrpb;
} tbp_cache_study;

/* Adds the blocks in `ranges`, or all if there are none. L1 starts empty, as after a flush. */
bool tbp_cache_study_add(tbp_cache_study *study, const tbp_profile *profile, size_t launch,
                         const tbp_range *ranges, size_t range_count,
                         const tbp_parameters *parameters, tbp_diag *diag);
void tbp_cache_study_free(tbp_cache_study *study);

#endif
