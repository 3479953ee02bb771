#include "core/profile/builder.h"
#include "core/profile/chunk.h"
#include "core/profile/file.h"
#include "core/profile/packing.h"
#include "tests/support/support.h"

/* Columns of every width, with gaps; every other one of the first launches has blocks. */
static void save_sample(const char *path, size_t launches)
{
    uint64_t seed = 1;
    tbp_gpu gpu;
    tbp_builder *builder = tbp_builder_new("test", &diag);
    assert_ok(builder && tbp_gpu_load("a100", &gpu, &diag) &&
              tbp_builder_note(builder, &diag, "a note"));
    tbp_builder_set_device(builder, &gpu);
    for (size_t i = 0; i < launches; i++) {
        tbp_launch launch = tbp_launch_of(i % 3 ? "plain" : "not \xff UTF-8");
        launch.remark = i % 2 ? "a remark" : NULL;
        launch.values[TBP_START_NS] = next_random(&seed) >> 2;
        launch.values[TBP_REGS] = i % 5 ? i % 200 : TBP_UNKNOWN;
        tbp_blocks blocks;
        assert_ok(tbp_blocks_init(&blocks, 3, &diag));
        for (int column = 0; column < TBP_BLOCK_COLUMN_COUNT; column++)
            blocks.columns[column][1] = next_random(&seed) >> (20 + 11 * column - (column == 4));
        tbp_blocks_drop(&blocks, i % 4 ? TBP_BLOCK_BARRIERS : TBP_BLOCK_MEM_INSTS);
        assert_ok(tbp_builder_add(builder, &launch, i % 2 || i > 9 ? NULL : &blocks, &diag));
        tbp_blocks_free(&blocks);
    }
    tbp_profile *built = tbp_builder_finish(builder);
    assert_ok(tbp_profile_save(built, path, &diag));
    const tbp_profile *read = import(path);
    assert_int_equal(read->launch_count, launches);
    assert_int_equal(read->checksum, built->checksum);
    assert_true(tbp_gpu_equal(&read->device, &gpu));
    assert_string_equal(tbp_text(read, 0, TBP_KERNEL), "not \xff UTF-8");
    for (size_t launch = 0; launch < launches; launch++)
        for (tbp_column column = 0; column < TBP_COLUMN_COUNT; column++)
            assert_int_equal(tbp_value(read, launch, column), tbp_value(built, launch, column));
    tbp_profile_free(built);
}

/* How many launches have block counts, all of which must add up; SIZE_MAX if one cannot be read. */
static size_t sound_block_launches(const tbp_profile *profile)
{
    size_t count = 0;
    for (size_t launch = 0; launch < profile->launch_count; launch++) {
        tbp_blocks blocks;
        if (!tbp_has_blocks(profile, launch))
            continue;
        if (!tbp_load_blocks(profile, launch, &blocks, &diag))
            return SIZE_MAX;
        for (int column = 0; column < TBP_BLOCK_COLUMN_COUNT; column++)
            assert_int_equal(blocks.columns[column] ? blocks.columns[column][1] : TBP_UNKNOWN,
                             tbp_value(profile, launch, column));
        tbp_blocks_free(&blocks);
        count++;
    }
    return count;
}

TEST(a_profile_survives_its_file_byte_for_byte)
{
    size_t size, again_size;
    save_sample("a.tbp", TBP_CHUNK_LAUNCHES + 5);
    assert_contains(warnings, "a.tbp: a note");
    assert_int_equal(sound_block_launches(import("a.tbp")), 5);
    assert_ok(tbp_profile_save(import("a.tbp"), "b.tbp", &diag));
    const char *first = read_text("a.tbp", &size), *again = read_text("b.tbp", &again_size);
    assert_int_equal(size, again_size);
    assert_memory_equal(first, again, size);
}

TEST(a_file_cut_at_any_byte_gives_its_whole_chunks_and_a_warning)
{
    size_t size, most = 0;
    save_sample("a.tbp", 6);
    uint64_t whole = import("a.tbp")->checksum;
    const char *bytes = read_text("a.tbp", &size);
    for (size_t cut = 3; cut < size; cut++) {
        *warnings = '\0';
        tbp_profile *profile = try_import(write_bytes("cut.tbp", bytes, cut));
        assert_contains(profile ? warnings : diag.error, "cut off");
        size_t kept = profile ? sound_block_launches(profile) : 0;
        assert_in_range(kept, most, 3);
        assert_true(!profile || (profile->checksum == whole) == (kept == 3));
        most = kept;
    }
    assert_int_equal(most, 3);
}

TEST(lost_launches_make_the_profile_incomplete)
{
    size_t size;
    save_sample("a.tbp", 2 * TBP_CHUNK_LAUNCHES);
    const char *bytes = read_text("a.tbp", &size);
    tbp_profile *profile = import(write_bytes("cut.tbp", bytes, size * 9 / 10));
    assert_int_equal(profile->launch_count, TBP_CHUNK_LAUNCHES);
    assert_true(profile->incomplete);
    assert_contains(warnings, "4096 of 8192 launches");
}

TEST(no_changed_byte_goes_unnoticed)
{
    size_t size;
    save_sample("a.tbp", 6);
    char *bytes = (char *)read_text("a.tbp", &size);
    for (size_t at = 0; at < size; at++) {
        *warnings = '\0';
        bytes[at] ^= 4;
        tbp_profile *profile = try_import(write_bytes("bad.tbp", bytes, size));
        bytes[at] ^= 4;
        if (profile && sound_block_launches(profile) != SIZE_MAX)
            assert_contains(warnings, "cut off");
        else
            assert_contains(diag.error, "bad.tbp: ");
    }
}

