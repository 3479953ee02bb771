#include "core/trace/roster.h"

#include <string.h>

enum { FIRST_BUCKETS = 16, FREE_BLOCKS = 1 << 20, BLOCKS_FOR_ONE_SEEN = 16 };

uint32_t tbp_roster_lanes(const tbp_roster *roster, uint64_t warp)
{
    const uint64_t *shape = roster->header->block;
    uint64_t threads = shape[0] * shape[1] * shape[2] - warp * TBP_WARP_LANES;
    return threads >= TBP_WARP_LANES ? UINT32_MAX : (UINT32_C(1) << threads) - 1;
}

bool tbp_roster_was_closed(const tbp_roster *roster, uint64_t number)
{
    return number < roster->closed.count && roster->closed.columns[TBP_BLOCK_WARP_INSTS][number];
}

static void link_block(tbp_roster *roster, tbp_open_block *block)
{
    tbp_open_block **bucket = tbp_roster_bucket(roster, block->number);
    block->next = *bucket;
    *bucket = block;
}

static bool double_buckets(tbp_roster *roster, tbp_diag *diag)
{
    size_t old_count = roster->bucket_count, count = TBP_MAX(2 * old_count, (size_t)FIRST_BUCKETS);
    tbp_open_block **old = roster->buckets, **buckets = tbp_alloc(count, sizeof(void *), diag);
    if (!buckets)
        return false;

    roster->buckets = buckets;
    roster->bucket_count = count;
    for (size_t i = 0; i < old_count; i++)
        for (tbp_open_block *block = old[i], *next; block; block = next) {
            next = block->next;
            link_block(roster, block);
        }
    free(old);
    return true;
}

tbp_open_block *tbp_roster_open(tbp_roster *roster, uint64_t number, tbp_diag *diag)
{
    uint64_t warps = roster->header->warps_per_block;
    if (4 * roster->open_count >= roster->bucket_count && !double_buckets(roster, diag))
        return NULL;

    tbp_open_block *block = tbp_alloc(1, sizeof *block + warps * sizeof *block->warps, diag);
    if (!block)
        return NULL;

    block->number = number;
    block->warps_finished = tbp_roster_was_closed(roster, number) ? warps : 0;
    for (uint64_t warp = 0; warp < block->warps_finished; warp++)
        block->warps[warp] =
            (tbp_warp_state){{.exited = tbp_roster_lanes(roster, warp)}, .has_lines = true};
    roster->blocks_seen += !block->warps_finished;
    roster->open_count++;
    link_block(roster, block);
    return block;
}

bool tbp_roster_may_reach(const tbp_roster *roster, uint64_t blocks)
{
    return blocks <= FREE_BLOCKS + BLOCKS_FOR_ONE_SEEN * roster->blocks_seen;
}

bool tbp_roster_reach(tbp_roster *roster, uint64_t blocks, tbp_diag *diag)
{
    size_t held = roster->closed.count;
    if (blocks <= held)
        return true;

    blocks = TBP_MIN(TBP_MAX(blocks, held + held / 2 + 1024), roster->header->blocks);
    for (int column = 0; column < TBP_BLOCK_COLUMN_COUNT; column++) {
        uint64_t **counts = &roster->closed.columns[column];
        if (!tbp_grow(counts, &(size_t){0}, blocks, sizeof **counts, diag))
            return false;
        memset(*counts + held, 0, (blocks - held) * sizeof **counts);
    }
    roster->closed.count = blocks;
    return true;
}

static void free_block(const tbp_roster *roster, tbp_open_block *block)
{
    for (uint64_t warp = 0; warp < roster->header->warps_per_block; warp++)
        free(block->warps[warp].loops.visits.items);
    free(block);
}

bool tbp_roster_close(tbp_roster *roster, tbp_open_block *block, tbp_diag *diag)
{
    if (!tbp_roster_reach(roster, block->number + 1, diag))
        return false;

    for (int column = 0; column < TBP_BLOCK_COLUMN_COUNT; column++)
        roster->closed.columns[column][block->number] += block->counts[column];
    tbp_open_block **link = tbp_roster_bucket(roster, block->number);
    while (*link != block)
        link = &(*link)->next;
    *link = block->next;
    roster->open_count--;
    free_block(roster, block);
    return true;
}

void tbp_roster_free(tbp_roster *roster)
{
    for (size_t i = 0; i < roster->bucket_count; i++)
        for (tbp_open_block *block = roster->buckets[i], *next; block; block = next) {
            next = block->next;
            free_block(roster, block);
        }
    free(roster->buckets);
    tbp_blocks_free(&roster->closed);
}
