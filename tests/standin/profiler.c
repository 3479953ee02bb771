/*
 * CUPTI's Range Profiler, over the interpreter's counts. It reports twice their instructions, so
 * that a count of SASS can be told from one of PTX.
 */
#include "tests/standin/standin.h"

#include "collectors/cupti/protocol.h"

#include <stdatomic.h>

#if TBP_HAVE_RANGE_PROFILER

typedef struct {
    double values[TBP_HARDWARE_COUNT];
} range;

typedef struct {
    size_t capacity, count;
    range ranges[];
} counter_image;

struct CUpti_RangeProfiler_Object {
    bool is_enabled;
    atomic_bool is_running;
    counter_image *image;
    TBP_VECTOR(range) measured;
};

struct CUpti_Profiler_Host_Object {
    uint8_t passes;
};

static CUpti_RangeProfiler_Object profilers[DEVICES];
static atomic_bool has_initialized, is_torn_down;

/* As the real library of metrics is, by an exit handler that it adds when it is first used. */
static void tear_down(void)
{
    is_torn_down = true;
}

bool is_profiled(CUcontext context)
{
    return profilers[context->device].is_running;
}

void add_range(CUcontext context, const char *kernel, uint64_t blocks, const uint64_t sums[5],
               uint64_t ns)
{
    CUpti_RangeProfiler_Object *profiler = &profilers[context->device];
    range added = {{
        [TBP_HARDWARE_BLOCKS] = (double)(blocks + has_fault("preempt") - has_fault("lose-a-block")),
        [TBP_HARDWARE_THREAD_INSTS] = 2 * (double)sums[0],
        [TBP_HARDWARE_WARP_INSTS] = 2 * (double)sums[1],
        [TBP_HARDWARE_SECTORS] = (double)sums[2],
        [TBP_HARDWARE_DRAM_BYTES] = 32 * (double)sums[2],
        [TBP_HARDWARE_DURATION] = (double)ns - 100,
    }};
    if (profiler->is_running && strstr(kernel, "nccl"))
        give_up("the profiler waits for a kernel that waits for others", tbp_ptx_text_of(kernel));
    for (int i = 0; profiler->is_running && i <= has_fault("surplus-range"); i++)
        if (!TBP_PUSH(&profiler->measured, added, &(tbp_diag){0}))
            abort();
}

#define DEFINE(name, type) CUptiResult name(type##_Params *pParams)

DEFINE(cuptiProfilerInitialize, CUpti_Profiler_Initialize)
{
    has_initialized = !has_fault("no-permission");
    return has_initialized && pParams ? CUPTI_SUCCESS : CUPTI_ERROR_INSUFFICIENT_PRIVILEGES;
}

DEFINE(cuptiProfilerDeviceSupported, CUpti_Profiler_DeviceSupported)
{
    pParams->isSupported = CUPTI_PROFILER_CONFIGURATION_SUPPORTED;
    return CUPTI_SUCCESS;
}

DEFINE(cuptiDeviceGetChipName, CUpti_Device_GetChipName)
{
    if (!has_initialized)
        abort();
    pParams->pChipName = "TU104";
    return CUPTI_SUCCESS;
}

DEFINE(cuptiProfilerGetCounterAvailability, CUpti_Profiler_GetCounterAvailability)
{
    pParams->counterAvailabilityImageSize = 1;
    return has_fault("virtual") ? CUPTI_ERROR_VIRTUALIZED_DEVICE_INSUFFICIENT_PRIVILEGES
                                : CUPTI_SUCCESS;
}

DEFINE(cuptiProfilerHostInitialize, CUpti_Profiler_Host_Initialize)
{
    atexit(tear_down);
    pParams->pHostObject = calloc(1, sizeof *pParams->pHostObject);
    return CUPTI_SUCCESS;
}

DEFINE(cuptiProfilerHostDeinitialize, CUpti_Profiler_Host_Deinitialize)
{
    free(pParams->pHostObject);
    return CUPTI_SUCCESS;
}

DEFINE(cuptiProfilerHostConfigAddMetrics, CUpti_Profiler_Host_ConfigAddMetrics)
{
    pParams->pHostObject->passes = 1;
    for (size_t i = 0; has_fault("dram-takes-a-pass") && i < pParams->numMetrics; i++)
        pParams->pHostObject->passes += strstr(pParams->ppMetricNames[i], "dram") != NULL;
    return CUPTI_SUCCESS;
}

DEFINE(cuptiProfilerHostGetConfigImageSize, CUpti_Profiler_Host_GetConfigImageSize)
{
    pParams->configImageSize = 1;
    return CUPTI_SUCCESS;
}

DEFINE(cuptiProfilerHostGetConfigImage, CUpti_Profiler_Host_GetConfigImage)
{
    *pParams->pConfigImage = pParams->pHostObject->passes;
    return CUPTI_SUCCESS;
}

