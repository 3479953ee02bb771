#include "core/phase/repeats.h"

#include "core/base/order.h"
#include "core/phase/matching.h"

#include <math.h>
#include <string.h>

/* The short run occurs once a turn in most programs, and the long one in those of few kernels. */
static const size_t RUN_SIZES[TBP_RUN_SIZES] = {2, 16};

enum {
    EXACT_BELOW = 8, /* shorter turns must be equal, or chance would make many */
    SEED_MATCH = 12, /* launches that must recur exactly before a period is tried; twice if long */
    LONG_TURN = 256, /* no repeat is looked for across one whose turns are this long */

    BAND_STEPS = 16, /* periods fall into so many bands for each doubling */
    BAND_COUNT = 32 * BAND_STEPS,
};

/*
 * In comparisons. The first few hundredths of a second go to trying every suggestion, since a
 * period that is a layer short fits too. A stretch that takes too many for each launch is matched
 * only exactly.
 */
enum { THOROUGH_EFFORT = 30000000, THOROUGH_REPEATS = 500, MOST_EFFORT_A_LAUNCH = 100 };

static bool find_lags(tbp_sequence *sequence, size_t size, uint32_t *lags, tbp_diag *diag)
{
    static const uint64_t FACTOR = UINT64_C(0x9e3779b97f4a7c15);
    enum { MOST_BITS = 20 };
    int bits = 8;
    while (bits < MOST_BITS && (size_t)1 << bits < 4 * sequence->count)
        bits++;

    /* A collision only loses one suggestion, so the table keeps no keys. */
    TBP_AUTOFREE uint32_t *last_ends = tbp_alloc((size_t)1 << bits, sizeof *last_ends, diag);
    uint64_t hash = 0, oldest_factor = 1;
    for (size_t i = 0; i < size; i++)
        oldest_factor *= FACTOR;

    for (size_t end = 1; last_ends && end <= sequence->count; end++) {
        hash = hash * FACTOR + sequence->kernels[end - 1];
        if (end > size)
            hash -= oldest_factor * sequence->kernels[end - 1 - size];
        if (end < size)
            continue;

        uint32_t *last_end = &last_ends[(hash ^ hash >> 29) * FACTOR >> (64 - bits)];
        lags[end - size] = *last_end ? (uint32_t)end - *last_end : 0;
        *last_end = (uint32_t)end;
    }
    return last_ends != NULL;
}

bool tbp_index_sequence(tbp_sequence *sequence, tbp_diag *diag)
{
    sequence->spare_effort = THOROUGH_EFFORT;
    for (size_t i = 0; i < TBP_RUN_SIZES; i++) {
        sequence->lags[i] = tbp_alloc(sequence->count, sizeof(uint32_t), diag);
        if (!sequence->lags[i] || !find_lags(sequence, RUN_SIZES[i], sequence->lags[i], diag))
            return false;
    }
    return true;
}

void tbp_sequence_free(tbp_sequence *sequence)
{
    free(sequence->kernels);
    for (size_t i = 0; i < TBP_RUN_SIZES; i++)
        free(sequence->lags[i]);
}

void tbp_repeats_free(tbp_repeats *repeats)
{
    for (size_t i = 0; i < repeats->count; i++)
        free(repeats->items[i].bounds.items);
    free(repeats->items);
    *repeats = (tbp_repeats){0};
}

/* A fifth of a short turn, and about a twentieth of a long one. */
static size_t edits_allowed(size_t period)
{
    size_t allowed = TBP_MIN(period / 5, 4 + period / 20);
    return period < EXACT_BELOW ? 0 : TBP_MIN(allowed, TBP_EDITS_MAX);
}

static size_t size_of(const tbp_repeat *repeat)
{
    return tbp_repeat_end(repeat) - tbp_repeat_first(repeat);
}

/* The part of the sequence that is searched. */
typedef struct {
    const uint32_t *kernels;
    size_t first, end, least;
    uint64_t *effort, thorough_effort, most_effort;
} stretch;

