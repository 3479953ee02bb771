/* Of repeats that overlap, keeps those that describe the sequence best. */
#ifndef TBP_PHASE_OUTERMOST_H
#define TBP_PHASE_OUTERMOST_H

#include "core/phase/turns.h"

/* Moves them from `all` to `chosen`, in order. */
bool tbp_choose_outermost(const tbp_stretch *in, tbp_repeats *all, tbp_repeats *chosen,
                          tbp_diag *diag);

#endif
