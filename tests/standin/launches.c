/* The driver: launches and graphs. */
#include "tests/standin/standin.h"

#include <pthread.h>

enum { GRAPH_MAX = 4, ARGUMENTS = 3, DEFAULT_STREAM_NUMBER = 7, LAUNCH_NS = 1000 };

extern __typeof__(cuLaunchKernel) cuLaunchKernel_ptsz;

typedef struct {
    CUfunction function;
    CUlaunchConfig config;
    uint64_t arguments[ARGUMENTS];
} request;

struct CUgraph_st {
    request nodes[GRAPH_MAX];
    size_t count;
};

static uint32_t stream_number(CUstream stream)
{
    return (uintptr_t)stream <= 2 ? DEFAULT_STREAM_NUMBER : stream->number;
}

/* A launch lasts a microsecond, and a nanosecond more for each warp instruction. */
static void run(request *r, uint32_t correlation, uint64_t graph_node)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static uint64_t now = 5000000;
    const CUlaunchConfig *c = &r->config;
    void *arguments[ARGUMENTS] = {&r->arguments[0], &r->arguments[1], &r->arguments[2]};
    launch_shape shape = {{c->gridDimX, c->gridDimY, c->gridDimZ},
                          {c->blockDimX, c->blockDimY, c->blockDimZ},
                          arguments};
    int registers;
    cuFuncGetAttribute(&registers, CU_FUNC_ATTRIBUTE_NUM_REGS, r->function);
    const char *path = getenv("STANDIN_COUNTS");
    FILE *counts = path ? fopen(path, "a") : NULL;
    uint64_t ns =
        LAUNCH_NS + interpret(&r->function->module->loaded, r->function->code, &shape, counts);
    if (counts)
        fclose(counts);
    pthread_mutex_lock(&lock);
    uint64_t start = now;
    now += ns;
    pthread_mutex_unlock(&lock);
    record_kernel((CUpti_ActivityKernel9){
        .kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
        .name = r->function->name,
        .correlationId = correlation,
        .graphNodeId = graph_node,
        .deviceId = r->function->module->context->device,
        .streamId = stream_number(c->hStream),
        .start = start,
        .end = start + ns,
        .registersPerThread = registers,
        .dynamicSharedMemory = (int32_t)c->sharedMemBytes,
        .gridX = (int32_t)c->gridDimX,
        .gridY = (int32_t)c->gridDimY,
        .gridZ = (int32_t)c->gridDimZ,
        .blockX = (int32_t)c->blockDimX,
        .blockY = (int32_t)c->blockDimY,
        .blockZ = (int32_t)c->blockDimZ,
    });
}

static CUfunction function_of(CUfunction handle)
{
    if (handle->is_kernel)
        cuKernelGetFunction(&handle, (CUkernel)handle);
    return handle;
}

static CUresult check(const request *r, bool is_cooperative)
{
    const CUlaunchConfig *c = &r->config;
    int threads = (int)(c->blockDimX * c->blockDimY * c->blockDimZ), per_sm;
    if (r->function->module->context != current_context())
        return CUDA_ERROR_INVALID_HANDLE;
    if (threads > 1024 || c->sharedMemBytes > (unsigned)r->function->dynamic_shared_max)
        return CUDA_ERROR_INVALID_VALUE;
    cuOccupancyMaxActiveBlocksPerMultiprocessor(&per_sm, r->function, threads, c->sharedMemBytes);
    return is_cooperative && c->gridDimX * c->gridDimY * c->gridDimZ > (unsigned)per_sm * SMS
               ? CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE
               : CUDA_SUCCESS;
}

/* `handle` lies inside `given`, where the subscriber may change it. */
static CUresult launch(CUpti_CallbackId id, const void *given, const CUfunction *handle,
                       const CUlaunchConfig *config, void **arguments)
{
    api_call call;
    request r = {.function = function_of(*handle), .config = *config};
    enter_call(&call, id, given, r.function->name);
    if (!has_fault("ignore-swap"))
        r.function = function_of(*handle);
    /* Every kernel of the workload takes two pointers and a number. */
    for (int i = 0; i < ARGUMENTS; i++)
        memcpy(&r.arguments[i], arguments[i], i < 2 ? sizeof(CUdeviceptr) : sizeof(unsigned));
    CUresult result = check(&r, id == CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel);
    CUgraph capture =
        stream_number(config->hStream) == DEFAULT_STREAM_NUMBER ? NULL : config->hStream->capture;
    if (!result && capture)
        capture->nodes[capture->count++] = r;
    else if (!result)
        run(&r, call.data.correlationId, 0);
    return leave_call(&call, result);
}

#define SHAPE_PARAMETERS                                                         \
    unsigned gridDimX, unsigned gridDimY, unsigned gridDimZ, unsigned blockDimX, \
        unsigned blockDimY, unsigned blockDimZ, unsigned sharedMemBytes, CUstream hStream
#define SHAPE gridDimX, gridDimY, gridDimZ, blockDimX, blockDimY, blockDimZ, sharedMemBytes, hStream

CUresult cuLaunchKernel(CUfunction f, SHAPE_PARAMETERS, void **kernelParams, void **extra)
{
    cuLaunchKernel_params given = {f, SHAPE, kernelParams, extra};
    return launch(CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel, &given, &given.f,
                  &(CUlaunchConfig){SHAPE, NULL, 0}, kernelParams);
}

CUresult cuLaunchKernel_ptsz(CUfunction f, SHAPE_PARAMETERS, void **kernelParams, void **extra)
{
    cuLaunchKernel_ptsz_params given = {f, SHAPE, kernelParams, extra};
    return launch(CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel_ptsz, &given, &given.f,
                  &(CUlaunchConfig){SHAPE, NULL, 0}, kernelParams);
}

CUresult cuLaunchCooperativeKernel(CUfunction f, SHAPE_PARAMETERS, void **kernelParams)
{
    cuLaunchCooperativeKernel_params given = {f, SHAPE, kernelParams};
    return launch(CUPTI_DRIVER_TRACE_CBID_cuLaunchCooperativeKernel, &given, &given.f,
                  &(CUlaunchConfig){SHAPE, NULL, 0}, kernelParams);
}

CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction f, void **kernelParams,
                          void **extra)
{
    cuLaunchKernelEx_params given = {config, f, kernelParams, extra};
    return launch(CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx, &given, &given.f, config, kernelParams);
}

CUresult cuStreamBeginCapture(CUstream hStream, CUstreamCaptureMode mode)
{
    (void)mode;
    hStream->capture = new_object(sizeof *hStream->capture);
    return CUDA_SUCCESS;
}

CUresult cuStreamEndCapture(CUstream hStream, CUgraph *phGraph)
{
    *phGraph = hStream->capture;
    hStream->capture = NULL;
    return CUDA_SUCCESS;
}

CUresult cuGraphInstantiate(CUgraphExec *phGraphExec, CUgraph hGraph, unsigned long long flags)
{
    (void)flags;
    *phGraphExec = (CUgraphExec)hGraph;
    return CUDA_SUCCESS;
}

CUresult cuGraphLaunch(CUgraphExec hGraphExec, CUstream hStream)
{
    ENTER(call, cuGraphLaunch, hGraphExec, hStream);
    CUgraph graph = (CUgraph)hGraphExec;
    for (size_t node = 0; node < graph->count; node++)
        run(&graph->nodes[node], call.data.correlationId, (UINT64_C(1) << 32) + node);
    return leave_call(&call, CUDA_SUCCESS);
}
