#include "collectors/cupti/rows.h"
#include "collectors/import/import.h"
#include "tests/support/support.h"

#define HEAD(mode) "tbpoint-spool 1\nprogress 000000000000\nprocess 3 77 " mode "\ntext a\ntext b\n"

static const char counted[] = HEAD("count") "device 1 2 32 2048 32 65536 65536 1024 75 Some GPU\n"
                                            "text no PTX\n"
                                            "call 9 1 1 1 1 32 1 1 - - 1 0 2\n"
                                            "call 5 0 3 1 1 64 1 1 20 128 1 1 -\n"
                                            "blocks 2 640 20 8 2 0\n"
                                            "blocks 1 64 2 0 0 2\n"
                                            "run 9 1 1 1 1 32 1 1 16 0 1 8 900 950 -\n"
                                            "run 5 0 3 1 1 64 1 1 48 128 1 7 100 800 -\n"
                                            "end\n";

static const char timed[] = HEAD("time") "run 8 1 1 1 1 32 1 1 16 0 1 8 0 0 -\n"
                                         "run 4 0 3 1 1 64 1 1 20 128 1 7 1000 1030 -\n"
                                         "end\n";

TEST(calls_and_runs_are_merged_in_program_order)
{
    tbp_profile *profile = import(write_text("s", counted));
    assert_int_equal(profile->launch_count, 2);
    assert_string_equal(profile->device.name, "Some GPU");
    assert_int_equal(profile->device.limits[TBP_GPU_L2_BYTES], 1024);
    assert_int_equal(tbp_value(profile, 0, TBP_THREAD_INSTS), 2 * 640 + 64);
    assert_int_equal(tbp_value(profile, 0, TBP_BARRIERS), 2);
    assert_int_equal(tbp_value(profile, 0, TBP_REGS), 20);
    assert_int_equal(tbp_value(profile, 0, TBP_STREAM), 7);
    assert_int_equal(tbp_value(profile, 0, TBP_RANK), 3);
    assert_true(tbp_has_flag(profile, 0, TBP_FLAG_MEMORY_INCOMPLETE));
    assert_false(tbp_has_blocks(profile, 1));
    assert_int_equal(tbp_value(profile, 1, TBP_REGS), 16);
    assert_string_equal(tbp_text(profile, 1, TBP_REMARK), "no PTX");
    assert_false(tbp_has_column(profile, TBP_DURATION_NS));
}

TEST(a_folder_joins_its_two_runs_and_a_time_of_zero_is_unknown)
{
    write_text("kept/x.spool", counted);
    write_text("kept/y.spool", timed);
    tbp_profile *profile = import("kept");
    assert_int_equal(tbp_value(profile, 0, TBP_DURATION_NS), 30);
    assert_false(tbp_known(tbp_value(profile, 1, TBP_DURATION_NS)));
    assert_true(tbp_has_blocks(profile, 0));
    assert_string_equal(warnings, "");
}

TEST(runs_are_joined_on_each_device)
{
    write_text(
        "kept/x.spool",
        HEAD("count") "call 1 0 1 1 1 32 1 1 - - 0 0 1\ncall 2 0 1 1 1 32 1 1 - - 1 0 1\nend\n");
    write_text("kept/y.spool", HEAD("time") "run 1 0 1 1 1 32 1 1 16 0 1 8 100 111 -\n"
                                            "run 2 0 1 1 1 32 1 1 16 0 0 8 200 222 -\nend\n");
    assert_int_equal(tbp_value(import("kept"), 0, TBP_DURATION_NS), 22);
}

TEST(a_spool_cut_anywhere_gives_whole_launches_or_an_error)
{
    size_t loaded = 0;
    for (size_t cut = 0; cut < strlen(counted) - 1; cut++) {
        write_bytes("s", counted, cut);
        assert_null(try_import("s"));
        tbp_profile *profile = tbp_import("s", &(tbp_import_options){.partial = true}, &diag);
        if (!profile)
            continue;
        assert_true(profile->incomplete);
        if (profile->launch_count == 2)
            assert_int_equal(tbp_value(profile, 0, TBP_WARP_INSTS), 42);
        else
            assert_false(tbp_has_column(profile, TBP_WARP_INSTS));
        tbp_profile_free(profile);
        loaded++;
    }
    assert_true(loaded > 100);
    assert_contains(warnings, "did not exit normally");
}

