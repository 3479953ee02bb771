/* SPDX-License-Identifier: BSD-2-Clause */
#include "collectors/cupti/hooks.h"

#include "collectors/cupti/launch.h"

#define ID(function) CUPTI_DRIVER_TRACE_CBID_##function

typedef void hook(tbp_collector *collector, CUpti_CallbackId id, const CUpti_CallbackData *call);

static CUresult result_of(const CUpti_CallbackData *call)
{
    return *(const CUresult *)call->functionReturnValue;
}

static bool has_succeeded(const CUpti_CallbackData *call)
{
    return call->callbackSite == CUPTI_API_EXIT && result_of(call) == CUDA_SUCCESS;
}

/* The launch calls name their parameters alike, but each has a type of its own. */
#define READ_SHAPE(launch, from)                                                        \
    (*(launch) = (tbp_pending_launch){                                                  \
         .stream = (from)->hStream,                                                     \
         .dynamic_shared_bytes = (from)->sharedMemBytes,                                \
         .call.facts = {.grid = {(from)->gridDimX, (from)->gridDimY, (from)->gridDimZ}, \
                        .block = {(from)->blockDimX, (from)->blockDimY, (from)->blockDimZ}}})

/* Returns where the call keeps its function. Each _ptsz form has the layout of the plain one. */
static CUfunction *read_launch(CUpti_CallbackId id, void *parameters, tbp_pending_launch *launch)
{
    if (id == ID(cuLaunchKernel) || id == ID(cuLaunchKernel_ptsz)) {
        cuLaunchKernel_params *plain = parameters;
        READ_SHAPE(launch, plain);
        return &plain->f;
    }
    if (id == ID(cuLaunchKernelEx) || id == ID(cuLaunchKernelEx_ptsz)) {
        cuLaunchKernelEx_params *extended = parameters;
        if (!extended->config)
            return NULL;
        READ_SHAPE(launch, extended->config);
        launch->call.flags = TBP_CALL_EXTENDED;
        return &extended->f;
    }
    cuLaunchCooperativeKernel_params *cooperative = parameters;
    READ_SHAPE(launch, cooperative);
    launch->call.flags = TBP_CALL_EXTENDED;
    return &cooperative->f;
}

static _Thread_local tbp_pending_launch pending;
static _Thread_local bool is_launching;

static CUfunction enter_launch(tbp_collector *collector, const CUpti_CallbackData *call)
{
    is_launching = true;
    pending.current = call->context;
    pending.call.facts.correlation = call->correlationId;
    pending.call.facts.context = call->contextUid;
    return tbp_enter_launch(collector, &pending);
}

static void leave_launch(tbp_collector *collector, const CUpti_CallbackData *call)
{
    if (is_launching)
        tbp_leave_launch(collector, &pending, result_of(call));
    is_launching = false;
}

static void on_launch(tbp_collector *collector, CUpti_CallbackId id, const CUpti_CallbackData *call)
{
    if (call->callbackSite == CUPTI_API_EXIT) {
        leave_launch(collector, call);
        return;
    }

    CUfunction *function = read_launch(id, (void *)call->functionParams, &pending);
    if (!function || !*function)
        return;

    bool is_per_thread = id == ID(cuLaunchKernel_ptsz) || id == ID(cuLaunchKernelEx_ptsz) ||
                         id == ID(cuLaunchCooperativeKernel_ptsz);
    if (is_per_thread && !pending.stream)
        pending.stream = CU_STREAM_PER_THREAD; /* NOLINT(performance-no-int-to-ptr) */
    pending.handle = *function;
    pending.call.facts.kernel = tbp_keep_text(call->symbolName);
    CUfunction chosen = enter_launch(collector, call);
    if (chosen != pending.handle)
        *function = chosen;
}

