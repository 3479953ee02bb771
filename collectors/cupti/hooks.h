/* SPDX-License-Identifier: BSD-2-Clause */
/* CUPTI's callbacks: which the collector wants in each mode, and what it does in them. */
#ifndef TBP_CUPTI_HOOKS_H
#define TBP_CUPTI_HOOKS_H

#include "collectors/cupti/collector.h"

bool tbp_hooks_enable(const tbp_collector *collector, CUpti_SubscriberHandle subscriber,
                      tbp_diag *diag);

bool tbp_is_launch(CUpti_CallbackId id);

/* The caller keeps the driver calls that this makes from coming back to it. */
void tbp_on_driver_call(tbp_collector *collector, CUpti_CallbackId id,
                        const CUpti_CallbackData *call);
void tbp_on_resource(tbp_collector *collector, CUpti_CallbackId id,
                     const CUpti_ResourceData *resource);

#endif
