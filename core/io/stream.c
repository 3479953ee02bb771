#include "core/io/stream.h"

#include "core/io/codec.h"
#include "core/io/encoding.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_SIZE = 128 << 10, LONGEST_MAGIC = 8, PATIENCE_MS = 100, BULK_MIN = 1 << 20 };

/* Against decompression bombs. Profiler output shrinks some 30 times. */
enum { FREE_BYTES = 64 << 20, EXPANSION_MAX = 500, BLANK_LINES_MAX = 1000000 };

/* The file's own bytes, or what a codec makes of the layer below. */
typedef struct layer {
    struct layer *below;
    const tbp_codec *codec;
    void *codec_state;
    bool may_end;
    bool ended;
    uint64_t made;
    TBP_VECTOR(char) buffer;
    size_t used;
} layer;

struct tbp_stream {
    char *name;
    int fd; /* -1 for a resource, which lies whole in the lowest layer */
    uint64_t file_size, file_read;
    layer *top;
    bool is_text, may_expand;
    uint64_t line_number, blank_lines;
    bool line_was_ended;
};

static size_t waiting(const layer *from)
{
    return from->buffer.count - from->used;
}

/* A pipe may stall for ever, so the caller gets a chance to cancel while it does. */
static bool await_input(const tbp_stream *stream, tbp_diag *diag)
{
    struct pollfd input = {.fd = stream->fd, .events = POLLIN};
    while (!stream->file_size && TEMP_FAILURE_RETRY(poll(&input, 1, PATIENCE_MS)) == 0)
        if (!tbp_stream_progress(stream, diag))
            return false;
    return true;
}

static bool read_file(tbp_stream *stream, layer *into, tbp_diag *diag)
{
    if (!await_input(stream, diag))
        return false;

    ssize_t size =
        TEMP_FAILURE_RETRY(read(stream->fd, into->buffer.items + into->buffer.count, READ_SIZE));
    if (size < 0)
        return tbp_fail(diag, "%s: cannot read it: %s", stream->name, strerror(errno));

    into->buffer.count += (size_t)size;
    into->ended = size == 0;
    stream->file_read += (uint64_t)size;
    return true;
}

static bool fill(tbp_stream *stream, layer *into, size_t wanted, tbp_diag *diag);

static bool decode(tbp_stream *stream, layer *into, tbp_diag *diag)
{
    layer *from = into->below;
    if (!fill(stream, from, LONGEST_MAGIC, diag))
        return false;
    if (!waiting(from) && into->may_end) {
        into->ended = true;
        return true;
    }

    tbp_transfer transfer = {from->buffer.items + from->used, waiting(from),
                             into->buffer.items + into->buffer.count, READ_SIZE, from->ended};
    tbp_codec_status status = into->codec->step(into->codec_state, &transfer);
    size_t used = waiting(from) - transfer.in_size, made = READ_SIZE - transfer.out_size;
    from->used += used;
    into->buffer.count += made;
    into->may_end = status == TBP_CODEC_WHOLE;
    into->made += made;
    if (!stream->may_expand && into->made > FREE_BYTES &&
        into->made / EXPANSION_MAX > stream->file_read)
        return tbp_fail(
            diag,
            "%s: it expands more than the limit of %d times; if it is sound, decompress it first",
            stream->name, EXPANSION_MAX);
    if (status == TBP_CODEC_DAMAGED)
        return tbp_fail(diag, "%s: its %s data is damaged; copy or make the file again",
                        stream->name, into->codec->name);
    if (!used && !made && !(into->may_end && !waiting(from)))
        return tbp_fail(diag, "%s: its %s data is cut off; copy or make the file again",
                        stream->name, into->codec->name);
    return true;
}

