#include "core/phase/phases.h"

#include "core/phase/ranges.h"
#include "core/phase/repeats.h"
#include "core/profile/calls.h"

#include <inttypes.h>
#include <string.h>

enum {
    MOST_DEPTH = 8, /* three levels of repeats and their turns, in a context */
    LEAST_OUTERMOST = 4,
    LEAST_INNER = 12,    /* launches in a repeat, which must also be 2% of what it lies in... */
    ALWAYS_ENOUGH = 256, /* ...unless it has this many */
    SHORT_TURN = 8,      /* turns shorter than this are listed only up to... */
    SHORT_TURNS_LISTED = 1000,
};

typedef struct {
    tbp_phases *phases;
    tbp_sequence sequence;
    tbp_diag *diag;
} builder;

static void builder_free(builder *in)
{
    tbp_sequence_free(&in->sequence);
}

static tbp_phase *phase_at(const builder *in, size_t index)
{
    return &in->phases->all.items[index];
}

static bool add_child(builder *in, size_t parent, tbp_phase child)
{
    child.parent = (uint32_t)parent;
    child.depth = phase_at(in, parent)->depth + 1;
    child.end = (uint32_t)in->phases->all.count + 1;
    child.range = TBP_NO_PHASE;
    return TBP_PUSH(&in->phases->all, child, in->diag);
}

static void close_phase(const builder *in, size_t phase)
{
    phase_at(in, phase)->end = (uint32_t)in->phases->all.count;
}

static bool are_equal(const builder *in, const tbp_phase *a, const tbp_phase *b)
{
    const uint32_t *kernels = in->sequence.kernels;
    return a->count == b->count &&
           memcmp(kernels + a->first, kernels + b->first, a->count * sizeof *kernels) == 0;
}

/* The turn just added gets the inner phases of an equal one. */
static bool copy_descendants(builder *in, size_t from, size_t to)
{
    uint32_t further = (uint32_t)(to - from),
             later = phase_at(in, to)->first - phase_at(in, from)->first;
    for (size_t i = from + 1; i < phase_at(in, from)->end; i++) {
        tbp_phase copy = *phase_at(in, i);
        copy.parent += further;
        copy.end += further;
        copy.first += later;
        if (!TBP_PUSH(&in->phases->all, copy, in->diag))
            return false;
    }
    close_phase(in, to);
    return true;
}

static bool add_repeats(builder *in, size_t parent);

// NOLINTNEXTLINE(misc-no-recursion): no deeper than MOST_DEPTH
static bool add_turns(builder *in, size_t parent, const tbp_repeat *repeat)
{
    const uint32_t *bounds = repeat->bounds.items;
    size_t turns = repeat->bounds.count - 1;
    if (repeat->period == 1 || (repeat->period < SHORT_TURN && turns > SHORT_TURNS_LISTED))
        return true;

    for (size_t i = 0, before = 0; i < turns; i++) {
        size_t turn = in->phases->all.count;
        if (!add_child(in, parent,
                       (tbp_phase){TBP_PHASE_TURN, .first = bounds[i],
                                   .count = bounds[i + 1] - bounds[i], .number = (uint32_t)i}))
            return false;

        bool is_as_before = i && are_equal(in, phase_at(in, before), phase_at(in, turn));
        if (!(is_as_before ? copy_descendants(in, before, turn) : add_repeats(in, turn)))
            return false;
        before = turn;
    }
    close_phase(in, parent);
    return true;
}

// NOLINTNEXTLINE(misc-no-recursion)
static bool add_repeats(builder *in, size_t parent)
{
    tbp_phase outer = *phase_at(in, parent);
    size_t least = TBP_MAX(TBP_MIN(outer.count / 50, ALWAYS_ENOUGH),
                           outer.kind == TBP_PHASE_TURN ? LEAST_INNER : LEAST_OUTERMOST);
    TBP_AUTO(tbp_repeats) found = {0};
    if (outer.depth + 2 > MOST_DEPTH)
        return true;
    if ((outer.count > ALWAYS_ENOUGH &&
         !tbp_progress(in->diag, "finding phases", outer.first, in->sequence.count)) ||
        !tbp_find_repeats(&in->sequence, outer.first, outer.first + outer.count, least, &found,
                          in->diag))
        return false;

    for (size_t i = 0; i < found.count; i++) {
        const tbp_repeat *repeat = &found.items[i];
        tbp_phase added = {TBP_PHASE_REPEAT,
                           .first = (uint32_t)tbp_repeat_first(repeat),
                           .count = (uint32_t)(tbp_repeat_end(repeat) - tbp_repeat_first(repeat)),
                           .number = (uint32_t)i,
                           .period = (uint32_t)repeat->period,
                           .turns = (uint32_t)repeat->bounds.count - 1};
        if (!add_child(in, parent, added) || !add_turns(in, in->phases->all.count - 1, repeat))
            return false;
    }
    close_phase(in, parent);
    return true;
}

