#include "core/io/csv.h"
#include "core/io/encoding.h"
#include "core/io/output.h"
#include "core/io/path.h"
#include "core/profile/names.h"
#include "tests/support/support.h"

#include <glob.h>
#include <lzma.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

enum { PACKED_MAX = 256 };

static const char greeting[] = "one line\nand another\n";

static size_t pack(int format, unsigned char *packed)
{
    size_t size = 0;
    if (format == 0)
        return ZSTD_compress(packed, PACKED_MAX, greeting, strlen(greeting), 1);
    if (format == 1) {
        require(lzma_easy_buffer_encode(0, LZMA_CHECK_CRC64, NULL, (const uint8_t *)greeting,
                                        strlen(greeting), packed, &size, PACKED_MAX) == LZMA_OK);
        return size;
    }
    z_stream z = {.next_in = (Bytef *)greeting,
                  .avail_in = (uInt)strlen(greeting),
                  .next_out = packed,
                  .avail_out = PACKED_MAX};
    require(deflateInit2(&z, 1, Z_DEFLATED, 16 + MAX_WBITS, 8, Z_DEFAULT_STRATEGY) == Z_OK);
    require(deflate(&z, Z_FINISH) == Z_STREAM_END);
    deflateEnd(&z);
    return z.total_out;
}

static bool can_be_read(const char *path)
{
    tbp_bytes bytes = {0};
    tbp_stream *stream = tbp_stream_open(path, &diag);
    bool ok = stream && tbp_stream_read_all(stream, SIZE_MAX, &bytes, &diag);
    tbp_stream_close(stream);
    free(bytes.items);
    return ok;
}

TEST(compressed_files_are_read_joined_and_refused_when_cut)
{
    for (int format = 0; format < 3; format++) {
        unsigned char packed[2 * PACKED_MAX];
        size_t size = pack(format, packed);
        memcpy(packed + size, packed, size);
        assert_string_equal(read_text(write_bytes("f", packed, 2 * size), NULL),
                            text_of("%s%s", greeting, greeting));
        for (size_t cut = 6; cut < size; cut++)
            assert_fails(can_be_read(write_bytes("f", packed, cut)), "cut off");
        packed[size - 6] ^= 1;
        if (format) /* zstd has no checksum by default */
            assert_fails(can_be_read(write_bytes("f", packed, size)), "damaged");
    }
}

static double measure_in(const char *table)
{
    tbp_stream *stream = tbp_stream_open(write_text("t", table), &diag);
    tbp_csv *csv = stream ? tbp_csv_open(stream, NULL, &diag) : NULL;
    assert_ok(csv && tbp_csv_next(csv, &diag) == TBP_READ_OK);
    double value = tbp_parse_measure(tbp_csv_text(csv, 0), tbp_csv_notation(csv));
    tbp_csv_close(csv);
    tbp_stream_close(stream);
    return value;
}

TEST(a_number_means_the_same_in_any_table_and_option)
{
    double value;
    assert_near(measure_in("a,b\n1.500,2\n"), 1.5, 0);
    assert_near(measure_in("a title\n\na\tb\n1.500\t2\n"), 1.5, 0);
    assert_near(measure_in("a\tb\n1.500\t2,5\n"), 1500, 0);
    assert_near(measure_in("a;b\n1.500;2\n"), 1500, 0);
    assert_near(measure_in("a;b\n1.500;2.5\n"), 1.5, 0);
    require(tbp_parse_real("1.500", &value) && value == 1.5);
    require(tbp_parse_real("1,000", &value) && value == 1000);
    require(tbp_parse_real("-0,25", &value) && value == -0.25);
    require(!tbp_parse_real("5%", &value) && !tbp_parse_real("nan", &value));
}

TEST(windows_text_and_utf8_give_the_same_characters)
{
    static const char *const texts[][2] = {{"caf\xe9 \x93x\x94 \x96 5 \x80", "café “x” – 5 €"},
                                           {"(\xb5s)", "(µs)"},
                                           {"naïve 漢字", "naïve 漢字"},
                                           {"\x01é", "\x01é"},
                                           {"a\x81z", "a?z"},
                                           {"", ""}};
    for (size_t i = 0; i < TBP_COUNT_OF(texts); i++) {
        char *converted = tbp_to_utf8(texts[i][0], &diag);
        assert_ok(converted);
        assert_string_equal(converted, texts[i][1]);
        free(converted);
    }
}

