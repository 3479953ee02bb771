/* Counts a launch's trace block by block, and finds what the simulator would abort on. */
#ifndef TBP_TRACE_TALLY_H
#define TBP_TRACE_TALLY_H

#include "core/profile/blocks.h"
#include "core/trace/quirks.h"

typedef struct {
    tbp_blocks blocks;
    uint64_t footprint, wild_accesses;
    char *loops;             /* as a profile keeps them */
    char flaw[TBP_FLAW_MAX]; /* why the simulator would abort; empty if it would not */
    bool is_incomplete;      /* blocks or warps are absent, or end early */
    tbp_quirks quirks;
} tbp_tally;

static inline void tbp_tally_free(tbp_tally *tally)
{
    tbp_blocks_free(&tally->blocks);
    free(tally->loops);
    tally->loops = NULL;
}

/* Reads the trace to its end. */
bool tbp_trace_tally(tbp_trace *trace, tbp_tally *tally, tbp_diag *diag);
/* Faster: addresses are checked, but no access is counted. */
bool tbp_trace_tally_instructions(tbp_trace *trace, tbp_tally *tally, tbp_diag *diag);

/* A made-up trace may begin an array at 0, so a few such accesses prove nothing. */
bool tbp_has_false_addresses(const tbp_tally *tally);

uint64_t tbp_tally_total(const tbp_tally *tally, tbp_block_column column);

#endif
