/*
 * Makes a grouped trace of chosen blocks of any trace. The blocks keep their ids, and the grid
 * becomes their number, which is all that the simulator needs. False exits are mended.
 */
#ifndef TBP_TRACE_SLICER_H
#define TBP_TRACE_SLICER_H

#include "core/io/output.h"
#include "core/trace/quirks.h"

#include <stdio.h>

/* Header keys of ours. The simulator repeats them in its log. */
#define TBP_STAMP_KEY "tbpoint stamp"
#define TBP_WIDENED_KEY "tbpoint widened from grid"

typedef struct tbp_slicer tbp_slicer;

typedef struct {
    const tbp_range *blocks; /* disjoint, in running order; none for the whole launch */
    size_t range_count;
    const char *scratch_folder; /* needs room for the slice once more */
    size_t batch_bytes;         /* the memory to use; 0 for 64 MiB */
} tbp_cut_order;

typedef struct {
    uint64_t blocks, thread_insts, warp_insts; /* before mending */
    uint64_t uncut_warp_insts;                 /* of the same blocks, were their loops whole */
    tbp_quirks quirks;
    bool is_widened; /* blocks were added, to keep Hopper's block clusters whole */
} tbp_slice_totals;

/* Reads the trace and sets the blocks aside, so that their totals are known before writing. */
tbp_slicer *tbp_slicer_new(const char *path, const tbp_cut_order *order, tbp_diag *diag);
void tbp_slicer_free(tbp_slicer *slicer);

tbp_slice_totals tbp_slicer_totals(const tbp_slicer *slicer);

/* Why the simulator would abort on the slice; empty if it would not. */
const char *tbp_slicer_flaw(const tbp_slicer *slicer);

/* Where a block of the launch stands in the slice; unknown if it is not chosen. */
uint64_t tbp_slicer_place(const tbp_slicer *slicer, uint64_t block);

typedef struct {
    tbp_slicer *slicer;
    const char *stamp;
} tbp_stamped_slice;

/* Its content is a tbp_stamped_slice. Once only. */
tbp_writer tbp_write_slice;

/* The lines of a grouped trace that come before and after its blocks' instructions. */
#define TBP_FORMAT_LINE "\n#traces format = as in the trace that this was cut from\n"
#define TBP_WARP_LINES "\nwarp = %" PRIu64 "\ninsts = %" PRIu64 "\n"
#define TBP_BLOCK_END "\n#END_TB\n"
void tbp_write_block_start(const tbp_trace_block *block, FILE *file);

/* What stands before each instruction, which is nothing unless the tracer is an early one. */
enum { TBP_PREFIX_MAX = 96 };
void tbp_line_prefix(const tbp_trace_header *header, const tbp_trace_line *line,
                     char prefix[TBP_PREFIX_MAX]);

#endif
