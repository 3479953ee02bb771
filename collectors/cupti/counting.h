/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Counts a launch by running its twin instead. Two things here go beyond what CUPTI promises:
 * calling the driver from a callback, and changing the function that a launch names.
 */
#ifndef TBP_CUPTI_COUNTING_H
#define TBP_CUPTI_COUNTING_H

#include "collectors/cupti/launch.h"

/* Gives the function to launch. Whatever goes wrong, that is the original, untouched. */
CUfunction tbp_before_counting(tbp_collector *collector, tbp_pending_launch *launch);

/* If the launch has a twin, its ring sees to spooling it. */
void tbp_after_counting(tbp_collector *collector, tbp_pending_launch *launch, CUresult result);

#endif