TEST(what_the_collector_could_not_do_reaches_the_user)
{
    import(write_text("s", HEAD("time") "note a module was left alone\nunreadable\n"
                                        "run 8 1 1 1 1 32 1 1 16 0 1 8 10 20 -\nend\n"));
    assert_contains(warnings, "a module was left alone");
    assert_contains(warnings, "CUPTI");
}

TEST(rows_of_any_counts_survive_their_text)
{
    enum { ROWS = 5000 };
    static tbp_counter_row rows[ROWS];
    uint64_t seed = 1;
    for (size_t i = 1; i < ROWS; i++) {
        rows[i] = rows[i - 1];
        for (uint64_t changes = next_random(&seed) % 4; changes--;)
            rows[i].sums[next_random(&seed) % TBP_TWIN_COUNTERS] =
                next_random(&seed) >> next_random(&seed) % 64;
    }

    for (size_t done = 0; done < ROWS;) {
        char text[TBP_ROWS_TEXT_MAX];
        size_t end = done + tbp_encode_rows(rows + done, ROWS - done, text);
        tbp_counter_row row = {0};
        uint64_t repeats;
        for (const char *at = text; tbp_decode_run(&at, &row, &repeats);)
            while (repeats--)
                assert_memory_equal(&row, &rows[done++], sizeof row);
        assert_int_equal(done, end);
    }
}

TEST(spools_of_version_2_keep_opening)
{
    tbp_profile *counts = import(source_path("tests/fuzz/seeds/spool-count"));
    assert_int_equal(counts->launch_count, 7);
    assert_int_equal(tbp_value(counts, 4, TBP_MEM_REQUESTS), 16);
    assert_string_equal(tbp_text(counts, 6, TBP_RANGE), "replay / layer");

    tbp_profile *counters = import(source_path("tests/fuzz/seeds/spool-launches"));
    assert_int_equal(tbp_value(counters, 3, TBP_MEM_REQUESTS), 2128);
    assert_true(tbp_has_flag(counters, 3, TBP_FLAG_FROM_GRAPH));
    assert_string_equal(warnings, "");
}

#define CALL "tbpoint-spool 2\nprocess - 1 count\ntext a\ncall 1 0 2 1 1 1 1 1 - - - "

TEST(damage_is_named)
{
    static const char *const cases[][2] = {
        {"tbpoint-spool 3\n", "s:1: the spool is of a later version"},
        {HEAD("count") "what\n", "s:6: \"what\" starts no line"},
        {HEAD("count") "call 1 2 1 1 1 1 1 1 - - - 0 -\n", "a text that has not been given"},
        {HEAD("count") "call 1 0 1 1 x\n", "expected a number, not \"x\""},
        {HEAD("count") "call 1 0 2 1 1 1 1 1 - - - 0 -\nblocks 3 1 1 1 1 1\n", "s:7: these blocks"},
        {HEAD("count") "call 1 0 2 1 1 1 1 1 - - - 0 -\nblocks 1 1 1 1 1 1\nend\n", "lacks some"},
        {HEAD("time") "run 1 0 0 1 1 1 1 1 - - - 7 1 2 -\nend\n", "s:6: grid_x is 0"},
        {HEAD("time") "failed no CUPTI\n", "could not start: no CUPTI"},
        {HEAD("time"), "--partial"},
        {CALL "2 - 1 - - -\nrows 22~\n", "s:5: these are no block counts"},
        {CALL "2 - 1 - - -\nrows 21\n", "a count is out of range"},
        {CALL "0 - 1 - - 0\n", "counts that have not been given"},
        {CALL "0 - 1 - 0 -\ncounters 1\n", "before any batch"},
    };
    for (size_t i = 0; i < TBP_COUNT_OF(cases); i++)
        assert_fails(try_import(write_text("s", cases[i][0])), cases[i][1]);
}

RUN_TESTS(CASE(calls_and_runs_are_merged_in_program_order),
          CASE(a_folder_joins_its_two_runs_and_a_time_of_zero_is_unknown),
          CASE(runs_are_joined_on_each_device),
          CASE(a_spool_cut_anywhere_gives_whole_launches_or_an_error),
          CASE(what_the_collector_could_not_do_reaches_the_user),
          CASE(rows_of_any_counts_survive_their_text), CASE(spools_of_version_2_keep_opening),
          CASE(damage_is_named))