/* Always leaves one spare byte after the data, for a line's NUL. */
static bool fill(tbp_stream *stream, layer *into, size_t wanted, tbp_diag *diag)
{
    while (waiting(into) < wanted && !into->ended) {
        if (into->used) {
            memmove(into->buffer.items, into->buffer.items + into->used, waiting(into));
            into->buffer.count -= into->used;
            into->used = 0;
        }
        if (!TBP_RESERVE(&into->buffer, into->buffer.count + READ_SIZE + 1, diag) ||
            !(into->below ? decode(stream, into, diag) : read_file(stream, into, diag)))
            return false;
    }
    return true;
}

static bool add_layer(tbp_stream *stream, tbp_diag *diag)
{
    layer *added = tbp_alloc(1, sizeof *added, diag);
    if (!added)
        return false;
    added->below = stream->top;
    stream->top = added;
    return true;
}

static bool add_codec(tbp_stream *stream, const tbp_codec *codec, tbp_diag *diag)
{
    if (!add_layer(stream, diag))
        return false;

    stream->top->codec = codec;
    /* Threads read ahead by chance, which would blur the limit on expansion. */
    bool is_bulk = stream->may_expand && stream->file_size >= BULK_MIN;
    stream->top->codec_state = codec->open(is_bulk ? diag->threads : 1);
    return stream->top->codec_state ||
           tbp_fail(diag, "%s: cannot start decoding %s", stream->name, codec->name);
}

static bool decompress(tbp_stream *stream, tbp_diag *diag)
{
    tbp_span head;
    if (!tbp_stream_peek(stream, LONGEST_MAGIC, &head, diag))
        return false;

    const tbp_codec *codec = tbp_codec_detect(head.data, head.size);
    return !codec || add_codec(stream, codec, diag);
}

static tbp_stream *kept_if(bool ok, tbp_stream *stream)
{
    if (ok)
        return stream;
    tbp_stream_close(stream);
    return NULL;
}

static tbp_stream *new_stream(const char *name, tbp_diag *diag)
{
    tbp_stream *stream = tbp_alloc(1, sizeof *stream, diag);
    if (!stream)
        return NULL;
    stream->fd = -1;
    stream->name = tbp_format(diag, "%s", name);
    return kept_if(stream->name && add_layer(stream, diag), stream);
}

static bool open_file(tbp_stream *stream, const char *path, tbp_diag *diag)
{
    struct stat status;
    stream->fd = path ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)
                      : fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    if (stream->fd < 0 || fstat(stream->fd, &status) != 0)
        return tbp_fail(diag, "%s: cannot open it: %s", stream->name, strerror(errno));
    if (path && S_ISREG(status.st_mode))
        stream->file_size = (uint64_t)status.st_size;
    return true;
}

static tbp_stream *open_path(const char *path, bool may_expand, tbp_diag *diag)
{
    bool is_stdin = strcmp(path, "-") == 0;
    tbp_stream *stream = new_stream(is_stdin ? "standard input" : path, diag);
    if (stream)
        stream->may_expand = may_expand;
    return kept_if(stream && open_file(stream, is_stdin ? NULL : path, diag) &&
                       decompress(stream, diag),
                   stream);
}

tbp_stream *tbp_stream_open(const char *path, tbp_diag *diag)
{
    return open_path(path, false, diag);
}

tbp_stream *tbp_stream_open_bulk(const char *path, tbp_diag *diag)
{
    return open_path(path, true, diag);
}

tbp_stream *tbp_stream_open_resource(const tbp_resource *resource, tbp_diag *diag)
{
    tbp_stream *stream = new_stream(resource->name, diag);
    if (!stream || !TBP_RESERVE(&stream->top->buffer, resource->size + 1, diag))
        return kept_if(false, stream);
    memcpy(stream->top->buffer.items, resource->data, resource->size);
    stream->top->buffer.count = stream->file_read = resource->size;
    stream->top->ended = true;
    return kept_if(decompress(stream, diag), stream);
}

tbp_stream *tbp_stream_open_text(const char *path, tbp_diag *diag)
{
    tbp_stream *stream = tbp_stream_open(path, diag);
    return kept_if(stream && tbp_stream_as_text(stream, diag), stream);
}

