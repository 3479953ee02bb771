/* SPDX-License-Identifier: BSD-2-Clause */
#include "collectors/cupti/hooks.h"

#define ID(function) CUPTI_DRIVER_TRACE_CBID_##function

typedef void hook(tbp_counting *counting, CUpti_CallbackId id, const CUpti_CallbackData *call);

static CUresult result_of(const CUpti_CallbackData *call)
{
    return *(const CUresult *)call->functionReturnValue;
}

static bool has_succeeded(const CUpti_CallbackData *call)
{
    return call->callbackSite == CUPTI_API_EXIT && result_of(call) == CUDA_SUCCESS;
}

/* The launch calls name their parameters alike, but each has a type of its own. */
#define READ_SHAPE(launch, from)                                                   \
    (*(launch) = (tbp_pending_launch){                                             \
         .stream = (from)->hStream,                                                \
         .dynamic_shared_bytes = (from)->sharedMemBytes,                           \
         .facts = {.grid = {(from)->gridDimX, (from)->gridDimY, (from)->gridDimZ}, \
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
        return &extended->f;
    }
    cuLaunchCooperativeKernel_params *cooperative = parameters;
    READ_SHAPE(launch, cooperative);
    return &cooperative->f;
}

static void on_launch(tbp_counting *counting, CUpti_CallbackId id, const CUpti_CallbackData *call)
{
    static _Thread_local tbp_pending_launch launch;
    static _Thread_local CUfunction *function;
    if (call->callbackSite == CUPTI_API_EXIT) {
        if (function)
            tbp_after_launch(counting, &launch, result_of(call));
        function = NULL;
        return;
    }
    function = read_launch(id, (void *)call->functionParams, &launch);
    if (!function || !*function) {
        function = NULL;
        return;
    }
    bool is_per_thread = id == ID(cuLaunchKernel_ptsz) || id == ID(cuLaunchKernelEx_ptsz) ||
                         id == ID(cuLaunchCooperativeKernel_ptsz);
    if (is_per_thread && !launch.stream)
        launch.stream = CU_STREAM_PER_THREAD; /* NOLINT(performance-no-int-to-ptr) */
    launch.handle = *function;
    launch.facts.correlation = call->correlationId;
    launch.facts.kernel = call->symbolName;
    CUfunction chosen = tbp_before_launch(counting, &launch);
    if (chosen != launch.handle)
        *function = chosen;
}

static void on_graph_launch(tbp_counting *counting, CUpti_CallbackId id,
                            const CUpti_CallbackData *call)
{
    (void)id, (void)call;
    counting->graph_has_run = true;
}

static void on_load(tbp_counting *counting, CUpti_CallbackId id, const CUpti_CallbackData *call)
{
    tbp_loaded *loaded = &counting->loaded;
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

static void on_use(tbp_counting *counting, CUpti_CallbackId id, const CUpti_CallbackData *call)
{
    const cuLibraryGetModule_params *module = call->functionParams;
    const cuLibraryGetKernel_params *kernel = call->functionParams;
    if (has_succeeded(call))
        tbp_loaded_mark_used(&counting->loaded,
                             id == ID(cuLibraryGetModule) ? module->library : kernel->library);
}

/* On entry, since afterwards another thread may already have been given the same handle. */
static void on_unload(tbp_counting *counting, CUpti_CallbackId id, const CUpti_CallbackData *call)
{
    const cuModuleUnload_params *module = call->functionParams;
    const cuLibraryUnload_params *library = call->functionParams;
    if (call->callbackSite == CUPTI_API_ENTER)
        tbp_loaded_remove(&counting->loaded, id == ID(cuModuleUnload) ? (void *)module->hmod
                                                                      : (void *)library->library);
}

static const struct {
    CUpti_CallbackId id;
    hook *call;
} hooks[] = {
    {ID(cuLaunchKernel), on_launch},
    {ID(cuLaunchKernel_ptsz), on_launch},
    {ID(cuLaunchKernelEx), on_launch},
    {ID(cuLaunchKernelEx_ptsz), on_launch},
    {ID(cuLaunchCooperativeKernel), on_launch},
    {ID(cuLaunchCooperativeKernel_ptsz), on_launch},
    {ID(cuGraphLaunch), on_graph_launch},
    {ID(cuGraphLaunch_ptsz), on_graph_launch},
    {ID(cuModuleLoad), on_load},
    {ID(cuModuleLoadData), on_load},
    {ID(cuModuleLoadDataEx), on_load},
    {ID(cuModuleLoadFatBinary), on_load},
    {ID(cuLibraryLoadData), on_load},
    {ID(cuLibraryLoadFromFile), on_load},
    {ID(cuLibraryGetModule), on_use},
    {ID(cuLibraryGetKernel), on_use},
    {ID(cuModuleUnload), on_unload},
    {ID(cuLibraryUnload), on_unload},
};

bool tbp_hooks_enable(const tbp_api *api, CUpti_SubscriberHandle subscriber, tbp_diag *diag)
{
    CUptiResult result = CUPTI_SUCCESS;
    for (size_t i = 0; !result && i < TBP_COUNT_OF(hooks); i++)
        result = api->cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, hooks[i].id);
    return tbp_cupti_ok(api, result, "following launches", diag);
}

void tbp_hooks_call(tbp_counting *counting, CUpti_CallbackId id, const CUpti_CallbackData *call)
{
    for (size_t i = 0; i < TBP_COUNT_OF(hooks); i++)
        if (hooks[i].id == id)
            hooks[i].call(counting, id, call);
}
