/* A radix sort from the lowest digit up, which passes over digits that all keys share. */
#include "core/base/order.h"

#include <string.h>

enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS, FEW = 48 };

uint64_t tbp_key_of_real(double value)
{
    uint64_t bits, sign = UINT64_C(1) << 63;
    value += 0.0; /* which turns -0 into 0 */
    memcpy(&bits, &value, sizeof bits);
    return bits & sign ? ~bits : bits | sign;
}

static void insert_each(tbp_keyed *items, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        tbp_keyed moved = items[i];
        size_t at = i;
        for (; at && items[at - 1].key > moved.key; at--)
            items[at] = items[at - 1];
        items[at] = moved;
    }
}

static void distribute(const tbp_keyed *from, tbp_keyed *to, size_t count, int shift)
{
    size_t next[DIGITS] = {0};
    for (size_t i = 0; i < count; i++)
        next[from[i].key >> shift & (DIGITS - 1)]++;
    for (size_t digit = 0, start = 0; digit < DIGITS; digit++) {
        size_t size = next[digit];
        next[digit] = start;
        start += size;
    }
    for (size_t i = 0; i < count; i++)
        to[next[from[i].key >> shift & (DIGITS - 1)]++] = from[i];
}

bool tbp_order(tbp_keyed *items, size_t count, tbp_diag *diag)
{
    uint64_t differing = 0;
    bool sorted = true;
    for (size_t i = 1; i < count; i++) {
        differing |= items[i].key ^ items[0].key;
        sorted &= items[i - 1].key <= items[i].key;
    }
    if (sorted || count <= FEW) {
        insert_each(items, count);
        return true;
    }
    tbp_keyed *spare = tbp_alloc(count, sizeof *spare, diag), *from = items, *to = spare;
    if (!spare)
        return false;
    for (int shift = 0; shift < 64; shift += DIGIT_BITS) {
        if (!(differing >> shift & (DIGITS - 1)))
            continue;
        distribute(from, to, count, shift);
        to = from;
        from = from == items ? spare : items;
    }
    if (from != items)
        memcpy(items, from, count * sizeof *items);
    free(spare);
    return true;
}
