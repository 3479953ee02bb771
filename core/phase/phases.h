/*
 * A program's phases, as two trees over the same launches: one of the sequences that repeat, and
 * one of the NVTX or PyTorch ranges, if it has any. They follow from the profile alone.
 */
#ifndef TBP_PHASE_PHASES_H
#define TBP_PHASE_PHASES_H

#include "core/profile/profile.h"

typedef enum {
    TBP_PHASE_PROGRAM, /* the root of either tree */
    TBP_PHASE_CONTEXT, /* a rank, device or CUDA context, where there are several */
    TBP_PHASE_REPEAT,
    TBP_PHASE_TURN,
    TBP_PHASE_RANGE, /* every range with that path */
} tbp_phase_kind;

#define TBP_NO_PHASE UINT32_MAX

typedef struct {
    tbp_phase_kind kind;
    uint32_t parent, depth;
    uint32_t end;           /* its descendants follow it, up to this phase */
    uint32_t first, count;  /* in `launches` */
    uint32_t number;        /* among its parent's children, from 0; of a range, its path's */
    uint32_t period, turns; /* of a repeat; the turns of a long and very short one are not listed */
    uint32_t range;         /* of a turn: the range that holds much the same launches, if any */
} tbp_phase;

typedef struct {
    const tbp_profile *profile;
    TBP_VECTOR(tbp_phase) all;
    uint32_t *launches;    /* each once for either tree; in the first, as they were called */
    tbp_pool paths;        /* of the ranges */
    size_t longest_repeat; /* the one with the most launches, or TBP_NO_PHASE */
} tbp_phases;

/* The profile must outlive them. */
tbp_phases *tbp_find_phases(const tbp_profile *profile, tbp_diag *diag);
void tbp_phases_free(tbp_phases *phases);
TBP_DEFINE_AUTOPTR(tbp_phases, tbp_phases_free)

static inline const uint32_t *tbp_phase_launches(const tbp_phases *phases, size_t phase)
{
    return phases->launches + phases->all.items[phase].first;
}

typedef struct {
    char text[TBP_RANGE_PATH_MAX + sizeof TBP_RANGE_SEPARATOR];
} tbp_phase_id;

/* A range's path. Repeats are lettered and their turns numbered: A3.B7 is a turn within a turn. */
tbp_phase_id tbp_id_of_phase(const tbp_phases *phases, size_t phase);
/* The last name in a range's path. */
const char *tbp_range_name(const tbp_phases *phases, size_t phase);
bool tbp_find_phase(const tbp_phases *phases, const char *id, size_t *phase, tbp_diag *diag);

/* Adds up a figure of each launch for each phase. For the caller to free. */
typedef double tbp_launch_figure(const void *context, size_t launch);
double *tbp_sum_by_phase(const tbp_phases *phases, tbp_launch_figure *figure, const void *context,
                         tbp_diag *diag);

#endif
