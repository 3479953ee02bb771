/* SPDX-License-Identifier: BSD-2-Clause */
#include "collectors/cupti/context.h"

#include <signal.h>
#include <time.h>

enum { PATIENCE_S = 10 };

static tbp_context *find(const tbp_contexts *contexts, CUcontext handle)
{
    tbp_context *context = contexts->first;
    while (context && context->handle != handle)
        context = context->next;
    return context;
}

static tbp_context *add(tbp_contexts *contexts, CUcontext handle)
{
    tbp_context *context = malloc(sizeof *context);
    if (!context)
        return NULL;

    *context = (tbp_context){
        .handle = handle,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .ring = {.api = contexts->api,
                 .spool = contexts->spool,
                 .draining = PTHREAD_MUTEX_INITIALIZER},
        .profiler = {.api = contexts->api, .spool = contexts->spool, .context = handle},
        .next = contexts->first};
    contexts->first = context;
    return context;
}

tbp_context *tbp_context_of(tbp_contexts *contexts, CUcontext handle)
{
    tbp_context *context = handle ? find(contexts, handle) : NULL;
    if (context || !handle)
        return context;

    pthread_mutex_lock(&contexts->lock);
    if (!(context = find(contexts, handle)))
        context = add(contexts, handle);
    pthread_mutex_unlock(&contexts->lock);
    return context;
}

void tbp_context_forget(tbp_contexts *contexts, CUcontext handle)
{
    tbp_context *context = handle ? find(contexts, handle) : NULL;
    if (!context)
        return;

    /* A program may exit while another thread launches; that thread keeps what it uses. */
    context->handle = NULL;
    if (pthread_mutex_trylock(&context->lock) != 0)
        return;

    tbp_ring_abandon(&context->ring);
    for (size_t i = 0; i < context->twins.count; i++)
        tbp_twin_free(context->twins.items[i]);
    context->twins.count = 0;
    pthread_mutex_unlock(&context->lock);
}

/* Done here rather than when the program unloads, because here the context is current. */
static void drop_orphans(tbp_context *context, tbp_loaded *loaded)
{
    for (size_t i = context->twins.count; i--;) {
        tbp_twin *twin = context->twins.items[i];
        if (tbp_loaded_holds(loaded, twin->serial))
            continue;
        tbp_ring_empty(&context->ring);
        if (twin->module)
            context->ring.api->cuModuleUnload(twin->module);
        context->twins.items[i] = context->twins.items[--context->twins.count];
        tbp_twin_free(twin);
    }
}

static tbp_twin *find_twin(const tbp_context *context, uint64_t serial, const tbp_twin_order *order)
{
    for (size_t i = 0; i < context->twins.count; i++) {
        tbp_twin *twin = context->twins.items[i];
        if (twin->serial == serial && twin->max_registers == order->max_registers &&
            strcmp(twin->kernel, order->kernel) == 0)
            return twin;
    }
    return NULL;
}

tbp_twin *tbp_context_twin(tbp_context *context, tbp_loaded *loaded,
                           const tbp_function_source *origin, const tbp_twin_order *order,
                           tbp_diag *diag)
{
    tbp_twin *twin = find_twin(context, origin->serial, order);
    if (!twin) {
        drop_orphans(context, loaded);
        if (!TBP_RESERVE(&context->twins, context->twins.count + 1, diag) ||
            !(twin = tbp_twin_build(context->ring.api, loaded, origin, order, diag)))
            return NULL;
        context->twins.items[context->twins.count++] = twin;
    }
    if (!twin->problem)
        return twin;
    tbp_set_error(diag, "%s", twin->problem);
    return NULL;
}

static void *synchronize(void *list)
{
    const tbp_contexts *contexts = list;
    const tbp_api *api = contexts->api;
    uintptr_t answers = 0;
    for (const tbp_context *context = contexts->first; context; context = context->next) {
        CUcontext handle = context->handle;
        if (handle && api->cuCtxPushCurrent(handle) == CUDA_SUCCESS) {
            answers += api->cuCtxSynchronize() == CUDA_SUCCESS;
            api->cuCtxPopCurrent(&handle);
        }
    }
    return (void *)answers; /* NOLINT(performance-no-int-to-ptr) */
}

/* On a thread of its own, since a kernel may never end and a callback may not call the driver. */
size_t tbp_contexts_settle(tbp_contexts *contexts)
{
    pthread_t waiter;
    void *answers = NULL;
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += PATIENCE_S;
    if (tbp_start_thread(&waiter, synchronize, contexts) &&
        pthread_timedjoin_np(waiter, &answers, &deadline) != 0) {
        pthread_detach(waiter);
        tbp_spool_line(contexts->spool,
                       "note the GPU was still busy %d s after the program had done with it, so "
                       "its last launches have no times or counts",
                       PATIENCE_S);
    }
    return (uintptr_t)answers;
}

bool tbp_start_thread(pthread_t *thread, void *(*run)(void *), void *argument)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    bool has_started = pthread_create(thread, NULL, run, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return has_started;
}
