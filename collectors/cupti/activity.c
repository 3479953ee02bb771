/* SPDX-License-Identifier: BSD-2-Clause */
#include "collectors/cupti/activity.h"

#include "core/base/memory.h"

#include <stdio.h>

enum { BATCH = 256 };

/* Later versions of the record only add fields after those that are read here. */
static tbp_kernel_run read_kernel(const CUpti_ActivityKernel9 *record)
{
    return (tbp_kernel_run){
        .facts = {.correlation = record->correlationId,
                  .kernel = record->name,
                  .grid = {record->gridX, record->gridY, record->gridZ},
                  .block = {record->blockX, record->blockY, record->blockZ},
                  .registers = record->registersPerThread,
                  .shared_bytes = (int64_t)record->staticSharedMemory + record->dynamicSharedMemory,
                  .device = record->deviceId},
        .stream = record->streamId,
        .start_ns = record->start,
        .end_ns = record->end,
        .graph_node = record->graphNodeId,
    };
}

void tbp_activity_read(const tbp_api *api, tbp_spool *spool, uint8_t *buffer, size_t size)
{
    tbp_kernel_run runs[BATCH];
    unsigned count = 0;
    CUpti_Activity *record = NULL;
    CUptiResult result = CUPTI_ERROR_MAX_LIMIT_REACHED;
    while (size &&
           (result = api->cuptiActivityGetNextRecord(buffer, size, &record)) == CUPTI_SUCCESS) {
        if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL)
            runs[count++] = read_kernel((const CUpti_ActivityKernel9 *)record);
        if (count == BATCH) {
            tbp_spool_runs(spool, runs, count);
            count = 0;
        }
    }
    if (count)
        tbp_spool_runs(spool, runs, count);
    if (result != CUPTI_ERROR_MAX_LIMIT_REACHED)
        tbp_spool_line(spool, "unreadable");
}

void tbp_activity_count_dropped(const tbp_api *api, tbp_spool *spool, CUcontext context,
                                uint32_t stream)
{
    size_t dropped = 0;
    if (api->cuptiActivityGetNumDroppedRecords(context, stream, &dropped) == CUPTI_SUCCESS &&
        dropped)
        tbp_spool_line(spool, "dropped %zu", dropped);
}

static void describe_device(const tbp_api *api, tbp_spool *spool, int ordinal)
{
    static const CUdevice_attribute wanted[] = {
        CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT,
        CU_DEVICE_ATTRIBUTE_WARP_SIZE,
        CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR,
        CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR,
        CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR,
        CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR,
        CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE,
        CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
        CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR,
    };
    CUdevice device;
    char name[256] = "";
    int has[TBP_COUNT_OF(wanted)];
    if (api->cuDeviceGet(&device, ordinal) || api->cuDeviceGetName(name, sizeof name - 1, device))
        return;
    for (size_t i = 0; i < TBP_COUNT_OF(wanted); i++)
        if (api->cuDeviceGetAttribute(&has[i], wanted[i], device))
            return;
    tbp_spool_line(spool, "device %d %d %d %d %d %d %d %d %d %s", ordinal, has[0], has[1], has[2],
                   has[3], has[4], has[5], has[6], 10 * has[7] + has[8], name);
}

void tbp_describe_devices(const tbp_api *api, tbp_spool *spool)
{
    int count = 0;
    api->cuDeviceGetCount(&count);
    for (int ordinal = 0; ordinal < count; ordinal++)
        describe_device(api, spool, ordinal);
}
