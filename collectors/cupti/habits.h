/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * What a twin has counted at each launch shape. Equal counts are spooled once, and a shape whose
 * counts have long been equal is counted only now and then.
 */
#ifndef TBP_CUPTI_HABITS_H
#define TBP_CUPTI_HABITS_H

#include "collectors/cupti/spool.h"

#include <stdatomic.h>

typedef struct {
    /* For the thread that launches. */
    uint32_t grid[3], block[3];
    int64_t shared_bytes;
    uint64_t turns;

    /* For the one that drains. */
    uint64_t digest;
    _Atomic int64_t rows; /* their number in the spool */
    atomic_uint streak;   /* of launches that gave them */
} tbp_habit;

enum { TBP_HABITS_MAX = 64 };

typedef struct {
    tbp_habit *items; /* they never move */
    size_t count;
} tbp_habits;

/* Finds or adds it. NULL if there are too many. */
tbp_habit *tbp_habit_of(tbp_habits *habits, const tbp_launch_facts *facts);
void tbp_habits_free(tbp_habits *habits);

/* Whether this launch can go uncounted. If so, the call says which it is like. */
bool tbp_habit_passes_over(tbp_habit *habit, tbp_call *call);

/* Spools a launch that has been counted, or says why its rows are no counts. The habit may be NULL.
 */
void tbp_spool_rows(tbp_spool *spool, tbp_habit *habit, tbp_call call, const tbp_counter_row *rows);

#endif
