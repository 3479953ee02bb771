#include "core/trace/runs.h"

#include "core/base/parallel.h"
#include "core/profile/blocks.h"
#include "core/trace/digest.h"
#include "core/trace/pieces.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* Reading and committing keep no more threads busy. */
enum { USEFUL_THREADS = 8, ITEMS_A_THREAD = 4 };

typedef struct {
    tbp_trace *trace;
    const tbp_run_visitor *visitor;
    tbp_digest_order order;
    tbp_piece_cutter cutter;
} scanning;

typedef struct {
    tbp_passed_blocks passed; /* before it */
    tbp_digest digest;
} piece;

static bool count_sectors(tbp_footprint *footprint, const tbp_instruction *access,
                          tbp_run_counts *counts, tbp_diag *diag)
{
    tbp_range runs[TBP_WARP_LANES];
    counts->mem_insts = 1;
    for (size_t i = tbp_instruction_sectors(access, runs); i--;) {
        counts->mem_requests += (uint32_t)tbp_range_size(runs[i]);
        if (!tbp_footprint_add(footprint, runs[i], diag))
            return false;
    }
    return true;
}

/* The shape of block clusters shows only in all their blocks together, so those are all visited. */
static bool is_wanted(const scanning *in)
{
    const tbp_trace_block *block = &in->trace->line.block;
    return !in->visitor->wants || block->in_cluster ||
           in->visitor->wants(in->visitor->context, block->number);
}

static bool visit(const scanning *in, const tbp_run_counts *counts, tbp_diag *diag)
{
    return in->visitor->visit(in->visitor->context, (tbp_trace_run){&in->trace->line, counts},
                              diag);
}

/* The line that the line reader has just yielded. */
static bool visit_line(const scanning *in, tbp_diag *diag)
{
    tbp_instruction one;
    if (!is_wanted(in))
        return true;
    if (!tbp_trace_decode(in->trace, &one, diag))
        return false;
    if (one.operation == TBP_OP_MARKER)
        return visit(in, &(tbp_run_counts){0}, diag);

    tbp_run_counts counts = {
        .warp_insts = 1,
        .thread_insts = one.lanes,
        .barriers = one.operation == TBP_OP_BARRIER && one.mask,
        .async_lanes = one.is_async_copy ? one.lanes : 0,
        .active_lanes = one.mask,
        .exiting_lanes = one.operation == TBP_OP_EXIT ? one.mask : 0,
        .wild_accesses = one.lanes && tbp_is_wild_access(&one),
        .address_sum = tbp_reaches_memory(&one) ? (uint32_t)one.addresses[0] : 0,
        .jumping_lanes = tbp_is_jump(one.operation) ? one.mask : 0,
        .returns = one.operation == TBP_OP_RETURN && one.mask,
        .joins = one.operation == TBP_OP_JOIN,
        .may_poll = one.may_poll && tbp_reaches_memory(&one),
        .waits = one.operation == TBP_OP_WAIT || one.operation == TBP_OP_BULK_COPY};
    return (!in->visitor->footprint || !tbp_reaches_memory(&one) ||
            count_sectors(in->visitor->footprint, &one, &counts, diag)) &&
           visit(in, &counts, diag);
}

static bool visit_lines(const scanning *in, uint64_t most, tbp_diag *diag)
{
    const tbp_trace_line *line;
    tbp_read read = TBP_READ_OK;
    while (most-- && (read = tbp_trace_next(in->trace, &line, diag)) == TBP_READ_OK)
        if (!visit_line(in, diag))
            return false;
    return read != TBP_READ_FAILED;
}

static tbp_read take_piece(void *context, void *item, tbp_diag *diag)
{
    piece *next = item;
    return tbp_cut_piece(&((scanning *)context)->cutter, &next->passed, &next->digest.text, diag);
}

static bool digest_piece(void *context, void *item, tbp_diag *diag)
{
    return tbp_digest_text(&((piece *)item)->digest, &((const scanning *)context)->order, diag);
}

