#include "core/base/hash.h"
#include "core/base/records.h"
#include "tests/support/support.h"

enum { COUNT = 3 * TBP_SERIES_PAGE + 17 };

static void assert_holds(const tbp_series *series, const uint64_t *values)
{
    for (size_t i = 0; i < COUNT; i++)
        assert_int_equal(tbp_series_at(series, i), values[i]);
    assert_int_equal(tbp_series_at(series, COUNT), TBP_UNKNOWN);
}

TEST(values_of_every_width_come_back)
{
    static uint64_t values[COUNT];
    for (unsigned bits = 0; bits <= 64; bits++) {
        TBP_AUTO(tbp_series) series = {0};
        for (size_t i = 0; i < COUNT; i++) {
            uint64_t draw = TBP_HASH(bits, i < TBP_SERIES_PAGE ? i % 5 : i);
            values[i] = i % 1000 == 999 ? TBP_UNKNOWN : bits ? draw >> (64 - bits) : 7;
            assert_ok(tbp_series_set(&series, i, values[i], &diag));
        }
        assert_holds(&series, values);

        values[3] = UINT64_C(1) << 62;
        assert_ok(tbp_series_set(&series, 3, values[3], &diag));
        tbp_series_pack(&series);
        assert_holds(&series, values);
    }
}

typedef struct {
    uint64_t key, place;
} pair;
typedef TBP_RECORDS(pair) pairs;

static int by_key(const void *records, size_t a, size_t b)
{
    return TBP_COMPARE_MEMBERS((const pairs *)records, a, b, key);
}

static int compare_pairs(const void *left, const void *right)
{
    const pair *a = left, *b = right;
    return a->key != b->key ? TBP_COMPARE(a->key, b->key) : TBP_COMPARE(a->place, b->place);
}

TEST(records_and_large_arrays_sort_as_qsort_does)
{
    enum { MANY = 150000 };
    static pair wanted[MANY], sorted[MANY];
    pairs records = {0};
    for (uint64_t i = 0; i < MANY; i++) {
        wanted[i] = sorted[i] = (pair){TBP_HASH(i) % 1000, i};
        assert_ok(TBP_ADD_RECORD(&records, &wanted[i], &diag));
    }

    qsort(wanted, MANY, sizeof *wanted, compare_pairs);
    tbp_sort_many(sorted, MANY, sizeof *sorted, compare_pairs);
    assert_memory_equal(sorted, wanted, sizeof wanted);
    assert_ok(tbp_records_sort(&records.all, by_key, &diag));
    for (size_t i = 0; i < MANY; i++)
        assert_int_equal(TBP_RECORD(&records, i).place, wanted[i].place);
    tbp_records_free(&records.all);
}

RUN_TESTS(CASE(values_of_every_width_come_back), CASE(records_and_large_arrays_sort_as_qsort_does))
