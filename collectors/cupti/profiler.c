/* SPDX-License-Identifier: BSD-2-Clause */
#include "collectors/cupti/profiler.h"

#include "core/base/memory.h"

#include <stdatomic.h>

static _Atomic int64_t batches;

int64_t tbp_profiler_batches(void)
{
    return batches;
}

#if TBP_HAVE_RANGE_PROFILER

/* A graph gets room for its loops too, and for all its nodes if those were not seen. */
enum { BATCH_RANGES = 256, GRAPH_MARGIN = 2, UNSEEN_GRAPH_RANGES = 4096 };

#define WITH_OBJECT(type, ...)                                                           \
    TBP_PARAMETERS(CUpti_RangeProfiler_##type, .pRangeProfilerObject = profiler->object, \
                   __VA_ARGS__)

static CUptiResult initialize(const tbp_api *api)
{
    return api->cuptiProfilerInitialize(&TBP_PARAMETERS(CUpti_Profiler_Initialize, .pPriv = NULL));
}

/* A failure comes again, and is reported, when the first launch is admitted. */
void tbp_profiler_prepare(const tbp_api *api)
{
    initialize(api);
}

static bool check_support(const tbp_api *api, uint32_t device, tbp_diag *diag)
{
    __auto_type asked = TBP_PARAMETERS(CUpti_Profiler_DeviceSupported, .cuDevice = (CUdevice)device,
                                       .api = CUPTI_PROFILER_RANGE_PROFILING);
    if (!tbp_cupti_ok(api, api->cuptiProfilerDeviceSupported(&asked), "asking for counters", diag))
        return false;
    if (asked.isSupported == CUPTI_PROFILER_CONFIGURATION_SUPPORTED)
        return true;
    if (asked.vGpu == CUPTI_PROFILER_CONFIGURATION_DISABLED)
        return tbp_cupti_ok(api, CUPTI_ERROR_VIRTUALIZED_DEVICE_INSUFFICIENT_PRIVILEGES, "", diag);
    return tbp_fail(diag, "this CUPTI has no counters for this GPU, or for the way it is shared");
}

/* Asking for the chip's name crashes unless the profiler has started. */
static bool choose_counters(tbp_profiler *profiler, tbp_diag *diag)
{
    static const char doing[] = "starting the profiler";
    const tbp_api *api = profiler->api;
    uint32_t device;
    if (!tbp_cupti_ok(api, initialize(api), doing, diag) ||
        !tbp_cupti_ok(api, api->cuptiGetDeviceId(profiler->context, &device), doing, diag) ||
        !check_support(api, device, diag))
        return false;

    __auto_type chip = TBP_PARAMETERS(CUpti_Device_GetChipName, .deviceIndex = device);
    __auto_type available =
        TBP_PARAMETERS(CUpti_Profiler_GetCounterAvailability, .ctx = profiler->context);
    if (!tbp_cupti_ok(api, api->cuptiDeviceGetChipName(&chip), doing, diag) ||
        !tbp_cupti_ok(api, api->cuptiProfilerGetCounterAvailability(&available), doing, diag))
        return false;

    TBP_AUTOFREE uint8_t *image = tbp_alloc(available.counterAvailabilityImageSize, 1, diag);
    available.pCounterAvailabilityImage = image;
    return image &&
           tbp_cupti_ok(api, api->cuptiProfilerGetCounterAvailability(&available), doing, diag) &&
           tbp_choose_counters(api, chip.pChipName, image, &profiler->counters, diag);
}

static bool enable(tbp_profiler *profiler, tbp_diag *diag)
{
    __auto_type asked = TBP_PARAMETERS(CUpti_RangeProfiler_Enable, .ctx = profiler->context);
    if (!choose_counters(profiler, diag) ||
        !tbp_cupti_ok(profiler->api, profiler->api->cuptiRangeProfilerEnable(&asked),
                      "enabling the profiler", diag))
        return false;
    profiler->object = asked.pRangeProfilerObject;
    return true;
}

static bool make_image(tbp_profiler *profiler, size_t capacity, tbp_diag *diag)
{
    tbp_counter_set *counters = &profiler->counters;
    __auto_type size = WITH_OBJECT(GetCounterDataSize, .pMetricNames = counters->names,
                                   .numMetrics = counters->count, .maxNumOfRanges = capacity,
                                   .maxNumRangeTreeNodes = (uint32_t)capacity);
    if (!tbp_cupti_ok(profiler->api, profiler->api->cuptiRangeProfilerGetCounterDataSize(&size),
                      "sizing the counters", diag))
        return false;

    free(profiler->image);
    profiler->image = tbp_alloc(size.counterDataSize, 1, diag);
    profiler->image_size = size.counterDataSize;
    profiler->capacity = capacity;
    return profiler->image != NULL;
}

static bool start_batch(tbp_profiler *profiler, size_t capacity, tbp_diag *diag)
{
    static const char doing[] = "starting the counters";
    const tbp_api *api = profiler->api;
    if ((!profiler->object && !enable(profiler, diag)) ||
        (capacity > profiler->capacity && !make_image(profiler, capacity, diag)))
        return false;

    __auto_type clear =
        WITH_OBJECT(CounterDataImage_Initialize, .counterDataSize = profiler->image_size,
                    .pCounterData = profiler->image);
    __auto_type config = WITH_OBJECT(
        SetConfig, .configSize = profiler->counters.config_size,
        .pConfig = profiler->counters.config, .counterDataImageSize = profiler->image_size,
        .pCounterDataImage = profiler->image, .range = CUPTI_AutoRange,
        .replayMode = CUPTI_KernelReplay, .maxRangesPerPass = profiler->capacity,
        .numNestingLevels = 1, .minNestingLevel = 1, .targetNestingLevel = 1);
    profiler->batch = batches++;
    profiler->used = 0;
    return profiler->is_running =
               tbp_cupti_ok(api, api->cuptiRangeProfilerCounterDataImageInitialize(&clear), doing,
                            diag) &&
               tbp_cupti_ok(api, api->cuptiRangeProfilerSetConfig(&config), doing, diag) &&
               tbp_cupti_ok(api, api->cuptiRangeProfilerStart(&WITH_OBJECT(Start, .pPriv = NULL)),
                            doing, diag);
}