/* Whole lines, up to the newline at `end`. */
static bool pass_to_line_reader(const scanning *in, char *start, char *end, tbp_diag *diag)
{
    while (start <= end) {
        char *newline = start == end ? end : memchr(start, '\n', (size_t)(end + 1 - start));
        tbp_span line = {start, (size_t)(newline - start)};
        tbp_read read = tbp_stream_accept_line(in->trace->stream, &line, diag)
                            ? in->trace->reader->take_line(in->trace, line, diag)
                            : TBP_READ_FAILED;
        if (read == TBP_READ_FAILED || (read == TBP_READ_OK && !visit_line(in, diag)))
            return false;
        start = newline + 1;
    }
    return true;
}

static bool place_run(const scanning *in, const tbp_digest_run *run, const char *line)
{
    tbp_trace *trace = in->trace;
    if (!in->order.columns.has_place)
        return tbp_grouped_take_instructions(trace, run->counts.warp_insts);
    trace->line.block.number = run->block;
    trace->line.warp = run->warp;
    return !in->visitor->wants || !is_wanted(in) || tbp_raw_scan_place(&line, &trace->line);
}

static bool commit_piece(void *context, void *item, tbp_diag *diag)
{
    const scanning *in = context;
    const tbp_digest *digest = &((piece *)item)->digest;
    tbp_passed_blocks passed = ((piece *)item)->passed;
    char *text = (char *)digest->text.items, *line = text;
    if (passed.blocks && !tbp_grouped_pass_blocks(in->trace, passed.blocks, passed.lines, diag))
        return false;

    for (const tbp_digest_run *run = digest->runs.items; run < TBP_END(&digest->runs); run++) {
        if (run->counts.warp_insts && place_run(in, run, line)) {
            tbp_stream_count_lines(in->trace->stream, run->counts.warp_insts);
            in->trace->line.text = (tbp_span){text + run->start, run->end - run->start};
            if (is_wanted(in) && !visit(in, &run->counts, diag))
                return false;
        } else if (!pass_to_line_reader(in, line, text + run->end, diag)) {
            return false;
        }
        line = text + run->end + 1;
    }
    return !in->visitor->footprint ||
           tbp_footprint_add_pages(in->visitor->footprint, &digest->pages, diag);
}

static void release_piece(void *item)
{
    tbp_digest_free(&((piece *)item)->digest);
}

static bool visit_pieces(scanning *in, tbp_diag *diag)
{
    static const tbp_pipeline steps = {sizeof(piece), take_piece,     digest_piece,  commit_piece,
                                       release_piece, ITEMS_A_THREAD, USEFUL_THREADS};
    const tbp_trace *trace = in->trace;
    in->order = (tbp_digest_order){&trace->header, trace->columns, in->visitor->footprint != NULL,
                                   trace->simd};

    bool may_pass = trace->header.layout == TBP_TRACE_GROUPED && !trace->line.block.in_cluster;
    in->cutter =
        (tbp_piece_cutter){trace->stream, may_pass ? in->visitor->wants : NULL,
                           in->visitor->context, .next_block = trace->line.block.number + 1};
    return tbp_pipeline_run(&steps, in, diag);
}

bool tbp_trace_visit_runs(tbp_trace *trace, const tbp_run_visitor *visitor, tbp_diag *diag)
{
    scanning in = {.trace = trace, .visitor = visitor};
    if (!tbp_blocks_check_count(trace->header.blocks, diag))
        return tbp_fail(diag, "%s: %s", tbp_trace_name(trace), diag->error);

    bool is_plain_text = trace->reader->take_line && !tbp_stream_is_text(trace->stream);
    if (!is_plain_text || trace->is_line_by_line)
        return visit_lines(&in, UINT64_MAX, diag);

    /* The first instruction shows which columns there are. */
    return visit_lines(&in, 1, diag) && visit_pieces(&in, diag) &&
           visit_lines(&in, UINT64_MAX, diag);
}

void tbp_note_flaw(char flaw[TBP_FLAW_MAX], uint64_t block, uint64_t warp, const char *what)
{
    if (!flaw[0])
        snprintf(flaw, TBP_FLAW_MAX, "warp %" PRIu64 " of block %" PRIu64 " %s", warp, block, what);
}

void tbp_trace_scan_with(tbp_trace *trace, tbp_simd simd)
{
    trace->simd = simd;
}

void tbp_trace_scan_line_by_line(tbp_trace *trace)
{
    trace->is_line_by_line = true;
}
