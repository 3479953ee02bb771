#include "core/gpu/gpu.h"

#include "core/base/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define MEBI (UINT64_C(1) << 20)

static const struct {
    const char *key;
    uint64_t least, most;
} limits[TBP_GPU_LIMIT_COUNT] = {
    [TBP_GPU_SMS] = {"sms", 1, 65536},
    [TBP_GPU_WARP_SIZE] = {"warp_size", 1, 1024},
    [TBP_GPU_THREADS_PER_SM] = {"threads_per_sm", 1, MEBI},
    [TBP_GPU_BLOCKS_PER_SM] = {"blocks_per_sm", 1, 1024},
    [TBP_GPU_REGISTERS_PER_SM] = {"registers_per_sm", 1, 1024 * MEBI},
    [TBP_GPU_SHARED_PER_SM] = {"shared_bytes_per_sm", 0, 1024 * MEBI},
    [TBP_GPU_L2_BYTES] = {"l2_bytes", 0, 65536 * MEBI},
    [TBP_GPU_ARCH] = {"arch", 0, 9999},
    [TBP_GPU_LAUNCH_LATENCY] = {"launch_latency", 0, 1024 * MEBI},
};

void tbp_gpu_rename(tbp_gpu *gpu, const char *name)
{
    char kept[TBP_GPU_NAME_MAX];
    snprintf(kept, sizeof kept, "%s", name);
    for (char *at = kept; *at; at++)
        if (*at < ' ' || *at > '~' || *at == '#' || *at == ';')
            *at = '_';
    snprintf(gpu->name, sizeof gpu->name, "%s", tbp_trim(kept));
}

bool tbp_gpu_equal(const tbp_gpu *a, const tbp_gpu *b)
{
    return strcmp(a->name, b->name) == 0 && memcmp(a->limits, b->limits, sizeof a->limits) == 0;
}

tbp_gpu tbp_gpu_named(const char *name)
{
    tbp_gpu gpu = {0};
    tbp_gpu_rename(&gpu, name);
    for (int limit = 0; limit < TBP_GPU_LIMIT_COUNT; limit++)
        gpu.limits[limit] = TBP_UNKNOWN;
    return gpu;
}

const char *tbp_gpu_limit_key(tbp_gpu_limit limit)
{
    return limits[limit].key;
}

int tbp_gpu_find_limit(const char *key)
{
    for (int limit = 0; limit < TBP_GPU_LIMIT_COUNT; limit++)
        if (tbp_same_key(key, limits[limit].key))
            return limit;
    return -1;
}

bool tbp_gpu_check(const tbp_gpu *gpu, const char *source, tbp_diag *diag)
{
    for (int limit = 0; limit < TBP_GPU_LIMIT_COUNT; limit++) {
        uint64_t value = gpu->limits[limit];
        if (!tbp_known(value) && limit < TBP_GPU_FIRST_OPTIONAL)
            return tbp_fail(diag, "%s: the GPU's %s is missing; add it", source, limits[limit].key);
        if (tbp_known(value) && (value < limits[limit].least || value > limits[limit].most))
            return tbp_fail(
                diag, "%s: the GPU's %s is %" PRIu64 ", outside %" PRIu64 " to %" PRIu64, source,
                limits[limit].key, value, limits[limit].least, limits[limit].most);
    }
    return true;
}

static uint64_t round_up(uint64_t value, uint64_t step)
{
    return tbp_known(value) ? tbp_multiply(tbp_divide_up(value, step), step) : TBP_UNKNOWN;
}

static void limit_by(tbp_occupancy *occupancy, const char *resource, uint64_t supply, uint64_t use)
{
    if (tbp_known(use) && use && supply / use < occupancy->blocks_per_sm) {
        occupancy->blocks_per_sm = supply / use;
        occupancy->limited_by = resource;
    }
}

tbp_occupancy tbp_gpu_occupancy(const tbp_gpu *gpu, tbp_demand demand)
{
    enum { REGISTER_STEP = 4 };
    const uint64_t *has = gpu->limits;
    uint64_t threads = round_up(demand.threads_per_block, has[TBP_GPU_WARP_SIZE]);
    uint64_t registers =
        tbp_multiply(threads, round_up(demand.registers_per_thread, REGISTER_STEP));

    tbp_occupancy occupancy = {.blocks_per_sm = has[TBP_GPU_BLOCKS_PER_SM], .limited_by = "slots"};
    limit_by(&occupancy, "threads", has[TBP_GPU_THREADS_PER_SM], threads);
    limit_by(&occupancy, "shared memory", has[TBP_GPU_SHARED_PER_SM], demand.shared_bytes);
    limit_by(&occupancy, "registers", has[TBP_GPU_REGISTERS_PER_SM], registers);
    occupancy.fits = occupancy.blocks_per_sm > 0;
    if (tbp_known(demand.blocks))
        limit_by(&occupancy, "the grid", tbp_divide_up(demand.blocks, has[TBP_GPU_SMS]), 1);
    occupancy.blocks_per_sm = TBP_MAX(occupancy.blocks_per_sm, 1);
    occupancy.epoch_blocks = occupancy.blocks_per_sm * has[TBP_GPU_SMS];
    return occupancy;
}
