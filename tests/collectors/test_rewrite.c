/* That twins assemble, and which kernels get none. test_record.sh checks what twins count. */
#include "collectors/cupti/rewrite.h"
#include "tests/collectors/kernels.h"

#define HEAD ".version 8.0\n.target sm_90a\n.address_size 64\n"
#define KERNEL(body) \
    ".entry k() { .reg .b64 %rd<4>; .reg .b32 %r<4>; .reg .pred %p<2>;\n" body "\nret; }"

/* The twin's text, or NULL. */
static const char *twin_of(const char *source, const char *kernel, bool *memory_incomplete)
{
    tbp_ptx_module module;
    tbp_rewrite rewrite;
    if (!tbp_ptx_parse(source, strlen(source), &module, &diag))
        return NULL;
    const char *twin = NULL;
    if (tbp_rewrite_kernel(&module, kernel, 64, &rewrite, &diag))
        twin = text_of("%s", rewrite.ptx);
    if (memory_incomplete)
        *memory_incomplete = rewrite.memory_incomplete;
    tbp_rewrite_free(&rewrite);
    tbp_ptx_free(&module);
    return twin;
}

/* The register cap is checked too, since a block must fit with it. */
static void assemble(const char *twin, const char *target)
{
    assert_ok(twin);
    write_text("twin.ptx", twin);
    int status =
        system(text_of("'%s/bin/ptxas' -v -Werror -arch=%s twin.ptx -o twin.cubin >log 2>&1",
                       cuda_toolkit(), target));
    const char *log = read_text("log", NULL), *used = strstr(log, "Used ");
    if (status || !used)
        stop_test(__FILE__, __LINE__, "ptxas refused a twin: %s", log);
    assert_in_range(strtoul(used + strlen("Used "), NULL, 10), 1, 64);
}

static size_t assemble_all(const char *file, const char *target)
{
    size_t size, count = 0;
    const char *source = read_kernels(file, &size);
    tbp_ptx_module module;
    assert_ok(tbp_ptx_parse(source, size, &module, &diag));
    for (size_t i = 0; i < module.functions.count; i++) {
        const char *name = text_of("%.*s", TBP_PTX_SHOW(module.functions.items[i].name));
        tbp_rewrite rewrite;
        if (!module.functions.items[i].is_kernel || strcmp(name, "indirect") == 0)
            continue;
        assert_ok(tbp_rewrite_kernel(&module, name, 64, &rewrite, &diag));
        assemble(rewrite.ptx, target);
        assert_int_equal(rewrite.memory_incomplete, strcmp(name, "matrices") == 0);
        tbp_rewrite_free(&rewrite);
        count++;
    }
    tbp_ptx_free(&module);
    return count;
}

TEST(twins_of_nvcc_kernels_assemble_for_sm_75)
{
    assert_int_equal(assemble_all("kernels-75.ptx", "sm_75"), 13);
    assert_true(assemble_all("features-75.ptx", "sm_75") > 8);
}

TEST(twins_of_nvcc_kernels_assemble_for_sm_90)
{
    assert_int_equal(assemble_all("kernels-90.ptx", "sm_90"), 13);
    assert_true(assemble_all("features-90.ptx", "sm_90") > 8);
}

TEST(twins_of_debug_builds_assemble)
{
    assert_int_equal(assemble_all("debug-75.ptx", "sm_75"), 13);
}

TEST(twins_of_rarer_forms_assemble)
{
    static const char *const sources[] = {
        HEAD ".global .u32 g[4];" KERNEL("mov.u64 %rd1, g+8; cvta.global.u64 %rd2, g;"
                                         "ld.u32 %r1, [g+4]; st.global.u32 [g], %r1;"),
        HEAD KERNEL(".local .u32 l[4]; mov.u32 %r1, l; st.local.u32 [%r1+4], %r1;"
                    "ld.u32 %r2, [l]; st.global.u32 [ %rd1 + 0 ], %r2; ld.local.u32 %r2, [16];"),
        HEAD KERNEL("@%p1 cp.async.cg.shared.global [ %r1 + 0 ], [ %rd1 + 0 ], 0x10, %r2;"
                    "cp.async.ca.shared.global [%r1], [%rd1], 4, %p1;"
                    "cp.async.ca.shared.global [%r1], [%rd1], 4;"
                    "cp.async.ca.shared.global.L2::cache_hint [%r1], [%rd1], 4, %rd2;"),
        HEAD KERNEL("list: .branchtargets a, b; brx.idx %r1, list; a: @%p1 ret; b: @!%p1 exit;"),
        HEAD ".entry k() .reqntid 128 .maxnreg 200 { }",
    };
    for (size_t i = 0; i < TBP_COUNT_OF(sources); i++)
        assemble(twin_of(sources[i], "k", NULL), "sm_90a");
    assemble(twin_of(read_text(source_path("tests/gpu/by_hand.ptx"), NULL), "by_hand", NULL),
             "sm_75");
}