void tbp_stream_close(tbp_stream *stream)
{
    if (!stream)
        return;

    while (stream->top) {
        TBP_AUTOFREE layer *closing = stream->top;
        stream->top = closing->below;
        if (closing->codec_state)
            closing->codec->close(closing->codec_state);
        free(closing->buffer.items);
    }

    if (stream->fd >= 0)
        close(stream->fd);
    free(stream->name);
    free(stream);
}

void tbp_stream_allow_any_expansion(tbp_stream *stream)
{
    stream->may_expand = true;
}

bool tbp_stream_unmark(tbp_stream *stream, bool *was_marked, tbp_diag *diag)
{
    tbp_span head;
    if (!tbp_stream_peek(stream, LONGEST_MAGIC, &head, diag))
        return false;

    size_t size = TBP_MIN(head.size, (size_t)LONGEST_MAGIC), mark = strlen(TBP_BYTE_ORDER_MARK);
    *was_marked = size >= mark && memcmp(head.data, TBP_BYTE_ORDER_MARK, mark) == 0;
    if (*was_marked) {
        tbp_stream_skip(stream, mark);
        return true;
    }
    *was_marked = strcmp(tbp_encoding_of(head.data, size), tbp_utf16_codec.name) == 0;
    return !*was_marked || add_codec(stream, &tbp_utf16_codec, diag);
}

bool tbp_stream_as_text(tbp_stream *stream, tbp_diag *diag)
{
    bool was_text = stream->is_text;
    stream->is_text = true;
    return was_text || tbp_stream_unmark(stream, &(bool){0}, diag);
}

bool tbp_stream_end_lines_with_lf(tbp_stream *stream, tbp_diag *diag)
{
    enum { FIRST_LINES = 4096 };
    tbp_span head;
    if (!tbp_stream_peek(stream, FIRST_LINES, &head, diag))
        return false;

    size_t size = TBP_MIN(head.size, (size_t)FIRST_LINES);
    return !memchr(head.data, '\r', size) || memchr(head.data, '\n', head.size) ||
           memchr(head.data, '\0', size) || add_codec(stream, &tbp_cr_codec, diag);
}

bool tbp_stream_peek(tbp_stream *stream, size_t wanted, tbp_span *ahead, tbp_diag *diag)
{
    layer *top = stream->top;
    if (!fill(stream, top, TBP_MAX(wanted, 1), diag))
        return false;
    *ahead = (tbp_span){top->buffer.items + top->used, waiting(top)};
    return true;
}

void tbp_stream_skip(tbp_stream *stream, size_t size)
{
    stream->top->used += size;
}

/* The offset of the first line end at or after `from`, or ahead.size. */
static size_t find_line_end(const tbp_stream *stream, tbp_span ahead, size_t from)
{
    if (!stream->is_text) {
        const char *newline = memchr(ahead.data + from, '\n', ahead.size - from);
        return newline ? (size_t)(newline - ahead.data) : ahead.size;
    }
    while (from < ahead.size && ahead.data[from] != '\n' && ahead.data[from] != '\r')
        from++;
    return from;
}

/* Peeks far enough to see a line's end and, after a CR, whether an LF follows. */
static bool peek_line(tbp_stream *stream, tbp_span *ahead, size_t *length, tbp_diag *diag)
{
    *length = 0;
    for (size_t wanted = 1;; wanted = ahead->size + 1) {
        if (!tbp_stream_peek(stream, wanted, ahead, diag))
            return false;
        *length = find_line_end(stream, *ahead, *length);
        if (*length > TBP_LINE_MAX)
            return tbp_fail(diag, "%s:%" PRIu64 ": the line is longer than %d MiB; is this text?",
                            stream->name, stream->line_number + 1, TBP_LINE_MAX >> 20);
        if (ahead->size < wanted || *length + 2 < ahead->size ||
            (*length < ahead->size && ahead->data[*length] == '\n'))
            return true;
    }
}

