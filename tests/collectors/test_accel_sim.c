/* What the public traces lack, written out here. */
#include "collectors/import/import.h"
#include "core/trace/footprint.h"
#include "core/trace/instruction.h"
#include "tests/support/support.h"

#include <unistd.h>
#include <zstd.h>

#define MOV "0000 ffffffff 1 R1 MOV 0 0 \n"
#define LOAD "0010 ffffffff 1 R2 LDG.E 1 R2 4 1 0x1000 4 \n"
#define EXIT "0020 ffffffff 0 EXIT 0 0 \n"

static const char *header(int blocks, int threads, const char *version)
{
    return text_of("-kernel name = k\n-kernel id = 1\n-grid dim = (%d,1,1)\n"
                   "-block dim = (%d,1,1)\n-shmem = 64\n-nregs = 8\n-binary version = 80\n"
                   "-cuda stream id = 94000000000000\n-shmem base_addr = 0x10000000\n"
                   "-local mem base_addr = 0x20000000\n-accelsim tracer version = %s\n\n"
                   "#traces format = whatever\n\n",
                   blocks, threads, version);
}

static const char *block(int id, const char *lines)
{
    int count = 0;
    for (const char *at = lines; *at; at++)
        count += *at == '\n';
    return text_of("#BEGIN_TB\n\nthread block = %d,0,0\n\nwarp = 0\ninsts = %d\n%s\n#END_TB\n", id,
                   count, lines);
}

static const char *one_warp(const char *path, const char *lines)
{
    return write_text(path, text_of("%s%s", header(1, 32, "5"), block(0, lines)));
}

TEST(sectors_follow_the_opcode_and_the_address_mode)
{
    static const struct {
        const char *line;
        uint64_t sectors;
    } cases[] = {
        {"00000007 1 R2 LDG.E 1 R2 4 0 0x1000 0x2000 0x1004 0", 2},
        {"ffffffff 1 R2 LDG.E.128 1 R2 16 1 0x1010 16 0", 17},
        {"ffffffff 1 R2 LDG.E.64 1 R2 4 1 0x101c 0 0", 2},
        {"ffffffff 1 R2 LDG.E.U8 1 R2 1 1 0x101f -1 0", 1},
        {"ffffffff 0 STG.E 2 R2 R3 4 1 0x9000 -128 0", 32},
        {"0000000d 0 STL 2 R2 R3 4 2 0x1040 -64 68 77", 2},
        {"80000000 1 R2 ATOMG.E.ADD 1 R2 4 2 0x1040 4096", 1},
        {"00000003 0 RED.E.ADD 1 R2 4 1 0x1000 32 0", 2},
        {"00000003 0 REDG.E.ADD 1 R2 4 1 0x1000 32 0", 2},
        {"00000003 1 R2 REDUX 1 R2 0 0", 0},
        {"00000000 1 R2 LDG.E 1 R2 4 1 0x0 0 0", 0},
        {"ffffffff 1 R2 LDS 1 R2 4 1 0x10000000 4 0", 0},
        {"ffffffff 1 R2 LDC 1 R2 4 1 0x100 4 0", 0},
        {"ffffffff 1 R2 LD.E 1 R2 4 1 0x10000040 4 0", 0},
        {"ffffffff 1 R2 LD.E 1 R2 4 1 0x20000040 0 0", 1},
        {"ffffffff 0 ST.E 1 R2 4 1 0x30000000 4 0", 4},
        {"ffffffff 1 R2 LDG.E 1 UR4 4 1 0x1000 4 0 0 Val 1 deadbeef 1 0", 4},
        {"ffffffff 1 R2 HGMMA.64x8x16.F32 1 UR4 1 0 0 0 NoVal", 0},
        {"00000001 0 UTMALDG.2D 1 UR4 4 0x400 1 0x3 4096 0 1 0x7000 2 32 0 0 NoVal", 128},
        {"00000001 0 UBLKCP.S.G 1 UR4 4 0x400 0 64 0 0 2 0x7000 0x7020 0 0 NoVal", 2},
    };
    for (size_t i = 0; i < TBP_COUNT_OF(cases); i++) {
        tbp_profile *profile = import(one_warp("t", text_of("0000 %s\n", cases[i].line)));
        if (tbp_total(profile, TBP_MEM_REQUESTS) != cases[i].sectors)
            fail_msg("%s: %d sectors", cases[i].line, (int)tbp_total(profile, TBP_MEM_REQUESTS));
        assert_int_equal(tbp_total(profile, TBP_MEM_INSTS), cases[i].sectors > 0);
    }
}

