#include "core/base/order.h"

#include "core/base/hash.h"

#include <string.h>

uint64_t tbp_key_of_real(double value)
{
    uint64_t bits, sign = UINT64_C(1) << 63;
    value += 0.0; /* which turns -0 into 0 */
    memcpy(&bits, &value, sizeof bits);
    return bits & sign ? ~bits : bits | sign;
}

static int compare_keyed(const void *left, const void *right)
{
    const tbp_keyed *a = left, *b = right;
    return a->key != b->key ? TBP_COMPARE(a->key, b->key) : TBP_COMPARE(a->item, b->item);
}

void tbp_order(tbp_keyed *items, size_t count)
{
    tbp_sort(items, count, sizeof *items, compare_keyed);
}

static void swap(char *a, char *b, size_t size)
{
    char held[64];
    for (size_t done = 0, step; done < size; done += step) {
        step = TBP_MIN(size - done, sizeof held);
        memcpy(held, a + done, step);
        memmove(a + done, b + done, step);
        memcpy(b + done, held, step);
    }
}

/* Around the item at `pivot`, whose place it gives. */
static size_t partition(char *items, size_t count, size_t size, size_t pivot,
                        int (*compare)(const void *, const void *))
{
    size_t low = 1, high = count - 1;
    swap(items, items + pivot * size, size);
    for (;; swap(items + low++ * size, items + high-- * size, size)) {
        while (low <= high && compare(items + low * size, items) < 0)
            low++;
        while (low <= high && compare(items + high * size, items) > 0)
            high--;
        if (low >= high)
            break;
    }
    swap(items, items + high * size, size);
    return high;
}

void tbp_sort_many(void *items, size_t count, size_t size,
                   int (*compare)(const void *, const void *))
{
    enum { CACHED_BYTES = 1 << 19 };
    char *first = items;
    while (count > 1 && count * size > CACHED_BYTES) {
        size_t middle = partition(first, count, size, TBP_HASH(count) % count, compare);
        bool is_early = middle < count / 2;
        char *later = first + (middle + 1) * size;
        tbp_sort_many(is_early ? first : later, is_early ? middle : count - middle - 1, size,
                      compare);
        count = is_early ? count - middle - 1 : middle;
        first = is_early ? later : first;
    }
    tbp_sort(first, count, size, compare);
}

typedef struct {
    tbp_ordering *compare;
    const void *context;
} ordering;

static int compare_numbers(const void *left, const void *right, void *rule)
{
    const ordering *by = rule;
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    int order = by->compare(by->context, a, b);
    return order ? order : TBP_COMPARE(a, b);
}

void tbp_sort_numbers(uint32_t *numbers, size_t count, tbp_ordering *compare, const void *context)
{
    ordering by = {compare, context};
    size_t sorted = 1;
    while (sorted < count && compare_numbers(&numbers[sorted - 1], &numbers[sorted], &by) < 0)
        sorted++;
    if (sorted < count)
        qsort_r(numbers, count, sizeof *numbers, compare_numbers, &by);
}

uint32_t *tbp_order_by(size_t count, tbp_ordering *compare, const void *context, tbp_diag *diag)
{
    uint32_t *numbers = tbp_alloc(count, sizeof *numbers, diag);
    if (!numbers)
        return NULL;

    for (uint32_t i = 0; i < count; i++)
        numbers[i] = i;
    tbp_sort_numbers(numbers, count, compare, context);
    return numbers;
}

bool tbp_fill_buckets(tbp_buckets *buckets, const tbp_series *values, size_t count, tbp_diag *diag)
{
    *buckets = (tbp_buckets){tbp_alloc(values->count, sizeof(uint32_t), diag),
                             tbp_alloc(count + 1, sizeof(uint32_t), diag)};
    if (!buckets->items || !buckets->starts)
        return false;

    /* Each bucket is filled from its end, which so becomes its start. */
    for (size_t i = 0; i < values->count; i++)
        if (tbp_known(tbp_series_at(values, i)))
            buckets->starts[tbp_series_at(values, i)]++;
    for (size_t value = 1; value <= count; value++)
        buckets->starts[value] += buckets->starts[value - 1];
    for (uint32_t i = (uint32_t)values->count; i--;)
        if (tbp_known(tbp_series_at(values, i)))
            buckets->items[--buckets->starts[tbp_series_at(values, i)]] = i;
    return true;
}

void tbp_buckets_free(tbp_buckets *buckets)
{
    free(buckets->items);
    free(buckets->starts);
}
