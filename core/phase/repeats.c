#include "core/phase/repeats.h"

#include "core/phase/outermost.h"

#include <math.h>
#include <string.h>

/* The short run occurs once a turn in most programs, and the long one in those of few kernels. */
static const size_t RUN_SIZES[TBP_RUN_SIZES] = {2, 16};

enum {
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
        tbp_repeat_free(&repeats->items[i]);
    free(repeats->items);
    *repeats = (tbp_repeats){0};
}

static bool is_thorough(const tbp_stretch *in, const tbp_repeats *found)
{
    return *in->effort < in->thorough_effort && found->count < THOROUGH_REPEATS;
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
static bool add_repeat(const tbp_stretch *in, size_t seed, size_t period, tbp_repeats *found,
                       tbp_diag *diag)
{
    TBP_AUTO(tbp_repeat) repeat = {0};
    if (!tbp_grow_repeat(in, seed, period, &repeat, diag))
        return false;

    if (repeat.bounds.count <= 2 || tbp_repeat_size(&repeat) < in->least ||
        (is_thorough(in, found) && is_known(found, &repeat)))
        return true;
    if (!tbp_find_period(&repeat, diag) || !TBP_PUSH(found, repeat, diag))
        return false;
    repeat.bounds.items = NULL;
    return true;
}

static bool recurs_exactly(const tbp_stretch *in, size_t seed, size_t period)
{
    size_t length = TBP_MIN(period / 2, period < LONG_TURN ? SEED_MATCH : 2 * SEED_MATCH);
    if (period < TBP_EXACT_BELOW)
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
static tbp_stretch room_for(const search *so_far, tbp_stretch in, size_t seed, size_t period)
{
    if (2 * so_far->period <= period && so_far->first + period <= seed && seed < so_far->end) {
        in.first = so_far->first;
        in.end = TBP_MIN(so_far->end + so_far->period, in.end);
    }
    in.first = TBP_MAX(in.first, so_far->bands[band_of(period)].covered_to);
    return in;
}

/* Moves *seed past a repeat that can have no longer one across it. */
static bool try_period(search *so_far, tbp_stretch in, size_t *seed, size_t period,
                       tbp_repeats *found, tbp_diag *diag)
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

static bool find_candidates(const tbp_sequence *sequence, const tbp_stretch *in, tbp_repeats *found,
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

bool tbp_find_repeats(tbp_sequence *sequence, size_t first, size_t end, size_t least,
                      tbp_repeats *found, tbp_diag *diag)
{
    uint64_t effort = 0, spare = sequence->spare_effort;
    tbp_stretch in = {sequence->kernels,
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
    return !all.count || tbp_choose_outermost(&in, &all, found, diag);
}
