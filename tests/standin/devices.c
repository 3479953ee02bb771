/* The driver: starting, devices, contexts, streams and memory. */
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
    (void)dev;
    snprintf(name, len, "Stand-in GPU");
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
    *pctx = &contexts[dev];
    pthread_mutex_lock(&lock);
    bool is_new = !contexts[dev].exists;
    if (is_new)
        contexts[dev] = (struct CUctx_st){dev, true};
    pthread_mutex_unlock(&lock);
    if (is_new)
        announce_context(CUPTI_CBID_RESOURCE_CONTEXT_CREATED, *pctx);
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxReset(CUdevice dev)
{
    ENTER(call, cuDevicePrimaryCtxReset_v2, dev);
    announce_context(CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING, &contexts[dev]);
    unload_modules_of(&contexts[dev]);
    contexts[dev].exists = false;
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

CUresult cuCtxSynchronize(void)
{
    return CUDA_SUCCESS;
}

static bool is_default(CUstream stream)
{
    return (uintptr_t)stream <= 2; /* NULL, the legacy stream and the thread's own */
}

CUresult cuStreamCreate(CUstream *phStream, unsigned Flags)
{
    static atomic_uint last_number = 10;
    (void)Flags;
    *phStream = new_object(sizeof **phStream);
    **phStream = (struct CUstream_st){current_context(), ++last_number, NULL};
    return CUDA_SUCCESS;
}

CUresult cuStreamGetCtx(CUstream hStream, CUcontext *pctx)
{
    *pctx = is_default(hStream) ? current_context() : hStream->context;
    return *pctx ? CUDA_SUCCESS : CUDA_ERROR_INVALID_CONTEXT;
}

CUresult cuStreamIsCapturing(CUstream hStream, CUstreamCaptureStatus *captureStatus)
{
    *captureStatus = !is_default(hStream) && hStream->capture ? CU_STREAM_CAPTURE_STATUS_ACTIVE
                                                              : CU_STREAM_CAPTURE_STATUS_NONE;
    return CUDA_SUCCESS;
}

CUresult cuStreamSynchronize(CUstream hStream)
{
    if (!is_default(hStream) && hStream->capture)
        give_up("a capture is spoilt", tbp_ptx_text_of(__func__));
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

static void *on_host(CUdeviceptr address)
{
    return (void *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
}

/* Not zeroed, so that a forgotten clearing shows. */
CUresult cuMemAlloc(CUdeviceptr *dptr, size_t bytesize)
{
    *dptr = (uintptr_t)memset(new_object(bytesize), 0xA5, bytesize);
    return CUDA_SUCCESS;
}

CUresult cuMemFree(CUdeviceptr dptr)
{
    return dptr ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemsetD8(CUdeviceptr dstDevice, unsigned char uc, size_t N)
{
    memset(on_host(dstDevice), uc, N);
    return CUDA_SUCCESS;
}

CUresult cuMemcpyHtoD(CUdeviceptr dstDevice, const void *srcHost, size_t ByteCount)
{
    memcpy(on_host(dstDevice), srcHost, ByteCount);
    return CUDA_SUCCESS;
}

CUresult cuMemcpyDtoH(void *dstHost, CUdeviceptr srcDevice, size_t ByteCount)
{
    memcpy(dstHost, on_host(srcDevice), ByteCount);
    return CUDA_SUCCESS;
}

CUresult cuMemsetD8Async(CUdeviceptr dstDevice, unsigned char uc, size_t N, CUstream hStream)
{
    cuStreamSynchronize(hStream);
    return cuMemsetD8(dstDevice, uc, N);
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr dstDevice, const void *srcHost, size_t ByteCount,
                           CUstream hStream)
{
    cuStreamSynchronize(hStream);
    return cuMemcpyHtoD(dstDevice, srcHost, ByteCount);
}

CUresult cuMemcpyDtoHAsync(void *dstHost, CUdeviceptr srcDevice, size_t ByteCount, CUstream hStream)
{
    cuStreamSynchronize(hStream);
    return cuMemcpyDtoH(dstHost, srcDevice, ByteCount);
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr dstDevice, CUdeviceptr srcDevice, size_t ByteCount,
                           CUstream hStream)
{
    return cuMemcpyDtoHAsync(on_host(dstDevice), srcDevice, ByteCount, hStream);
}