static uint64_t sectors_one_by_one(const tbp_instruction *access)
{
    bool touched[1024] = {0};
    uint64_t count = 0;
    for (unsigned lane = 0; lane < access->lanes; lane++)
        for (uint64_t byte = 0; byte < access->width; byte++) {
            bool *sector = &touched[(tbp_lane_address(access, lane) + byte) / TBP_SECTOR_BYTES];
            count += !*sector;
            *sector = true;
        }
    return count;
}

TEST(sector_arithmetic_equals_counting_bytes)
{
    uint64_t seed = 1;
    for (int round = 0; round < 20000; round++) {
        tbp_instruction access = {.is_strided = round % 2};
        access.lanes = 1 + next_random(&seed) % TBP_WARP_LANES;
        access.width = 1U << next_random(&seed) % 6;
        access.stride = next_random(&seed) % 161 - 80;
        for (unsigned lane = 0; lane < access.lanes; lane++)
            access.addresses[lane] = 8192 + next_random(&seed) % 1024;
        tbp_range runs[TBP_WARP_LANES];
        uint64_t sectors = 0;
        for (size_t i = tbp_instruction_sectors(&access, runs); i--;)
            sectors += tbp_range_size(runs[i]);
        assert_int_equal(sectors, sectors_one_by_one(&access));
    }
}

TEST(a_large_footprint_is_estimated_in_bounded_memory)
{
    tbp_footprint footprint = {0};
    for (int pass = 0; pass < 2; pass++)
        assert_ok(tbp_footprint_add(&footprint, (tbp_range){5, 100000004}, &diag));
    assert_near((double)tbp_footprint_sectors(&footprint), 1e8, 1e6);
    assert_true(footprint.slot_count * sizeof *footprint.slots <= 8 << 20);
    tbp_footprint_free(&footprint);
}

TEST(the_header_and_barriers_reach_the_profile)
{
    tbp_profile *profile =
        import(one_warp("kernel-1.traceg", MOV "0010 ffffffff 0 BAR.SYNC 0 0\n"
                                               "0010 00000000 0 BAR.SYNC 0 0\n" EXIT));
    assert_int_equal(tbp_total(profile, TBP_BARRIERS), 1);
    assert_int_equal(tbp_total(profile, TBP_THREAD_INSTS), 96);
    assert_int_equal(tbp_value(profile, 0, TBP_ARCH), 80);
    assert_int_equal(tbp_value(profile, 0, TBP_SMEM), 64);
    assert_int_equal(tbp_value(profile, 0, TBP_STREAM), 94000000000000);
    assert_contains(profile->source, "/kernel-1.traceg");
    assert_string_equal(warnings, "");
}

TEST(raw_traces_equal_grouped_ones_whatever_their_columns)
{
    static const char *const extras[] = {"", "7 3 ", "0 0 0 0 0 0 0 ", "0 0 0 0 0 0 0 7 3 "};
    static const char shared[] = "0010 ffffffff 0 LDGSTS.E 1 R2 4 1 0x10000000 64\n";
    static const char global[] = "0010 ffffffff 0 LDGSTS.E 1 R2 4 1 0x5000 4\n";
    const char *lines = text_of("%s%s", global, EXIT);
    const char *grouped = text_of("%s%s%s", header(2, 32, "5"), block(0, lines), block(1, lines));
    uint64_t expected = import(write_text("grouped", grouped))->checksum;
    for (size_t i = 0; i < TBP_COUNT_OF(extras); i++) {
        const char *raw = header(2, 32, "5"), *order[] = {shared, global, EXIT};
        for (int line = 0; line < 6; line++)
            raw = text_of("%s%d 0 0 0 %s%s", raw, 1 - line % 2, extras[i], order[line / 2]);
        assert_int_equal(import(write_text("raw", raw))->checksum, expected);
    }
    assert_string_equal(warnings, "");
}