DEFINE(cuptiProfilerHostGetNumOfPasses, CUpti_Profiler_Host_GetNumOfPasses)
{
    pParams->numOfPasses = *pParams->pConfigImage;
    return CUPTI_SUCCESS;
}

DEFINE(cuptiProfilerHostEvaluateToGpuValues, CUpti_Profiler_Host_EvaluateToGpuValues)
{
#define NAME(id, name, unit) name,
    static const char *const names[] = {TBP_HARDWARE_COUNTERS(NAME)};
    const counter_image *image = (const void *)pParams->pCounterDataImage;
    if (is_torn_down)
        give_up("metrics are evaluated after their library has gone", tbp_ptx_text_of(__func__));
    for (size_t i = 0; i < pParams->numMetrics; i++)
        for (int id = 0; id < TBP_HARDWARE_COUNT; id++)
            if (strcmp(names[id], pParams->ppMetricNames[i]) == 0)
                pParams->pMetricValues[i] = image->ranges[pParams->rangeIndex].values[id];
    return CUPTI_SUCCESS;
}

DEFINE(cuptiRangeProfilerEnable, CUpti_RangeProfiler_Enable)
{
    CUpti_RangeProfiler_Object *profiler = &profilers[pParams->ctx->device];
    if (profiler->is_enabled)
        return CUPTI_ERROR_INVALID_OPERATION;
    profiler->is_enabled = true;
    pParams->pRangeProfilerObject = profiler;
    return CUPTI_SUCCESS;
}

DEFINE(cuptiRangeProfilerDisable, CUpti_RangeProfiler_Disable)
{
    pParams->pRangeProfilerObject->is_enabled = false;
    return CUPTI_SUCCESS;
}

DEFINE(cuptiRangeProfilerGetCounterDataSize, CUpti_RangeProfiler_GetCounterDataSize)
{
    size_t ranges = has_fault("drop-ranges") ? 2 : pParams->maxNumOfRanges;
    pParams->counterDataSize = sizeof(counter_image) + ranges * sizeof(range);
    return CUPTI_SUCCESS;
}

DEFINE(cuptiRangeProfilerCounterDataImageInitialize,
       CUpti_RangeProfiler_CounterDataImage_Initialize)
{
    counter_image *image = (void *)pParams->pCounterData;
    image->capacity = (pParams->counterDataSize - sizeof *image) / sizeof(range);
    image->count = 0;
    return CUPTI_SUCCESS;
}

DEFINE(cuptiRangeProfilerSetConfig, CUpti_RangeProfiler_SetConfig)
{
    pParams->pRangeProfilerObject->image = (void *)pParams->pCounterDataImage;
    return *pParams->pConfig == 1 && pParams->range == CUPTI_AutoRange
               ? CUPTI_SUCCESS
               : CUPTI_ERROR_INVALID_PARAMETER;
}

static CUptiResult switch_to(CUpti_RangeProfiler_Object *profiler, bool runs)
{
    if (is_any_stream_capturing())
        give_up("a capture is spoilt", tbp_ptx_text_of(__func__));
    if (!profiler->is_enabled || profiler->is_running == runs)
        return CUPTI_ERROR_INVALID_OPERATION;
    finish_all_work();
    profiler->is_running = runs;
    return CUPTI_SUCCESS;
}

DEFINE(cuptiRangeProfilerStart, CUpti_RangeProfiler_Start)
{
    return has_fault("counters-held") ? CUPTI_ERROR_HARDWARE_BUSY
                                      : switch_to(pParams->pRangeProfilerObject, true);
}

DEFINE(cuptiRangeProfilerStop, CUpti_RangeProfiler_Stop)
{
    return switch_to(pParams->pRangeProfilerObject, false);
}

DEFINE(cuptiRangeProfilerDecodeData, CUpti_RangeProfiler_DecodeData)
{
    CUpti_RangeProfiler_Object *profiler = pParams->pRangeProfilerObject;
    counter_image *image = profiler->image;
    if (profiler->is_running)
        return CUPTI_ERROR_INVALID_OPERATION;

    for (size_t i = 0; i < profiler->measured.count; i++) {
        if (image->count < image->capacity)
            image->ranges[image->count++] = profiler->measured.items[i];
        else
            pParams->numOfRangeDropped++;
    }
    profiler->measured.count = 0;
    return CUPTI_SUCCESS;
}

DEFINE(cuptiRangeProfilerGetCounterDataInfo, CUpti_RangeProfiler_GetCounterDataInfo)
{
    pParams->numTotalRanges =
        ((const counter_image *)(const void *)pParams->pCounterDataImage)->count;
    return CUPTI_SUCCESS;
}

#else

bool is_profiled(CUcontext context)
{
    (void)context;
    return false;
}

void add_range(CUcontext context, const char *kernel, uint64_t blocks, const uint64_t sums[5],
               uint64_t ns)
{
    (void)context, (void)kernel, (void)blocks, (void)sums, (void)ns;
}

#endif
