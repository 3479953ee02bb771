#include "core/profile/block_chunk.h"

#include "core/profile/chunk.h"
#include "core/profile/packing.h"

#include <lzma.h>
#include <string.h>

/* An array, not a map: with a million launches the keys would outweigh the counts. */
static bool encode(tbp_bytes *bytes, size_t launch, const tbp_blocks *blocks,
                   void (*put)(tbp_encoder *, const uint64_t *, size_t), tbp_diag *diag)
{
    tbp_encoder encoder = {.bytes = bytes, .diag = diag};
    size_t start = bytes->count;
    tbp_put_array(&encoder, 2 + TBP_BLOCK_COLUMN_COUNT);
    tbp_put_uint(&encoder, launch);
    tbp_put_uint(&encoder, blocks->count);
    for (int column = 0; column < TBP_BLOCK_COLUMN_COUNT; column++) {
        if (blocks->columns[column])
            put(&encoder, blocks->columns[column], blocks->count);
        else
            tbp_put_uint(&encoder, TBP_UNKNOWN);
    }
    return tbp_chunk_seal(&encoder, start, "blocks");
}

bool tbp_block_chunk_pack(tbp_bytes *bytes, size_t launch, const tbp_blocks *blocks,
                          uint64_t *checksum, tbp_diag *diag)
{
    size_t start = bytes->count;
    if (!encode(bytes, launch, blocks, tbp_put_column, diag))
        return false;
    *checksum = lzma_crc64(bytes->items + start, bytes->count - start, *checksum);
    bytes->count = start;
    return encode(bytes, launch, blocks, tbp_put_packed, diag);
}

static bool decode(const tbp_store *store, tbp_chunk *chunk, size_t launch, tbp_blocks *blocks,
                   tbp_diag *diag)
{
    tbp_decoder *body = &chunk->body;
    bool expected = strcmp(chunk->kind, "blocks") == 0 &&
                    tbp_get_array(body) >= 2 + TBP_BLOCK_COLUMN_COUNT &&
                    tbp_get_uint(body) == launch;
    uint64_t count = tbp_get_uint(body);
    if (!expected || !count || count > TBP_BLOCKS_MAX)
        return tbp_chunk_damaged(store, chunk->offset, "these are not the launch's blocks", diag);
    if (!tbp_blocks_init(blocks, count, diag))
        return false;
    for (int column = 0; column < TBP_BLOCK_COLUMN_COUNT; column++) {
        tbp_get_packed(body, blocks->columns[column], count, diag);
        if (column >= TBP_BLOCK_FIRST_OPTIONAL && !tbp_known(blocks->columns[column][0]))
            tbp_blocks_drop(blocks, column);
    }
    if (!body->failed)
        return true;
    tbp_blocks_free(blocks);
    return tbp_chunk_damaged(store, chunk->offset, "a block column is malformed", diag);
}

bool tbp_block_chunk_unpack(const tbp_store *store, uint64_t offset, size_t launch,
                            tbp_blocks *blocks, tbp_diag *diag)
{
    tbp_chunk chunk = {0};
    *blocks = (tbp_blocks){0};
    bool ok = tbp_chunk_read(store, offset, &chunk, diag) == TBP_CHUNK_OK &&
              decode(store, &chunk, launch, blocks, diag);
    free(chunk.bytes.items);
    return ok;
}
