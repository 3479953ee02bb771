#include "core/io/xz.h"

#include "core/base/memory.h"
#include "core/base/text.h"

#include <lzma.h>

/* The fastest preset, since traces are large. */
enum { PRESET = 0, BUFFER = 64 << 10 };

typedef struct {
    lzma_stream xz;
    FILE *file; /* NULL to count only */
} encoder;

static bool encode(encoder *out, const void *text, size_t size, lzma_action action)
{
    uint8_t packed[BUFFER];
    lzma_ret status = LZMA_OK;
    out->xz.next_in = text;
    out->xz.avail_in = size;
    while (status == LZMA_OK && (out->xz.avail_in || action == LZMA_FINISH)) {
        out->xz.next_out = packed;
        out->xz.avail_out = sizeof packed;
        status = lzma_code(&out->xz, action);
        if (out->file)
            fwrite(packed, 1, sizeof packed - out->xz.avail_out, out->file);
    }
    out->xz.next_out = NULL;
    return status == LZMA_OK || status == LZMA_STREAM_END;
}

static ssize_t take_text(void *cookie, const char *text, size_t size)
{
    encoder *out = cookie;
    return encode(out, text, size, LZMA_RUN) && !ferror(out->file) ? (ssize_t)size : 0;
}

bool tbp_write_as_named(FILE *file, const void *content, tbp_diag *diag)
{
    const tbp_named_content *named = content;
    if (!tbp_ends_with(named->name, TBP_XZ))
        return named->write(file, named->content, diag);

    encoder out = {LZMA_STREAM_INIT, file};
    FILE *plain = lzma_easy_encoder(&out.xz, PRESET, LZMA_CHECK_CRC32) == LZMA_OK
                      ? fopencookie(&out, "w", (cookie_io_functions_t){.write = take_text})
                      : NULL;
    bool is_written = !plain || named->write(plain, named->content, diag);
    bool is_packed = plain && fclose(plain) == 0 && encode(&out, NULL, 0, LZMA_FINISH);
    lzma_end(&out.xz);

    /* The caller finds a full disk in the file's own state, and says so. */
    return is_written && (is_packed || ferror(file) ||
                          tbp_fail(diag, "%s: out of memory to compress it", named->name));
}

size_t tbp_xz_size(const void *text, size_t size)
{
    encoder out = {LZMA_STREAM_INIT, NULL};
    if (lzma_easy_encoder(&out.xz, PRESET, LZMA_CHECK_CRC32) == LZMA_OK &&
        encode(&out, text, size, LZMA_FINISH))
        size = out.xz.total_out;
    lzma_end(&out.xz);
    return size;
}
