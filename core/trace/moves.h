/* Sends some of a slice's accesses to other lines of memory. */
#ifndef TBP_TRACE_MOVES_H
#define TBP_TRACE_MOVES_H

#include "core/trace/instruction.h"

#include <stdio.h>

/* In one instruction, the lanes that access `size` bytes from `from` go to as many from `to`. */
typedef struct {
    uint64_t warp, line; /* in the slice: among all of its warps, and among that one's lines */
    uint64_t from, size, to;
} tbp_move;

/* By instruction. Of two moves of the same lanes, the one to the higher address holds. */
int tbp_compare_moves(const void *left, const void *right);

/*
 * Writes all the lines of one warp, with its sorted moves made. Each line ends in a newline, and
 * has `columns` numbers before the instruction.
 */
void tbp_write_moved(const tbp_trace_header *header, size_t columns, tbp_span lines,
                     const tbp_move *moves, size_t move_count, FILE *file);

#endif