static void on_graph_launch(tbp_collector *collector, CUpti_CallbackId id,
                            const CUpti_CallbackData *call)
{
    const cuGraphLaunch_params *given = call->functionParams;
    (void)id;
    if (call->callbackSite == CUPTI_API_EXIT) {
        leave_launch(collector, call);
        return;
    }

    pending = (tbp_pending_launch){.graph = given->hGraph, .call.is_graph = true};
    enter_launch(collector, call);
}

/* The profiler waits for the GPU when it stops, which would spoil a capture. */
static void on_capture(tbp_collector *collector, CUpti_CallbackId id,
                       const CUpti_CallbackData *call)
{
    (void)id;
    if (call->callbackSite == CUPTI_API_ENTER) {
        tbp_capture_begins(&collector->graphs, call->correlationId);
        tbp_collector_pause(collector, false);
    } else if (!has_succeeded(call)) {
        tbp_capture_ends(&collector->graphs);
    }
}

static void on_capture_end(tbp_collector *collector, CUpti_CallbackId id,
                           const CUpti_CallbackData *call)
{
    (void)id;
    if (call->callbackSite == CUPTI_API_EXIT)
        tbp_capture_ends(&collector->graphs);
}

/* Every form of the call has the result's place as its first parameter. */
static void on_instantiation(tbp_collector *collector, CUpti_CallbackId id,
                             const CUpti_CallbackData *call)
{
    CUgraphExec *const *made = call->functionParams;
    (void)id;
    if (call->callbackSite == CUPTI_API_ENTER)
        tbp_instantiation_begins();
    else if (has_succeeded(call))
        tbp_instantiation_ends(&collector->graphs, **made);
}

/* The program has just waited, and may now end in a way that runs no exit handler. */
static void on_wait(tbp_collector *collector, CUpti_CallbackId id, const CUpti_CallbackData *call)
{
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    (void)id;
    if (call->callbackSite != CUPTI_API_EXIT ||
        collector->api.cuThreadExchangeStreamCaptureMode(&mode))
        return;
    tbp_collector_drain(collector);
    collector->api.cuThreadExchangeStreamCaptureMode(&mode);
}

/* A context takes its counters and unflushed records with it, and resource callbacks may not flush.
 */
static void on_context_end(tbp_collector *collector, CUpti_CallbackId id,
                           const CUpti_CallbackData *call)
{
    (void)id;
    if (call->callbackSite != CUPTI_API_ENTER)
        return;

    if (!collector->graphs.captures) {
        tbp_collector_pause(collector, true);
        tbp_contexts_settle(&collector->contexts);
        tbp_collector_drain(collector);
    }
    collector->api.cuptiActivityFlushAll(0);
}

/* Only the last release ends a primary context. A hold that was not seen costs a needless wait. */
static void on_hold(tbp_collector *collector, CUpti_CallbackId id, const CUpti_CallbackData *call)
{
    enum { MOST_DEVICES = 256 };
    static atomic_int holds[MOST_DEVICES];
    const cuDevicePrimaryCtxRetain_params *retain = call->functionParams;
    const cuDevicePrimaryCtxRelease_v2_params *release = call->functionParams;
    if (id == ID(cuDevicePrimaryCtxRetain))
        holds[(unsigned)retain->dev % MOST_DEVICES] += has_succeeded(call);
    else if (call->callbackSite == CUPTI_API_ENTER &&
             --holds[(unsigned)release->dev % MOST_DEVICES] <= 0)
        on_context_end(collector, id, call);
}