TEST(block_counts_are_read_only_when_asked_for)
{
    size_t size;
    save_sample("a.tbp", 6);
    char *bytes = (char *)read_text("a.tbp", &size);
    bytes[tbp_series_at(&import("a.tbp")->block_chunks, 2) + 20] ^= 1;
    tbp_profile *profile = import(write_bytes("bad.tbp", bytes, size));
    tbp_blocks blocks;
    assert_fails(tbp_load_blocks(profile, 2, &blocks, &diag), "checksum is wrong");
    assert_ok(tbp_load_blocks(profile, 4, &blocks, &diag));
    tbp_blocks_free(&blocks);
}

TEST(columns_of_any_pattern_survive_packing)
{
    enum { LONGEST = 300 };
    for (uint64_t trial = 0; trial < 1000; trial++) {
        uint64_t seed = trial, values[LONGEST], read[LONGEST];
        size_t count = 1 + next_random(&seed) % LONGEST;
        uint64_t step = 1 + trial % 3 * 31, run_length = 1 + trial % 5 * 20;
        for (size_t i = 0; i < count; i++)
            values[i] = i && next_random(&seed) % run_length
                            ? values[i - 1]
                            : trial + step * (next_random(&seed) >> trial % 64);
        tbp_bytes bytes = {0};
        tbp_put_packed(&(tbp_encoder){&bytes, &diag, false}, values, count);
        tbp_decoder whole = {.data = bytes.items, .size = bytes.count}, cut = whole;
        tbp_get_packed(&whole, read, count, &diag);
        require(!whole.failed && !whole.size);
        assert_memory_equal(read, values, count * sizeof *read);
        cut.size--;
        tbp_get_packed(&cut, read, count, &diag);
        assert_true(cut.failed);
        free(bytes.items);
    }
}

TEST(runs_must_fill_their_column_exactly)
{
    static const unsigned char two_runs_of_three[] = {0x83, 2, 7, 3};
    for (size_t count = 1; count < 8; count++) {
        uint64_t values[8];
        tbp_decoder decoder = {.data = two_runs_of_three, .size = sizeof two_runs_of_three};
        tbp_get_packed(&decoder, values, count, &diag);
        assert_int_equal(decoder.failed, count != 6);
    }
}

/* The checksum is the one that a file of version 1 gives these counts. */
TEST(a_regular_launch_takes_few_bytes_and_keeps_its_checksum)
{
    tbp_blocks blocks;
    tbp_builder *builder = tbp_builder_new("test", &diag);
    assert_ok(builder && tbp_blocks_init(&blocks, 1000, &diag));
    for (int column = 0; column < TBP_BLOCK_COLUMN_COUNT; column++)
        for (size_t block = 0; block < blocks.count; block++)
            blocks.columns[column][block] = block + 1 < blocks.count ? 900001 : 17;
    tbp_launch launch = tbp_launch_of("k");
    assert_ok(tbp_builder_add(builder, &launch, &blocks, &diag));
    tbp_profile *profile = tbp_builder_finish(builder);
    assert_in_range(profile->store.memory.count, 1, 200);
    assert_int_equal(profile->checksum, 0x595aa0d4c8e55516);
    tbp_blocks_free(&blocks);
    tbp_profile_free(profile);
}

TEST(a_glimpse_gives_the_kernels_totals_or_nothing)
{
    size_t size;
    tbp_kernel_summaries seen, whole;
    save_sample("a.tbp", TBP_CHUNK_LAUNCHES + 5);
    const tbp_profile *profile = import("a.tbp");
    tbp_profile *names = tbp_profile_glimpse("a.tbp", &seen);
    require(names);
    assert_ok(tbp_survey_kernels(profile, tbp_choose_work_unit(profile), NULL, &whole, &diag));
    assert_int_equal(seen.count, 2);
    assert_string_equal(names->kernels.strings.items[seen.ranking[0]], "plain");
    for (size_t i = 0; i < seen.count; i++) {
        assert_int_equal(seen.items[i].launches, whole.items[i].launches);
        assert_near(seen.items[i].share, whole.items[i].share, 0);
        assert_memory_equal(seen.items[i].trend, whole.items[i].trend, sizeof seen.items[i].trend);
    }
    tbp_kernel_summaries_free(&seen);
    tbp_kernel_summaries_free(&whole);
    tbp_profile_free(names);

    char *bytes = (char *)read_text("a.tbp", &size);
    bytes[60] ^= 1;
    assert_null(tbp_profile_glimpse(write_bytes("bad.tbp", bytes, size), &seen));
    assert_fails(try_import("bad.tbp"), "checksum is wrong");
    assert_null(tbp_profile_glimpse(source_path("tests/fixtures/v1-profile.tbp"), &seen));
    assert_null(tbp_profile_glimpse("absent.tbp", &seen));
}

TEST(a_newer_version_is_refused)
{
    assert_fails(try_import(write_text("new.tbp", "\xd9\xd9\xf7\x82\x6ftbpoint-profile\x03")),
                 "version 3 is newer");
}

RUN_TESTS(CASE(a_profile_survives_its_file_byte_for_byte),
          CASE(a_file_cut_at_any_byte_gives_its_whole_chunks_and_a_warning),
          CASE(lost_launches_make_the_profile_incomplete), CASE(no_changed_byte_goes_unnoticed),
          CASE(block_counts_are_read_only_when_asked_for),
          CASE(columns_of_any_pattern_survive_packing), CASE(runs_must_fill_their_column_exactly),
          CASE(a_regular_launch_takes_few_bytes_and_keeps_its_checksum),
          CASE(a_glimpse_gives_the_kernels_totals_or_nothing), CASE(a_newer_version_is_refused))
