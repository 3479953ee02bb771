#include "core/phase/turns.h"

#include "core/base/order.h"
#include "core/phase/matching.h"

#include <string.h>

/* A fifth of a short turn, and about a twentieth of a long one. */
static size_t edits_allowed(size_t period)
{
    size_t allowed = TBP_MIN(period / 5, 4 + period / 20);
    return period < TBP_EXACT_BELOW ? 0 : TBP_MIN(allowed, TBP_EDITS_MAX);
}

static tbp_match match_start(const tbp_stretch *in, tbp_strand pattern, tbp_strand text)
{
    size_t allowed = *in->effort < in->most_effort ? edits_allowed(pattern.length) : 0;
    return tbp_match_start(pattern, text, allowed, in->effort);
}

static tbp_strand forwards(const tbp_stretch *in, size_t from, size_t end)
{
    return (tbp_strand){in->kernels + from, 1, end - from};
}

/* What lies before `end`, which is above 0. */
static tbp_strand backwards(const tbp_stretch *in, size_t first, size_t end)
{
    return (tbp_strand){in->kernels + end - 1, -1, end - first};
}

/* Goes back from the turn before `seed` for as long as it recurs. `offset` is where in it that
 * ends. */
static size_t find_start(const tbp_stretch *in, size_t seed, size_t period, size_t *offset)
{
    tbp_strand pattern = backwards(in, seed - period, seed);
    size_t start = seed - period;
    tbp_match match = {.pattern_used = period};
    while (start > in->first && match.pattern_used == period) {
        match = match_start(in, pattern, backwards(in, in->first, start));
        start -= match.text_used;
    }
    *offset = (period - match.pattern_used) % period;
    return start;
}

/* The length of the turn at `at`, or 0. */
static size_t match_turn(const tbp_stretch *in, tbp_strand pattern, size_t at, size_t *edits)
{
    tbp_match match = match_start(in, pattern, forwards(in, at, in->end));
    if (match.pattern_used < pattern.length)
        return 0;
    *edits += match.edits;
    return match.text_used;
}

/* The pattern may be an odd turn. So the turn before is tried too, and takes over if it recurs. */
static bool add_turns(const tbp_stretch *in, tbp_strand pattern, size_t at, tbp_repeat *repeat,
                      tbp_diag *diag)
{
    for (size_t length = 0; TBP_PUSH(&repeat->bounds, (uint32_t)at, diag); at += length) {
        tbp_strand before = forwards(in, at - length, at);
        if (length && at + length <= in->end &&
            memcmp(before.first, in->kernels + at, length * sizeof(uint32_t)) == 0) {
            pattern = before;
            continue;
        }

        length = match_turn(in, pattern, at, &repeat->edits);
        if (!length && before.length)
            length = match_turn(in, before, at, &repeat->edits);
        if (!length)
            return true;
    }
    return false;
}

bool tbp_find_period(tbp_repeat *repeat, tbp_diag *diag)
{
    size_t turns = repeat->bounds.count - 1;
    TBP_AUTOFREE uint64_t *lengths = tbp_alloc(turns, sizeof *lengths, diag);
    if (!lengths)
        return false;

    for (size_t i = 0; i < turns; i++)
        lengths[i] = repeat->bounds.items[i + 1] - repeat->bounds.items[i];
    tbp_sort(lengths, turns, sizeof *lengths, tbp_compare_counts);
    repeat->period = lengths[(turns - 1) / 2];
    return true;
}

/* From the turn before `seed`, in both directions. */
static bool grow(const tbp_stretch *in, size_t seed, size_t period, tbp_repeat *repeat,
                 tbp_diag *diag)
{
    size_t offset, start = find_start(in, seed, period, &offset);
    TBP_AUTOFREE uint32_t *pattern = tbp_alloc(period, sizeof *pattern, diag);
    for (size_t i = 0; pattern && i < period; i++)
        pattern[i] = in->kernels[seed - period + (offset + i) % period];
    return pattern && add_turns(in, (tbp_strand){pattern, 1, period}, start, repeat, diag);
}

/* Of the first few turns, the one that differs least from the others. */
static size_t most_typical_turn(const tbp_stretch *in, const tbp_repeat *repeat)
{
    enum { COMPARED = 6 };
    const uint32_t *bounds = repeat->bounds.items;
    size_t count = TBP_MIN(repeat->bounds.count - 1, COMPARED), best = 0, fewest = SIZE_MAX;
    for (size_t own = 0; own < count; own++) {
        tbp_strand pattern = forwards(in, bounds[own], bounds[own + 1]);
        size_t edits = 0;
        for (size_t other = 0; other < count; other++)
            if (!match_turn(in, pattern, bounds[other], &edits))
                edits += 2 * edits_allowed(pattern.length) + 1;
        if (edits < fewest) {
            fewest = edits;
            best = own;
        }
    }
    return best;
}

bool tbp_grow_repeat(const tbp_stretch *in, size_t seed, size_t period, tbp_repeat *repeat,
                     tbp_diag *diag)
{
    if (!grow(in, seed, period, repeat, diag))
        return false;
    if (repeat->bounds.count <= 2 || !repeat->edits)
        return true;

    TBP_AUTO(tbp_repeat) again = {0};
    const uint32_t *turn = repeat->bounds.items + most_typical_turn(in, repeat);
    if (!grow(in, turn[1], turn[1] - turn[0], &again, diag))
        return false;
    if (again.bounds.count >= repeat->bounds.count) {
        tbp_repeat first = *repeat;
        *repeat = again;
        again = first;
    }
    return true;
}