static void on_load(tbp_collector *collector, CUpti_CallbackId id, const CUpti_CallbackData *call)
{
    tbp_loaded *loaded = &collector->loaded;
    if (!has_succeeded(call))
        return;
    if (id == ID(cuModuleLoad)) {
        const cuModuleLoad_params *load = call->functionParams;
        tbp_loaded_add_file(loaded, *load->module, call->context, load->fname);
    } else if (id == ID(cuModuleLoadData)) {
        const cuModuleLoadData_params *load = call->functionParams;
        tbp_loaded_add(loaded, *load->module, call->context, load->image);
    } else if (id == ID(cuModuleLoadDataEx)) {
        const cuModuleLoadDataEx_params *load = call->functionParams;
        tbp_loaded_add(loaded, *load->module, call->context, load->image);
    } else if (id == ID(cuModuleLoadFatBinary)) {
        const cuModuleLoadFatBinary_params *load = call->functionParams;
        tbp_loaded_add(loaded, *load->module, call->context, load->fatCubin);
    } else if (id == ID(cuLibraryLoadData)) {
        const cuLibraryLoadData_params *load = call->functionParams;
        tbp_loaded_add(loaded, *load->library, NULL, load->code);
    } else {
        const cuLibraryLoadFromFile_params *load = call->functionParams;
        tbp_loaded_add_file(loaded, *load->library, NULL, load->fileName);
    }
}

static void on_use(tbp_collector *collector, CUpti_CallbackId id, const CUpti_CallbackData *call)
{
    const cuLibraryGetModule_params *module = call->functionParams;
    const cuLibraryGetKernel_params *kernel = call->functionParams;
    const cuLibraryEnumerateKernels_params *kernels = call->functionParams;
    if (has_succeeded(call))
        tbp_loaded_mark_used(&collector->loaded, id == ID(cuLibraryGetModule)   ? module->library
                                                 : id == ID(cuLibraryGetKernel) ? kernel->library
                                                                                : kernels->lib);
}

/* On entry, since afterwards another thread may already have been given the same handle. */
static void on_unload(tbp_collector *collector, CUpti_CallbackId id, const CUpti_CallbackData *call)
{
    const cuModuleUnload_params *module = call->functionParams;
    const cuLibraryUnload_params *library = call->functionParams;
    if (call->callbackSite == CUPTI_API_ENTER)
        tbp_loaded_remove(&collector->loaded, id == ID(cuModuleUnload) ? (void *)module->hmod
                                                                       : (void *)library->library);
}

static const struct {
    CUpti_CallbackId id;
    bool is_for_counting;
    hook *call;
} hooks[] = {
    {ID(cuLaunchKernel), false, on_launch},
    {ID(cuLaunchKernel_ptsz), false, on_launch},
    {ID(cuLaunchKernelEx), false, on_launch},
    {ID(cuLaunchKernelEx_ptsz), false, on_launch},
    {ID(cuLaunchCooperativeKernel), false, on_launch},
    {ID(cuLaunchCooperativeKernel_ptsz), false, on_launch},
    {ID(cuGraphLaunch), false, on_graph_launch},
    {ID(cuGraphLaunch_ptsz), false, on_graph_launch},
    {ID(cuStreamBeginCapture_v2), false, on_capture},
    {ID(cuStreamBeginCapture_v2_ptsz), false, on_capture},
    {ID(cuStreamBeginCaptureToGraph), false, on_capture},
    {ID(cuStreamBeginCaptureToGraph_ptsz), false, on_capture},
    {ID(cuStreamEndCapture), false, on_capture_end},
    {ID(cuStreamEndCapture_ptsz), false, on_capture_end},
    {ID(cuGraphInstantiate_v2), false, on_instantiation},
    {ID(cuGraphInstantiateWithFlags), false, on_instantiation},
    {ID(cuGraphInstantiateWithParams), false, on_instantiation},
    {ID(cuGraphInstantiateWithParams_ptsz), false, on_instantiation},
    {ID(cuCtxDestroy_v2), false, on_context_end},
    {ID(cuDevicePrimaryCtxRetain), false, on_hold},
    {ID(cuDevicePrimaryCtxRelease_v2), false, on_hold},
    {ID(cuDevicePrimaryCtxReset), false, on_context_end},
    {ID(cuDevicePrimaryCtxReset_v2), false, on_context_end},
    {ID(cuModuleLoad), true, on_load},
    {ID(cuModuleLoadData), true, on_load},
    {ID(cuModuleLoadDataEx), true, on_load},
    {ID(cuModuleLoadFatBinary), true, on_load},
    {ID(cuLibraryLoadData), true, on_load},
    {ID(cuLibraryLoadFromFile), true, on_load},
    {ID(cuLibraryGetModule), true, on_use},
    {ID(cuLibraryGetKernel), true, on_use},
    {ID(cuLibraryEnumerateKernels), true, on_use},
    {ID(cuModuleUnload), true, on_unload},
    {ID(cuLibraryUnload), true, on_unload},
    {ID(cuStreamSynchronize), true, on_wait},
    {ID(cuStreamSynchronize_ptsz), true, on_wait},
    {ID(cuCtxSynchronize), true, on_wait},
#if CUDA_VERSION >= 13000
    {ID(cuCtxSynchronize_v2), true, on_wait},
#endif
};

