/* Callbacks and activity buffers. The real CUPTI walks the buffers, which it can without a GPU. */
#include "tests/standin/standin.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>

#if CUDA_VERSION >= 13050
typedef CUpti_ActivityKernel13 native_kernel_record;
#elif CUDA_VERSION >= 13020
typedef CUpti_ActivityKernel11 native_kernel_record;
#elif CUDA_VERSION >= 13000
typedef CUpti_ActivityKernel10 native_kernel_record;
#else
typedef CUpti_ActivityKernel9 native_kernel_record;
#endif

#if CUDA_VERSION >= 13050
typedef CUpti_ActivityDevice6 native_device_record;
#else
typedef CUpti_ActivityDevice5 native_device_record;
#endif

static CUpti_CallbackFunc subscribed;
static bool enabled[CUPTI_CB_DOMAIN_SIZE][CUPTI_DRIVER_TRACE_CBID_SIZE];
static CUpti_ActivityKind kernel_kind;
static bool records_calls, owes_devices;
static CUpti_BuffersCallbackRequestFunc request_buffer;
static CUpti_BuffersCallbackCompleteFunc complete_buffer;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static TBP_VECTOR(CUpti_ActivityKernel9 *) pending;
static atomic_size_t lost;
static atomic_uint last_correlation, kernels_seen;

/* As torch.profiler does, after the second launch: by taking the buffers, or by ending CUPTI. */
static bool has_rival(const char *fault)
{
    return kernels_seen > 2 && has_fault(fault);
}

static bool is_enabled(CUpti_CallbackDomain domain, CUpti_CallbackId id)
{
    return enabled[domain][id] && !has_rival("rival-finalizes");
}

void enter_call(api_call *call, CUpti_CallbackId id, const void *parameters, const char *kernel)
{
    *call = (api_call){.id = id,
                       .data = {.callbackSite = CUPTI_API_ENTER,
                                .functionParams = parameters,
                                .symbolName = kernel,
                                .context = current_context(),
                                .correlationData = &call->scratch,
                                .correlationId = ++last_correlation}};
    call->data.contextUid = current_context() ? current_context()->number : 0;
    call->is_watched = is_enabled(CUPTI_CB_DOMAIN_DRIVER_API, id);
    if (call->is_watched)
        subscribed(NULL, CUPTI_CB_DOMAIN_DRIVER_API, id, &call->data);
}

CUresult leave_call(api_call *call, CUresult result)
{
    CUpti_CallbackData data = call->data;
    data.callbackSite = CUPTI_API_EXIT;
    data.functionReturnValue = &result;
    if (call->is_watched)
        subscribed(NULL, CUPTI_CB_DOMAIN_DRIVER_API, call->id, &data);
    return result;
}

void announce_context(CUpti_CallbackId id, CUcontext context)
{
    if (is_enabled(CUPTI_CB_DOMAIN_RESOURCE, id))
        subscribed(NULL, CUPTI_CB_DOMAIN_RESOURCE, id, &(CUpti_ResourceData){.context = context});
    pthread_mutex_lock(&lock);
    while (id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING && pending.count)
        free(pending.items[--pending.count]);
    pthread_mutex_unlock(&lock);
}

void announce_node(CUpti_CallbackId id, CUgraphNode node, CUgraphNode original)
{
    CUpti_GraphData graph = {
        .node = node, .originalNode = original, .nodeType = CU_GRAPH_NODE_TYPE_KERNEL};
    if (is_enabled(CUPTI_CB_DOMAIN_RESOURCE, id) && !has_fault("hide-nodes"))
        subscribed(NULL, CUPTI_CB_DOMAIN_RESOURCE, id,
                   &(CUpti_ResourceData){.resourceDescriptor = &graph});
}

CUptiResult cuptiGetGraphNodeId(CUgraphNode node, uint64_t *nodeId)
{
    *nodeId = node->id;
    return CUPTI_SUCCESS;
}

uint32_t cupti_device_number(CUdevice device)
{
    return (uint32_t)(has_fault("number-devices-otherwise") ? DEVICES - 1 - device : device);
}

CUptiResult cuptiGetDeviceId(CUcontext context, uint32_t *deviceId)
{
    *deviceId = cupti_device_number(context->device);
    return CUPTI_SUCCESS;
}

CUpti_ActivityKernel9 *record_kernel(CUpti_ActivityKernel9 record)
{
    unsigned number = kernels_seen++;
    bool is_dropped = has_fault("drop") && number % 2;
    lost += is_dropped;
    if (!kernel_kind || is_dropped || has_rival("rival-takes-records") ||
        has_rival("rival-finalizes"))
        return NULL;

    if (kernel_kind == CUPTI_ACTIVITY_KIND_KERNEL && strstr(record.name, "nccl"))
        give_up("a kernel that waits for others is run alone", tbp_ptx_text_of(record.name));
    record.kind = kernel_kind;
    if (has_fault("renumber"))
        record.correlationId = ++last_correlation;
    CUpti_ActivityKernel9 *kept = tbp_copy(&record, 1, sizeof record, &(tbp_diag){0});
    pthread_mutex_lock(&lock);
    if (!kept || !TBP_PUSH(&pending, kept, &(tbp_diag){0}))
        abort();
    pthread_mutex_unlock(&lock);
    return kept;
}

