#include "collectors/import/import.h"
#include "collectors/import/import_cache.h"
#include "tests/support/support.h"

#include <fcntl.h>
#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PADDING = 5 << 20 };

#define MOV "0 0 0 0 0000 ffffffff 1 R1 MOV 0 0\n"

/* Large enough to be cached, and quick to read. Its warp never exits, which draws a warning. */
static void write_trace(const char *path, const char *line)
{
    write_text(path, text_of("-kernel name = k\n-grid dim = (1,1,1)\n-block dim = (32,1,1)\n"
                             "#format\n%s#%*s\n",
                             line, PADDING, ""));
}

static void write_program(void)
{
    write_trace("in/kernel-1.trace", MOV);
    write_text("in/kernelslist", "kernel-1.trace\n");
}

static bool was_cached;

static uint64_t thread_insts(const char *path, bool partial, const char *cache)
{
    warnings[0] = '\0';
    tbp_profile *profile =
        tbp_import(path, &(tbp_import_options){partial, .cache_folder = cache}, &diag);
    assert_ok(profile);
    tbp_blocks blocks;
    assert_ok(tbp_load_blocks(profile, 0, &blocks, &diag));
    tbp_blocks_free(&blocks);
    was_cached = profile->store.fd >= 0;
    uint64_t total = tbp_total(profile, TBP_THREAD_INSTS);
    tbp_profile_free(profile);
    return total;
}

/* The second opening must come from the cache, with the same warnings. */
static void assert_read_anew(const char *path, uint64_t expected)
{
    assert_int_equal(thread_insts(path, false, "cache"), expected);
    assert_false(was_cached);
    const char *first = text_of("%s", warnings);
    assert_int_equal(thread_insts(path, false, "cache"), expected);
    assert_true(was_cached);
    assert_contains(warnings, "a warp never exits");
    assert_string_equal(warnings, first);
}

static const char *only_entry(void)
{
    glob_t found;
    require(glob("cache/*", 0, NULL, &found) == 0 && found.gl_pathc == 1);
    const char *path = text_of("%s", found.gl_pathv[0]);
    globfree(&found);
    return path;
}

TEST(any_change_to_a_source_is_seen_and_other_files_are_not)
{
    struct stat before;
    write_program();
    assert_read_anew("in", 32);
    write_text("in/plan.json", "{}");
    thread_insts("./in/", false, "cache");
    assert_true(was_cached);

    require(stat("in/kernel-1.trace", &before) == 0);
    write_trace("in/kernel-1.trace", "0 0 0 0 0000 000000ff 1 R1 MOV 0 0\n");
    utimensat(AT_FDCWD, "in/kernel-1.trace", (struct timespec[]){before.st_atim, before.st_mtim},
              0);
    assert_read_anew("in", 8);

    write_text("in/kernelslist", "kernel-1.trace\nkernel-1.trace\n");
    assert_read_anew("in", 16);
    only_entry();
    assert_read_anew("in/kernel-1.trace", 8);
}

TEST(a_partial_import_does_not_answer_for_a_whole_one)
{
    write_program();
    write_text("in/kernelslist", "kernel-1.trace\nkernel-2.trace\n");
    thread_insts("in", true, "cache");
    assert_int_equal(thread_insts("in", true, "cache"), 32);
    assert_true(was_cached);
    assert_fails(tbp_import("in", &(tbp_import_options){.cache_folder = "cache"}, &diag),
                 "missing");
    write_trace("in/kernel-2.trace", MOV);
    assert_int_equal(thread_insts("in", true, "cache"), 64);
}

TEST(a_damaged_entry_is_rebuilt)
{
    size_t size;
    write_program();
    assert_read_anew("in", 32);
    char *bytes = (char *)read_text(only_entry(), &size);
    for (size_t at = 0; at < size; at += size / 4) {
        bytes[at] ^= 1;
        write_bytes(only_entry(), bytes, size);
        bytes[at] ^= 1;
        assert_read_anew("in", 32);
    }
    write_bytes(only_entry(), bytes, size - 1);
    assert_read_anew("in", 32);
}

TEST(a_cache_that_cannot_be_written_goes_unmentioned)
{
    write_program();
    thread_insts("in", false, NULL);
    const char *expected = text_of("%s", warnings);
    assert_int_equal(thread_insts("in", false, "in/kernelslist/cache"), 32);
    assert_string_equal(warnings, expected);
}

static bool is_cached(uint64_t place)
{
    tbp_profile *profile = tbp_cached_import(&(tbp_cache_key){"cache", place, 0});
    bool found = profile != NULL;
    tbp_profile_free(profile);
    return found;
}

TEST(the_least_recently_used_make_room)
{
    struct stat entry;
    tbp_profile *profile = import(write_text("table.csv", "kernel\nk\n"));
    tbp_cache_import(&(tbp_cache_key){"cache", 1, 0}, profile, 0);
    const char *oldest = only_entry();
    require(stat(oldest, &entry) == 0);
    uint64_t room_for_two = 2 * (uint64_t)entry.st_size;
    write_text("cache/notes.txt", "not ours");
    tbp_cache_import(&(tbp_cache_key){"cache", 2, 0}, profile, room_for_two);
    usleep(20000);
    assert_true(is_cached(1));
    tbp_cache_import(&(tbp_cache_key){"cache", 3, 0}, profile, room_for_two);
    assert_true(is_cached(1) && !is_cached(2) && is_cached(3));
    assert_string_equal(read_text("cache/notes.txt", NULL), "not ours");
}

RUN_TESTS(CASE(any_change_to_a_source_is_seen_and_other_files_are_not),
          CASE(a_partial_import_does_not_answer_for_a_whole_one), CASE(a_damaged_entry_is_rebuilt),
          CASE(a_cache_that_cannot_be_written_goes_unmentioned),
          CASE(the_least_recently_used_make_room))
