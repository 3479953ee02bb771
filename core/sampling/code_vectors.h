/*
 * What code a block or a launch ran, as SimPoint sees it: the warp instructions in each basic
 * block, projected at random onto a few axes. Vectors add up, and are not yet divided by length.
 *
 * Only traces name basic blocks. Without them each kernel is one basic block, and two more stand
 * for its idle lanes and its memory requests.
 */
#ifndef TBP_SAMPLING_CODE_VECTORS_H
#define TBP_SAMPLING_CODE_VECTORS_H

#include "core/sampling/study.h"

enum { TBP_CODE_AXES = 15 };

typedef struct tbp_code_vector {
    double at[TBP_CODE_AXES];
} tbp_code_vector;

void tbp_code_vector_add(tbp_code_vector *sum, const tbp_code_vector *vector, double times);

/* Whether the profile was made from traces that are still there. */
bool tbp_has_basic_blocks(const tbp_profile *profile);

/* For each of a launch's `blocks`, from its trace if that is there. For the caller to free. */
tbp_code_vector *tbp_block_vectors(const tbp_profile *profile, size_t launch,
                                   const tbp_blocks *blocks, tbp_diag *diag);

/* From the totals of a launch whose warp instructions are known. */
tbp_code_vector tbp_counted_vector(const tbp_profile *profile, size_t launch);

/* By launch, for a profile that has basic blocks. The study keeps them, as reading takes long. */
const tbp_code_vector *tbp_traced_vectors(const tbp_study *study, tbp_diag *diag);

#endif
