/* Small profiles with known answers. */
#ifndef TESTS_SYNTHETIC_H
#define TESTS_SYNTHETIC_H

#include "core/plan/plan.h"
#include "tests/support/support.h"

typedef struct {
    size_t blocks;
    uint64_t warp_insts, mem_requests; /* of each block */
} run_of_blocks;

/* One launch of 32-thread blocks; the list of runs ends with an empty one. */
tbp_profile *profile_of_runs(const run_of_blocks *runs);

/* The paper's settings, on a GPU that holds four blocks and has that much L2. */
tbp_settings four_slots(const tbp_profile *profile, uint64_t l2_bytes);

typedef struct {
    tbp_study *study;
    tbp_sample *sample;
    tbp_plan *plan; /* NULL, with diag.error set, if there can be none */
} planned;

planned plan_for(const tbp_profile *profile, const tbp_settings *settings);
void planned_free(planned *made);

/* Each launch's representative, as in "0 0 2 -", with a dash for one that is left out. */
const char *representatives(const tbp_profile *profile, const tbp_settings *settings);

#endif
