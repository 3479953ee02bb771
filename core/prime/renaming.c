#include "core/prime/renaming.h"

#include <search.h>

/* Aliases come round again after so many, when the first has long left the caches. */
enum { ALIASES = 4096 };

typedef struct {
    uint64_t line;
    uint64_t generation;  /* 0 while it goes by its own address */
    unsigned sectors;     /* touched under this name */
    uint64_t block, gaps; /* of the last access */
} name;

void tbp_renaming_free(tbp_renaming *renaming)
{
    tbp_shortener_free(renaming->shortener);
    tdestroy(renaming->names, free);
    *renaming = (tbp_renaming){0};
}

static name *find_name(tbp_renaming *renaming, uint64_t line, tbp_diag *diag)
{
    name **found = tfind(&line, &renaming->names, tbp_compare_counts);
    if (found)
        return *found;

    name *added = tbp_copy(&(name){.line = line}, 1, sizeof *added, diag);
    if (added && tsearch(added, &renaming->names, tbp_compare_counts))
        return added;
    free(added);
    tbp_set_error(diag, "out of memory");
    return NULL;
}

/* For an access that has missed L1. There, only a block's own earlier accesses are looked at. */
static bool would_hit_falsely(const name *known, const tbp_access *access,
                              const tbp_l2_outcome *outcome, uint64_t gaps)
{
    bool asks_l1 = access->step->operation == TBP_OP_LOAD && !access->step->bypasses_l1;
    if (asks_l1 && known->block == access->block && known->gaps < gaps &&
        known->sectors & access->request.sectors)
        return true;
    return known->sectors & (outcome->has_hit_line ? outcome->missed : UINT32_MAX);
}

/* The primer's own aliases come first. */
static uint64_t line_of(const tbp_renaming *renaming, const name *known)
{
    if (!known->generation)
        return known->line;
    return tbp_geometry_alias(renaming->geometry, known->line,
                              renaming->geometry->ways + known->generation % ALIASES);
}

bool tbp_rename(tbp_renaming *renaming, const tbp_access *access, const tbp_l2_outcome *outcome,
                uint64_t *line, tbp_diag *diag)
{
    tbp_slice_place place;
    bool is_kept = tbp_shortener_locate(renaming->shortener, access->block, access->warp,
                                        access->step->line, &place);
    *line = is_kept ? access->request.line : TBP_UNKNOWN;
    if (!is_kept || !access->step->is_global)
        return true;

    name *known = find_name(renaming, *line, diag);
    if (!known)
        return false;
    if (outcome && would_hit_falsely(known, access, outcome, place.gaps))
        *known = (name){known->line, .generation = known->generation + 1};
    known->sectors |= access->request.sectors;
    known->block = access->block;
    known->gaps = place.gaps;

    *line = line_of(renaming, known);
    tbp_move move = {place.warp, place.line, known->line * TBP_LINE_BYTES, TBP_LINE_BYTES,
                     *line * TBP_LINE_BYTES};
    return !known->generation || tbp_shortener_move(renaming->shortener, move, diag);
}
