#include "core/phase/matching.h"

#include "core/base/memory.h"

/* A part of the pattern is taken as matched only with this many kernels for each edit. */
enum { EDIT_PENALTY = 2 };

enum { UNREACHED = -2 };

static uint32_t symbol_at(tbp_strand strand, ptrdiff_t index)
{
    return strand.first[index * strand.step];
}

/* On diagonal d, place i of the pattern lies beside place i + d of the text. */
static ptrdiff_t slide(tbp_strand pattern, tbp_strand text, ptrdiff_t diagonal, ptrdiff_t from)
{
    ptrdiff_t end = TBP_MIN((ptrdiff_t)pattern.length, (ptrdiff_t)text.length - diagonal);
    ptrdiff_t at = TBP_MIN(from, end);
    if (at < 0 || at + diagonal < 0)
        return UNREACHED;

    while (at < end && symbol_at(pattern, at) == symbol_at(text, at + diagonal))
        at++;
    return at;
}

static ptrdiff_t score_of(tbp_match match)
{
    return (ptrdiff_t)match.pattern_used - EDIT_PENALTY * (ptrdiff_t)match.edits;
}

/* A last kernel may be missing or replaced alike; what follows tells which. */
static bool is_followed_by_pattern(tbp_strand pattern, tbp_strand text, tbp_match match)
{
    return match.text_used < text.length &&
           symbol_at(text, (ptrdiff_t)match.text_used) == symbol_at(pattern, 0);
}

tbp_match tbp_match_start(tbp_strand pattern, tbp_strand text, size_t most_edits, uint64_t *effort)
{
    /* By diagonal, how much of the pattern the edits so far can match. */
    ptrdiff_t storage[2 * TBP_EDITS_MAX + 3], *reach = storage + TBP_EDITS_MAX + 1;
    tbp_match best = {0}, whole = {0};
    reach[0] = -1;

    for (ptrdiff_t edits = 0; edits <= (ptrdiff_t)most_edits && !whole.pattern_used; edits++) {
        ptrdiff_t below = reach[-edits - 1] = reach[edits + 1] = UNREACHED;
        for (ptrdiff_t diagonal = -edits; diagonal <= edits; diagonal++) {
            ptrdiff_t replaced = reach[diagonal] + 1, missing = reach[diagonal + 1] + 1;
            ptrdiff_t from = TBP_MAX(below, TBP_MAX(replaced, missing));
            below = reach[diagonal];
            reach[diagonal] = slide(pattern, text, diagonal, from);
            if (reach[diagonal] == UNREACHED)
                continue;

            *effort += 1 + (uint64_t)TBP_MAX(reach[diagonal] - from, 0);
            tbp_match match = {(size_t)reach[diagonal], (size_t)(reach[diagonal] + diagonal),
                               (size_t)edits};
            if (score_of(match) > score_of(best))
                best = match;
            if (match.pattern_used == pattern.length &&
                (!whole.pattern_used || is_followed_by_pattern(pattern, text, match)))
                whole = match;
        }
    }
    return whole.pattern_used ? whole : best;
}