void finish_record(CUpti_ActivityKernel9 *record, uint64_t start, uint64_t end)
{
    pthread_mutex_lock(&lock);
    if (record) {
        record->start = start;
        record->end = end;
    }
    pthread_mutex_unlock(&lock);
}

typedef struct {
    uint8_t *data;
    size_t size, used;
} activity_buffer;

static void hand_over(activity_buffer *buffer)
{
    if (buffer->data)
        complete_buffer(NULL, 0, buffer->data, buffer->size, buffer->used);
    *buffer = (activity_buffer){0};
}

static void append(activity_buffer *buffer, const void *record, size_t length)
{
    if (buffer->used + length > buffer->size) {
        hand_over(buffer);
        request_buffer(&buffer->data, &buffer->size, &(size_t){0});
    }
    if (length > buffer->size || (uintptr_t)buffer->data % 8)
        abort();
    memcpy(buffer->data + buffer->used, record, length);
    buffer->used += length;
}

static void append_kernel(activity_buffer *buffer, const CUpti_ActivityKernel9 *record)
{
    native_kernel_record kernel = {0};
    CUpti_ActivityAPI call = {.kind = CUPTI_ACTIVITY_KIND_DRIVER, .start = 1, .end = 2};
    CUpti_ActivityCdpKernel child = {.kind = CUPTI_ACTIVITY_KIND_CDP_KERNEL,
                                     .name = "child",
                                     .correlationId = record->correlationId,
                                     .contextId = record->contextId,
                                     .start = record->start + 1,
                                     .end = record->start + 501,
                                     .gridX = 5,
                                     .gridY = 1,
                                     .gridZ = 1,
                                     .blockX = 32,
                                     .blockY = 1,
                                     .blockZ = 1};
    memcpy(&kernel, record, sizeof *record);
    if (records_calls)
        append(buffer, &call, sizeof call);
    if (has_fault("triangle-launches") && record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL &&
        strcmp(record->name, "triangle") == 0)
        append(buffer, &child, sizeof child);
    append(buffer, &kernel, sizeof kernel);
}

static void append_devices(activity_buffer *buffer)
{
    for (CUdevice device = 0; owes_devices && device < DEVICES; device++) {
        native_device_record record = {
            .kind = CUPTI_ACTIVITY_KIND_DEVICE, .id = cupti_device_number(device), .name = ""};
        CUuuid uuid;
        cuDeviceGetUuid(&uuid, device);
        record.uuid = uuid;
        append(buffer, &record, sizeof record);
    }
    owes_devices = false;
}

/* Backwards and mixed with other kinds, since CUPTI promises no order. Unless forced, all or
 * nothing. */
CUptiResult cuptiActivityFlushAll(uint32_t flag)
{
    activity_buffer buffer = {0};
    if (!flag)
        finish_old_work();

    pthread_mutex_lock(&lock);
    bool is_ready = true;
    for (size_t i = 0; !flag && i < pending.count; i++)
        is_ready &= pending.items[i]->end != 0;
    while (is_ready && pending.count) {
        CUpti_ActivityKernel9 *record = pending.items[--pending.count];
        append_kernel(&buffer, record);
        if (record->end)
            free(record);
    }
    append_devices(&buffer);
    hand_over(&buffer);
    pthread_mutex_unlock(&lock);
    return CUPTI_SUCCESS;
}

static size_t size_of(const CUpti_Activity *record)
{
    switch (record->kind) {
    case CUPTI_ACTIVITY_KIND_DRIVER:
        return sizeof(CUpti_ActivityAPI);
    case CUPTI_ACTIVITY_KIND_DEVICE:
        return sizeof(native_device_record);
    case CUPTI_ACTIVITY_KIND_CDP_KERNEL:
        return sizeof(CUpti_ActivityCdpKernel);
    default:
        return sizeof(native_kernel_record);
    }
}

CUptiResult cuptiActivityGetNextRecord(uint8_t *buffer, size_t validBufferSizeBytes,
                                       CUpti_Activity **record)
{
    static __typeof__(cuptiActivityGetNextRecord) *next;
    void *real = next ? NULL : dlopen(REAL_CUPTI, RTLD_NOW);
    if (real)
        next = dlsym(real, __func__);
    if (!next || next == cuptiActivityGetNextRecord)
        give_up("cannot load the real CUPTI", tbp_ptx_text_of(REAL_CUPTI));
    CUptiResult result = next(buffer, validBufferSizeBytes, record);
    if (result != CUPTI_ERROR_UNKNOWN)
        return result;

    /* CUPTI 13.5 will not without a driver. */
    uint8_t *at = *record ? (uint8_t *)*record + size_of(*record) : buffer;
    *record = (CUpti_Activity *)(void *)at;
    return at < buffer + validBufferSizeBytes ? CUPTI_SUCCESS : CUPTI_ERROR_MAX_LIMIT_REACHED;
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
    if (kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL || kind == CUPTI_ACTIVITY_KIND_KERNEL)
        kernel_kind = kind;
    owes_devices |= kind == CUPTI_ACTIVITY_KIND_DEVICE;
    records_calls |= kind == CUPTI_ACTIVITY_KIND_DRIVER;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityDisable(CUpti_ActivityKind kind)
{
    if (kind == kernel_kind)
        kernel_kind = CUPTI_ACTIVITY_KIND_INVALID;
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