static void put(tbp_bytes *file, uint64_t value, size_t size)
{
    for (unsigned char byte; size--; value >>= 8) {
        byte = value & 0xff;
        assert_ok(tbp_bytes_append(file, &byte, 1, &diag));
    }
}

static void put_frame(tbp_bytes *file, const char *lines, const char *dictionary)
{
    char frame[256];
    ZSTD_CCtx *packer = ZSTD_createCCtx();
    size_t size = ZSTD_compress_usingDict(packer, frame, sizeof frame, lines, strlen(lines) - 1,
                                          dictionary, strlen(dictionary), 3);
    ZSTD_freeCCtx(packer);
    require(!ZSTD_isError(size));
    put(file, size, 4);
    assert_ok(tbp_bytes_append(file, frame, size, &diag));
}

/* Two blocks of one warp, whose three lines lie in two frames. */
static tbp_bytes make_tracez(const char *dictionary)
{
    tbp_bytes file = {0};
    const char *text = header(2, 32, "5");
    uint64_t offsets[2];
    assert_ok(tbp_bytes_append(&file, text, strlen(text) + 1, &diag));
    put(&file, strlen(dictionary), 4), put(&file, 2, 4);
    assert_ok(tbp_bytes_append(&file, dictionary, strlen(dictionary), &diag));
    for (int id = 0; id < 2; id++) {
        offsets[id] = file.count;
        put(&file, 3, 4), put(&file, 2, 4);
        put_frame(&file, MOV LOAD, dictionary), put_frame(&file, EXIT, dictionary);
    }
    uint64_t index = file.count;
    put(&file, 2, 4);
    for (int id = 0; id < 2; id++) {
        for (int field = 0; field < 11; field++)
            put(&file, field == 0 ? id : field == 10, 4);
        put(&file, 3, 4), put(&file, 2, 4), put(&file, offsets[id], 8);
        put(&file, 2, 4), put(&file, 1, 4);
    }
    put(&file, index, 8);
    return file;
}

TEST(tracez_equals_text_and_damage_is_refused)
{
    const char *text =
        text_of("%s%s%s", header(2, 32, "5"), block(0, MOV LOAD EXIT), block(1, MOV LOAD EXIT));
    uint64_t expected = import(write_text("text", text))->checksum;
    for (int with_dictionary = 0; with_dictionary < 2; with_dictionary++) {
        tbp_bytes file = make_tracez(with_dictionary ? LOAD MOV : "");
        assert_int_equal(import(write_bytes("z", file.items, file.count))->checksum, expected);
        for (size_t size = 0; size < file.count; size += 3)
            assert_null(try_import(write_bytes("z", file.items, size)));
        /* Frames carry no checksum, so a change may go unseen; but none may crash the reader. */
        for (size_t at = strlen(header(2, 32, "5")); at < file.count; at++) {
            file.items[at] ^= 0x85;
            if (!try_import(write_bytes("z", file.items, file.count)))
                assert_contains(diag.error, "z:");
            file.items[at] ^= 0x85;
        }
        free(file.items);
    }
}

TEST(lists_as_people_save_them_equal_the_clean_one)
{
    static const char *const variants[] = {
        "\xef\xbb\xbfMemcpyHtoD,0x10,64\r\nkernel-2.traceg\r\n\r\nkernel-1.traceg",
        "# second first\n\n  kernel-2.traceg \nMemcpyDtoH,0x10,64\nkernel-1.traceg.xz\n",
        "./kernel-2.traceg\n#kernel-2.traceg\nkernel-1.traceg\n",
    };
    one_warp("a/kernel-1.traceg", MOV EXIT);
    one_warp("a/kernel-2.traceg", LOAD EXIT);
    write_text("a/kernelslist.g", "kernel-2.traceg\nkernel-1.traceg\n");
    tbp_profile *clean = import("a");
    assert_string_equal(tbp_text(clean, 0, TBP_FILE), "kernel-2.traceg");
    assert_contains(clean->source, "/a/kernelslist.g");
    for (size_t i = 0; i < TBP_COUNT_OF(variants); i++)
        assert_int_equal(import(write_text("a/list", variants[i]))->checksum, clean->checksum);
    assert_contains(warnings, "the simulator would skip them");

    write_text("stored", "kernel-1.traceg\n");
    require(symlink("../stored", "a/link") == 0);
    assert_contains(import("a/link")->source, "/a/link");
}

