/* The real CUPTI says how many passes the counters take. It needs no GPU for that. */
#include "collectors/cupti/counter_set.h"

#include <dlfcn.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#if TBP_HAVE_RANGE_PROFILER

static void all_counters_take_one_pass_on_seven_chips(void **state)
{
    (void)state;
    static const char *const chips[] = {"TU104", "GA100", "GA102", "AD102",
                                        "GH100", "GB100", "GB202"};
    tbp_diag diag = {0};
    tbp_api api = {.cupti = dlopen(REAL_CUPTI, RTLD_NOW)};
    assert_non_null(api.cupti);
    api.cuptiGetResultString = dlsym(api.cupti, "cuptiGetResultString");
    assert_true(tbp_api_load_profiler(&api, &diag));

    for (size_t i = 0; i < sizeof chips / sizeof *chips; i++) {
        tbp_counter_set set;
        bool ok = tbp_choose_counters(&api, chips[i], NULL, &set, &diag);
        tbp_counter_set_free(&api, &set);
        if (!ok && CUDA_VERSION / 10 != 1300) {
            print_message("only CUPTI 13.0 is known to answer for these without a driver: %s\n",
                          diag.error);
            skip();
        }
        if (!ok)
            fail_msg("%s: %s", chips[i], diag.error);
        assert_int_equal(set.count, TBP_HARDWARE_COUNT);
    }

    tbp_counter_set set;
    assert_false(tbp_choose_counters(&api, "GK104", NULL, &set, &diag));
    tbp_counter_set_free(&api, &set);
}

#else

static void all_counters_take_one_pass_on_seven_chips(void **state)
{
    (void)state;
    print_message("this CUPTI has no Range Profiler\n");
    skip();
}

#endif

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(all_counters_take_one_pass_on_seven_chips)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
