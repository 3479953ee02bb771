/*
 * Counts a piece of a trace without knowing what came before it, so that many threads can. It takes
 * only lines as tracers write them. All others are left to the line reader, which decides what a
 * trace means and words the errors. Private to runs.c.
 */
#ifndef TBP_TRACE_DIGEST_H
#define TBP_TRACE_DIGEST_H

#include "core/trace/footprint.h"
#include "core/trace/layout.h"
#include "core/trace/runs.h"

typedef struct {
    tbp_run_counts counts; /* no lines: one line that was left alone */
    uint32_t start, end;   /* in the text, from after a line's columns to before the last newline */
    uint32_t block, warp;  /* of a raw trace */
} tbp_digest_run;

typedef struct {
    const tbp_trace_header *header;
    tbp_trace_columns columns;
    bool counts_accesses;
    tbp_simd simd;
} tbp_digest_order;

/* Zeroed, it is ready; it keeps its memory from piece to piece. */
typedef struct {
    tbp_bytes text; /* whole lines, put there by the caller */
    TBP_VECTOR(tbp_digest_run) runs;
    tbp_page_list pages; /* that the runs touch, some more than once */
    struct tbp_digest_memory *memory;
} tbp_digest;

bool tbp_digest_text(tbp_digest *digest, const tbp_digest_order *order, tbp_diag *diag);
void tbp_digest_free(tbp_digest *digest);

#endif
