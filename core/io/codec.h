/* The encodings that a stream undoes. Private to stream.c. */
#ifndef TBP_IO_CODEC_H
#define TBP_IO_CODEC_H

#include <stdbool.h>
#include <stddef.h>

/* A step advances both sides past what it used. */
typedef struct {
    const char *in;
    size_t in_size;
    char *out;
    size_t out_size;
    bool in_ends; /* nothing follows `in` */
} tbp_transfer;

typedef enum {
    TBP_CODEC_MORE,
    TBP_CODEC_WHOLE, /* the input may end here */
    TBP_CODEC_DAMAGED,
} tbp_codec_status;

typedef struct {
    const char *name;
    const char *magic;
    size_t magic_size;
    void *(*open)(unsigned threads);
    tbp_codec_status (*step)(void *state, tbp_transfer *transfer);
    void (*close)(void *state);
} tbp_codec;

/* The compression that these first bytes announce; NULL if none. */
const tbp_codec *tbp_codec_detect(const char *head, size_t size);
extern const tbp_codec tbp_utf16_codec;
extern const tbp_codec tbp_cr_codec; /* turns each CR into LF */

#endif
