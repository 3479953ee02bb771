#include "core/io/codec.h"

#include "core/base/memory.h"

#include <errno.h>
#include <iconv.h>
#include <lzma.h>
#include <string.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

enum { GZIP_WINDOW_BITS = 16 + MAX_WBITS, XZ_MEMORY_LIMIT = 1 << 30, XZ_THREADS_MEMORY = 80 << 20 };

static void advance(tbp_transfer *transfer, size_t used, size_t made)
{
    transfer->in += used;
    transfer->in_size -= used;
    transfer->out += made;
    transfer->out_size -= made;
}

static void *gzip_open(unsigned threads)
{
    (void)threads;
    z_stream *z = calloc(1, sizeof *z);
    if (z && inflateInit2(z, GZIP_WINDOW_BITS) == Z_OK)
        return z;
    free(z);
    return NULL;
}

static tbp_codec_status gzip_step(void *state, tbp_transfer *transfer)
{
    z_stream *z = state;
    z->next_in = (const Bytef *)transfer->in;
    z->avail_in = (uInt)transfer->in_size;
    z->next_out = (Bytef *)transfer->out;
    z->avail_out = (uInt)transfer->out_size;

    int status = inflate(z, Z_NO_FLUSH);
    advance(transfer, transfer->in_size - z->avail_in, transfer->out_size - z->avail_out);
    if (status == Z_STREAM_END) /* another member may follow */
        return inflateReset(z) == Z_OK ? TBP_CODEC_WHOLE : TBP_CODEC_DAMAGED;
    return status == Z_OK || status == Z_BUF_ERROR ? TBP_CODEC_MORE : TBP_CODEC_DAMAGED;
}

static void gzip_close(void *state)
{
    inflateEnd(state);
    free(state);
}

static lzma_ret start_xz(lzma_stream *xz, unsigned threads)
{
#if LZMA_VERSION >= 50040002
    lzma_mt options = {.flags = LZMA_CONCATENATED,
                       .threads = threads,
                       .memlimit_threading = XZ_THREADS_MEMORY,
                       .memlimit_stop = XZ_MEMORY_LIMIT};
    if (threads > 1)
        return lzma_stream_decoder_mt(xz, &options);
#endif
    (void)threads;
    return lzma_stream_decoder(xz, XZ_MEMORY_LIMIT, LZMA_CONCATENATED);
}

static void *xz_open(unsigned threads)
{
    lzma_stream *xz = calloc(1, sizeof *xz);
    if (xz && start_xz(xz, threads) == LZMA_OK)
        return xz;
    free(xz);
    return NULL;
}

static tbp_codec_status xz_step(void *state, tbp_transfer *transfer)
{
    lzma_stream *xz = state;
    xz->next_in = (const uint8_t *)transfer->in;
    xz->avail_in = transfer->in_size;
    xz->next_out = (uint8_t *)transfer->out;
    xz->avail_out = transfer->out_size;

    lzma_ret status = lzma_code(xz, transfer->in_ends ? LZMA_FINISH : LZMA_RUN);
    advance(transfer, transfer->in_size - xz->avail_in, transfer->out_size - xz->avail_out);
    if (status == LZMA_STREAM_END)
        return TBP_CODEC_WHOLE;
    return status == LZMA_OK || status == LZMA_BUF_ERROR ? TBP_CODEC_MORE : TBP_CODEC_DAMAGED;
}

static void xz_close(void *state)
{
    lzma_end(state);
    free(state);
}

static void *zstd_open(unsigned threads)
{
    (void)threads;
    ZSTD_DStream *zstd = ZSTD_createDStream();
    if (zstd) /* `zstd --long` may use any window */
        ZSTD_DCtx_setParameter(zstd, ZSTD_d_windowLogMax,
                               ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
    return zstd;
}

static tbp_codec_status zstd_step(void *state, tbp_transfer *transfer)
{
    ZSTD_inBuffer in = {transfer->in, transfer->in_size, 0};
    ZSTD_outBuffer out = {transfer->out, transfer->out_size, 0};
    size_t pending = ZSTD_decompressStream(state, &out, &in);
    advance(transfer, in.pos, out.pos);
    if (ZSTD_isError(pending))
        return TBP_CODEC_DAMAGED;
    return pending ? TBP_CODEC_MORE : TBP_CODEC_WHOLE;
}

static void zstd_close(void *state)
{
    ZSTD_freeDStream(state);
}

static void *utf16_open(unsigned threads)
{
    (void)threads;
    iconv_t converter = iconv_open("UTF-8", tbp_utf16_codec.name);
    return (intptr_t)converter == -1 ? NULL : converter;
}

static tbp_codec_status utf16_step(void *state, tbp_transfer *transfer)
{
    if (iconv(state, (char **)&transfer->in, &transfer->in_size, &transfer->out,
              &transfer->out_size) != (size_t)-1)
        return TBP_CODEC_WHOLE;
    return errno == EILSEQ ? TBP_CODEC_DAMAGED : TBP_CODEC_MORE;
}

static void utf16_close(void *state)
{
    iconv_close(state);
}

const tbp_codec tbp_utf16_codec = {"UTF-16", NULL, 0, utf16_open, utf16_step, utf16_close};

static void *cr_open(unsigned threads)
{
    (void)threads;
    return (void *)&tbp_cr_codec; /* it has no state */
}

static tbp_codec_status cr_step(void *state, tbp_transfer *transfer)
{
    (void)state;
    for (; transfer->in_size && transfer->out_size; transfer->in_size--, transfer->out_size--) {
        char byte = *transfer->in++;
        *transfer->out++ = (char)(byte == '\r' ? '\n' : byte);
    }
    return TBP_CODEC_WHOLE;
}

static void cr_close(void *state)
{
    (void)state;
}

const tbp_codec tbp_cr_codec = {"CR", NULL, 0, cr_open, cr_step, cr_close};

static const tbp_codec codecs[] = {
    {"gzip", "\x1f\x8b", 2, gzip_open, gzip_step, gzip_close},
    {"xz", "\3757zXZ", 6, xz_open, xz_step, xz_close},
    {"zstd", "\x28\xb5\x2f\xfd", 4, zstd_open, zstd_step, zstd_close},
    {"zstd", "\x50\x2a\x4d\x18", 4, zstd_open, zstd_step,
     zstd_close}, /* pzstd begins with a skippable frame */
};

const tbp_codec *tbp_codec_detect(const char *head, size_t size)
{
    for (const tbp_codec *codec = codecs; codec < codecs + TBP_COUNT_OF(codecs); codec++)
        if (size >= codec->magic_size && memcmp(head, codec->magic, codec->magic_size) == 0)
            return codec;
    return NULL;
}
