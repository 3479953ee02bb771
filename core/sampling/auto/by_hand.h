/* What a user changes of the default method's choice. Each change leaves the other kernels alone.
 */
#ifndef TBP_SAMPLING_AUTO_BY_HAND_H
#define TBP_SAMPLING_AUTO_BY_HAND_H

#include "core/sampling/auto/spending.h"

/* After the spending: kernels with an error of their own are spent on anew, and launches are drawn.
 */
bool tbp_spend_by_hand(tbp_spending *spending, tbp_diag *diag);

/* After the weighing. `nearest` has each unit's draw, and changes with the weights. */
void tbp_join_by_hand(const tbp_settings *settings, tbp_survey *survey, size_t *nearest);

/* The member to draw so that a cluster falls into two halves; TBP_NONE if there is none. */
size_t tbp_launch_to_split(const tbp_study *study, const tbp_cluster *cluster);

#endif
