#include "core/profile/chunk.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

enum { HEAD_MAX = 64 };

static uint32_t checksum(const char *kind, const unsigned char *body, size_t size)
{
    return (uint32_t)crc32_z(crc32_z(0, (const Bytef *)kind, strlen(kind)), body, size);
}

bool tbp_chunk_seal(tbp_encoder *encoder, size_t body_offset, const char *kind)
{
    tbp_bytes *bytes = encoder->bytes;
    size_t body_size = bytes->count - body_offset;
    if (encoder->failed)
        return false;
    uint32_t crc = checksum(kind, bytes->items + body_offset, body_size);
    tbp_put_array(encoder, 3);
    tbp_put_string(encoder, kind);
    tbp_put_uint(encoder, body_size);
    tbp_put_uint32(encoder, crc);
    if (encoder->failed)
        return false;
    unsigned char head[HEAD_MAX], *body = bytes->items + body_offset;
    size_t head_size = bytes->count - body_offset - body_size;
    memcpy(head, body + body_size, head_size);
    memmove(body + head_size, body, body_size);
    memcpy(body, head, head_size);
    return true;
}

uint64_t tbp_store_size(const tbp_store *store)
{
    return store->fd < 0 ? store->memory.count : store->file_size;
}

bool tbp_store_read(const tbp_store *store, uint64_t offset, uint64_t size, tbp_bytes *bytes,
                    tbp_diag *diag)
{
    uint64_t total = tbp_store_size(store);
    size = offset < total ? TBP_MIN(size, total - offset) : 0;
    bytes->count = 0;
    if (store->fd < 0)
        return !size || tbp_bytes_append(bytes, store->memory.items + offset, size, diag);
    if (!TBP_RESERVE(bytes, size, diag))
        return false;
    while (bytes->count < size) {
        ssize_t got =
            TEMP_FAILURE_RETRY(pread(store->fd, bytes->items + bytes->count, size - bytes->count,
                                     (off_t)(offset + bytes->count)));
        if (got <= 0)
            return tbp_fail(diag, "%s: cannot read it: %s", store->name,
                            got ? strerror(errno) : "it shrank while it was open");
        bytes->count += (size_t)got;
    }
    return true;
}

bool tbp_chunk_damaged(const tbp_store *store, uint64_t offset, const char *cause, tbp_diag *diag)
{
    return tbp_fail(
        diag, "%s: damaged at byte %" PRIu64 " (%s); copy, import or record the profile again",
        store->name ? store->name : "profile", offset, cause);
}

tbp_chunk_status tbp_chunk_read(const tbp_store *store, uint64_t offset, tbp_chunk *chunk,
                                tbp_diag *diag)
{
    if (!tbp_store_read(store, offset, HEAD_MAX, &chunk->bytes, diag))
        return TBP_CHUNK_FAILED;
    tbp_decoder head = {.data = chunk->bytes.items, .size = chunk->bytes.count};
    if (tbp_get_array(&head) != 3)
        head.failed = true;
    tbp_get_short_string(&head, chunk->kind, sizeof chunk->kind);
    uint64_t body_size = tbp_get_uint(&head);
    uint64_t crc = tbp_get_uint(&head);
    size_t head_size = chunk->bytes.count - head.size;
    if (head.failed) {
        tbp_chunk_damaged(store, offset, "no chunk starts here", diag);
        return head.ran_out && chunk->bytes.count < HEAD_MAX ? TBP_CHUNK_CUT : TBP_CHUNK_FAILED;
    }
    if (body_size > tbp_store_size(store) - offset - head_size) {
        tbp_chunk_damaged(store, offset, "a chunk runs past the end", diag);
        return TBP_CHUNK_CUT;
    }
    if (!tbp_store_read(store, offset, head_size + body_size, &chunk->bytes, diag))
        return TBP_CHUNK_FAILED;
    chunk->offset = offset;
    chunk->end = offset + chunk->bytes.count;
    chunk->body = (tbp_decoder){.data = chunk->bytes.items + head_size, .size = body_size};
    if (checksum(chunk->kind, chunk->body.data, body_size) == crc)
        return TBP_CHUNK_OK;
    tbp_chunk_damaged(store, offset, "the chunk's checksum is wrong", diag);
    return TBP_CHUNK_FAILED;
}
