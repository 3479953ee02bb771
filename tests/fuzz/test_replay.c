/* Runs the fuzz targets on their seeds, on each seed cut and changed, and on every past finding. */
#include "tests/fuzz/targets.h"
#include "tests/support/support.h"

#include <glob.h>

enum { CHANGES = 100, CUTS_MAX = 400 };

/* On a copy of the exact size, so that ASan sees a read past the end. */
static bool run(const fuzz_target *target, const char *data, size_t size)
{
    unsigned char *copy = tbp_copy(data, size, 1, &diag);
    *diag.error = *warnings = '\0';
    bool accepted = target->run(copy, size, &diag);
    free(copy);
    require(accepted || *diag.error);
    return accepted;
}

static size_t for_each_file(const char *folder, void (*check)(const fuzz_target *, char *, size_t))
{
    size_t count = 0;
    for (const fuzz_target *target = fuzz_targets; target->name; target++) {
        glob_t found = {0};
        glob(source_path(text_of("tests/fuzz/%s/%s-*", folder, target->name)), 0, NULL, &found);
        for (size_t i = 0, size; i < found.gl_pathc; i++, count++) {
            char *data = (char *)read_text(found.gl_pathv[i], &size);
            check(target, data, size);
        }
        globfree(&found);
    }
    return count;
}

static void check_seed(const fuzz_target *target, char *data, size_t size)
{
    uint64_t seed = size;
    if (!run(target, data, size))
        fail_msg("a seed of %s is refused: %s", target->name, diag.error);
    for (size_t cut = 0; cut < size; cut += 1 + size / CUTS_MAX)
        run(target, data, cut);
    for (int i = 0; size && i < CHANGES; i++) {
        size_t at = next_random(&seed) % size;
        char kept = data[at];
        data[at] = (char)next_random(&seed);
        run(target, data, size);
        data[at] = kept;
    }
}

static void check_finding(const fuzz_target *target, char *data, size_t size)
{
    run(target, data, size);
}

TEST(seeds_are_accepted_and_survive_damage)
{
    assert_true(for_each_file("seeds", check_seed) > 0);
}

TEST(past_findings_stay_fixed)
{
    assert_true(for_each_file("findings", check_finding) > 0);
}

RUN_TESTS(CASE(seeds_are_accepted_and_survive_damage), CASE(past_findings_stay_fixed))