TEST(a_twin_declares_a_version_that_the_driver_knows)
{
    static const struct {
        const char *declared;
        int cuda_version;
        const char *expected;
    } cases[] = {{"9.4", 13000, "9.0"},  {"9.0", 12050, "8.5"}, {"9.0", 12060, "8.5"},
                 {"8.8", 12080, "8.7"},  {"8.0", 13000, "8.0"}, {"9.0", 14000, "9.0"},
                 {"10.1", 13020, "9.2 "}};
    for (size_t i = 0; i < TBP_COUNT_OF(cases); i++) {
        tbp_rewrite rewrite = {.ptx = tbp_format(&diag, ".version %s\n.target", cases[i].declared)};
        tbp_rewrite_suit_driver(&rewrite, cases[i].cuda_version);
        assert_string_equal(rewrite.ptx, text_of(".version %s\n.target", cases[i].expected));
        tbp_rewrite_free(&rewrite);
    }
}

TEST(a_register_hides_a_variable_only_in_its_scope)
{
    const char *twin =
        twin_of(HEAD ".global .u64 g;" KERNEL("{ .reg .b64 g; mov.u64 %rd1, g; } mov.u64 %rd2, g;"),
                "k", NULL);
    assert_ok(twin);
    assert_contains(twin, "mov.u64 %rd1, g;");
    assert_contains(twin, "mov.u64 %rd2, %tbpoint_variable0;");
}

TEST(a_twin_holds_only_what_its_kernel_reaches)
{
    bool memory_incomplete;
    const char *twin = twin_of(HEAD ".const .u32 unused; .entry other() { teleport; }" KERNEL(
                                   "tex.1d.v4.s32.s32 {%r0, %r1, %r2, %r3}, [%rd1, {%r1}];"),
                               "k", &memory_incomplete);
    assert_ok(twin);
    assert_true(memory_incomplete && !strstr(twin, "unused") && !strstr(twin, "other"));
}

TEST(what_cannot_be_counted_is_refused_with_the_reason)
{
    static const char *const cases[][2] = {
        {HEAD KERNEL("teleport.u32 %r1;"), "line 5: unknown instruction at 'teleport.u32'"},
        {HEAD KERNEL(".novel 1;"), "unknown directive"},
        {HEAD KERNEL("ld.global.u32 %r1, [%rd1*2];"), "unknown form of access"},
        {HEAD KERNEL("ld.global.q7 %r1, [%rd1];"), "unknown form of access"},
        {HEAD KERNEL("call %rd1, (), prototype;"), "through a pointer"},
        {HEAD ".extern .func f();" KERNEL("call f;"), "calls f, which is compiled separately"},
        {HEAD ".extern .global .u32 g;" KERNEL("mov.u64 %rd1, g;"), "compiled separately"},
        {HEAD ".func f() { ret; }" KERNEL("mov.u64 %rd1, f;"), "address of a function"},
        {HEAD ".global .texref t;" KERNEL("mov.u64 %rd1, t;"), "texture or surface reference"},
        {HEAD KERNEL(".global .u32 kept;"), "inside a function"},
        {HEAD KERNEL("setmaxnreg.inc.sync.aligned.u32 232;"), "moves registers"},
        {HEAD ".entry k() .blocksareclusters .reqntid 32 .reqnctapercluster 2 { }",
         "grid is given in clusters"},
        {HEAD ".entry other() { }", "does not define it"},
        {".version 6.0 .target sm_60 .address_size 64 " KERNEL(""), "sm_70 or later"},
    };
    for (size_t i = 0; i < TBP_COUNT_OF(cases); i++)
        assert_fails(twin_of(cases[i][0], "k", NULL), cases[i][1]);
}

TEST(damaged_ptx_is_rewritten_or_refused)
{
    static const char marks[] = "{}[]();:,@!.%\"/*<>+-= \n09a\x80";
    size_t size, refused = 0, rounds = 1500;
    const char *whole = read_text(source_path("tests/gpu/by_hand.ptx"), &size);
    uint64_t seed = 1;
    for (size_t round = 0; round < rounds; round++) {
        char *source = strdup(whole);
        require(source);
        for (size_t hit = 0; hit <= round % 3; hit++)
            source[next_random(&seed) % size] = marks[next_random(&seed) % sizeof marks];
        *diag.error = '\0';
        if (!twin_of(source, "by_hand", NULL)) {
            assert_true(*diag.error);
            refused++;
        }
        free(source);
    }
    assert_in_range(refused, 100, rounds - 100);
}

RUN_TESTS(CASE(twins_of_nvcc_kernels_assemble_for_sm_75),
          CASE(twins_of_nvcc_kernels_assemble_for_sm_90), CASE(twins_of_debug_builds_assemble),
          CASE(twins_of_rarer_forms_assemble),
          CASE(a_twin_declares_a_version_that_the_driver_knows),
          CASE(a_register_hides_a_variable_only_in_its_scope),
          CASE(a_twin_holds_only_what_its_kernel_reaches),
          CASE(what_cannot_be_counted_is_refused_with_the_reason),
          CASE(damaged_ptx_is_rewritten_or_refused))
