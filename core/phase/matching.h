/* How far a sequence of kernels follows a pattern, when a few may be added, missing or replaced. */
#ifndef TBP_PHASE_MATCHING_H
#define TBP_PHASE_MATCHING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { TBP_EDITS_MAX = 256 };

/* Read from `first` on, with a step of 1, or backwards with -1. */
typedef struct {
    const uint32_t *first;
    ptrdiff_t step;
    size_t length;
} tbp_strand;

typedef struct {
    size_t pattern_used, text_used, edits;
} tbp_match;

/*
 * Matches the pattern with the start of the text by the fewest edits (Ukkonen, 1985). If that takes
 * more than `most_edits`, it gives the part of the pattern that matches best. It adds its
 * comparisons to *effort.
 */
tbp_match tbp_match_start(tbp_strand pattern, tbp_strand text, size_t most_edits, uint64_t *effort);

#endif
