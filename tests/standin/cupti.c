/* Callbacks and activity buffers. The real CUPTI walks the buffers, which it can without a GPU. */
#include "tests/standin/standin.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>

#if CUDA_VERSION >= 13020
typedef CUpti_ActivityKernel11 native_kernel_record;
#elif CUDA_VERSION >= 13000
typedef CUpti_ActivityKernel10 native_kernel_record;
#else
typedef CUpti_ActivityKernel9 native_kernel_record;
#endif

static CUpti_CallbackFunc subscribed;
static bool enabled[CUPTI_CB_DOMAIN_SIZE][CUPTI_DRIVER_TRACE_CBID_SIZE];
static bool records_kernels, records_calls;
static CUpti_BuffersCallbackRequestFunc request_buffer;
static CUpti_BuffersCallbackCompleteFunc complete_buffer;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static TBP_VECTOR(CUpti_ActivityKernel9) pending;
static atomic_size_t lost;
static atomic_uint last_correlation;

void enter_call(api_call *call, CUpti_CallbackId id, const void *parameters, const char *kernel)
{
    *call = (api_call){.id = id,
                       .data = {.callbackSite = CUPTI_API_ENTER,
                                .functionParams = parameters,
                                .symbolName = kernel,
                                .context = current_context(),
                                .correlationData = &call->scratch,
                                .correlationId = ++last_correlation}};
    if (enabled[CUPTI_CB_DOMAIN_DRIVER_API][id])
        subscribed(NULL, CUPTI_CB_DOMAIN_DRIVER_API, id, &call->data);
}

CUresult leave_call(api_call *call, CUresult result)
{
    CUpti_CallbackData data = call->data;
    data.callbackSite = CUPTI_API_EXIT;
    data.functionReturnValue = &result;
    if (enabled[CUPTI_CB_DOMAIN_DRIVER_API][call->id])
        subscribed(NULL, CUPTI_CB_DOMAIN_DRIVER_API, call->id, &data);
    return result;
}

void announce_context(CUpti_CallbackId id, CUcontext context)
{
    if (enabled[CUPTI_CB_DOMAIN_RESOURCE][id])
        subscribed(NULL, CUPTI_CB_DOMAIN_RESOURCE, id, &(CUpti_ResourceData){.context = context});
    pthread_mutex_lock(&lock);
    if (id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING)
        pending.count = 0;
    pthread_mutex_unlock(&lock);
}

void record_kernel(CUpti_ActivityKernel9 record)
{
    static unsigned seen;
    if (has_fault("renumber"))
        record.correlationId = ++last_correlation;
    pthread_mutex_lock(&lock);
    if (has_fault("drop") && seen++ % 2)
        lost++;
    else if (records_kernels && !TBP_PUSH(&pending, record, &(tbp_diag){0}))
        abort();
    pthread_mutex_unlock(&lock);
}

static void append(uint8_t *buffer, size_t size, size_t *used, const void *record, size_t length)
{
    if (*used + length > size || (uintptr_t)buffer % 8)
        abort();
    memcpy(buffer + *used, record, length);
    *used += length;
}

/* Backwards and mixed with other kinds, since CUPTI promises no order. */
CUptiResult cuptiActivityFlushAll(uint32_t flag)
{
    uint8_t *buffer;
    size_t size, limit, used = 0;
    (void)flag;
    pthread_mutex_lock(&lock);
    if (pending.count) {
        request_buffer(&buffer, &size, &limit);
        while (pending.count) {
            native_kernel_record kernel = {0};
            CUpti_ActivityAPI call = {.kind = CUPTI_ACTIVITY_KIND_DRIVER, .start = 1, .end = 2};
            memcpy(&kernel, &pending.items[--pending.count], sizeof *pending.items);
            if (records_calls)
                append(buffer, size, &used, &call, sizeof call);
            append(buffer, size, &used, &kernel, sizeof kernel);
        }
        complete_buffer(NULL, 0, buffer, size, used);
    }
    pthread_mutex_unlock(&lock);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(uint8_t *buffer, size_t validBufferSizeBytes,
                                       CUpti_Activity **record)
{
    void *real = dlopen(REAL_CUPTI, RTLD_NOW);
    __typeof__(cuptiActivityGetNextRecord) *next = real ? dlsym(real, __func__) : NULL;
    if (!next || next == cuptiActivityGetNextRecord)
        give_up("cannot load the real CUPTI", tbp_ptx_text_of(REAL_CUPTI));
    return next(buffer, validBufferSizeBytes, record);
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext context, uint32_t streamId, size_t *dropped)
{
    (void)context, (void)streamId;
    *dropped = atomic_exchange(&lost, 0);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc funcBufferRequested,
                                           CUpti_BuffersCallbackCompleteFunc funcBufferCompleted)
{
    request_buffer = funcBufferRequested;
    complete_buffer = funcBufferCompleted;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind)
{
    records_kernels |= kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;
    records_calls |= kind == CUPTI_ACTIVITY_KIND_DRIVER;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *subscriber, CUpti_CallbackFunc callback,
                           void *userdata)
{
    (void)userdata;
    if (subscribed || has_fault("busy"))
        return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
    subscribed = callback;
    *subscriber = (CUpti_SubscriberHandle)&subscribed;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(uint32_t enable, CUpti_SubscriberHandle subscriber,
                                CUpti_CallbackDomain domain, CUpti_CallbackId cbid)
{
    if (subscriber != (CUpti_SubscriberHandle)&subscribed)
        return CUPTI_ERROR_INVALID_PARAMETER;
    enabled[domain][cbid] = enable;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetResultString(CUptiResult result, const char **str)
{
    *str = result ? "CUPTI_ERROR_UNKNOWN" : "CUPTI_SUCCESS";
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetVersion(uint32_t *version)
{
    *version = CUPTI_API_VERSION;
    return CUPTI_SUCCESS;
}
