/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Feeds counting from CUPTI's callbacks. Two things here go beyond what CUPTI promises: calling the
 * driver from a callback, and changing the function that a launch names.
 */
#ifndef TBP_CUPTI_HOOKS_H
#define TBP_CUPTI_HOOKS_H

#include "collectors/cupti/counting.h"

bool tbp_hooks_enable(const tbp_api *api, CUpti_SubscriberHandle subscriber, tbp_diag *diag);

/* The caller keeps the driver calls that this makes from coming back to it. */
void tbp_hooks_call(tbp_counting *counting, CUpti_CallbackId id, const CUpti_CallbackData *call);

#endif
