#include "core/phase/outermost.h"

#include "core/base/order.h"

#include <math.h>
#include <string.h>

/*
 * Layers that run on from step to step, as so little lies between, look like one repeat with odd
 * turns. The steps are real if those come regularly, are far apart, and are odd enough.
 */
static bool explains_odd_turns(const tbp_repeat *longer, const tbp_repeat *shorter)
{
    double turns = round((double)longer->period / (double)shorter->period);
    double oddness = fabs((double)longer->period / (double)shorter->period - turns);
    return longer->bounds.count > 3 &&
           4 * longer->edits * tbp_repeat_size(shorter) <
               shorter->edits * tbp_repeat_size(longer) &&
           turns >= 4 && turns * oddness >= 0.5;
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

bool tbp_choose_outermost(const tbp_stretch *in, tbp_repeats *all, tbp_repeats *chosen,
                          tbp_diag *diag)
{
    mark_multiples(all, (in->end - in->first) / 2);
    TBP_AUTOFREE tbp_keyed *order = tbp_alloc(all->count, sizeof *order, diag);
    TBP_AUTOFREE bool *is_taken = tbp_alloc(in->end - in->first, sizeof *is_taken, diag);
    if (!order || !is_taken || !TBP_RESERVE(chosen, all->count, diag))
        return false;

    for (size_t i = 0; i < all->count; i++)
        order[i] =
            (tbp_keyed){in->end - tbp_repeat_size(&all->items[i]) + all->items[i].edits / 2, i};
    tbp_order(order, all->count);

    for (size_t i = 0; i < all->count; i++) {
        tbp_repeat *repeat = &all->items[order[i].item];
        keep_free_turns(repeat, is_taken, in->first);
        bool *own = is_taken + (tbp_repeat_first(repeat) - in->first);
        if (repeat->is_multiple || repeat->is_inner || repeat->bounds.count <= 2 ||
            tbp_repeat_size(repeat) < in->least || memchr(own, true, tbp_repeat_size(repeat)))
            continue;

        memset(own, true, tbp_repeat_size(repeat));
        chosen->items[chosen->count++] = *repeat;
        repeat->bounds.items = NULL;
    }
    tbp_sort(chosen->items, chosen->count, sizeof *chosen->items, compare_starts);
    return true;
}
