/* cmocka, and what most tests need besides. A helper that cannot do its job fails the test. */
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include "core/profile/profile.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

/* cmocka's own assertions return, as far as static analysis can tell. */
_Noreturn void stop_test(const char *file, int line, const char *format, ...) TBP_PRINTF(3, 4);

#define require(condition) \
    ((condition) ? (void)0 : stop_test(__FILE__, __LINE__, "not true: %s", #condition))

/* For calls that were given `&diag`. */
#define assert_ok(call) ((call) ? (void)0 : stop_test(__FILE__, __LINE__, "%s", diag.error))

#define assert_contains(text, part) check_contains(text, part, __FILE__, __LINE__)

#define assert_fails(call, part)           \
    do {                                   \
        require(!(call));                  \
        assert_contains(diag.error, part); \
    } while (0)

#define assert_near(value, expected, tolerance) \
    check_near(value, expected, tolerance, __FILE__, __LINE__)

#define TEST(name) static void name(void **state __attribute__((unused)))

/* Runs each test in an empty folder of its own, with a fresh `diag` and `warnings`. */
#define CASE(name) cmocka_unit_test_setup_teardown(name, enter_scratch, leave_scratch)

#define RUN_TESTS(...)                                    \
    int main(void)                                        \
    {                                                     \
        const struct CMUnitTest tests[] = {__VA_ARGS__};  \
        return cmocka_run_group_tests(tests, NULL, NULL); \
    }

extern tbp_diag diag;
extern char warnings[];

int enter_scratch(void **state);
int leave_scratch(void **state);
void check_contains(const char *text, const char *part, const char *file, int line);
void check_near(double value, double expected, double tolerance, const char *file, int line);

/* Strings from here on last until the end of the test. */
const char *text_of(const char *format, ...) TBP_PRINTF(1, 2);

/* A path under the public samples. Skips the test, and says so, when they are absent. */
const char *shared_path(const char *relative);
const char *source_path(const char *relative);

/* Both make the folders that they need, and return the path. */
const char *write_text(const char *path, const char *text);
const char *write_bytes(const char *path, const void *data, size_t size);
/* The size may be NULL. */
const char *read_text(const char *path, size_t *size);

/* Freed at the end of the test. NULL, with diag.error set, when it is refused. */
tbp_profile *try_import(const char *path);
tbp_profile *import(const char *path);

/* splitmix64: the same numbers on every machine. */
uint64_t next_random(uint64_t *seed);

#endif