static bool write_and_fail(FILE *file, const void *text, tbp_diag *report)
{
    fputs(text, file);
    return strcmp(text, "bad") != 0 || tbp_fail(report, "it went wrong");
}

TEST(a_failed_write_leaves_the_old_file_and_nothing_else)
{
    glob_t found;
    assert_fails(tbp_write_file(write_text("f", "old"), write_and_fail, "bad", &diag),
                 "went wrong");
    assert_string_equal(read_text("f", NULL), "old");
    require(glob("*", 0, NULL, &found) == 0);
    assert_int_equal(found.gl_pathc, 1);
    globfree(&found);
    assert_fails(tbp_write_file("/dev/full", write_and_fail, "new", &diag), "No space");
}

TEST(writing_follows_a_link_and_keeps_the_mode)
{
    struct stat status;
    require(chmod(write_text("f", "old"), 0600) == 0 && symlink("f", "link") == 0);
    assert_ok(tbp_write_file("link", write_and_fail, "new", &diag));
    assert_string_equal(read_text("f", NULL), "new");
    require(stat("f", &status) == 0);
    assert_int_equal(status.st_mode & ACCESSPERMS, 0600);
}

static void assert_owned(char *text, const char *expected)
{
    assert_ok(text);
    assert_string_equal(text, expected);
    free(text);
}

TEST(relative_paths_go_by_whole_names)
{
    write_text("ab/c/f", "");
    write_text("a/f", "");
    assert_owned(tbp_path_relative("ab/c", "a/f", &diag), "../../a/f");
    assert_owned(tbp_path_relative("ab", "ab/c/f", &diag), "c/f");
    assert_owned(tbp_path_relative("ab/c", "ab", &diag), "..");
    assert_owned(tbp_path_relative("a", "a", &diag), ".");
}

TEST(names_are_shortened_to_what_tells_them_apart)
{
    static const char *const cases[][2] = {
        {"_Z6vecAddPdS_S_i", "vecAdd"},
        {"_ZN2at6native6reduceILi512EfEEvT0_", "reduce<512, float>"},
        {"void at::(anonymous namespace)::fill<c10::Half>(int)", "fill<Half>"},
        {"void at::<unnamed>::w(int)", "w"},
        {"f", "f"},
        {"_ZN3hip3mulI4halfTnPFT_RKS2_EXadL_Z4siluEEEEvPS2_", "mul<...>"},
        {"_ZN99shortI", "_ZN99shortI"},
        {"_Zbroken", "_Zbroken"},
        {"(odd)", "(odd)"},
        {"std::enable_if<(((8)>(0)))&&a::convert<b::Half>::exists, void>::type a::norm<b::Half, 8>("
         "b::Half*, long)",
         "norm<Half, 8>"},
        {"std::enable_if_t<(4 < 8), void> (anonymous namespace)::fill<4>(int*)", "fill<4>"},
        {"decltype (f(1)) scan<int>(int*)", "scan<int>"},
        {"void pick<(1 > 0), (2 < 3)>(float*)", "pick<(1 > 0), (2 < 3)>"},
        {"reduce<float>(float const*) const", "reduce<float>"},
        {"first pass of sort", "first pass of sort"},
    };
    for (size_t i = 0; i < TBP_COUNT_OF(cases); i++)
        assert_owned(tbp_short_name(cases[i][0], &diag), cases[i][1]);
}

TEST(text_cannot_become_a_formula_or_a_terminal_command)
{
    static const char *const cases[][2] = {{"=1+1", "'=1+1"},
                                           {" @x", "\"' @x\""},
                                           {"a,\"b\"", "\"a,\"\"b\"\"\""},
                                           {"\x1b[2J\xc2\x9b", "?[2J?"}};
    for (size_t i = 0; i < TBP_COUNT_OF(cases); i++) {
        char *written;
        size_t size;
        FILE *file = open_memstream(&written, &size);
        tbp_csv_write_text(file, cases[i][0]);
        fclose(file);
        assert_owned(written, cases[i][1]);
    }
}

RUN_TESTS(CASE(windows_text_and_utf8_give_the_same_characters),
          CASE(a_number_means_the_same_in_any_table_and_option),
          CASE(compressed_files_are_read_joined_and_refused_when_cut),
          CASE(a_failed_write_leaves_the_old_file_and_nothing_else),
          CASE(writing_follows_a_link_and_keeps_the_mode), CASE(relative_paths_go_by_whole_names),
          CASE(names_are_shortened_to_what_tells_them_apart),
          CASE(text_cannot_become_a_formula_or_a_terminal_command))
