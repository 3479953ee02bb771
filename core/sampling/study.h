/*
 * Everything about a profile on one GPU that no threshold changes: groups, dendrograms and epochs.
 * With it, a new threshold is only a new cut. Threads may share it.
 */
#ifndef TBP_SAMPLING_STUDY_H
#define TBP_SAMPLING_STUDY_H

#include "core/base/order.h"
#include "core/profile/overview.h"
#include "core/sampling/epochs.h"
#include "core/sampling/features.h"
#include "core/sampling/jitter.h"
#include "core/sampling/selection.h"

typedef struct {
    const tbp_profile *profile;
    tbp_gpu gpu;
    tbp_selection selection; /* its range ends within the profile */
    tbp_work_unit work_unit;
    tbp_kernel_summaries kernels;
    bool *communicates;           /* by kernel */
    TBP_VECTOR(tbp_group) groups; /* by kernel */
    tbp_buckets grouped_launches;
    tbp_series group_numbers, places; /* by launch: its group, and its place there */
    _Atomic(tbp_epochs *) *epochs;    /* by launch, as far as any has blocks; made on first use */
    _Atomic(struct tbp_code_vector *) traced_vectors; /* by launch; made on first use */
    _Atomic(struct tbp_group_prior *) priors;         /* by group; made on first use */
    _Atomic(tbp_timed_works *) timed;                 /* made on first use */
} tbp_study;

/* Fails if no launch is selected. The profile must outlive the study. */
tbp_study *tbp_study_new(const tbp_profile *profile, const tbp_gpu *gpu,
                         const tbp_selection *selection, tbp_diag *diag);
void tbp_study_free(tbp_study *study);
TBP_DEFINE_AUTOPTR(tbp_study, tbp_study_free)

/* For a launch with block counts. The study owns the result. */
const tbp_epochs *tbp_study_epochs(const tbp_study *study, size_t launch, tbp_diag *diag);

/* They time no launch unless work is measured in durations. The study owns the result. */
const tbp_timed_works *tbp_study_times(const tbp_study *study, tbp_diag *diag);

static inline bool tbp_is_studied(const tbp_study *study, size_t launch)
{
    return tbp_known(tbp_series_at(&study->group_numbers, launch));
}

/* These four are for a launch that is studied; the last, once its group is linked. */
static inline const tbp_group *tbp_group_of(const tbp_study *study, size_t launch)
{
    return &study->groups.items[tbp_series_at(&study->group_numbers, launch)];
}

static inline size_t tbp_place_of(const tbp_study *study, size_t launch)
{
    return tbp_series_at(&study->places, launch);
}

static inline tbp_point tbp_point_of(const tbp_study *study, size_t launch)
{
    return tbp_group_point(tbp_group_of(study, launch), study->profile, launch);
}

static inline size_t tbp_seat_of(const tbp_study *study, size_t launch)
{
    return tbp_group_of(study, launch)->tree.seat_of[tbp_place_of(study, launch)];
}

/* For two launches of one group. */
static inline double tbp_launch_distance(const tbp_study *study, size_t a, size_t b)
{
    tbp_point first = tbp_point_of(study, a), second = tbp_point_of(study, b);
    return tbp_distance(&first, &second);
}

static inline uint64_t tbp_work(const tbp_study *study, size_t launch)
{
    return tbp_work_in(study->profile, study->work_unit, launch);
}

#endif
