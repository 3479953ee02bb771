/* Why the default method has drawn a launch or not, and what it sees between two launches. */
#ifndef TBP_SESSION_REASONS_H
#define TBP_SESSION_REASONS_H

#include "core/sampling/auto/strata.h"
#include "core/session/analysis.h"

typedef struct {
    size_t launch, other; /* the second may be TBP_NONE */
    tbp_unit units[2];
    double difference; /* the expected deviation between their rates, as a share */

    /* The plan's, and the kernel's, were the launch drawn too or, if it is, no longer. */
    bool has_alternative;
    tbp_prospect plan_otherwise, kernel_otherwise;
} tbp_reasons;

/* The launch whose traits are nearest, among the representatives of its other clusters; or
 * TBP_NONE. */
size_t tbp_nearest_drawn(const tbp_sample *sample, size_t launch);

/* Set the two launches first; both must be in the sample's clusters. It takes as long as planning.
 */
bool tbp_find_reasons(const tbp_analysis *state, tbp_reasons *reasons, tbp_diag *diag);

#endif
