/*
 * A slice with shortened loops comes back to its data too soon: the iterations that would have
 * pushed it out of the caches are gone. So the model's full run is watched. Where that misses a
 * sector which the slice has had before, the slice goes on with an alias of the line, in the same
 * set of L2 and the same row of DRAM. The primer then makes it a hit or a miss in L2, as it was.
 */
#ifndef TBP_PRIME_RENAMING_H
#define TBP_PRIME_RENAMING_H

#include "core/model/machine.h"
#include "core/trace/shortener.h"

/* Starts with the first two set, and takes over the shortener. */
typedef struct {
    tbp_shortener *shortener;
    const tbp_geometry *geometry;
    void *names; /* a search tree of the lines that the slice has touched */
} tbp_renaming;

void tbp_renaming_free(tbp_renaming *renaming);

/*
 * For each access of the full run, as a tbp_observer gets it. Gives the line that the slice
 * accesses in its place, or unknown if the slice leaves it out.
 */
bool tbp_rename(tbp_renaming *renaming, const tbp_access *access, const tbp_l2_outcome *outcome,
                uint64_t *line, tbp_diag *diag);

#endif
