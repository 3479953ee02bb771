/* What the readers of the three layouts share. Private to this folder. */
#ifndef TBP_TRACE_LAYOUT_H
#define TBP_TRACE_LAYOUT_H

#include "core/base/simd.h"
#include "core/trace/trace.h"

/* Tracers before this version leave the raw file's block and warp columns in grouped files. */
enum { TBP_FIRST_BARE_VERSION = 3, TBP_RAW_COLUMNS = 4 };

/* A layout has `next`, or else it is lines of text and has `take_line`. */
typedef struct {
    size_t state_size; /* allocated zeroed */
    tbp_read (*next)(tbp_trace *trace, tbp_diag *diag);
    /* Gives TBP_READ_END for a line that yields no instruction. */
    tbp_read (*take_line)(tbp_trace *trace, tbp_span line, tbp_diag *diag);
    tbp_read (*take_end)(tbp_trace *trace, tbp_diag *diag);   /* may be NULL */
    void (*release)(void *state);                             /* may be NULL */
    bool (*progress)(const tbp_trace *trace, tbp_diag *diag); /* NULL for the stream's own */
} tbp_layout_reader;

/* The words that lead each line, in this order. */
typedef struct {
    bool has_place; /* a block and a warp, to be read */
    uint64_t cluster, others;
} tbp_trace_columns;

extern const tbp_layout_reader tbp_grouped_reader, tbp_raw_reader, tbp_tracez_reader;

struct tbp_trace {
    tbp_stream *stream;
    bool owns_stream;
    tbp_trace_header header;
    const tbp_layout_reader *reader;
    void *state;
    tbp_trace_line line;
    uint64_t lines_read;
    tbp_trace_columns columns; /* known from the first instruction on */
    tbp_simd simd;
    bool is_line_by_line;
};

/* Sets an error that names the file and the current place in it. Gives TBP_READ_FAILED. */
tbp_read tbp_trace_fail(const tbp_trace *trace, tbp_diag *diag, const char *format, ...)
    TBP_PRINTF(3, 4);

/* Makes `text` the current line, without its first `columns` words. */
tbp_read tbp_trace_yield(tbp_trace *trace, tbp_span text, uint64_t columns, tbp_diag *diag);

/* In place of take_line, for sound instructions. False if the current warp has fewer left. */
bool tbp_grouped_take_instructions(tbp_trace *trace, uint64_t count);

/* In place of take_line, for whole blocks that nobody wants. A wanted one of the grid follows. */
bool tbp_grouped_pass_blocks(tbp_trace *trace, uint64_t blocks, uint64_t lines, tbp_diag *diag);

/* Reads a raw line's block, its warp and, if the block is in one, its cluster. */
bool tbp_raw_scan_place(const char **at, tbp_trace_line *line);

static inline uint64_t tbp_grouped_columns(const tbp_trace_header *header)
{
    return header->version < TBP_FIRST_BARE_VERSION ? TBP_RAW_COLUMNS : 0;
}

#endif
