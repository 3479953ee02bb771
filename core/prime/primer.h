/*
 * A primer is a small kernel that runs before a job, and leaves in L2 what the job's blocks meet in
 * the full run: the sectors that they hit, and the dirty lines that their misses evict.
 *
 * For whole launches that is the part of L2's true content that matters. A slice that skips blocks
 * needs another content, since those blocks would have evicted some lines and fetched others. So
 * the model's full run is watched, and each set is given a line for every first touch of the job's.
 */
#ifndef TBP_PRIME_PRIMER_H
#define TBP_PRIME_PRIMER_H

#include "core/model/l2.h"

#include <stdio.h>

typedef struct tbp_primer tbp_primer;

/* The L2 must outlive it. Each job has a seed of its own. */
tbp_primer *tbp_primer_new(const tbp_l2 *l2, const tbp_gpu *gpu, uint64_t seed, bool cuts_loops,
                           tbp_diag *diag);
void tbp_primer_free(tbp_primer *primer);

/* Each request of the job's blocks in the full run. `outcome` is NULL if L1 served it. */
void tbp_primer_note(tbp_primer *primer, const tbp_request *request, const tbp_l2_outcome *outcome);

/* Not if it changes so little of the job's traffic that its launch costs more than it mends. */
bool tbp_primer_pays(const tbp_primer *primer);

/* A tbp_writer for its trace. */
bool tbp_primer_write(FILE *file, const void *primer, tbp_diag *diag);

#endif
