/* SPDX-License-Identifier: BSD-2-Clause */
#include "collectors/cupti/launch.h"

#include "collectors/cupti/counting.h"
#include "collectors/cupti/nvtx.h"

/* A graph's kernels have numbers too but pass unseen, so after one a number is a lower bound. */
bool tbp_is_wanted(const tbp_collector *collector, tbp_pending_launch *launch)
{
    const tbp_filters *filters = &collector->filters;
    tbp_diag *diag = &launch->diag;
    if (launch->number > filters->last ||
        (launch->number < filters->first && !collector->graph_has_run))
        return tbp_fail(diag, "it is outside --launches");
    if (launch->call.is_graph)
        return true;

    const char *kernel = launch->call.facts.kernel ? launch->call.facts.kernel->text : NULL;
    if (!kernel)
        return tbp_fail(diag, "the driver does not name it");
    if (!tbp_filters_keep_kernel(filters, kernel))
        return tbp_fail(diag, "--kernel or --exclude leaves it out");
    if (tbp_patterns_match(&filters->uncounted, kernel))
        return tbp_fail(diag, TBP_REMARK_NO_COUNT);
    return !tbp_kernel_communicates(kernel) ||
           tbp_fail(diag, "it communicates, so measuring it could deadlock");
}

bool tbp_lock_context(tbp_collector *collector, tbp_pending_launch *launch, CUcontext handle)
{
    launch->context = tbp_context_of(&collector->contexts, handle);
    if (launch->context)
        pthread_mutex_lock(&launch->context->lock);
    return launch->context || tbp_fail(&launch->diag, "it has no current context");
}

void tbp_unlock_context(tbp_pending_launch *launch)
{
    if (launch->context)
        pthread_mutex_unlock(&launch->context->lock);
    launch->context = NULL;
}

static bool may_wait_for(const tbp_collector *collector, const tbp_pending_launch *launch,
                         tbp_graph_facts graph)
{
    const tbp_kept_text *kernel = launch->call.facts.kernel;
    return !graph.must_not_wait &&
           !(kernel && tbp_must_not_wait_for(&collector->filters, kernel->text));
}

static bool is_to_be_profiled(tbp_collector *collector, tbp_pending_launch *launch,
                              tbp_graph_facts graph)
{
    const tbp_kept_text *problem = collector->why_no_profiler;
    if (problem)
        return tbp_fail(&launch->diag, "%s", problem->text);
    if (graph.must_not_wait)
        return tbp_fail(&launch->diag,
                        "its graph has a kernel that communicates, or that matches --no-count");

    /* Read under the lock, which a capture that begins must take to stop the profiler. */
    if (collector->graphs.captures) {
        launch->call.flags |= TBP_CALL_DURING_CAPTURE;
        return tbp_fail(&launch->diag, "a graph was being captured meanwhile");
    }
    return tbp_is_wanted(collector, launch);
}

/* The context stays locked until the call returns, so that no other thread starts or stops the
 * profiler. */
static void before_profiling(tbp_collector *collector, tbp_pending_launch *launch)
{
    tbp_graph_facts graph = {.kernels = 1};
    if (launch->call.is_graph)
        graph = tbp_graph_facts_of(&collector->graphs, launch->graph);
    if (!tbp_lock_context(collector, launch, launch->current))
        return;

    tbp_profiler *profiler = &launch->context->profiler;
    if (is_to_be_profiled(collector, launch, graph) &&
        tbp_profiler_admit(profiler, graph.kernels, launch->call.is_graph, &launch->call.batch,
                           &launch->diag)) {
        tbp_collector_run_alone(collector, true);
        return;
    }

    tbp_profiler_pause(profiler);
    if (!collector->graphs.captures && (!may_wait_for(collector, launch, graph) ||
                                        profiler->problem || collector->why_no_profiler))
        tbp_collector_run_alone(collector, false);
}

CUfunction tbp_enter_launch(tbp_collector *collector, tbp_pending_launch *launch)
{
    tbp_call *call = &launch->call;
    call->facts.registers = call->facts.shared_bytes = call->facts.device = -1;
    call->batch = call->like = -1;
    call->range = tbp_current_range();
    call->flags |= collector->graphs.captures ? TBP_CALL_DURING_CAPTURE : 0;
    launch->number = atomic_fetch_add(&collector->launches, !call->is_graph);
    if (call->is_graph)
        collector->graph_has_run = true;

    if (collector->mode == TBP_MODE_LAUNCHES)
        before_profiling(collector, launch);
    else if (collector->mode == TBP_MODE_COUNT && !call->is_graph)
        return tbp_before_counting(collector, launch);
    return launch->handle;
}

void tbp_leave_launch(tbp_collector *collector, tbp_pending_launch *launch, CUresult result)
{
    tbp_call *call = &launch->call;
    if (collector->mode == TBP_MODE_COUNT)
        tbp_after_counting(collector, launch, result);

    if (result || launch->is_captured) {
        collector->launches -= !call->is_graph;
    } else if (!launch->twin) {
        if (call->batch < 0 && call->like < 0)
            call->remark = tbp_keep_text(launch->diag.error);
        tbp_spool_post(collector->spool, call);
    }
    tbp_unlock_context(launch);
}
