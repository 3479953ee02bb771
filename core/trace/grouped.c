/* The post-processor's text: blocks between markers, each holding its warps and their lines. */
#include "core/trace/layout.h"

#include "core/base/text.h"
#include "core/trace/scan.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
    enum { BETWEEN_BLOCKS, IN_BLOCK, AFTER_WARP_NUMBER } place;
    uint64_t blocks_begun;
    uint64_t lines_left; /* of the current warp */
} grouped;

static const char *value_of(const char *line, const char *key)
{
    if (!tbp_starts_with(line, key))
        return NULL;
    const char *sign = tbp_scan_blanks(line + strlen(key));
    return *sign == '=' ? tbp_scan_blanks(sign + 1) : NULL;
}

static bool read_block_line(grouped *in, tbp_trace_line *current, const char *line)
{
    tbp_trace_block *block = &current->block;
    const char *value;
    if ((value = value_of(line, "warp"))) {
        in->place = AFTER_WARP_NUMBER;
        return tbp_scan_decimal(&value, &current->warp);
    }
    if ((value = value_of(line, "thread block")))
        return tbp_scan_triple(value, block->id);
    if ((value = value_of(line, "cluster id")))
        return block->in_cluster = tbp_scan_triple(value, block->cluster);
    if ((value = value_of(line, "cluster cta")))
        return tbp_scan_triple(value, block->id_in_cluster);
    if ((value = value_of(line, "cluster rank")))
        return tbp_scan_decimal(&value, &block->rank);
    in->place = BETWEEN_BLOCKS;
    return strcmp(line, "#END_TB") == 0;
}

static tbp_read read_structure(tbp_trace *trace, const char *line, tbp_diag *diag)
{
    grouped *in = trace->state;
    if (in->place == IN_BLOCK) {
        if (!read_block_line(in, &trace->line, line))
            return tbp_trace_fail(trace, diag,
                                  "expected a warp or #END_TB, not \"%.80s\"; is the "
                                  "\"insts =\" count above too low?",
                                  line);
    } else if (in->place == AFTER_WARP_NUMBER) {
        const char *count = value_of(line, "insts");
        if (!count || !tbp_scan_decimal(&count, &in->lines_left))
            return tbp_trace_fail(trace, diag, "expected \"insts = N\", not \"%.80s\"", line);
        if (trace->line.warp >= trace->header.warps_per_block)
            return tbp_trace_fail(trace, diag, "a block of this size has no warp %" PRIu64,
                                  trace->line.warp);
        in->place = IN_BLOCK;
    } else if (strcmp(line, "#BEGIN_TB") == 0) {
        if (in->blocks_begun == trace->header.blocks)
            return tbp_trace_fail(trace, diag, "there are more blocks than the grid's %" PRIu64,
                                  trace->header.blocks);
        trace->line.block = (tbp_trace_block){.number = in->blocks_begun++};
        in->place = IN_BLOCK;
    } else if (line[0] == '#') {
        trace->header.is_untidy = true;
    } else {
        return tbp_trace_fail(trace, diag, "expected #BEGIN_TB, not \"%.80s\"", line);
    }
    return TBP_READ_OK;
}

static tbp_read cut_off(const tbp_trace *trace, tbp_diag *diag)
{
    return tbp_trace_fail(trace, diag, "the trace is cut off in block %" PRIu64 " of %" PRIu64,
                          trace->line.block.number, trace->header.blocks);
}

static tbp_read next_instruction(tbp_trace *trace, tbp_span line, tbp_diag *diag)
{
    grouped *in = trace->state;
    if (tbp_scan_hex_digit(*tbp_scan_blanks(line.data)) > 15)
        return tbp_trace_fail(trace, diag,
                              "warp %" PRIu64 " of block %" PRIu64 " lacks %" PRIu64
                              " of the lines that its \"insts =\" announces",
                              trace->line.warp, trace->line.block.number, in->lines_left);
    in->lines_left--;
    return tbp_trace_yield(trace, line, tbp_grouped_columns(&trace->header), diag);
}

static tbp_read take_line(tbp_trace *trace, tbp_span line, tbp_diag *diag)
{
    const grouped *in = trace->state;
    if (!tbp_stream_line_was_ended(trace->stream)) {
        if (strcmp(tbp_trim(line.data), in->place == BETWEEN_BLOCKS ? "" : "#END_TB") != 0)
            return cut_off(trace, diag);
        trace->header.is_untidy = true;
    }
    if (!*tbp_scan_blanks(line.data))
        trace->header.is_untidy |= line.size > 0;
    else if (in->lines_left)
        return next_instruction(trace, line, diag);
    else if (read_structure(trace, tbp_trim(line.data), diag) != TBP_READ_OK)
        return TBP_READ_FAILED;
    return TBP_READ_END;
}

static tbp_read take_end(tbp_trace *trace, tbp_diag *diag)
{
    const grouped *in = trace->state;
    return in->place == BETWEEN_BLOCKS ? TBP_READ_END : cut_off(trace, diag);
}

bool tbp_grouped_take_instructions(tbp_trace *trace, uint64_t count)
{
    grouped *in = trace->state;
    if (count > in->lines_left)
        return false;
    in->lines_left -= count;
    return true;
}

bool tbp_grouped_pass_blocks(tbp_trace *trace, uint64_t blocks, uint64_t lines, tbp_diag *diag)
{
    grouped *in = trace->state;
    char mark[] = "#BEGIN_TB";
    tbp_stream_count_lines(trace->stream, 1);
    if (take_line(trace, (tbp_span){mark, strlen(mark)}, diag) == TBP_READ_FAILED)
        return false;
    tbp_stream_count_lines(trace->stream, lines - 1);
    in->blocks_begun += blocks - 1;
    in->place = BETWEEN_BLOCKS;
    return true;
}

const tbp_layout_reader tbp_grouped_reader = {
    .state_size = sizeof(grouped), .take_line = take_line, .take_end = take_end};
