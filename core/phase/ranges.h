/* The tree of a profile's ranges. */
#ifndef TBP_PHASE_RANGES_H
#define TBP_PHASE_RANGES_H

#include "core/phase/phases.h"

/* Appends it to the tree of repeats, and tells each turn of that which range it is. */
bool tbp_add_ranges(tbp_phases *phases, tbp_diag *diag);

#endif
