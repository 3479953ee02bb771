/* What the launches and copies before a traced launch have left in L2. */
#ifndef TBP_MODEL_LEAD_IN_H
#define TBP_MODEL_LEAD_IN_H

#include "core/model/l2.h"

/*
 * Replays as many of them into an empty L2 as would fill it, unless that takes several times as
 * long as the launch itself. *is_complete says whether they were enough.
 */
bool tbp_replay_lead_in(const tbp_profile *profile, size_t launch, const tbp_parameters *parameters,
                        tbp_l2 *l2, bool *is_complete, tbp_diag *diag);

#endif
