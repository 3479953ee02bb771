/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A toy simulator that uses the sampler. It is both C and C++:
 *
 *     cc example.c $(pkg-config --cflags --libs tbpoint-online)
 */
#include "tbpoint_online.h"

#include <stdio.h>
#include <stdlib.h>

enum { SLOTS = 8, BLOCKS = 4000, BLOCK_INSTS = 100 };

typedef struct {
    uint64_t block, insts_left;
} slot;

/* The launch's second half waits longer for memory. */
static uint64_t cycles_per_inst(uint64_t block)
{
    return block < BLOCKS / 2 ? 2 : 5;
}

static uint64_t simulate(tbp_online *sampler)
{
    slot slots[SLOTS] = {{0, 0}};
    tbp_online_clock now = {0, 0};
    for (uint64_t next = 0, running = 0; next < BLOCKS || running;) {
        for (slot *at = slots; at < slots + SLOTS; at++)
            for (; !at->insts_left && next < BLOCKS; next++)
                if (tbp_online_dispatch(sampler, next, BLOCK_INSTS, now) == TBP_ONLINE_SIMULATE) {
                    at->block = next;
                    at->insts_left = BLOCK_INSTS;
                    running++;
                }
        now.cycle++;
        for (slot *at = slots; at < slots + SLOTS; at++) {
            if (!at->insts_left || now.cycle % cycles_per_inst(at->block))
                continue;
            now.warp_insts++;
            if (--at->insts_left == 0) {
                tbp_online_retire(sampler, at->block, now);
                running--;
            }
        }
    }
    return now.cycle;
}

int main(void)
{
    /* A real simulator would call tbp_online_load("regions.csv", launch, ...) instead. */
    const tbp_online_region regions[] = {{0, BLOCKS / 2 - 1}, {BLOCKS / 2, BLOCKS - 1}};
    for (size_t count = 0; count <= 2; count += 2) {
        tbp_online *sampler = tbp_online_new(regions, count, TBP_ONLINE_TOLERANCE);
        if (!sampler) {
            perror("tbp_online_new");
            return EXIT_FAILURE;
        }
        double simulated = (double)simulate(sampler);
        printf("%s: %.0f cycles, of which %.0f simulated\n", count ? "sampled" : "in full",
               simulated + tbp_online_skipped_cycles(sampler), simulated);
        tbp_online_free(sampler);
    }
    return EXIT_SUCCESS;
}
