/* SPDX-License-Identifier: BSD-2-Clause */
#include "tbpoint_online.h"

#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>

typedef struct {
    tbp_online_region blocks;
    uint64_t running;
} region;

struct tbp_online {
    double tolerance;
    tbp_online_phase phase;
    region *current; /* that of the block dispatched last; NULL outside of all */
    uint64_t running;

    bool unit_is_open, unit_counts; /* it counts if it began while warming */
    uint64_t designated;
    tbp_online_clock unit_start;
    double ipc; /* of the last unit that counted in this region, or 0 */

    double skipped_cycles;
    uint64_t skipped_insts;
    size_t region_count;
    region regions[];
};

static bool are_in_order(const tbp_online_region *regions, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (regions[i].first_block > regions[i].last_block ||
            (i && regions[i].first_block <= regions[i - 1].last_block))
            return false;
    return true;
}

tbp_online *tbp_online_new(const tbp_online_region *regions, size_t count, double tolerance)
{
    if (!(tolerance >= 0) || count > SIZE_MAX / 2 / sizeof(region) ||
        !are_in_order(regions, count)) {
        errno = EINVAL;
        return NULL;
    }
    tbp_online *sampler = calloc(1, sizeof *sampler + count * sizeof(region));
    if (!sampler)
        return NULL;
    sampler->tolerance = tolerance;
    sampler->region_count = count;
    for (size_t i = 0; i < count; i++)
        sampler->regions[i].blocks = regions[i];
    return sampler;
}

void tbp_online_free(tbp_online *sampler)
{
    free(sampler);
}

static int compare_block_to_region(const void *block, const void *candidate)
{
    uint64_t number = *(const uint64_t *)block;
    tbp_online_region blocks = ((const region *)candidate)->blocks;
    return (number > blocks.last_block) - (number < blocks.first_block);
}

static region *region_of(tbp_online *sampler, uint64_t block)
{
    return bsearch(&block, sampler->regions, sampler->region_count, sizeof(region),
                   compare_block_to_region);
}

static void exit_region(tbp_online *sampler, region *next)
{
    sampler->current = next;
    sampler->phase = TBP_ONLINE_OUTSIDE;
    sampler->unit_counts = false;
    sampler->ipc = 0;
}

static void enter_if_alone(tbp_online *sampler)
{
    if (sampler->phase == TBP_ONLINE_OUTSIDE && sampler->current &&
        sampler->current->running == sampler->running)
        sampler->phase = TBP_ONLINE_WARMING;
}

tbp_online_action tbp_online_dispatch(tbp_online *sampler, uint64_t block, uint64_t warp_insts,
                                      tbp_online_clock now)
{
    region *home = region_of(sampler, block);
    if (home != sampler->current)
        exit_region(sampler, home);
    if (sampler->phase == TBP_ONLINE_FAST_FORWARDING) {
        sampler->skipped_insts += warp_insts;
        sampler->skipped_cycles += (double)warp_insts / sampler->ipc;
        return TBP_ONLINE_SKIP;
    }
    sampler->running++;
    if (home)
        home->running++;
    enter_if_alone(sampler);
    if (!sampler->unit_is_open) {
        sampler->unit_is_open = true;
        sampler->unit_counts = sampler->phase == TBP_ONLINE_WARMING;
        sampler->designated = block;
        sampler->unit_start = now;
    }
    return TBP_ONLINE_SIMULATE;
}

static void close_unit(tbp_online *sampler, tbp_online_clock now)
{
    tbp_online_clock start = sampler->unit_start;
    sampler->unit_is_open = false;
    if (!sampler->unit_counts || now.cycle <= start.cycle || now.warp_insts <= start.warp_insts)
        return;
    double before = sampler->ipc;
    sampler->ipc = (double)(now.warp_insts - start.warp_insts) / (double)(now.cycle - start.cycle);
    double change = sampler->ipc > before ? sampler->ipc - before : before - sampler->ipc;
    if (change < sampler->tolerance * before)
        sampler->phase = TBP_ONLINE_FAST_FORWARDING;
}

void tbp_online_retire(tbp_online *sampler, uint64_t block, tbp_online_clock now)
{
    region *home = region_of(sampler, block);
    sampler->running--;
    if (home)
        home->running--;
    if (sampler->unit_is_open && block == sampler->designated)
        close_unit(sampler, now);
    enter_if_alone(sampler);
}

double tbp_online_skipped_cycles(const tbp_online *sampler)
{
    return sampler->skipped_cycles;
}

uint64_t tbp_online_skipped_insts(const tbp_online *sampler)
{
    return sampler->skipped_insts;
}

tbp_online_phase tbp_online_current_phase(const tbp_online *sampler)
{
    return sampler->phase;
}
