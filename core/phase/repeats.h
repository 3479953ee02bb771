/*
 * Finds where a sequence of kernels repeats: a model's steps, or the layers of one step. Turns may
 * differ by a few launches.
 *
 * A short run of kernels that was last seen p launches ago suggests a period of p. The p launches
 * before it are then matched with what follows and what precedes them, turn by turn.
 */
#ifndef TBP_PHASE_REPEATS_H
#define TBP_PHASE_REPEATS_H

#include "core/base/memory.h"

/* Turn i lies from bounds[i] up to bounds[i + 1]. There are two or more. */
typedef struct {
    TBP_VECTOR(uint32_t) bounds;
    size_t period;              /* the median length of a turn */
    size_t edits;               /* by which the turns differ */
    bool is_multiple, is_inner; /* only while they are searched for */
} tbp_repeat;

typedef TBP_VECTOR(tbp_repeat) tbp_repeats;

static inline size_t tbp_repeat_first(const tbp_repeat *repeat)
{
    return repeat->bounds.items[0];
}

static inline size_t tbp_repeat_end(const tbp_repeat *repeat)
{
    return repeat->bounds.items[repeat->bounds.count - 1];
}

static inline size_t tbp_repeat_size(const tbp_repeat *repeat)
{
    return tbp_repeat_end(repeat) - tbp_repeat_first(repeat);
}

static inline void tbp_repeat_free(tbp_repeat *repeat)
{
    free(repeat->bounds.items);
}

enum { TBP_RUN_SIZES = 2 };

typedef struct {
    uint32_t *kernels;
    size_t count;
    uint32_t *lags[TBP_RUN_SIZES]; /* by place: how long ago the run from there was seen, or 0 */
    uint64_t spare_effort; /* the comparisons that searches may still spend on being thorough */
} tbp_sequence;

/* Fills in the lags. Free the sequence, with its kernels, even after a failure. */
bool tbp_index_sequence(tbp_sequence *sequence, tbp_diag *diag);
void tbp_sequence_free(tbp_sequence *sequence);

/* The outermost repeats from `first` up to `end` that hold `least` launches or more, in order. */
bool tbp_find_repeats(tbp_sequence *sequence, size_t first, size_t end, size_t least,
                      tbp_repeats *found, tbp_diag *diag);
void tbp_repeats_free(tbp_repeats *repeats);

#endif
