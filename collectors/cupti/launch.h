/* SPDX-License-Identifier: BSD-2-Clause */
/* A launch of a kernel or a graph, from the entry of its call to the exit. */
#ifndef TBP_CUPTI_LAUNCH_H
#define TBP_CUPTI_LAUNCH_H

#include "collectors/cupti/collector.h"

typedef struct {
    /* From the call's parameters. */
    CUfunction handle; /* or a CUkernel */
    CUgraphExec graph;
    CUstream stream;
    CUcontext current;
    unsigned dynamic_shared_bytes;
    tbp_call call;

    uint64_t number;
    bool is_captured;     /* into a graph, so nothing runs now */
    tbp_context *context; /* locked, if not NULL */
    tbp_diag diag;        /* why it is not measured */

    /* For counting. */
    bool pushed_context, is_relaxed;
    CUstreamCaptureMode capture_mode;
    CUfunction function;
    tbp_function_source origin;
    const tbp_twin *twin;
    tbp_habit *habit;
} tbp_pending_launch;

/* Gives the function that is to run. */
CUfunction tbp_enter_launch(tbp_collector *collector, tbp_pending_launch *launch);
void tbp_leave_launch(tbp_collector *collector, tbp_pending_launch *launch, CUresult result);

/* These leave their reason in the launch. */
bool tbp_is_wanted(const tbp_collector *collector, tbp_pending_launch *launch);
bool tbp_lock_context(tbp_collector *collector, tbp_pending_launch *launch, CUcontext handle);
void tbp_unlock_context(tbp_pending_launch *launch);

#endif
