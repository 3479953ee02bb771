/* A profile's launches, added up by kernel. A large .tbp file keeps this, for a first screen. */
#ifndef TBP_PROFILE_OVERVIEW_H
#define TBP_PROFILE_OVERVIEW_H

#include "core/profile/profile.h"

/* What a sample is a share of: the first that is known for every launch. */
typedef enum {
    TBP_WORK_WARP_INSTS,
    TBP_WORK_DURATION,
    TBP_WORK_BLOCKS,
    TBP_WORK_LAUNCHES,
} tbp_work_unit;

enum { TBP_TREND_POINTS = 12 };

typedef struct {
    size_t launches, first_launch;
    uint64_t work;
    double share, running_share;    /* percent; the running one includes every costlier kernel */
    bool irregular;                 /* its launches, or the blocks within them, differ in size */
    double trend[TBP_TREND_POINTS]; /* mean work along its launches; NaN past the last */

    /* A sample's part, which tbp_summarize_kernels adds. */
    size_t clusters;
    uint64_t covered_work; /* of its launches that are in clusters */
    double simulated_work;
} tbp_kernel_summary;

typedef struct {
    uint64_t work;             /* of all selected launches */
    size_t count;              /* of the kernels that have any */
    tbp_kernel_summary *items; /* by kernel */
    size_t *ranking;           /* kernels, costliest first */
} tbp_kernel_summaries;

/*
 * Where at most a tenth of the launches have no duration, work is still measured in time, and each
 * of them counts as its kernel's mean. They are sampled apart, so no cycles rest on that.
 */
bool tbp_assume_durations(tbp_profile *profile, tbp_diag *diag);

tbp_work_unit tbp_choose_work_unit(const tbp_profile *profile);
const char *tbp_work_unit_key(tbp_work_unit unit);

static inline uint64_t tbp_work_in(const tbp_profile *profile, tbp_work_unit unit, size_t launch)
{
    static const tbp_column columns[] = {TBP_WARP_INSTS, TBP_DURATION_NS, TBP_BLOCKS};
    uint64_t work = unit == TBP_WORK_LAUNCHES ? 1 : tbp_value(profile, launch, columns[unit]);
    return tbp_known(work) || !profile->assumed_ns
               ? work
               : profile->assumed_ns[tbp_value(profile, launch, TBP_KERNEL)];
}

/* `selected` is by launch, or NULL for all. */
bool tbp_survey_kernels(const tbp_profile *profile, tbp_work_unit unit, const bool *selected,
                        tbp_kernel_summaries *kernels, tbp_diag *diag);

/* Zeroed items for every kernel of the profile; once they are filled in, rank them. */
bool tbp_kernel_summaries_init(tbp_kernel_summaries *kernels, const tbp_profile *profile,
                               tbp_diag *diag);
void tbp_rank_kernels(tbp_kernel_summaries *kernels);
void tbp_kernel_summaries_free(tbp_kernel_summaries *kernels);

#endif
