#include "core/trace/pieces.h"

#include "core/base/simd.h"

/* A piece stays in a core's own cache. */
enum { PIECE_MIN = 96 << 10 };

static tbp_read peek_lines(tbp_stream *stream, tbp_span *lines, tbp_diag *diag)
{
    for (size_t wanted = PIECE_MIN;; wanted *= 2) {
        if (!tbp_stream_progress(stream, diag) || !tbp_stream_peek(stream, wanted, lines, diag))
            return TBP_READ_FAILED;
        const char *last = memrchr(lines->data, '\n', TBP_MIN(lines->size, 2 * wanted));
        if (last) {
            lines->size = (size_t)(last + 1 - lines->data);
            return TBP_READ_OK;
        }
        if (lines->size < wanted || 4 * wanted > TBP_LINE_MAX)
            return TBP_READ_END;
    }
}

/* The start of the line, if the line is the mark that begins a block; otherwise NULL. */
static const char *block_begun_at(tbp_span lines, const char *mark)
{
    static const char begin[] = "#BEGIN_TB";
    if (strncmp(mark, begin, strlen(begin)) != 0)
        return NULL;
    const char *start = mark, *end = mark + strlen(begin);
    while (start > lines.data && (start[-1] == ' ' || start[-1] == '\t'))
        start--;
    while (*end == ' ' || *end == '\t' || *end == '\r')
        end++;
    return *end == '\n' && (start == lines.data || start[-1] == '\n') ? start : NULL;
}

/* How much of the lines comes before a block that is to be treated the other way. */
static size_t size_before_turn(tbp_piece_cutter *cutter, tbp_span lines)
{
    const char *end = lines.data + lines.size;
    for (const char *at = lines.data; (at = memchr(at, '#', (size_t)(end - at))); at++) {
        const char *start = block_begun_at(lines, at);
        if (start && cutter->wants(cutter->context, cutter->next_block) == cutter->is_passing)
            return (size_t)(start - lines.data);
        cutter->next_block += start != NULL;
    }
    return lines.size;
}

static uint64_t count_lines(const char *text, size_t size)
{
    uint64_t count = 0;
    size_t at = 0;
    while (size - at >= UINT8_MAX * sizeof(tbp_sixteen)) {
        tbp_sixteen counts = {0}, part;
        for (int round = 0; round < UINT8_MAX; round++, at += sizeof part) {
            memcpy(&part, text + at, sizeof part);
            counts -= (tbp_sixteen)(part == '\n');
        }
        for (size_t i = 0; i < sizeof counts; i++)
            count += counts[i];
    }
    for (; at < size; at++)
        count += text[at] == '\n';
    return count;
}

/* A compressed file's checksum comes last, so even an unwanted end is read. */
static tbp_read pass_rest(tbp_stream *stream, tbp_diag *diag)
{
    for (tbp_span rest; tbp_stream_peek(stream, 1, &rest, diag); tbp_stream_skip(stream, rest.size))
        if (!rest.size)
            return TBP_READ_END;
    return TBP_READ_FAILED;
}

tbp_read tbp_cut_piece(tbp_piece_cutter *cutter, tbp_passed_blocks *passed, tbp_bytes *piece,
                       tbp_diag *diag)
{
    tbp_span lines;
    tbp_read read;
    *passed = (tbp_passed_blocks){0};
    for (piece->count = 0; !piece->count;) {
        if ((read = peek_lines(cutter->stream, &lines, diag)) != TBP_READ_OK)
            return read == TBP_READ_END && cutter->is_passing ? pass_rest(cutter->stream, diag)
                                                              : read;
        uint64_t first_block = cutter->next_block;
        size_t size = cutter->wants ? size_before_turn(cutter, lines) : lines.size;
        if (cutter->is_passing) {
            passed->blocks += cutter->next_block - first_block;
            passed->lines += count_lines(lines.data, size);
        } else if (!TBP_RESERVE(piece, size + PIECE_MIN / 8, diag) ||
                   !tbp_bytes_append(piece, lines.data, size, diag)) {
            return TBP_READ_FAILED;
        }
        tbp_stream_skip(cutter->stream, size);
        cutter->is_passing ^= size < lines.size;
    }
    return TBP_READ_OK;
}