static bool evaluate(tbp_profiler *profiler, size_t range, tbp_hardware_counts *counts,
                     tbp_diag *diag)
{
    tbp_counter_set *counters = &profiler->counters;
    double values[TBP_HARDWARE_COUNT];
    __auto_type asked = TBP_PARAMETERS(
        CUpti_Profiler_Host_EvaluateToGpuValues, .pHostObject = counters->host,
        .pCounterDataImage = profiler->image, .counterDataImageSize = profiler->image_size,
        .rangeIndex = range, .ppMetricNames = counters->names, .numMetrics = counters->count,
        .pMetricValues = values);
    if (!tbp_cupti_ok(profiler->api, profiler->api->cuptiProfilerHostEvaluateToGpuValues(&asked),
                      "reading the counters", diag))
        return false;

    for (int id = 0; id < TBP_HARDWARE_COUNT; id++)
        counts->values[id] = -1;
    for (size_t i = 0; i < counters->count; i++)
        if (values[i] >= 0 && values[i] < 0x1p62)
            counts->values[counters->ids[i]] = (int64_t)(2 * values[i] + 1) / 2;
    return true;
}

static bool finish_batch(tbp_profiler *profiler, tbp_diag *diag)
{
    static const char doing[] = "stopping the counters";
    const tbp_api *api = profiler->api;
    __auto_type decoded = WITH_OBJECT(DecodeData, .pPriv = NULL);
    __auto_type held =
        TBP_PARAMETERS(CUpti_RangeProfiler_GetCounterDataInfo, .pCounterDataImage = profiler->image,
                       .counterDataImageSize = profiler->image_size);
    profiler->is_running = false;
    if (!tbp_cupti_ok(api, api->cuptiRangeProfilerStop(&WITH_OBJECT(Stop, .pPriv = NULL)), doing,
                      diag) ||
        !tbp_cupti_ok(api, api->cuptiRangeProfilerDecodeData(&decoded), doing, diag) ||
        !tbp_cupti_ok(api, api->cuptiRangeProfilerGetCounterDataInfo(&held), doing, diag))
        return false;

    TBP_AUTOFREE tbp_hardware_counts *ranges = tbp_alloc(held.numTotalRanges, sizeof *ranges, diag);
    if (!ranges)
        return false;
    for (size_t range = 0; range < held.numTotalRanges; range++)
        if (!evaluate(profiler, range, &ranges[range], diag))
            return false;
    tbp_spool_batch(profiler->spool, profiler->batch, ranges, held.numTotalRanges,
                    decoded.numOfRangeDropped);
    return true;
}

static void give_up(tbp_profiler *profiler, const tbp_diag *why)
{
    profiler->problem = tbp_keep_text(why->error);
    tbp_spool_line(profiler->spool, "note launches have durations but no counters: %s", why->error);
    tbp_profiler_let_go(profiler);
}

bool tbp_profiler_admit(tbp_profiler *profiler, size_t ranges, bool is_graph, int64_t *batch,
                        tbp_diag *diag)
{
    if (is_graph || profiler->used >= BATCH_RANGES)
        tbp_profiler_pause(profiler);
    if (profiler->problem)
        return tbp_fail(diag, "%s", profiler->problem->text);

    size_t room =
        ranges ? TBP_MAX(GRAPH_MARGIN * ranges, (size_t)BATCH_RANGES) : UNSEEN_GRAPH_RANGES;
    if (!profiler->is_running && !start_batch(profiler, room, diag)) {
        give_up(profiler, diag);
        return false;
    }
    profiler->used += is_graph ? BATCH_RANGES : 1;
    *batch = profiler->batch;
    return true;
}

void tbp_profiler_pause(tbp_profiler *profiler)
{
    tbp_diag diag = {0};
    if (profiler->is_running && !finish_batch(profiler, &diag))
        give_up(profiler, &diag);
}

void tbp_profiler_let_go(tbp_profiler *profiler)
{
    if (profiler->object)
        profiler->api->cuptiRangeProfilerDisable(&WITH_OBJECT(Disable, .pPriv = NULL));
    tbp_counter_set_free(profiler->api, &profiler->counters);
    free(profiler->image);
    profiler->object = profiler->image = NULL;
    profiler->capacity = 0;
}

#else

/* No launch is admitted, since tbp_api_load_profiler has failed. */
void tbp_profiler_prepare(const tbp_api *api)
{
    (void)api;
}

bool tbp_profiler_admit(tbp_profiler *profiler, size_t ranges, bool is_graph, int64_t *batch,
                        tbp_diag *diag)
{
    (void)profiler, (void)ranges, (void)is_graph, (void)diag;
    *batch = -1;
    return false;
}

void tbp_profiler_pause(tbp_profiler *profiler)
{
    (void)profiler;
}

void tbp_profiler_let_go(tbp_profiler *profiler)
{
    (void)profiler;
}

#endif