static bool finish_line(tbp_stream *stream, tbp_span *line, bool was_ended, tbp_diag *diag)
{
    stream->line_number++;
    stream->line_was_ended = was_ended;
    while (line->size && line->data[line->size - 1] == '\r')
        line->size--;
    if (stream->is_text && memchr(line->data, '\0', line->size))
        return tbp_stream_fail(stream, diag, "a NUL byte is not text; save the file as UTF-8");

    line->data[line->size] = '\0';
    const char *word = line->data;
    while (*word == ' ' || *word == '\t')
        word++;
    stream->blank_lines = *word ? 0 : stream->blank_lines + 1;
    return stream->blank_lines <= BLANK_LINES_MAX ||
           tbp_stream_fail(stream, diag, "more than the limit of %d blank lines in a row",
                           BLANK_LINES_MAX);
}

/* A file that was converted to CRLF twice has CR CR LF. */
static size_t size_of_line_end(const char *end, size_t left)
{
    if (left >= 3 && memcmp(end, "\r\r\n", 3) == 0)
        return 3;
    return left >= 2 && memcmp(end, "\r\n", 2) == 0 ? 2 : left > 0;
}

tbp_read tbp_stream_line(tbp_stream *stream, tbp_span *line, tbp_diag *diag)
{
    tbp_span ahead;
    size_t length;
    if (!peek_line(stream, &ahead, &length, diag))
        return TBP_READ_FAILED;
    if (!ahead.size)
        return TBP_READ_END;

    bool was_ended = length < ahead.size;
    tbp_stream_skip(stream, length + size_of_line_end(ahead.data + length, ahead.size - length));
    *line = (tbp_span){ahead.data, length};
    return finish_line(stream, line, was_ended, diag) ? TBP_READ_OK : TBP_READ_FAILED;
}

bool tbp_stream_accept_line(tbp_stream *stream, tbp_span *line, tbp_diag *diag)
{
    return finish_line(stream, line, true, diag);
}

void tbp_stream_count_lines(tbp_stream *stream, uint64_t count)
{
    stream->line_number += count;
    stream->blank_lines = 0;
}

bool tbp_stream_read_all(tbp_stream *stream, size_t limit, tbp_bytes *bytes, tbp_diag *diag)
{
    for (tbp_span ahead; tbp_stream_peek(stream, 1, &ahead, diag);) {
        if (!ahead.size)
            return true;
        if (bytes->count + ahead.size > limit)
            return tbp_fail(diag, "%s: it is larger than the %zu MiB allowed for such a file",
                            stream->name, limit >> 20);
        if (!tbp_bytes_append(bytes, ahead.data, ahead.size, diag))
            return false;
        tbp_stream_skip(stream, ahead.size);
    }
    return false;
}

const char *tbp_stream_name(const tbp_stream *stream)
{
    return stream->name;
}

uint64_t tbp_stream_line_number(const tbp_stream *stream)
{
    return stream->line_number;
}

bool tbp_stream_line_was_ended(const tbp_stream *stream)
{
    return stream->line_was_ended;
}

bool tbp_stream_is_text(const tbp_stream *stream)
{
    return stream->is_text;
}

bool tbp_stream_is_file(const tbp_stream *stream)
{
    return stream->file_size > 0;
}

bool tbp_stream_is_plain_file(const tbp_stream *stream)
{
    return stream->file_size && !stream->top->below;
}

bool tbp_stream_progress(const tbp_stream *stream, tbp_diag *diag)
{
    return tbp_progress(diag, stream->name, stream->file_read, stream->file_size);
}

void tbp_stream_error(const tbp_stream *stream, tbp_diag *diag, const char *format, ...)
{
    char cause[TBP_MESSAGE_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    tbp_set_error(diag, "%s:%" PRIu64 ": %s", stream->name, stream->line_number, cause);
}
