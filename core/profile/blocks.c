#include "core/profile/blocks.h"

#include "core/base/memory.h"

#include <inttypes.h>
#include <math.h>

bool tbp_blocks_check_count(uint64_t count, tbp_diag *diag)
{
    return count <= TBP_BLOCKS_MAX ||
           tbp_fail(diag, "a launch of %" PRIu64 " blocks is past the limit of %d", count,
                    TBP_BLOCKS_MAX);
}

bool tbp_blocks_init(tbp_blocks *blocks, uint64_t count, tbp_diag *diag)
{
    *blocks = (tbp_blocks){0};
    if (!tbp_blocks_check_count(count, diag))
        return false;
    blocks->count = count;
    for (int column = 0; column < TBP_BLOCK_COLUMN_COUNT; column++) {
        blocks->columns[column] = tbp_alloc(count, sizeof(uint64_t), diag);
        if (!blocks->columns[column]) {
            tbp_blocks_free(blocks);
            return false;
        }
    }
    return true;
}

void tbp_blocks_drop(tbp_blocks *blocks, tbp_block_column column)
{
    free(blocks->columns[column]);
    blocks->columns[column] = NULL;
}

void tbp_blocks_free(tbp_blocks *blocks)
{
    for (int column = 0; column < TBP_BLOCK_COLUMN_COUNT; column++)
        tbp_blocks_drop(blocks, column);
    blocks->count = 0;
}

double tbp_variation(const uint64_t *values, size_t count)
{
    double sum = 0, squares = 0;
    for (size_t i = 0; i < count; i++)
        sum += (double)values[i];
    if (sum == 0)
        return 0;
    double mean = sum / (double)count;
    for (size_t i = 0; i < count; i++)
        squares += ((double)values[i] - mean) * ((double)values[i] - mean);
    return sqrt(squares / (double)count) / mean;
}
