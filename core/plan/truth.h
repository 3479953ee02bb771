/* Reads a full run: one timing for each launch of a profile, with its blocks sorted. */
#ifndef TBP_PLAN_TRUTH_H
#define TBP_PLAN_TRUTH_H

#include "core/plan/timings.h"
#include "core/profile/profile.h"

/* `path` is a <target>.launches.csv; a <target>.blocks.csv beside it is read too. */
bool tbp_truth_load(tbp_timings *truth, const char *path, const tbp_profile *profile,
                    tbp_diag *diag);

/* `blocks` may be NULL. */
bool tbp_truth_read(tbp_timings *truth, tbp_stream *launches, tbp_stream *blocks,
                    const tbp_profile *profile, tbp_diag *diag);

#endif
