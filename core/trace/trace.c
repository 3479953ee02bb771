#include "core/trace/layout.h"

#include "core/base/text.h"
#include "core/trace/scan.h"

#include <inttypes.h>
#include <stdarg.h>

enum { LINES_BETWEEN_REPORTS = 1 << 16 };

static const tbp_layout_reader *const readers[] = {
    [TBP_TRACE_GROUPED] = &tbp_grouped_reader,
    [TBP_TRACE_RAW] = &tbp_raw_reader,
    [TBP_TRACE_TRACEZ] = &tbp_tracez_reader,
};

tbp_trace *tbp_trace_open_stream(tbp_stream *stream, tbp_diag *diag)
{
    tbp_stream_allow_any_expansion(stream);
    tbp_trace *trace = tbp_alloc(1, sizeof *trace, diag);
    if (!trace)
        return NULL;
    trace->stream = stream;
    trace->simd = tbp_best_simd();
    if (tbp_stream_end_lines_with_lf(stream, diag) &&
        tbp_trace_header_read(stream, &trace->header, diag)) {
        trace->reader = readers[trace->header.layout];
        trace->columns.others = tbp_grouped_columns(&trace->header);
        trace->state = tbp_alloc(1, trace->reader->state_size, diag);
    }
    if (trace->state)
        return trace;
    tbp_trace_close(trace);
    return NULL;
}

tbp_trace *tbp_trace_open(const char *path, tbp_diag *diag)
{
    tbp_stream *stream = tbp_stream_open_bulk(path, diag);
    tbp_trace *trace = stream ? tbp_trace_open_stream(stream, diag) : NULL;
    if (trace)
        trace->owns_stream = true;
    else
        tbp_stream_close(stream);
    return trace;
}

void tbp_trace_close(tbp_trace *trace)
{
    if (!trace)
        return;
    if (trace->state && trace->reader->release)
        trace->reader->release(trace->state);
    if (trace->owns_stream)
        tbp_stream_close(trace->stream);
    tbp_trace_header_free(&trace->header);
    free(trace->state);
    free(trace);
}

const tbp_trace_header *tbp_trace_header_of(const tbp_trace *trace)
{
    return &trace->header;
}

const char *tbp_trace_name(const tbp_trace *trace)
{
    return tbp_stream_name(trace->stream);
}

static bool report_progress(const tbp_trace *trace, tbp_diag *diag)
{
    return trace->reader->progress ? trace->reader->progress(trace, diag)
                                   : tbp_stream_progress(trace->stream, diag);
}

static tbp_read next_of_text(tbp_trace *trace, tbp_diag *diag)
{
    const tbp_layout_reader *reader = trace->reader;
    tbp_span line;
    tbp_read read;
    while ((read = tbp_stream_line(trace->stream, &line, diag)) == TBP_READ_OK)
        if ((read = reader->take_line(trace, line, diag)) != TBP_READ_END)
            return read;
    return read == TBP_READ_END && reader->take_end ? reader->take_end(trace, diag) : read;
}

tbp_read tbp_trace_next(tbp_trace *trace, const tbp_trace_line **line, tbp_diag *diag)
{
    if (trace->lines_read++ % LINES_BETWEEN_REPORTS == 0 && !report_progress(trace, diag))
        return TBP_READ_FAILED;
    *line = &trace->line;
    return trace->reader->next ? trace->reader->next(trace, diag) : next_of_text(trace, diag);
}

bool tbp_trace_decode(const tbp_trace *trace, tbp_instruction *instruction, tbp_diag *diag)
{
    const char *text = trace->line.text.data;
    const char *field = tbp_instruction_parse(&trace->header, text, instruction);
    if (field)
        tbp_trace_fail(trace, diag, "cannot read the %s of the instruction \"%.80s\"", field, text);
    return !field;
}

bool tbp_trace_suits_simulator(const tbp_trace *trace)
{
    const char *name = tbp_trace_name(trace);
    if (trace->header.layout == TBP_TRACE_TRACEZ)
        return tbp_ends_with(name, ".tracez");
    return trace->header.layout == TBP_TRACE_GROUPED && !trace->header.is_untidy &&
           tbp_ends_with(name, tbp_stream_is_plain_file(trace->stream) ? ".traceg" : ".xz");
}

tbp_read tbp_trace_fail(const tbp_trace *trace, tbp_diag *diag, const char *format, ...)
{
    char cause[TBP_MESSAGE_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    if (trace->header.layout == TBP_TRACE_TRACEZ)
        tbp_set_error(diag, "%s: block %" PRIu64 ", warp %" PRIu64 ": %s", tbp_trace_name(trace),
                      trace->line.block.number, trace->line.warp, cause);
    else
        tbp_set_error(diag, "%s:%" PRIu64 ": %s", tbp_trace_name(trace),
                      trace->header.line_count + tbp_stream_line_number(trace->stream), cause);
    return TBP_READ_FAILED;
}

tbp_read tbp_trace_yield(tbp_trace *trace, tbp_span text, uint64_t columns, tbp_diag *diag)
{
    const char *rest = tbp_scan_blanks(text.data);
    if (!tbp_scan_skip(&rest, columns))
        return tbp_trace_fail(trace, diag, "the line is too short for an instruction");
    size_t skipped = (size_t)(rest - text.data);
    trace->line.text = (tbp_span){text.data + skipped, text.size - skipped};
    return TBP_READ_OK;
}