static bool is_hooked(const tbp_collector *collector, size_t i)
{
    return !hooks[i].is_for_counting || collector->mode == TBP_MODE_COUNT;
}

bool tbp_is_launch(CUpti_CallbackId id)
{
    for (size_t i = 0; i < TBP_COUNT_OF(hooks); i++)
        if (hooks[i].id == id)
            return hooks[i].call == on_launch || hooks[i].call == on_graph_launch;
    return false;
}

void tbp_on_driver_call(tbp_collector *collector, CUpti_CallbackId id,
                        const CUpti_CallbackData *call)
{
    for (size_t i = 0; i < TBP_COUNT_OF(hooks); i++)
        if (hooks[i].id == id && is_hooked(collector, i))
            hooks[i].call(collector, id, call);
}

/* A node that appears while this thread is in a launch is that launch, captured. */
static void on_new_node(tbp_collector *collector, const CUpti_GraphData *graph)
{
    if (!is_launching)
        return;

    const char *kernel = pending.call.facts.kernel ? pending.call.facts.kernel->text : "";
    pending.is_captured = true;
    tbp_node_captured(&collector->graphs, graph->node,
                      tbp_must_not_wait_for(&collector->filters, kernel));
}

static const CUpti_CallbackId resources[] = {
    CUPTI_CBID_RESOURCE_CONTEXT_CREATED,
    CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING,
    CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED,
    CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED,
};

void tbp_on_resource(tbp_collector *collector, CUpti_CallbackId id,
                     const CUpti_ResourceData *resource)
{
    const CUpti_GraphData *graph = resource->resourceDescriptor;
    if (id == CUPTI_CBID_RESOURCE_CONTEXT_CREATED) {
        tbp_context_of(&collector->contexts, resource->context);
        if (collector->mode == TBP_MODE_LAUNCHES && !collector->why_no_profiler)
            tbp_profiler_prepare(&collector->api);
        sem_post(&collector->wake_writer);
    } else if (id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING) {
        tbp_context_forget(&collector->contexts, resource->context);
        tbp_loaded_remove_context(&collector->loaded, resource->context);
    } else if (id == CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED) {
        on_new_node(collector, graph);
    } else if (id == CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED) {
        tbp_node_cloned(&collector->graphs, graph->node, graph->originalNode);
    }
}

bool tbp_hooks_enable(const tbp_collector *collector, CUpti_SubscriberHandle subscriber,
                      tbp_diag *diag)
{
    const tbp_api *api = &collector->api;
    CUptiResult result = CUPTI_SUCCESS;
    for (size_t i = 0; !result && i < TBP_COUNT_OF(resources); i++)
        result = api->cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE, resources[i]);

    /* The program's own CUPTI may be older than ours, and know fewer calls. */
    for (size_t i = 0; !result && i < TBP_COUNT_OF(hooks); i++) {
        if (is_hooked(collector, i))
            result =
                api->cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, hooks[i].id);
        if (hooks[i].call == on_wait)
            result = CUPTI_SUCCESS;
    }
    return tbp_cupti_ok(api, result, "following launches", diag);
}