static bool add_contexts(builder *in)
{
    const tbp_profile *profile = in->phases->profile;
    const uint32_t *launches = in->phases->launches;
    uint32_t count = (uint32_t)profile->launch_count;
    if (!count || !tbp_compare_contexts(profile, launches[0], launches[count - 1]))
        return add_repeats(in, 0);

    for (uint32_t first = 0, end = 0, number = 0; first < count; first = end) {
        while (end < count && !tbp_compare_contexts(profile, launches[first], launches[end]))
            end++;
        tbp_phase added = {TBP_PHASE_CONTEXT, .first = first, .count = end - first,
                           .number = number++};
        if (!add_child(in, 0, added) || !add_repeats(in, in->phases->all.count - 1))
            return false;
    }
    close_phase(in, 0);
    return true;
}

/* Streams interleave differently from step to step, but the calls do not. */
static bool put_in_call_order(builder *in)
{
    const tbp_profile *profile = in->phases->profile;
    size_t count = in->sequence.count = profile->launch_count;
    TBP_AUTOFREE size_t *order = tbp_call_order(profile, in->diag);
    in->sequence.kernels = tbp_alloc(count, sizeof(uint32_t), in->diag);
    in->phases->launches = tbp_alloc(tbp_has_column(profile, TBP_RANGE) ? 2 * count : count,
                                     sizeof(uint32_t), in->diag);
    if (!order || !in->sequence.kernels || !in->phases->launches)
        return false;

    for (size_t i = 0; i < count; i++) {
        in->phases->launches[i] = (uint32_t)order[i];
        in->sequence.kernels[i] = (uint32_t)tbp_value(profile, order[i], TBP_KERNEL);
    }
    return true;
}

static size_t find_longest_repeat(const tbp_phases *phases)
{
    const tbp_phase *all = phases->all.items;
    size_t longest = TBP_NO_PHASE;
    for (size_t i = 0; i < phases->all.count; i++)
        if (all[i].kind == TBP_PHASE_REPEAT &&
            (longest == TBP_NO_PHASE || all[i].count > all[longest].count))
            longest = i;
    return longest;
}

static bool build(tbp_phases *phases, tbp_diag *diag)
{
    TBP_AUTO(builder) in = {phases, .diag = diag};
    tbp_phase root = {TBP_PHASE_PROGRAM, TBP_NO_PHASE, .end = 1,
                      .count = (uint32_t)phases->profile->launch_count, .range = TBP_NO_PHASE};
    if (!put_in_call_order(&in) || !tbp_index_sequence(&in.sequence, diag) ||
        !TBP_PUSH(&phases->all, root, diag) || !add_contexts(&in))
        return false;

    phases->longest_repeat = find_longest_repeat(phases);
    return !tbp_has_column(phases->profile, TBP_RANGE) || tbp_add_ranges(phases, diag);
}

tbp_phases *tbp_find_phases(const tbp_profile *profile, tbp_diag *diag)
{
    tbp_phases *phases = tbp_copy(&(tbp_phases){.profile = profile}, 1, sizeof *phases, diag);
    if (phases && build(phases, diag))
        return phases;
    tbp_phases_free(phases);
    return NULL;
}

void tbp_phases_free(tbp_phases *phases)
{
    if (!phases)
        return;
    free(phases->all.items);
    free(phases->launches);
    tbp_pool_free(&phases->paths);
    free(phases);
}

double *tbp_sum_by_phase(const tbp_phases *phases, tbp_launch_figure *figure, const void *context,
                         tbp_diag *diag)
{
    const tbp_phase *all = phases->all.items;
    double *sums = tbp_alloc(phases->all.count, sizeof *sums, diag);

    /* Children first, so that only the launches between them are read. */
    for (size_t phase = phases->all.count; sums && phase--;) {
        size_t at = all[phase].first, end = at + all[phase].count, child = phase + 1;
        while (at < end) {
            if (child < all[phase].end && all[child].first == at) {
                sums[phase] += sums[child];
                at += all[child].count;
                child = all[child].end;
            } else {
                sums[phase] += figure(context, phases->launches[at++]);
            }
        }
    }
    return sums;
}
