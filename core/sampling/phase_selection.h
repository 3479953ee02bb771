/* Planning one phase only. */
#ifndef TBP_SAMPLING_PHASE_SELECTION_H
#define TBP_SAMPLING_PHASE_SELECTION_H

#include "core/phase/phases.h"
#include "core/sampling/selection.h"

/*
 * Puts the phase in place of any range or calls that were selected. It is kept as those, which mean
 * the same whatever phases a later release finds.
 */
bool tbp_select_phase(tbp_selection *selection, const tbp_phases *phases, size_t phase,
                      tbp_diag *diag);

#endif