static bool is_thorough(const stretch *in, const tbp_repeats *found)
{
    return *in->effort < in->thorough_effort && found->count < THOROUGH_REPEATS;
}

static tbp_match match_start(const stretch *in, tbp_strand pattern, tbp_strand text)
{
    size_t allowed = *in->effort < in->most_effort ? edits_allowed(pattern.length) : 0;
    return tbp_match_start(pattern, text, allowed, in->effort);
}

static tbp_strand forwards(const stretch *in, size_t from, size_t end)
{
    return (tbp_strand){in->kernels + from, 1, end - from};
}

/* What lies before `end`, which is above 0. */
static tbp_strand backwards(const stretch *in, size_t first, size_t end)
{
    return (tbp_strand){in->kernels + end - 1, -1, end - first};
}

/* Goes back from the turn before `seed` for as long as it recurs. `offset` is where in it that
 * ends. */
static size_t find_start(const stretch *in, size_t seed, size_t period, size_t *offset)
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
static size_t match_turn(const stretch *in, tbp_strand pattern, size_t at, size_t *edits)
{
    tbp_match match = match_start(in, pattern, forwards(in, at, in->end));
    if (match.pattern_used < pattern.length)
        return 0;
    *edits += match.edits;
    return match.text_used;
}

/* The pattern may be an odd turn. So the turn before is tried too, and takes over if it recurs. */
static bool add_turns(const stretch *in, tbp_strand pattern, size_t at, tbp_repeat *repeat,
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

static bool find_period(tbp_repeat *repeat, tbp_diag *diag)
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
static bool grow(const stretch *in, size_t seed, size_t period, tbp_repeat *repeat, tbp_diag *diag)
{
    size_t offset, start = find_start(in, seed, period, &offset);
    TBP_AUTOFREE uint32_t *pattern = tbp_alloc(period, sizeof *pattern, diag);
    for (size_t i = 0; pattern && i < period; i++)
        pattern[i] = in->kernels[seed - period + (offset + i) % period];
    return pattern && add_turns(in, (tbp_strand){pattern, 1, period}, start, repeat, diag);
}

/* Of the first few turns, the one that differs least from the others. */
static size_t most_typical_turn(const stretch *in, const tbp_repeat *repeat)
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

static void tbp_repeat_free(tbp_repeat *repeat)
{
    free(repeat->bounds.items);
}

static bool is_known(const tbp_repeats *found, const tbp_repeat *repeat)
{
    for (size_t i = 0; i < found->count; i++) {
        const tbp_repeat *known = &found->items[i];
        if (tbp_repeat_first(known) == tbp_repeat_first(repeat) &&
            tbp_repeat_end(known) == tbp_repeat_end(repeat) &&
            known->bounds.count == repeat->bounds.count && known->edits <= repeat->edits)
            return true;
    }
    return false;
}

/* Adds the repeat that the turn before `seed` belongs to, unless it is too small. */
static bool add_repeat(const stretch *in, size_t seed, size_t period, tbp_repeats *found,
                       tbp_diag *diag)
{
    TBP_AUTO(tbp_repeat) first = {0}, again = {0};
    tbp_repeat *best = &first;
    if (!grow(in, seed, period, &first, diag))
        return false;

    if (first.bounds.count > 2 && first.edits) {
        const uint32_t *turn = first.bounds.items + most_typical_turn(in, &first);
        if (!grow(in, turn[1], turn[1] - turn[0], &again, diag))
            return false;
        if (again.bounds.count >= first.bounds.count)
            best = &again;
    }

    if (best->bounds.count <= 2 || size_of(best) < in->least ||
        (is_thorough(in, found) && is_known(found, best)))
        return true;
    if (!find_period(best, diag) || !TBP_PUSH(found, *best, diag))
        return false;
    best->bounds.items = NULL;
    return true;
}

static bool recurs_exactly(const stretch *in, size_t seed, size_t period)
{
    size_t length = TBP_MIN(period / 2, period < LONG_TURN ? SEED_MATCH : 2 * SEED_MATCH);
    if (period < EXACT_BELOW)
        length = TBP_MAX(2 * period, TBP_MIN(in->least, SEED_MATCH)) - period;

    if (seed < in->first + period || seed + length > in->end)
        return false;
    return in->kernels[seed] == in->kernels[seed - period] &&
           memcmp(in->kernels + seed - period, in->kernels + seed, length * sizeof(uint32_t)) == 0;
}

/* Like periods share a band, so that no place is tried for each of them. */
typedef struct {
    uint32_t covered_to, tried_to;

} band;

static size_t band_of(size_t period)
{
    int exponent;
    double fraction = frexp((double)period, &exponent);
    return (size_t)(BAND_STEPS * (exponent + 2 * fraction - 2));
}

typedef struct {
    band bands[BAND_COUNT];
    size_t first, end, period; /* of the repeat found so far that reaches furthest */
} search;

/* Many turns together could absorb what parts two steps, so they may not leave their own repeat. */
static stretch room_for(const search *so_far, stretch in, size_t seed, size_t period)
{
    if (2 * so_far->period <= period && so_far->first + period <= seed && seed < so_far->end) {
        in.first = so_far->first;
        in.end = TBP_MIN(so_far->end + so_far->period, in.end);
    }
    in.first = TBP_MAX(in.first, so_far->bands[band_of(period)].covered_to);
    return in;
}

/* Moves *seed past a repeat that can have no longer one across it. */
static bool try_period(search *so_far, stretch in, size_t *seed, size_t period, tbp_repeats *found,
                       tbp_diag *diag)
{
    size_t before = found->count;
    band *own = &so_far->bands[band_of(period)];
    in = room_for(so_far, in, *seed, period);

    if ((*seed < own->tried_to && !is_thorough(&in, found)) || *seed < in.first + period)
        return true;

    own->tried_to = (uint32_t)(*seed + period / 2);
    if (!add_repeat(&in, *seed, period, found, diag))
        return false;
    if (found->count == before)
        return true;

    const tbp_repeat *repeat = &found->items[before];
    if (tbp_repeat_end(repeat) > so_far->end) {
        so_far->first = tbp_repeat_first(repeat);
        so_far->end = tbp_repeat_end(repeat);
        so_far->period = period;
    }
    if (repeat->edits && is_thorough(&in, found))
        return true;

    own->covered_to = (uint32_t)tbp_repeat_end(repeat);
    if (!repeat->edits || period >= LONG_TURN)
        *seed = TBP_MAX(*seed, own->covered_to - RUN_SIZES[0]);
    return true;
}

static bool find_candidates(const tbp_sequence *sequence, const stretch *in, tbp_repeats *found,
                            tbp_diag *diag)
{
    search so_far = {0};
    for (size_t seed = in->first; seed < in->end; seed++) {
        for (size_t size = 0; size < TBP_RUN_SIZES; size++) {
            size_t period = sequence->lags[size][seed];
            if (period && recurs_exactly(in, seed, period) &&
                !try_period(&so_far, *in, &seed, period, found, diag))
                return false;
        }
    }
    return true;
}

/*
 * Layers that run on from step to step, as so little lies between, look like one repeat with odd
 * turns. The steps are real if those come regularly, are far apart, and are odd enough.
 */
static bool explains_odd_turns(const tbp_repeat *longer, const tbp_repeat *shorter)
{
    double turns = round((double)longer->period / (double)shorter->period);
    double oddness = fabs((double)longer->period / (double)shorter->period - turns);
    return longer->bounds.count > 3 &&
           4 * longer->edits * size_of(shorter) < shorter->edits * size_of(longer) && turns >= 4 &&
           turns * oddness >= 0.5;
}

/* Two turns of a repeat are a repeat too, and only one of such a pair is kept. */
static void settle_pair(tbp_repeat *shorter, tbp_repeat *longer)
{
    size_t shared = TBP_MIN(tbp_repeat_end(shorter), tbp_repeat_end(longer)) -
                    TBP_MAX(tbp_repeat_first(shorter), tbp_repeat_first(longer));
    if (shorter->is_multiple || 5 * longer->period < 9 * shorter->period ||
        5 * shared < 6 * longer->period)
        return;

    if (explains_odd_turns(longer, shorter))
        shorter->is_inner = true;
    else
        longer->is_multiple = true;
}

static int compare_starts(const void *left, const void *right)
{
    const tbp_repeat *a = left, *b = right;
    int order = TBP_COMPARE(tbp_repeat_first(a), tbp_repeat_first(b));
    return order ? order : TBP_COMPARE(a->period, b->period);
}

/* Short periods first, so that a multiple is gone before it could displace another repeat. */
static void mark_multiples(tbp_repeats *all, size_t longest)
{
    tbp_sort(all->items, all->count, sizeof *all->items, compare_starts);
    for (size_t least = 1; least <= longest && all->count > 1; least *= 2) {
        for (tbp_repeat *a = all->items; a < TBP_END(all); a++) {
            for (tbp_repeat *b = a + 1; b < TBP_END(all) && tbp_repeat_first(b) < tbp_repeat_end(a);
                 b++) {
                tbp_repeat *shorter = a->period <= b->period ? a : b;
                if (least <= shorter->period && shorter->period < 2 * least)
                    settle_pair(shorter, shorter == a ? b : a);
            }
        }
    }
}

/* It loses the turns at either end that a larger repeat has taken. */
static void keep_free_turns(tbp_repeat *repeat, const bool *is_taken, size_t origin)
{
    uint32_t *bounds = repeat->bounds.items;
    size_t first = 0, last = repeat->bounds.count - 1;
    while (first < last && is_taken[bounds[first] - origin])
        first++;
    while (first < last && is_taken[bounds[last] - 1 - origin])
        last--;

    repeat->bounds.count = last - first + 1;
    memmove(bounds, bounds + first, repeat->bounds.count * sizeof *bounds);
}

static bool choose_outermost(const stretch *in, tbp_repeats *all, tbp_repeats *chosen,
                             tbp_diag *diag)
{
    TBP_AUTOFREE tbp_keyed *order = tbp_alloc(all->count, sizeof *order, diag);
    TBP_AUTOFREE bool *is_taken = tbp_alloc(in->end - in->first, sizeof *is_taken, diag);
    if (!order || !is_taken || !TBP_RESERVE(chosen, all->count, diag))
        return false;

    for (size_t i = 0; i < all->count; i++)
        order[i] = (tbp_keyed){in->end - size_of(&all->items[i]) + all->items[i].edits / 2, i};
    tbp_order(order, all->count);

    for (size_t i = 0; i < all->count; i++) {
        tbp_repeat *repeat = &all->items[order[i].item];
        keep_free_turns(repeat, is_taken, in->first);
        bool *own = is_taken + (tbp_repeat_first(repeat) - in->first);
        if (repeat->is_multiple || repeat->is_inner || repeat->bounds.count <= 2 ||
            size_of(repeat) < in->least || memchr(own, true, size_of(repeat)))
            continue;

        memset(own, true, size_of(repeat));
        chosen->items[chosen->count++] = *repeat;
        repeat->bounds.items = NULL;
    }
    tbp_sort(chosen->items, chosen->count, sizeof *chosen->items, compare_starts);
    return true;
}

bool tbp_find_repeats(tbp_sequence *sequence, size_t first, size_t end, size_t least,
                      tbp_repeats *found, tbp_diag *diag)
{
    uint64_t effort = 0, spare = sequence->spare_effort;
    stretch in = {sequence->kernels,
                  first,
                  end,
                  least,
                  &effort,
                  spare,
                  spare + MOST_EFFORT_A_LAUNCH * (end - first)};
    TBP_AUTO(tbp_repeats) all = {0};
    *found = (tbp_repeats){0};
    if (end - first < least)
        return true;
    if (!find_candidates(sequence, &in, &all, diag))
        return false;

    sequence->spare_effort -= TBP_MIN(effort, spare);
    mark_multiples(&all, (end - first) / 2);
    return !all.count || choose_outermost(&in, &all, found, diag);
}
