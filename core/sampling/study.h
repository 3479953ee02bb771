/*
 * Everything about a profile on one GPU that no threshold changes: groups, dendrograms and epochs.
 * With it, a new threshold is only a new cut. Threads may share it.
 */
#ifndef TBP_SAMPLING_STUDY_H
#define TBP_SAMPLING_STUDY_H

#include "core/profile/overview.h"
#include "core/sampling/epochs.h"
#include "core/sampling/features.h"
#include "core/sampling/selection.h"

/* There is one for every launch, so it is kept small. */
typedef struct {
    bool is_studied : 1;
    uint32_t group : 31, point;
} tbp_place;

typedef struct {
    const tbp_profile *profile;
    tbp_gpu gpu;
    tbp_selection selection; /* its range ends within the profile */
    tbp_work_unit work_unit;
    tbp_kernel_summaries kernels;
    bool *communicates;           /* by kernel */
    TBP_VECTOR(tbp_group) groups; /* by kernel */
    size_t *grouped_launches;
    tbp_place *places;                                /* by launch */
    _Atomic(tbp_epochs *) *epochs;                    /* by launch; made on first use */
    _Atomic(struct tbp_code_vector *) traced_vectors; /* by launch; made on first use */
    _Atomic(struct tbp_group_prior *) priors;         /* by group; made on first use */
} tbp_study;

/* Fails if no launch is selected. The profile must outlive the study. */
tbp_study *tbp_study_new(const tbp_profile *profile, const tbp_gpu *gpu,
                         const tbp_selection *selection, tbp_diag *diag);
void tbp_study_free(tbp_study *study);
TBP_DEFINE_AUTOPTR(tbp_study, tbp_study_free)

/* For a launch with block counts. The study owns the result. */
const tbp_epochs *tbp_study_epochs(const tbp_study *study, size_t launch, tbp_diag *diag);

static inline bool tbp_is_studied(const tbp_study *study, size_t launch)
{
    return study->places[launch].is_studied;
}

/* Both for a launch that is studied. */
static inline const tbp_group *tbp_group_of(const tbp_study *study, size_t launch)
{
    return &study->groups.items[study->places[launch].group];
}

static inline const tbp_point *tbp_point_of(const tbp_study *study, size_t launch)
{
    return &tbp_group_of(study, launch)->points[study->places[launch].point];
}

static inline uint64_t tbp_work(const tbp_study *study, size_t launch)
{
    return tbp_work_in(study->profile, study->work_unit, launch);
}

#endif
