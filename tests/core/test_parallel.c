#include "core/base/parallel.h"
#include "tests/support/support.h"

#include <sched.h>
#include <stdatomic.h>

enum { ITEMS = 500, FIRST_BAD = 137 };

static const unsigned thread_counts[] = {0, 1, 2, 7};

static bool square(void *context, size_t index, tbp_diag *step)
{
    if (index % 3 == 0)
        sched_yield();
    if (index % 100 == 0)
        tbp_warn(step, "at %zu", index);
    ((size_t *)context)[index] += index * index;
    return true;
}

TEST(every_task_runs_once_and_warnings_keep_their_order)
{
    for (size_t i = 0; i < TBP_COUNT_OF(thread_counts); i++) {
        size_t squares[ITEMS] = {0};
        diag.threads = thread_counts[i];
        warnings[0] = '\0';
        assert_ok(tbp_parallel_for(ITEMS, square, squares, &diag));
        for (size_t index = 0; index < ITEMS; index++)
            assert_int_equal(squares[index], index * index);
        assert_string_equal(warnings, "at 0\nat 100\nat 200\nat 300\nat 400\n");
        assert_ok(tbp_parallel_for(0, square, NULL, &diag));
    }
}

static bool fail_late(void *context, size_t index, tbp_diag *step)
{
    return square(context, index, step) && (index < FIRST_BAD || tbp_fail(step, "bad %zu", index));
}

TEST(the_first_failure_is_the_one_reported)
{
    for (size_t i = 0; i < TBP_COUNT_OF(thread_counts); i++) {
        size_t squares[ITEMS] = {0};
        diag.threads = thread_counts[i];
        warnings[0] = '\0';
        assert_fails(tbp_parallel_for(ITEMS, fail_late, squares, &diag), "bad 137");
        assert_string_equal(warnings, "at 0\nat 100\n");
    }
}

static bool meet(void *context, size_t index, tbp_diag *step)
{
    (void)index, (void)step;
    atomic_uint *arrived = context;
    for (++*arrived; *arrived < diag.threads;)
        sched_yield();
    return true;
}

TEST(tasks_do_run_at_the_same_time)
{
    atomic_uint arrived = 0;
    diag.threads = 4;
    assert_ok(tbp_parallel_for(diag.threads, meet, &arrived, &diag));
    assert_int_equal(arrived, 4);
}

typedef struct {
    size_t taken, committed, out_of_order;
} ledger;

static tbp_read take(void *context, void *item, tbp_diag *step)
{
    ledger *in = context;
    if (!tbp_progress(step, "counting", in->taken, ITEMS))
        return TBP_READ_FAILED;
    *(size_t *)item = in->taken;
    return in->taken++ < ITEMS ? TBP_READ_OK : TBP_READ_END;
}

static bool twice(void *context, void *item, tbp_diag *step)
{
    (void)context, (void)step;
    if (*(size_t *)item % 5 == 0)
        sched_yield();
    *(size_t *)item *= 2;
    return true;
}

static bool commit(void *context, void *item, tbp_diag *step)
{
    (void)step;
    ledger *in = context;
    in->out_of_order += *(size_t *)item != 2 * in->committed++;
    return true;
}

static bool stop_half_way(void *listener, const char *stage, uint64_t done, uint64_t total)
{
    (void)listener, (void)stage;
    return done < total / 2;
}

TEST(a_pipeline_commits_in_order_until_it_is_cancelled)
{
    const tbp_pipeline steps = {sizeof(size_t), take, twice, .commit = commit};
    for (size_t i = 0; i < TBP_COUNT_OF(thread_counts); i++) {
        ledger whole = {0}, half = {0};
        diag.threads = thread_counts[i];
        diag.progress = NULL;
        assert_ok(tbp_pipeline_run(&steps, &whole, &diag));
        diag.progress = stop_half_way;
        assert_fails(tbp_pipeline_run(&steps, &half, &diag), "cancelled");
        assert_int_equal(whole.committed, ITEMS);
        assert_int_equal(half.committed, ITEMS / 2);
        assert_int_equal(whole.out_of_order + half.out_of_order, 0);
    }
}

RUN_TESTS(CASE(every_task_runs_once_and_warnings_keep_their_order),
          CASE(the_first_failure_is_the_one_reported), CASE(tasks_do_run_at_the_same_time),
          CASE(a_pipeline_commits_in_order_until_it_is_cancelled))
