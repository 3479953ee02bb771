/* Whether a simulator is configured as the GPU that a plan was made for. */
#ifndef TBP_PLAN_TARGET_H
#define TBP_PLAN_TARGET_H

#include "core/plan/plan.h"

/* From the text of a gpgpusim.config. False if it does not describe a whole GPU. */
bool tbp_gpu_of_options(const tbp_bytes *options, const char *name, tbp_gpu *gpu);

/* Compares the limits that decide how many blocks run at once. Errors start with `source`. */
bool tbp_check_target(const tbp_plan *plan, const tbp_gpu *simulated, const char *source,
                      tbp_diag *diag);

#endif
