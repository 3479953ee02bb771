/* SPDX-License-Identifier: BSD-2-Clause */
#include "collectors/cupti/rows.h"

#include <string.h>

enum {
    WARP_SIZE = 32,
    DIGIT_BITS = 5,
    MORE = 1 << DIGIT_BITS, /* in a run's first digit, too */
    RUN_MAX = 1 + (TBP_TWIN_COUNTERS + 1) * (64 / DIGIT_BITS + 1),
};

/* Thread instructions mostly move with warp instructions, so only the rest of their change is kept.
 */
static uint64_t expected_change(int counter, uint64_t of_warp_insts)
{
    return counter == TBP_TWIN_THREAD_INSTS ? WARP_SIZE * of_warp_insts : 0;
}

static char *put_number(char *at, uint64_t number)
{
    for (; number >= MORE; number >>= DIGIT_BITS)
        *at++ = (char)('0' + MORE + number % MORE);
    *at++ = (char)('0' + number);
    return at;
}

size_t tbp_encode_rows(const tbp_counter_row *rows, size_t count, char text[TBP_ROWS_TEXT_MAX])
{
    static const tbp_counter_row zeroes;
    const tbp_counter_row *before = &zeroes, *row = rows, *end = rows + count;
    char *at = text;
    while (row < end && at + RUN_MAX < text + TBP_ROWS_TEXT_MAX) {
        char *head = at++;
        int bits = 0;
        uint64_t of_warps = row->sums[TBP_TWIN_WARP_INSTS] - before->sums[TBP_TWIN_WARP_INSTS];
#pragma GCC unroll 8
        for (int i = 0; i < TBP_TWIN_COUNTERS; i++) {
            uint64_t change = row->sums[i] - before->sums[i] - expected_change(i, of_warps);
            if (change) {
                bits |= 1 << i;
                at = put_number(at, change << 1 ^ -(change >> 63));
            }
        }

        before = row++;
        while (row < end && row->sums[0] == before->sums[0] &&
               memcmp(row, before, sizeof *row) == 0)
            row++;
        if (row - before > 1) {
            bits |= MORE;
            at = put_number(at, (uint64_t)(row - before));
        }
        *head = (char)('0' + bits);
    }
    *at = '\0';
    return (size_t)(row - rows);
}

static bool get_digit(const char **text, unsigned *digit)
{
    *digit = (unsigned)(**text - '0');
    *text += *digit < 2 * MORE;
    return *digit < 2 * MORE;
}

static bool get_number(const char **text, uint64_t *number)
{
    *number = 0;
    for (unsigned shift = 0, digit; shift < 64 && get_digit(text, &digit); shift += DIGIT_BITS) {
        *number |= (uint64_t)(digit % MORE) << shift;
        if (digit < MORE)
            return true;
    }
    return false;
}

bool tbp_decode_run(const char **text, tbp_counter_row *row, uint64_t *repeats)
{
    unsigned bits;
    if (!get_digit(text, &bits))
        return false;

    uint64_t changes[TBP_TWIN_COUNTERS] = {0};
    for (int i = 0; i < TBP_TWIN_COUNTERS; i++) {
        if (bits >> i & 1 && !get_number(text, &changes[i]))
            return false;
        changes[i] = changes[i] >> 1 ^ -(changes[i] & 1);
    }
    for (int i = 0; i < TBP_TWIN_COUNTERS; i++)
        row->sums[i] += changes[i] + expected_change(i, changes[TBP_TWIN_WARP_INSTS]);

    *repeats = 1;
    return !(bits & MORE) || get_number(text, repeats);
}
