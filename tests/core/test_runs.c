/* Every scanner, on any number of threads, says of a trace what the line reader says. */
#include "collectors/import/import.h"
#include "core/trace/slicer.h"
#include "core/trace/tally.h"
#include "tests/support/support.h"

#include <inttypes.h>
#include <lzma.h>

#define PICK(array) (array)[next_random(seed) % TBP_COUNT_OF(array)]

enum { WARPS = 2, LINE_BY_LINE = -1 };

typedef struct {
    bool is_raw, has_line_numbers;
    int version;
    const char *columns;
} form;

static const form forms[] = {
    {false, false, 5, ""}, {false, true, 4, ""},    {false, false, 2, ""},
    {true, false, 3, ""},  {true, true, 5, "7 3 "}, {true, false, 6, "1 0 0 0 0 0 0 "},
};

static void print_addresses(FILE *file, uint32_t mask, uint64_t *seed)
{
    static const uint64_t bases[] = {0x40, 0x10000040, 0x20000100, 0x7f4c20000000,
                                     UINT64_MAX - 999};
    static const int64_t steps[] = {0, 1, 4, -4, 16, 33, 36, -128, 2048, 123456789012};
    uint64_t mode = next_random(seed) % 3, address = PICK(bases) + 4 * (next_random(seed) % 64);
    int64_t step = PICK(steps);
    fprintf(file, "4 %" PRIu64 " 0x%" PRIx64 " ", mode, address);
    for (int lane = 1; lane < (mode == 1 ? 2 : __builtin_popcount(mask)); lane++) {
        int64_t delta = mode == 1 ? step : step * ((int64_t)(next_random(seed) % 9) - 4);
        if (mode)
            fprintf(file, "%" PRId64 " ", delta);
        else
            fprintf(file, "0x%016" PRIx64 " ", address += (uint64_t)delta);
    }
}

static void print_instruction(FILE *file, uint64_t *seed)
{
    static const char *const plain[] = {"1 R1 MOV 0", "0 BAR.SYNC 0", "1 R2 REDUX 1 R2", "0 BRA 0",
                                        "2 R4 P0 HMMA.16816.F32.BF16 4 R100 R104 R108 UR12"};
    static const char *const accesses[] = {
        "1 R2 LDG.E 1 R2",  "0 STG.E.128 2 R2 R3", "1 R2 LD.E.64 1 R2", "0 ST 1 R2",
        "1 R2 LDS 1 R2",    "1 R2 LDL.U8 1 R1",    "1 R2 LDC 0",        "0 LDGSTS.E.128 1 R2",
        "0 RED.E.ADD 1 R2", "1 R2 LDG.E.8192 0"};
    static const char *const rare[] = {"0 EXIT 0 0", "0 REPLAY_START 0 0",
                                       "0 UBLKCP.S.G 1 UR4 4 0x400 0 64 0 0 2 0x7000 0x7020 0 0"};
    uint32_t masks[] = {UINT32_MAX, UINT32_MAX, 0, 1, (uint32_t)next_random(seed)};
    uint32_t mask = PICK(masks);
    uint64_t kind = next_random(seed) % 200;
    fprintf(file, "%04" PRIx64 " %08" PRIx32 " ", next_random(seed) % 0x20000, mask);
    if (kind < 60) {
        fprintf(file, "%s ", PICK(accesses));
        print_addresses(file, mask, seed);
    } else {
        fprintf(file, kind == 60 ? "%s" : "%s 0", kind == 60 ? PICK(rare) : PICK(plain));
    }
    fputs(kind % 2 ? "\n" : " 0 \n", file);
}

static void print_warp(FILE *file, form as, int block, int warp, int lines, uint64_t *seed)
{
    if (!as.is_raw)
        fprintf(file, "\nwarp = %d\ninsts = %d\n", warp, lines);
    while (lines--) {
        if (as.is_raw || as.version < 3)
            fprintf(file, "%d 0 0 %d %s", block, warp, as.columns);
        fputs(as.has_line_numbers ? "42 " : "", file);
        if (lines)
            print_instruction(file, seed);
        else
            fprintf(file, "0100 %s 0 EXIT 0 0\n", warp ? "000000ff" : "ffffffff");
    }
}

static tbp_span make_trace(form as, int blocks, int lines, uint64_t *seed)
{
    tbp_span text;
    FILE *file = open_memstream(&text.data, &text.size);
    require(file);
    fprintf(file,
            "-kernel name = k\n-grid dim = (%d,1,1)\n-block dim = (40,1,1)\n"
            "-shmem base_addr = 0x10000000\n-local mem base_addr = 0x20000000\n"
            "-accelsim tracer version = %d\n-enable lineinfo = %d\n#format\n",
            blocks, as.version, as.has_line_numbers);
    for (int block = 0; block < blocks; block++) {
        if (!as.is_raw)
            fprintf(file, "#BEGIN_TB\nthread block = %d,0,0\n", block);
        for (int warp = 0; warp < WARPS; warp++)
            print_warp(file, as, as.is_raw ? block * 7 % blocks : block, warp, lines, seed);
        fputs(as.is_raw ? "" : "#END_TB\n", file);
    }
    fclose(file);
    return text;
}

