/* The driver: launches and graphs. */
#include "tests/standin/standin.h"

#include <stdatomic.h>

enum { GRAPH_MAX = 1000, ARGUMENTS = 3, COUNTS = 5, LAUNCH_NS = 1000 };

extern __typeof__(cuLaunchKernel) cuLaunchKernel_ptsz;

typedef struct {
    CUfunction function;
    CUlaunchConfig config;
    uint64_t arguments[ARGUMENTS];
    struct CUgraphNode_st node;
} request;

struct CUgraph_st {
    request nodes[GRAPH_MAX];
    size_t count;
    uint64_t number;
};

/* Adds up the five counts of its blocks. */
static void execute(request *r, uint64_t sums[COUNTS])
{
    const CUlaunchConfig *c = &r->config;
    void *arguments[ARGUMENTS] = {&r->arguments[0], &r->arguments[1], &r->arguments[2]};
    launch_shape shape = {{c->gridDimX, c->gridDimY, c->gridDimZ},
                          {c->blockDimX, c->blockDimY, c->blockDimZ},
                          arguments};
    TBP_AUTOFREE char *text = NULL;
    size_t size;
    FILE *counts = open_memstream(&text, &size);
    interpret(&r->function->module->loaded, r->function->code, &shape, counts);
    fclose(counts);

    char *at = text;
    for (size_t i = 0; at[strspn(at, " \n")]; i++)
        sums[i % COUNTS] += strtoull(at, &at, 10);
    const char *path = getenv("STANDIN_COUNTS");
    FILE *file = path ? fopen(path, "a") : NULL;
    if (file) {
        fputs(text, file);
        fclose(file);
    }
}

/* A launch lasts a microsecond, and a nanosecond more for each warp instruction. */
static void run(work *item)
{
    static _Atomic uint64_t now = 5000000;
    TBP_AUTOFREE request *r = (request *)item->from;
    const CUlaunchConfig *c = &r->config;
    uint64_t sums[COUNTS] = {0};
    if (!is_instant())
        execute(r, sums);

    uint64_t ns = LAUNCH_NS + sums[1], start = atomic_fetch_add(&now, ns);
    finish_record(item->to, start, start + ns);
    add_range(r->function->module->context, r->function->name,
              (uint64_t)c->gridDimX * c->gridDimY * c->gridDimZ, sums, ns);
}

static void submit(const request *r, CUstream stream, uint32_t correlation)
{
    const CUlaunchConfig *c = &r->config;
    CUcontext context = r->function->module->context;
    int registers;
    cuFuncGetAttribute(&registers, CU_FUNC_ATTRIBUTE_NUM_REGS, r->function);
    CUpti_ActivityKernel9 *record = record_kernel((CUpti_ActivityKernel9){
        .name = r->function->name,
        .correlationId = correlation,
        .graphNodeId = r->node.id,
        .deviceId = cupti_device_number(context->device),
        .contextId = context->number,
        .streamId = stream_of(stream)->number,
        .registersPerThread = registers,
        .dynamicSharedMemory = (int32_t)c->sharedMemBytes,
        .gridX = (int32_t)c->gridDimX,
        .gridY = (int32_t)c->gridDimY,
        .gridZ = (int32_t)c->gridDimZ,
        .blockX = (int32_t)c->blockDimX,
        .blockY = (int32_t)c->blockDimY,
        .blockZ = (int32_t)c->blockDimZ,
    });

    const request *copy = tbp_copy(r, 1, sizeof *r, &(tbp_diag){0});
    enqueue(stream, (work){.run = run, .to = record, .from = copy});
    if (is_profiled(context))
        finish_all_work();
}

/* An id has its graph's number in the upper half. */
static CUgraphNode add_node(CUgraph graph, const request *r)
{
    request *added = &graph->nodes[graph->count];
    *added = *r;
    added->node.id = graph->number << 32 | graph->count++;
    announce_node(CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED, &added->node, NULL);
    return &added->node;
}

static CUgraph new_graph(void)
{
    static _Atomic uint64_t last_number;
    CUgraph graph = new_object(sizeof *graph);
    graph->number = ++last_number;
    return graph;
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
    CUgraph capture = stream_of(config->hStream)->capture;
    if (!result && capture)
        add_node(capture, &r);
    else if (!result)
        submit(&r, config->hStream, call.data.correlationId);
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
    ENTER(call, cuStreamBeginCapture_v2, hStream, mode);
    hStream->capture = new_graph();
    return leave_call(&call, CUDA_SUCCESS);
}

CUresult cuStreamEndCapture(CUstream hStream, CUgraph *phGraph)
{
    ENTER(call, cuStreamEndCapture, hStream, phGraph);
    *phGraph = hStream->capture;
    hStream->capture = NULL;
    return leave_call(&call, CUDA_SUCCESS);
}

CUresult cuGraphInstantiate(CUgraphExec *phGraphExec, CUgraph hGraph, unsigned long long flags)
{
    ENTER(call, cuGraphInstantiateWithFlags, phGraphExec, hGraph, flags);
    CUgraph copy = new_graph();
    for (request *r = hGraph->nodes; r < hGraph->nodes + hGraph->count; r++)
        announce_node(CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED, add_node(copy, r), &r->node);
    *phGraphExec = (CUgraphExec)copy;
    return leave_call(&call, CUDA_SUCCESS);
}

CUresult cuGraphLaunch(CUgraphExec hGraphExec, CUstream hStream)
{
    ENTER(call, cuGraphLaunch, hGraphExec, hStream);
    CUgraph graph = (CUgraph)hGraphExec;
    for (size_t node = 0; node < graph->count; node++)
        submit(&graph->nodes[node], hStream, call.data.correlationId);
    return leave_call(&call, CUDA_SUCCESS);
}
