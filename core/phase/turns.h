/* Follows one suggested period through a sequence, turn by turn. */
#ifndef TBP_PHASE_TURNS_H
#define TBP_PHASE_TURNS_H

#include "core/phase/repeats.h"

enum { TBP_EXACT_BELOW = 8 }; /* shorter turns must be equal, or chance would make many */

/* The part of the sequence that is searched. */
typedef struct {
    const uint32_t *kernels;
    size_t first, end, least;
    uint64_t *effort, thorough_effort, most_effort;
} tbp_stretch;

/* From the turn before `seed`, in both directions. It may get fewer than two turns, and no period.
 */
bool tbp_grow_repeat(const tbp_stretch *in, size_t seed, size_t period, tbp_repeat *repeat,
                     tbp_diag *diag);
bool tbp_find_period(tbp_repeat *repeat, tbp_diag *diag);

#endif