/* All that the tally holds, or else the error. */
static const char *outcome(const char *path, int simd, unsigned threads)
{
    tbp_tally tally;
    diag.threads = threads;
    tbp_trace *trace = tbp_trace_open(path, &diag);
    if (trace && simd == LINE_BY_LINE)
        tbp_trace_scan_line_by_line(trace);
    else if (trace)
        tbp_trace_scan_with(trace, simd);
    bool ok = trace && tbp_trace_tally(trace, &tally, &diag);
    bool suits = ok && tbp_trace_suits_simulator(trace);
    tbp_trace_close(trace);
    if (!ok)
        return text_of("error: %s", diag.error);
    uint64_t sum = 0;
    for (int column = 0; column < TBP_BLOCK_COLUMN_COUNT; column++)
        sum = lzma_crc64((uint8_t *)tally.blocks.columns[column], 8 * tally.blocks.count, sum);
    const char *found =
        text_of("counts %" PRIx64 ", footprint %" PRIu64 ", \"%s\", %d %d %d, %" PRIu64 " %" PRIu64
                ", loops %s",
                sum, tally.footprint, tally.flaw, tally.is_incomplete, tally.quirks.has_spin_loops,
                suits, tally.quirks.false_exits, tally.quirks.async_lanes, tally.loops);
    tbp_tally_free(&tally);
    return found;
}

/* Gives whether the trace is sound. */
static bool compare_scanners(const char *path, unsigned threads)
{
    const char *expected = outcome(path, LINE_BY_LINE, 1);
    assert_string_equal(outcome(path, TBP_SIMD_PORTABLE, 1), expected);
    assert_string_equal(outcome(path, tbp_best_simd(), threads), expected);
    return strncmp(expected, "error", strlen("error")) != 0;
}

TEST(vectors_find_what_a_loop_finds)
{
    char text[256 + TBP_SIMD_BYTES];
    for (size_t i = 0; i < sizeof text; i++)
        text[i] = (char)(i * 37);
    for (unsigned low = 0; low < 256; low += 5)
        for (size_t at = 0; at < 256; at += 61) {
            unsigned char high = (unsigned char)TBP_MIN(low + at % 100, 255);
            uint64_t expected = 0;
            for (size_t i = 0; i < TBP_SIMD_BYTES; i++) {
                unsigned char character = (unsigned char)text[at + i];
                expected |= (uint64_t)(character >= low && character <= high) << i;
            }
            assert_int_equal(tbp_within(TBP_SIMD_PORTABLE, text + at, low, high), expected);
            assert_int_equal(tbp_within(tbp_best_simd(), text + at, low, high), expected);
        }
}

TEST(long_traces_and_their_late_errors_are_the_same_in_pieces)
{
    uint64_t seed = 1;
    for (size_t i = 0; i < TBP_COUNT_OF(forms); i++) {
        tbp_span text = make_trace(forms[i], 50, 70, &seed);
        assert_true(compare_scanners(write_bytes("t.traceg", text.data, text.size), 3));
        strstr(text.data + text.size * 3 / 4, " MOV ")[5] = '?';
        assert_false(compare_scanners(write_bytes("t.traceg", text.data, text.size), 5));
        free(text.data);
    }
}

TEST(damaged_lines_mean_the_same_to_every_scanner)
{
    static const char characters[] = {' ', ' ', '\n', '\r', '\t', '\0', '0', '9',   '1',
                                      'f', 'F', 'x',  '-',  '.',  '#',  'L', '\xe9'};
    uint64_t state_of_seed = 2, *seed = &state_of_seed;
    int rounds = 1200, sound = 0;
    for (int round = 0; round < rounds; round++) {
        tbp_span text = make_trace(forms[round % TBP_COUNT_OF(forms)], 1, 5, seed);
        size_t body = (size_t)(strstr(text.data, "#format") - text.data);
        size_t at = body + next_random(seed) % (text.size - body);
        size_t run = round % 5 ? 1 : next_random(seed) % 70;
        memset(text.data + at, PICK(characters), TBP_MIN(run, text.size - at));
        sound += compare_scanners(write_bytes("t.traceg", text.data, text.size), 1);
        free(text.data);
    }
    assert_in_range(sound, rounds / 10, rounds * 9 / 10);
}

TEST(public_traces_are_the_same_to_every_scanner)
{
    static const char *const files[] = {
        "vecadd98-v1.2-sm75/kernel-1.traceg.xz", "matmul1-v4-sm61/kernel-1.traceg",
        "bfs-v3-sm80/kernel-7.traceg.xz", "btree-v5-sm90/kernel-1-ctx_0x5607b0e17740.traceg.xz",
        "raw-vecadd98-v5-lineinfo-sm75/kernel-1-ctx_0x1868c30.trace.xz"};
    for (size_t i = 0; i < TBP_COUNT_OF(files); i++)
        assert_true(compare_scanners(shared_path(text_of("data/traces/%s", files[i])), 4));
}

