/* The driver: starting, devices, and contexts. */
#include "tests/standin/standin.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static TBP_VECTOR(void *) objects;
static struct CUctx_st contexts[DEVICES];
static _Thread_local CUcontext stack[8];
static _Thread_local int depth;
static atomic_bool has_started;

bool has_fault(const char *name)
{
    const char *fault = getenv("STANDIN_FAULT");
    return fault && strcmp(fault, name) == 0;
}

void *new_object(size_t size)
{
    enum { ALIGNMENT = 256 };
    void *object = aligned_alloc(ALIGNMENT, (size / ALIGNMENT + 1) * ALIGNMENT);
    pthread_mutex_lock(&lock);
    if (!object || !TBP_PUSH(&objects, object, &(tbp_diag){0}))
        abort();
    pthread_mutex_unlock(&lock);
    return memset(object, 0, size);
}

CUresult cuInit(unsigned Flags)
{
    (void)Flags;
    if (has_fault("stub"))
        return CUDA_ERROR_STUB_LIBRARY;
    const char *path = getenv("CUDA_INJECTION64_PATH");
    if (path) {
        void *library = dlopen(path, RTLD_NOW);
        int (*initialize)(void) = library ? dlsym(library, "InitializeInjection") : NULL;
        if (!initialize || !initialize())
            give_up("cannot inject", tbp_ptx_text_of(library ? path : dlerror()));
    }
    has_started = !has_fault("no-device");
    return has_started ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE;
}

CUresult cuDriverGetVersion(int *driverVersion)
{
    *driverVersion = CUDA_VERSION;
    return CUDA_SUCCESS;
}

CUresult cuGetErrorName(CUresult error, const char **pStr)
{
    *pStr = error == CUDA_ERROR_INVALID_PTX ? "CUDA_ERROR_INVALID_PTX" : "CUDA_ERROR_UNKNOWN";
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count)
{
    if (!has_started)
        return CUDA_ERROR_NOT_INITIALIZED;
    *count = DEVICES;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal)
{
    *device = ordinal;
    return ordinal < DEVICES ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuDeviceGetName(char *name, int len, CUdevice dev)
{
    snprintf(name, len,
             dev && has_fault("number-devices-otherwise") ? "Other GPU" : "Stand-in GPU");
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetUuid(CUuuid *uuid, CUdevice dev)
{
    memset(uuid, 'a' + dev, sizeof *uuid);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *pi, CUdevice_attribute attrib, CUdevice dev)
{
    static const int values[CU_DEVICE_ATTRIBUTE_MAX] = {
        [CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT] = SMS,
        [CU_DEVICE_ATTRIBUTE_WARP_SIZE] = 32,
        [CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR] = 2048,
        [CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR] = BLOCKS_PER_SM,
        [CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK] = REGISTERS_PER_SM,
        [CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR] = REGISTERS_PER_SM,
        [CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR] = 64 << 10,
        [CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE] = 1 << 20,
        [CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR] = 7,
        [CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR] = 5,
    };
    *pi = values[attrib];
    return *pi && dev >= 0 && dev < DEVICES ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *pctx, CUdevice dev)
{
    ENTER(call, cuDevicePrimaryCtxRetain, pctx, dev);
    *pctx = &contexts[dev];
    pthread_mutex_lock(&lock);
    static uint32_t last_number;
    bool is_new = !contexts[dev].number;
    if (is_new)
        contexts[dev] = (struct CUctx_st){dev, ++last_number, NULL};
    pthread_mutex_unlock(&lock);
    if (is_new)
        announce_context(CUPTI_CBID_RESOURCE_CONTEXT_CREATED, *pctx);
    return leave_call(&call, CUDA_SUCCESS);
}

/* The workload never gives up its last hold. */
CUresult cuDevicePrimaryCtxRelease(CUdevice dev)
{
    ENTER(call, cuDevicePrimaryCtxRelease_v2, dev);
    return leave_call(&call, CUDA_SUCCESS);
}

CUresult cuDevicePrimaryCtxReset(CUdevice dev)
{
    ENTER(call, cuDevicePrimaryCtxReset_v2, dev);
    announce_context(CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING, &contexts[dev]);
    drop_work_of(&contexts[dev]);
    unload_modules_of(&contexts[dev]);
    contexts[dev].number = 0;
    return leave_call(&call, CUDA_SUCCESS);
}

CUcontext current_context(void)
{
    return depth ? stack[depth - 1] : NULL;
}

CUresult cuCtxPushCurrent(CUcontext ctx)
{
    stack[depth++] = ctx;
    return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext *pctx)
{
    *pctx = stack[--depth];
    return CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext *pctx)
{
    *pctx = current_context();
    return CUDA_SUCCESS;
}

CUresult cuCtxGetDevice(CUdevice *device)
{
    if (!depth)
        return CUDA_ERROR_INVALID_CONTEXT;
    *device = stack[depth - 1]->device;
    return CUDA_SUCCESS;
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode)
{
    static _Thread_local CUstreamCaptureMode current;
    CUstreamCaptureMode before = current;
    current = *mode;
    *mode = before;
    return CUDA_SUCCESS;
}
