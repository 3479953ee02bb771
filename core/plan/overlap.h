/* A projection adds launches up, which overstates a program whose streams ran side by side. */
#ifndef TBP_PLAN_OVERLAP_H
#define TBP_PLAN_OVERLAP_H

#include "core/sampling/sample.h"

/* Warns by how much the selected launches overlapped or, where times are unknown, that they may
 * have. */
bool tbp_review_overlap(const tbp_sample *sample, tbp_diag *diag);

#endif
