/* SPDX-License-Identifier: BSD-2-Clause */
#include "collectors/cupti/activity.h"

#include "core/base/memory.h"

#include <link.h>
#include <stdio.h>

enum {
    BATCH = 256,
    /* The last CUPTI whose records are known to start as they are read here. */
    NEWEST_KNOWN_CUPTI = 130599,
};

/* The records of launches from the host and from the GPU name these alike. */
#define READ_RUN(record)                                                                         \
    ((tbp_kernel_run){.facts = {.correlation = (record)->correlationId,                          \
                                .kernel = tbp_keep_text((record)->name),                         \
                                .grid = {(record)->gridX, (record)->gridY, (record)->gridZ},     \
                                .block = {(record)->blockX, (record)->blockY, (record)->blockZ}, \
                                .registers = (record)->registersPerThread,                       \
                                .shared_bytes = (int64_t)(record)->staticSharedMemory +          \
                                                (record)->dynamicSharedMemory,                   \
                                .device = (record)->deviceId,                                    \
                                .context = (record)->contextId},                                 \
                      .stream = (record)->streamId,                                              \
                      .start_ns = (record)->start,                                               \
                      .end_ns = (record)->end})

/* Later versions of a record only add fields after those that are read here. */
#if CUDA_VERSION >= 13050
_Static_assert(offsetof(CUpti_ActivityKernel13, graphNodeId) ==
                       offsetof(CUpti_ActivityKernel9, graphNodeId) &&
                   offsetof(CUpti_ActivityDevice6, uuid) == offsetof(CUpti_ActivityDevice5, uuid),
               "fields have moved");
#endif

static bool read_run(const CUpti_Activity *record, tbp_kernel_run *run)
{
    if (record->kind == CUPTI_ACTIVITY_KIND_CDP_KERNEL) {
        *run = READ_RUN((const CUpti_ActivityCdpKernel *)record);
        run->is_from_gpu = true;
        return true;
    }
    if (record->kind != CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL &&
        record->kind != CUPTI_ACTIVITY_KIND_KERNEL)
        return false;

    const CUpti_ActivityKernel9 *kernel = (const CUpti_ActivityKernel9 *)record;
    *run = READ_RUN(kernel);
    run->graph_node = kernel->graphNodeId;
    return true;
}

static void spool_uuid(tbp_spool *spool, const char *keyword, unsigned number, CUuuid uuid)
{
    char text[2 * sizeof uuid.bytes + 1];
    for (size_t i = 0; i < sizeof uuid.bytes; i++)
        sprintf(text + 2 * i, "%02x", (unsigned char)uuid.bytes[i]);
    tbp_spool_line(spool, "%s %u %s", keyword, number, text);
}

void tbp_activity_read(const tbp_api *api, tbp_spool *spool, uint8_t *buffer, size_t size)
{
    tbp_kernel_run runs[BATCH];
    unsigned count = 0;
    CUpti_Activity *record = NULL;
    CUptiResult result = CUPTI_ERROR_MAX_LIMIT_REACHED;
    while (size &&
           (result = api->cuptiActivityGetNextRecord(buffer, size, &record)) == CUPTI_SUCCESS) {
        const CUpti_ActivityDevice5 *device = (const CUpti_ActivityDevice5 *)record;
        if (record->kind == CUPTI_ACTIVITY_KIND_DEVICE)
            spool_uuid(spool, "identity", device->id, device->uuid);
        count += read_run(record, &runs[count]);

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

    CUuuid uuid;
    if (api->cuDeviceGetUuid(&uuid, device) == CUDA_SUCCESS)
        spool_uuid(spool, "uuid", (unsigned)ordinal, uuid);
}

void tbp_describe_devices(const tbp_api *api, tbp_spool *spool)
{
    int count = 0, driver = 0;
    uint32_t cupti = 0;
    api->cuDriverGetVersion(&driver);
    api->cuptiGetVersion(&cupti);
    tbp_spool_line(spool, "versions %d %u", driver, cupti);
    if (cupti > NEWEST_KNOWN_CUPTI)
        tbp_spool_line(spool,
                       "note CUPTI %u is newer than this tbpoint knows; check the launches' sizes",
                       cupti);

    api->cuDeviceGetCount(&count);
    for (int ordinal = 0; ordinal < count; ordinal++)
        describe_device(api, spool, ordinal);
}

static int name_client(struct dl_phdr_info *library, size_t size, void *spool)
{
    static const char *const clients[][2] = {
        {"libproton", "Triton's Proton"},
        {"libtorch_cuda", "torch.profiler"},
        {"libtensorflow", "TensorFlow's profiler"},
        {"xla_cuda_plugin", "jax.profiler"},
    };
    (void)size;
    for (size_t i = 0; i < TBP_COUNT_OF(clients); i++)
        if (strstr(library->dlpi_name, clients[i][0]))
            tbp_spool_line(spool, "client %s", clients[i][1]);
    return 0;
}

void tbp_describe_clients(tbp_spool *spool)
{
    dl_iterate_phdr(name_client, spool);
}
