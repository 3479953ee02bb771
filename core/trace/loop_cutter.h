/*
 * Drops iterations from a grouped trace as it streams by. It holds one warp's lines, since a pass's
 * window depends on its length. Only what lies between two back edges is dropped, so pipelines of
 * LDGSTS and DEPBAR stay in step; an EXIT that some lane takes always stays. Private to
 * shortener.c.
 */
#ifndef TBP_TRACE_LOOP_CUTTER_H
#define TBP_TRACE_LOOP_CUTTER_H

#include "core/profile/loops.h"
#include "core/trace/slicer.h"

/* Lines of one warp, counted from 0, between which nothing was dropped. */
typedef struct {
    uint64_t block, warp;
    tbp_range lines;
    uint64_t dropped, gaps; /* before them: lines, and the times that some were dropped */
} tbp_kept_lines;

typedef struct {
    const tbp_loop_cuts *cuts;
    /* Gets each warp's kept lines, mended and each with its newline, and may change them. */
    void (*take_warp)(void *context, const tbp_trace_line *lines, uint64_t count);
    void *context;

    /* Filled in; the caller frees `kept`, even after a failure. */
    tbp_slice_totals totals;
    TBP_VECTOR(tbp_kept_lines) kept;
} tbp_loop_cutting;

/* Reads an unread trace. Fails if the warps of a block would lose different barriers. */
bool tbp_cut_iterations_of(tbp_trace *trace, tbp_loop_cutting *cutting, tbp_diag *diag);

/* Afterwards. NULL if the line was dropped. */
const tbp_kept_lines *tbp_find_kept(const tbp_loop_cutting *cutting, uint64_t block, uint64_t warp,
                                    uint64_t line);

#endif
