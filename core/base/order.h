/* Sorting things by a key that is worked out once for each. */
#ifndef TBP_BASE_ORDER_H
#define TBP_BASE_ORDER_H

#include "core/base/series.h"

typedef struct {
    uint64_t key;
    size_t item;
} tbp_keyed;

/* Keys that sort as the numbers do. Not for NaN. */
uint64_t tbp_key_of_real(double value);

/* Ascending, by key and then by item. */
void tbp_order(tbp_keyed *items, size_t count);

/*
 * For millions of large items, which qsort would gather from all over memory. No two may compare
 * equal.
 */
void tbp_sort_many(void *items, size_t count, size_t size,
                   int (*compare)(const void *, const void *));

typedef int tbp_ordering(const void *context, size_t a, size_t b);

/* Takes a tbp_series for its context. */
static inline int tbp_series_compare(const void *series, size_t a, size_t b)
{
    uint64_t first = tbp_series_at(series, a), second = tbp_series_at(series, b);
    return TBP_COMPARE(first, second);
}

/* Sorts the numbers of things, where there are too many to copy. Ties go by number. */
void tbp_sort_numbers(uint32_t *numbers, size_t count, tbp_ordering *compare, const void *context);

/* The same for all numbers below `count`. For the caller to free. */
uint32_t *tbp_order_by(size_t count, tbp_ordering *compare, const void *context, tbp_diag *diag);

/* The places in a series, listed value by value. */
typedef struct {
    uint32_t *items;
    uint32_t *starts; /* by value, with one more for the end */
} tbp_buckets;

/* For values below `count`; unknown ones are left out. Free them even after a failure. */
bool tbp_fill_buckets(tbp_buckets *buckets, const tbp_series *values, size_t count, tbp_diag *diag);
void tbp_buckets_free(tbp_buckets *buckets);

#endif
