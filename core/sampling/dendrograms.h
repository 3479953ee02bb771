/* A study's dendrograms, which are most of its cost and which not every method cuts. */
#ifndef TBP_SAMPLING_DENDROGRAMS_H
#define TBP_SAMPLING_DENDROGRAMS_H

#include "core/sampling/study.h"

/*
 * Makes those that are still missing; tbp_form_clusters calls it. Call it first if threads will
 * share the study, or to read a group's tree.
 */
bool tbp_link_study(const tbp_study *study, tbp_diag *diag);

#endif
