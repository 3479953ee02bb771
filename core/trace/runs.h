/*
 * The fast way through a trace, for those who need counts or text and not each instruction. Pieces
 * of the file are scanned on several threads, and their runs are handed over in order.
 */
#ifndef TBP_TRACE_RUNS_H
#define TBP_TRACE_RUNS_H

#include "core/base/simd.h"
#include "core/trace/footprint.h"
#include "core/trace/trace.h"

typedef struct {
    uint32_t warp_insts, thread_insts, mem_insts, mem_requests, barriers;
    uint32_t async_lanes;  /* the thread instructions that are LDGSTS */
    uint32_t active_lanes; /* in its first line; no later one has others */
    /* These four are of its last line, and of no other: after any, other lanes may go on. */
    uint32_t exiting_lanes, jumping_lanes;
    bool returns, joins;
    uint32_t wild_accesses; /* to global memory, at no address that a GPU has */
    uint32_t address_sum;   /* of its accesses' first lanes, to tell whether a loop moves on */
    bool may_poll, waits;   /* as some line does */
} tbp_run_counts;

/* Lines of one warp that follow one another in the file. A marker is a run with no instructions. */
typedef struct {
    /* Its text has no newline after the last line, and no NUL. */
    const tbp_trace_line *lines;
    const tbp_run_counts *counts;
} tbp_trace_run;

typedef struct {
    bool (*visit)(void *context, tbp_trace_run run, tbp_diag *diag);
    /*
     * Asked from several threads. The lines of other blocks may go unread. If NULL, every block is
     * visited, but of a raw trace's blocks only the number is valid.
     */
    bool (*wants)(const void *context, uint64_t block);
    void *context;
    tbp_footprint *footprint; /* if NULL, accesses are checked but not counted */
} tbp_run_visitor;

/* Reads an unread trace to its end. A failure names the same line as tbp_trace_next would. */
bool tbp_trace_visit_runs(tbp_trace *trace, const tbp_run_visitor *visitor, tbp_diag *diag);

enum { TBP_FLAW_MAX = 160 };

/* Keeps the first reason why the simulator would abort. */
void tbp_note_flaw(char flaw[TBP_FLAW_MAX], uint64_t block, uint64_t warp, const char *what);

/* For comparing the scanners. A trace starts with the best that the processor has. */
void tbp_trace_scan_with(tbp_trace *trace, tbp_simd simd);
void tbp_trace_scan_line_by_line(tbp_trace *trace);

#endif
