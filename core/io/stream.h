/* Reads a file once from start to end, undoing gzip, xz or zstd when its first bytes say so. */
#ifndef TBP_IO_STREAM_H
#define TBP_IO_STREAM_H

#include "core/base/diag.h"
#include "core/base/memory.h"
#include "core/base/resource.h"

enum { TBP_LINE_MAX = 16 << 20 };

typedef struct tbp_stream tbp_stream;

/* Bytes inside the stream's buffer, valid until its next call. */
typedef struct {
    char *data;
    size_t size;
} tbp_span;

/* The path "-" is standard input. */
tbp_stream *tbp_stream_open(const char *path, tbp_diag *diag);
tbp_stream *tbp_stream_open_resource(const tbp_resource *resource, tbp_diag *diag);
void tbp_stream_close(tbp_stream *stream);
TBP_DEFINE_AUTOPTR(tbp_stream, tbp_stream_close)

/*
 * For files that people edit; call it before reading. Drops a byte order mark, turns UTF-16 into
 * UTF-8, ends lines at a bare CR too, and refuses NUL bytes in a line.
 */
bool tbp_stream_as_text(tbp_stream *stream, tbp_diag *diag);

/* Only the first two of those, for a file that may not be text. */
bool tbp_stream_unmark(tbp_stream *stream, bool *was_marked, tbp_diag *diag);

/* For a reader that looks for LF by itself: if the first lines end in a bare CR, all get an LF. */
bool tbp_stream_end_lines_with_lf(tbp_stream *stream, tbp_diag *diag);

/* For traces, which are read in constant memory and really do shrink a thousand times. */
void tbp_stream_allow_any_expansion(tbp_stream *stream);

/* Opens for any expansion, and unpacks the blocks of a large xz file on diag->threads threads. */
tbp_stream *tbp_stream_open_bulk(const char *path, tbp_diag *diag);

/* Opens and calls tbp_stream_as_text. */
tbp_stream *tbp_stream_open_text(const char *path, tbp_diag *diag);

/* Shows the next `wanted` bytes or more, without using them up; fewer only at the end. */
bool tbp_stream_peek(tbp_stream *stream, size_t wanted, tbp_span *ahead, tbp_diag *diag);

/* Uses up bytes that a peek has shown. */
void tbp_stream_skip(tbp_stream *stream, size_t size);

/* The next line, without its LF or CRLF and ended by a NUL. The caller may change it. */
tbp_read tbp_stream_line(tbp_stream *stream, tbp_span *line, tbp_diag *diag);

/*
 * For a caller who takes whole lines with peek and skip, as another thread may go on doing. The
 * first treats one as tbp_stream_line would; the second only counts lines that are not blank.
 */
bool tbp_stream_accept_line(tbp_stream *stream, tbp_span *line, tbp_diag *diag);
void tbp_stream_count_lines(tbp_stream *stream, uint64_t count);

/* Appends all that is left; more than `limit` bytes is an error. */
bool tbp_stream_read_all(tbp_stream *stream, size_t limit, tbp_bytes *bytes, tbp_diag *diag);

const char *tbp_stream_name(const tbp_stream *stream);
uint64_t tbp_stream_line_number(const tbp_stream *stream);
/* Whether the last line read had its newline; a cut-off file's does not. */
bool tbp_stream_line_was_ended(const tbp_stream *stream);
bool tbp_stream_is_text(const tbp_stream *stream);
/* Whether it is a regular file, which could be opened again. */
bool tbp_stream_is_file(const tbp_stream *stream);
/* Whether the bytes come unchanged from a regular file, which could be read at any offset too. */
bool tbp_stream_is_plain_file(const tbp_stream *stream);
/* Tells the caller how much of the file on disk has been read. */
bool tbp_stream_progress(const tbp_stream *stream, tbp_diag *diag);

/* Like tbp_set_error and tbp_fail, with "NAME:LINE: " in front. */
void tbp_stream_error(const tbp_stream *stream, tbp_diag *diag, const char *format, ...)
    TBP_PRINTF(3, 4);
#define tbp_stream_fail(stream, diag, ...) (tbp_stream_error(stream, diag, __VA_ARGS__), false)

#endif