TEST(a_trace_saved_on_windows_equals_the_clean_one)
{
    const char *clean = read_text(one_warp("clean", MOV LOAD EXIT), NULL), *saved = "\xef\xbb\xbf";
    for (const char *at = clean; at[1]; at++)
        saved = *at == '\n' ? text_of("%s\r\n", saved) : text_of("%s%c", saved, *at);
    assert_int_equal(import(write_text("saved", saved))->checksum, import("clean")->checksum);
}

TEST(each_context_is_read_once)
{
    one_warp("a/kernel-1-ctx_0xb.traceg", MOV EXIT);
    one_warp("a/kernel-1-ctx_0xa.traceg", MOV EXIT);
    write_text("a/kernel-1-ctx_0xc.trace", text_of("%s0 0 0 0 " EXIT, header(1, 32, "5")));
    write_text("a/kernelslist.g", "kernel-1-ctx_0xb.traceg\n");
    write_text("a/kernelslist_ctx_0xb", "kernel-1-ctx_0xb.trace\n");
    write_text("a/kernelslist_ctx_0xa.g", "kernel-1-ctx_0xa.traceg\n");
    write_text("a/kernelslist_ctx_0xa", "kernel-1-ctx_0xa.trace\n");
    write_text("a/kernelslist_ctx_0xc", "kernel-1-ctx_0xc.trace\n");
    write_text("a/kernelslist_ctx_0xd", "MemcpyHtoD,0x10,64\n");
    tbp_profile *profile = import("a");
    assert_int_equal(profile->launch_count, 3);
    assert_string_equal(tbp_text(profile, 1, TBP_FILE), "kernel-1-ctx_0xa.traceg");
    assert_contains(warnings, "3 CUDA contexts");
}

TEST(a_gap_in_the_launch_ids_is_warned_of)
{
    for (int id = 1; id <= 4; id++)
        write_text(text_of("kernel-%d.traceg", id),
                   text_of("-kernel name = k\n-kernel id = %d\n%s%s", id,
                           strstr(header(1, 32, "5"), "-grid dim"), block(0, EXIT)));
    import(write_text("whole.g", "kernel-1.traceg\nkernel-2.traceg\n"));
    assert_string_equal(warnings, "");
    import(write_text("gap.g", "kernel-1.traceg\nkernel-2.traceg\nkernel-4.traceg\n"));
    assert_contains(warnings, "covers only what was traced (1 in all; first kernel-4.traceg)");
}

TEST(an_empty_trace_after_a_sound_one_is_no_free_launch)
{
    one_warp("kernel-1.traceg", MOV EXIT);
    write_text("kernel-2.traceg", "");
    write_text("kernelslist.g", "kernel-1.traceg\nkernel-2.traceg\n");
    assert_fails(try_import("."), "kernel-2.traceg: the trace is empty");
}

