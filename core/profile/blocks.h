/* The counts of every block of one launch. */
#ifndef TBP_PROFILE_BLOCKS_H
#define TBP_PROFILE_BLOCKS_H

#include "core/base/diag.h"

#include <stddef.h>

enum { TBP_BLOCKS_MAX = 1 << 25 };

typedef enum {
    TBP_BLOCK_THREAD_INSTS,
    TBP_BLOCK_WARP_INSTS,
    TBP_BLOCK_MEM_REQUESTS,
    /* The rest are optional. */
    TBP_BLOCK_MEM_INSTS,
    TBP_BLOCK_BARRIERS,
    TBP_BLOCK_COLUMN_COUNT,
    TBP_BLOCK_FIRST_OPTIONAL = TBP_BLOCK_MEM_INSTS,
} tbp_block_column;

typedef struct {
    size_t count;
    uint64_t *columns[TBP_BLOCK_COLUMN_COUNT]; /* NULL for an optional one that is unknown */
} tbp_blocks;

/* Allocates every column, zeroed. */
bool tbp_blocks_init(tbp_blocks *blocks, uint64_t count, tbp_diag *diag);
void tbp_blocks_drop(tbp_blocks *blocks, tbp_block_column column);
void tbp_blocks_free(tbp_blocks *blocks);

/* Fails past TBP_BLOCKS_MAX. */
bool tbp_blocks_check_count(uint64_t count, tbp_diag *diag);

/* Standard deviation of the population over the mean; 0 when the mean is 0. */
double tbp_variation(const uint64_t *values, size_t count);

#endif