TEST(a_program_is_the_same_on_any_number_of_threads)
{
    uint64_t seed = 3;
    const char *list = "";
    for (int launch = 0; launch < 30; launch++) {
        tbp_span text = make_trace(forms[0], launch == 4 ? 120 : 2, 20, &seed);
        write_bytes(text_of("kernel-%d.traceg", launch), text.data,
                    launch % 10 == 7 ? text.size / 2 : text.size);
        list = text_of("%skernel-%d.traceg\n", list, launch);
        free(text.data);
    }
    write_text("kernelslist.g", list);
    const char *first = NULL;
    for (diag.threads = 1; diag.threads < 8; diag.threads += 3) {
        warnings[0] = '\0';
        assert_fails(try_import("."), "kernel-7.traceg");
        tbp_profile *profile = tbp_import(".", &(tbp_import_options){.partial = true}, &diag);
        assert_ok(profile);
        assert_int_equal(profile->launch_count, 27);
        const char *all = text_of("%" PRIx64 " %s", profile->checksum, warnings);
        assert_string_equal(all, first = first ? first : all);
        tbp_profile_free(profile);
    }
}

static const char *slice_of(const char *path, const tbp_range *blocks, size_t count)
{
    tbp_slicer *slicer = tbp_slicer_new(path, &(tbp_cut_order){blocks, count, ".", 0}, &diag);
    if (!slicer)
        return text_of("error: %s", diag.error);
    FILE *file = fopen("slice", "w");
    require(file);
    assert_ok(tbp_write_slice(file, &(tbp_stamped_slice){slicer, "stamp"}, &diag));
    fclose(file);
    const char *text = text_of("%s\n%s", tbp_slicer_flaw(slicer), read_text("slice", NULL));
    tbp_slicer_free(slicer);
    return text;
}

TEST(a_slice_is_its_blocks_whatever_is_passed_over)
{
    const tbp_range blocks[] = {{40, 41}, {2, 2}};
    tbp_span text = make_trace(forms[0], 50, 70, &(uint64_t){4});
    const char *chosen = strstr(text.data, "thread block = 41,");
    diag.threads = 3;
    const char *slice = slice_of(write_bytes("t", text.data, text.size - 1), blocks, 2);
    assert_contains(slice, "-grid dim = (3,1,1)");
    const char *first = strstr(chosen, "insts ="), *next = strstr(first, "\n\nwarp");
    assert_contains(slice,
                    text_of("thread block = 41,0,0\n\nwarp = 0\n%.*s", (int)(next - first), first));

    strstr(strstr(text.data, "thread block = 20,"), " MOV ")[5] = '?';
    assert_string_equal(slice_of(write_bytes("t", text.data, text.size), blocks, 2), slice);
    strstr(strstr(text.data, "thread block = 20,"), " MOV ?")[5] = '0';
    strstr(chosen, " MOV ")[5] = '?';
    write_bytes("t", text.data, text.size);
    assert_string_equal(slice_of("t", blocks, 2), outcome("t", LINE_BY_LINE, 1));
    free(text.data);
}

TEST(a_footprint_does_not_depend_on_order_even_at_its_limit)
{
    enum { EXACT_PAGES = 1 << 18 };
    tbp_footprint footprint = {0};
    assert_ok(tbp_footprint_add(&footprint, (tbp_range){1, EXACT_PAGES * 64 - 1}, &diag));
    assert_ok(tbp_footprint_add(&footprint, (tbp_range){0, 0}, &diag));
    assert_int_equal(footprint.halvings, 0);
    assert_int_equal(tbp_footprint_sectors(&footprint), EXACT_PAGES * 64);
    tbp_footprint_free(&footprint);
}

TEST(a_lane_that_is_active_after_its_whole_block_has_exited_is_a_flaw)
{
    tbp_profile *profile = import(
        write_text("t", "-kernel name = k\n-grid dim = (1,1,1)\n-block dim = (32,1,1)\n#format\n"
                        "0 0 0 0 0000 ffffffff 0 EXIT 0 0\n0 0 0 0 0010 00000000 0 NOP 0 0\n"
                        "0 0 0 0 0020 00000001 0 NOP 0 0\n"));
    assert_int_equal(tbp_total(profile, TBP_WARP_INSTS), 3);
    assert_contains(tbp_text(profile, 0, TBP_REMARK), "active after its last EXIT");
    assert_contains(slice_of("t", NULL, 0), "warp 0 of block 0 has a lane that is active");
}

RUN_TESTS(CASE(vectors_find_what_a_loop_finds),
          CASE(long_traces_and_their_late_errors_are_the_same_in_pieces),
          CASE(damaged_lines_mean_the_same_to_every_scanner),
          CASE(public_traces_are_the_same_to_every_scanner),
          CASE(a_program_is_the_same_on_any_number_of_threads),
          CASE(a_slice_is_its_blocks_whatever_is_passed_over),
          CASE(a_footprint_does_not_depend_on_order_even_at_its_limit),
          CASE(a_lane_that_is_active_after_its_whole_block_has_exited_is_a_flaw))
