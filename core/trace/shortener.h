/*
 * Makes a grouped trace with shortened loops. One that is grouped, and keeps all of its blocks,
 * streams straight through; any other goes by way of the slicer and a scratch file.
 */
#ifndef TBP_TRACE_SHORTENER_H
#define TBP_TRACE_SHORTENER_H

#include "core/profile/loops.h"
#include "core/trace/moves.h"
#include "core/trace/slicer.h"

typedef struct tbp_shortener tbp_shortener;

/* The cuts must outlive it. */
tbp_shortener *tbp_shortener_new(const char *path, const tbp_cut_order *order,
                                 const tbp_loop_cuts *cuts, tbp_diag *diag);
void tbp_shortener_free(tbp_shortener *shortener);
TBP_DEFINE_AUTOPTR(tbp_shortener, tbp_shortener_free)

/*
 * Its content is a tbp_shortener. With no file it only reads the trace, after which the functions
 * below can be used; it may then be called again. The header has no stamp, which needs the totals.
 */
tbp_writer tbp_write_shortened;

tbp_slice_totals tbp_shortener_totals(const tbp_shortener *shortener);

/* Where an instruction of the launch stands in the slice. */
typedef struct {
    uint64_t warp, line; /* as in a tbp_move */
    uint64_t gaps;       /* how often its warp has skipped iterations by then */
} tbp_slice_place;

/* A warp's lines are counted from 0. False if the slice leaves it out. */
bool tbp_shortener_locate(const tbp_shortener *shortener, uint64_t block, uint64_t warp,
                          uint64_t line, tbp_slice_place *place);

/* It is made when the slice is next written. */
bool tbp_shortener_move(tbp_shortener *shortener, tbp_move move, tbp_diag *diag);

#endif
