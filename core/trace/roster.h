/*
 * The blocks of a launch while its trace is being read. Only the open ones have a state for each
 * warp, and memory follows the blocks that have turned up, not the numbers that they bear.
 * Private to tally.c.
 */
#ifndef TBP_TRACE_ROSTER_H
#define TBP_TRACE_ROSTER_H

#include "core/profile/blocks.h"
#include "core/trace/loop_finder.h"
#include "core/trace/quirks.h"

typedef struct {
    tbp_lanes lanes;
    bool has_lines;
    tbp_warp_loops loops;
} tbp_warp_state;

typedef struct tbp_open_block {
    struct tbp_open_block *next; /* in its bucket */
    uint64_t number, warps_finished;
    uint64_t counts[TBP_BLOCK_COLUMN_COUNT];
    tbp_warp_state warps[];
} tbp_open_block;

/* Starts with only the header set. */
typedef struct {
    const tbp_trace_header *header;
    tbp_open_block **buckets;
    size_t bucket_count, open_count;
    uint64_t blocks_seen;
    tbp_blocks closed; /* zeros for the others, as far as it reaches */
} tbp_roster;

static inline tbp_open_block **tbp_roster_bucket(const tbp_roster *roster, uint64_t number)
{
    return &roster->buckets[(number * 0x9e3779b97f4a7c15 >> 32) & (roster->bucket_count - 1)];
}

/* NULL unless it is open. */
static inline tbp_open_block *tbp_roster_find(const tbp_roster *roster, uint64_t number)
{
    tbp_open_block *block = roster->open_count ? *tbp_roster_bucket(roster, number) : NULL;
    while (block && block->number != number)
        block = block->next;
    return block;
}

/* The lanes that this warp of every block has. */
uint32_t tbp_roster_lanes(const tbp_roster *roster, uint64_t warp);

bool tbp_roster_was_closed(const tbp_roster *roster, uint64_t number);

/* A block that was closed comes back with all its lanes exited. */
tbp_open_block *tbp_roster_open(tbp_roster *roster, uint64_t number, tbp_diag *diag);
/* Adds its counts to the closed blocks', and frees it. */
bool tbp_roster_close(tbp_roster *roster, tbp_open_block *block, tbp_diag *diag);

/* Whether columns for this many blocks would be in proportion to those seen. */
bool tbp_roster_may_reach(const tbp_roster *roster, uint64_t blocks);
bool tbp_roster_reach(tbp_roster *roster, uint64_t blocks, tbp_diag *diag);

void tbp_roster_free(tbp_roster *roster);

#endif