TEST(broken_traces_are_named_with_the_place)
{
    const char *one = header(1, 32, "5"), *good = block(0, MOV EXIT);
    const char *cases[][2] = {
        {"", "kernel-1.traceg: the trace is empty"},
        {one, "ends before its first instruction"},
        {text_of("%s%.60s", one, good), "kernel-1.traceg:21: the trace is cut off in block 0"},
        {text_of("%s%s", header(2, 32, "5"), good), "cut off after 1 of its 2 blocks"},
        {text_of("%s%s%s", one, good, good), "more blocks than the grid's 1"},
        {text_of("%s%s", header(0, 32, "5"), good), "\"-grid dim\""},
        {text_of("%s%s", header(1, 32, "7"), good), "tracer version 7"},
        {text_of("%s%s", header(1, 32, "new"), good), ":11: cannot read the value"},
        {text_of("%s#BEGIN_TB\nwarp = 0\ninsts = 2\n" MOV "#END_TB\n", one), "lacks 1 of"},
        {text_of("%s#BEGIN_TB\nwarp = 0\ninsts = 1\n" MOV MOV "#END_TB\n", one), "too low"},
        {text_of("%s#BEGIN_TB\nwarp = 1\ninsts = 1\n" MOV "#END_TB\n", one), "no warp 1"},
        {text_of("%s%s", one, block(0, "0000 ffffffff 9 R1 MOV\n")), "destination registers"},
        {text_of("%s%s", one, block(0, "0000 00000007 0 STG 0 4 2 0x10 4\n")), "addresses"},
        {text_of("%s5 0 0 0 " MOV, one), "no such block"},
        {text_of("%s0 0 0 0 0000 ffffffff 0 STG 0 4 1 0x10 1", one), "cut off"},
    };
    write_text("kernelslist.g", "kernel-1.traceg\n");
    for (size_t i = 0; i < TBP_COUNT_OF(cases); i++) {
        write_text("kernel-1.traceg", cases[i][0]);
        assert_fails(try_import("."), cases[i][1]);
    }
}

TEST(an_absent_block_keeps_the_others_in_place)
{
    tbp_blocks blocks;
    tbp_profile *profile = import(write_text(
        "t", text_of("%s%s%s", header(3, 32, "5"), block(0, EXIT), block(2, MOV LOAD EXIT))));
    assert_true(profile->incomplete && tbp_has_flag(profile, 0, TBP_FLAG_UNSIMULABLE));
    assert_string_equal(tbp_text(profile, 0, TBP_REMARK), "block 1 is absent");
    assert_ok(tbp_load_blocks(profile, 0, &blocks, &diag));
    assert_memory_equal(blocks.columns[TBP_BLOCK_WARP_INSTS], ((uint64_t[]){1, 0, 3}), 24);
    tbp_blocks_free(&blocks);
}

TEST(a_raw_trace_that_stops_between_lines_is_incomplete)
{
    assert_true(import(write_text("t", text_of("%s0 0 0 0 " MOV, header(1, 32, "5"))))->incomplete);
    assert_contains(warnings, "a warp never exits");
}

static bool cancel(void *listener, const char *stage, uint64_t done, uint64_t total)
{
    (void)listener, (void)stage;
    assert_true(total > 0 && done <= total);
    return false;
}

TEST(cancelling_is_not_taken_for_damage)
{
    one_warp("kernel-1.traceg", MOV EXIT);
    write_text("kernelslist.g", "kernel-1.traceg\n");
    diag.progress = cancel;
    assert_fails(tbp_import(".", &(tbp_import_options){.partial = true}, &diag), "cancelled");
}

RUN_TESTS(CASE(sectors_follow_the_opcode_and_the_address_mode),
          CASE(sector_arithmetic_equals_counting_bytes),
          CASE(a_large_footprint_is_estimated_in_bounded_memory),
          CASE(the_header_and_barriers_reach_the_profile),
          CASE(raw_traces_equal_grouped_ones_whatever_their_columns),
          CASE(tracez_equals_text_and_damage_is_refused),
          CASE(lists_as_people_save_them_equal_the_clean_one),
          CASE(a_trace_saved_on_windows_equals_the_clean_one), CASE(each_context_is_read_once),
          CASE(a_gap_in_the_launch_ids_is_warned_of),
          CASE(an_empty_trace_after_a_sound_one_is_no_free_launch),
          CASE(broken_traces_are_named_with_the_place),
          CASE(an_absent_block_keeps_the_others_in_place),
          CASE(a_raw_trace_that_stops_between_lines_is_incomplete),
          CASE(cancelling_is_not_taken_for_damage))
