/* The tracer's own output: lines in the order of arrival, each led by its block and warp. */
#include "core/trace/layout.h"

#include "core/trace/scan.h"

#include <inttypes.h>
#include <limits.h>
#include <string.h>

enum { CORE_COLUMNS = 2, CLUSTER_COLUMNS = 7, MASK_DIGITS = 8 };

typedef struct {
    bool has_columns;
    uint64_t core_columns;
    unsigned char *awaits_global; /* a bit per warp: the first line of an LDGSTS has come */
} raw;

/* No header announces the optional columns, so count the words before the PC and its mask. */
static bool find_columns(tbp_trace *trace, const char *at)
{
    raw *in = trace->state;
    uint64_t before_mask = 0, always = TBP_RAW_COLUMNS + (trace->header.has_line_numbers != 0) + 1;
    for (; before_mask < always || strspn(at, "0123456789abcdefABCDEF") != MASK_DIGITS;
         before_mask++)
        if (!tbp_scan_skip(&at, 1))
            return false;
    trace->line.block.in_cluster = before_mask - always >= CLUSTER_COLUMNS;
    in->core_columns = before_mask - always - (trace->line.block.in_cluster ? CLUSTER_COLUMNS : 0);
    in->has_columns = true;
    return in->core_columns == 0 || in->core_columns == CORE_COLUMNS;
}

static bool scan_three(const char **at, uint64_t values[3])
{
    return tbp_scan_decimal(at, &values[0]) && tbp_scan_decimal(at, &values[1]) &&
           tbp_scan_decimal(at, &values[2]);
}

static bool scan_place(const char **at, tbp_trace_line *line)
{
    tbp_trace_block *block = &line->block;
    return scan_three(at, block->id) && tbp_scan_decimal(at, &line->warp) &&
           (!block->in_cluster ||
            (scan_three(at, block->cluster) && scan_three(at, block->id_in_cluster) &&
             tbp_scan_decimal(at, &block->rank)));
}

static tbp_read read_line(tbp_trace *trace, tbp_span text, tbp_diag *diag)
{
    raw *in = trace->state;
    tbp_trace_line *line = &trace->line;
    const char *at = tbp_scan_blanks(text.data);
    if (!tbp_stream_line_was_ended(trace->stream) && !strstr(at, " EXIT 0 0"))
        return tbp_trace_fail(trace, diag, "the trace is cut off in the middle of this line");
    if ((!in->has_columns && !find_columns(trace, at)) || !scan_place(&at, line))
        return tbp_trace_fail(trace, diag, "expected a block, a warp and a PC, not \"%.80s\"",
                              text.data);
    line->block.number = tbp_trace_block_number(&trace->header, line->block.id);
    if (!tbp_known(line->block.number) || line->warp >= trace->header.warps_per_block)
        return tbp_trace_fail(trace, diag, "the launch has no such block or warp: \"%.80s\"",
                              text.data);
    size_t used = (size_t)(at - text.data);
    return tbp_trace_yield(trace, (tbp_span){text.data + used, text.size - used}, in->core_columns,
                           diag);
}

/* An LDGSTS is traced twice, with its shared address and then its global one. */
static bool is_shared_half(tbp_trace *trace, bool *is_shared, tbp_diag *diag)
{
    raw *in = trace->state;
    *is_shared = false;
    if (!strstr(trace->line.text.data, "LDGSTS"))
        return true;
    uint64_t warps = tbp_multiply(trace->header.blocks, trace->header.warps_per_block);
    if (!in->awaits_global && !(in->awaits_global = tbp_alloc(warps / CHAR_BIT + 1, 1, diag)))
        return false;
    uint64_t warp = trace->line.block.number * trace->header.warps_per_block + trace->line.warp;
    unsigned char bit = 1U << warp % CHAR_BIT;
    *is_shared = (in->awaits_global[warp / CHAR_BIT] ^= bit) & bit;
    return true;
}

static tbp_read next_raw(tbp_trace *trace, tbp_diag *diag)
{
    tbp_span text;
    tbp_read read;
    while ((read = tbp_stream_line(trace->stream, &text, diag)) == TBP_READ_OK) {
        bool is_shared;
        if (!*tbp_scan_blanks(text.data) || text.data[0] == '#')
            continue;
        if (read_line(trace, text, diag) != TBP_READ_OK || !is_shared_half(trace, &is_shared, diag))
            return TBP_READ_FAILED;
        if (!is_shared)
            break;
    }
    return read;
}

static void release_raw(void *state)
{
    free(((raw *)state)->awaits_global);
}

const tbp_layout_reader tbp_raw_reader = {sizeof(raw), next_raw, release_raw, NULL};
