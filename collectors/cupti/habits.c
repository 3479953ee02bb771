/* SPDX-License-Identifier: BSD-2-Clause */
#include "collectors/cupti/habits.h"

#include <inttypes.h>
#include <stdlib.h>

/* The second is prime, so that it keeps step with few of a program's own periods. */
enum { STREAK_TRUSTED = 1000, COUNT_EVERY = 17 };

tbp_habit *tbp_habit_of(tbp_habits *habits, const tbp_launch_facts *facts)
{
    for (size_t i = 0; i < habits->count; i++) {
        tbp_habit *habit = &habits->items[i];
        if (memcmp(habit->grid, facts->grid, sizeof habit->grid) == 0 &&
            memcmp(habit->block, facts->block, sizeof habit->block) == 0 &&
            habit->shared_bytes == facts->shared_bytes)
            return habit;
    }

    if (!habits->items)
        habits->items = calloc(TBP_HABITS_MAX, sizeof *habits->items);
    if (!habits->items || habits->count == TBP_HABITS_MAX)
        return NULL;

    tbp_habit *added = &habits->items[habits->count++];
    memcpy(added->grid, facts->grid, sizeof added->grid);
    memcpy(added->block, facts->block, sizeof added->block);
    added->shared_bytes = facts->shared_bytes;
    return added;
}

void tbp_habits_free(tbp_habits *habits)
{
    free(habits->items);
}

/* The rows are read first, so that a streak which ends meanwhile cannot lend the new ones trust. */
bool tbp_habit_passes_over(tbp_habit *habit, tbp_call *call)
{
    int64_t rows = habit->rows;
    if (habit->streak < STREAK_TRUSTED || ++habit->turns % COUNT_EVERY == 0)
        return false;

    call->like = rows;
    call->flags |= TBP_CALL_PASSED_OVER;
    return true;
}

/* Every block runs at least one instruction, so a row of zeroes is not a count. */
static uint64_t digest_of(const tbp_counter_row *rows, size_t count, size_t *silent)
{
    static const uint64_t factors[TBP_TWIN_COUNTERS] = {
        UINT64_C(0x9e3779b97f4a7c15), UINT64_C(0xbf58476d1ce4e5b9), UINT64_C(0x94d049bb133111eb),
        UINT64_C(0xc2b2ae3d27d4eb4f), UINT64_C(0xd6e8feb86659fd93)};
    uint64_t digest = 0;
    size_t zeroes = 0;
    for (const tbp_counter_row *row = rows; row < rows + count; row++) {
        uint64_t mixed = 0;
#pragma GCC unroll 8
        for (int i = 0; i < TBP_TWIN_COUNTERS; i++)
            mixed += row->sums[i] * factors[i];
        digest = ((digest << 23 | digest >> 41) ^ mixed) * factors[0];
        zeroes += !row->sums[TBP_TWIN_WARP_INSTS];
    }
    *silent = zeroes;
    return digest;
}

void tbp_spool_rows(tbp_spool *spool, tbp_habit *habit, tbp_call call, const tbp_counter_row *rows)
{
    size_t blocks = tbp_volume(call.facts.grid), silent;
    uint64_t digest = digest_of(rows, blocks, &silent);
    if (silent) {
        call.flags &= ~(unsigned)TBP_CALL_MEMORY_INCOMPLETE;
        call.remark =
            tbp_keep_text(silent == blocks ? "the driver ran the original instead of its twin"
                                           : "some of its blocks reported nothing");
        tbp_spool_post(spool, &call);
    } else if (!habit) {
        tbp_spool_counted(spool, &call, rows);
    } else if (habit->streak && habit->digest == digest) {
        call.like = habit->rows;
        habit->streak += habit->streak < STREAK_TRUSTED;
        tbp_spool_post(spool, &call);
    } else {
        if (atomic_exchange(&habit->streak, 1) == STREAK_TRUSTED)
            tbp_spool_line(spool, "changed %" PRId64, habit->rows);
        habit->digest = digest;
        habit->rows = tbp_spool_counted(spool, &call, rows);
    }
}
