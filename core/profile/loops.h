/* The loops of a traced launch, and the cuts that shorten them. */
#ifndef TBP_PROFILE_LOOPS_H
#define TBP_PROFILE_LOOPS_H

#include "core/profile/profile.h"

#include <inttypes.h>

/* How a loop's head is printed, and read back. */
#define TBP_PC "0x%" PRIx64
bool tbp_parse_pc(const char *text, uint64_t *pc);

/* Of one launch. Any further ones are taken for straight code. */
enum { TBP_LOOPS_MAX = 64 };

/* Why a loop cannot be cut safely. Stored in files: never renumber. */
typedef enum {
    TBP_UNHINDERED,
    TBP_CALLED, /* from another loop, whose cut shortens it too */
    TBP_UNEQUAL_BARRIERS,
    TBP_SPINS,
    TBP_WAITS, /* it has a spin loop inside, or instructions that wait for others' */
    TBP_HINDRANCE_COUNT,
} tbp_hindrance;

/*
 * A loop's head is the target of a backward branch. A pass is one warp's stay in it, from entering
 * to leaving, and is seen only if it goes round: it has two iterations or more.
 */
typedef struct {
    uint64_t head, branch; /* the PCs of its first and last instructions */
    uint64_t passes, iterations;
    uint64_t most_trips; /* the iterations of its longest pass */
    uint64_t warp_insts; /* with those of inner loops */
    tbp_hindrance hindrance;
} tbp_loop;

/* By head, so that each loop is followed by those inside it. */
typedef struct {
    size_t count;
    tbp_loop items[TBP_LOOPS_MAX];
} tbp_loops;

/* None if the launch was not traced, or was imported by a release that did not look for them. */
void tbp_load_loops(const tbp_profile *profile, size_t launch, tbp_loops *loops);

/* The text of the column TBP_LOOPS, for the caller to free. */
char *tbp_loops_text(const tbp_loops *loops, tbp_diag *diag);

static inline bool tbp_loop_encloses(const tbp_loop *outer, const tbp_loop *inner)
{
    return outer->head < inner->head && inner->head <= outer->branch;
}

/* How many loops enclose it. */
size_t tbp_loop_depth(const tbp_loops *loops, size_t index);

/* As a clause, such as "it is a spin loop". NULL for TBP_UNHINDERED. */
const char *tbp_hindrance_text(tbp_hindrance hindrance);

/*
 * A pass keeps its first and last iterations, which hold the ways in and out, and a window between
 * them. Shorter passes keep the same share at the same place, so that long blocks stay the longer.
 */
typedef struct {
    uint64_t head, branch;
    uint64_t trips; /* of the longest pass */
    tbp_range kept; /* its window, counted from 0 */
} tbp_loop_cut;

static inline uint64_t tbp_cut_iterations(const tbp_loop_cut *cut)
{
    return tbp_range_size(cut->kept) + 2;
}

/* Whether a user may ask for this window. One that leaves nothing out keeps the loop whole. */
bool tbp_check_iterations(const tbp_loop *loop, tbp_range kept, tbp_diag *diag);

/* Of a pass with two iterations or more: those before the window, and those up to its end. */
typedef struct {
    uint64_t start, end;
} tbp_loop_window;

tbp_loop_window tbp_cut_window(const tbp_loop_cut *cut, uint64_t trips);

/* How a launch is shortened. One allocation, so free() releases it. */
typedef struct {
    double share; /* of the launch's warp instructions that is expected to be left */
    size_t count;
    tbp_loop_cut items[]; /* by head; none is inside another */
} tbp_loop_cuts;

/* With so many items, zeroed. */
tbp_loop_cuts *tbp_loop_cuts_new(size_t count, tbp_diag *diag);

/* The copy of NULL is NULL. */
bool tbp_loop_cuts_copy(tbp_loop_cuts **copy, const tbp_loop_cuts *cuts, tbp_diag *diag);

/* `cuts` may be NULL. NULL if it leaves that loop whole. */
const tbp_loop_cut *tbp_find_loop_cut(const tbp_loop_cuts *cuts, uint64_t head);

static inline double tbp_loop_share(const tbp_loop_cuts *cuts)
{
    return cuts ? cuts->share : 1;
}

#endif
