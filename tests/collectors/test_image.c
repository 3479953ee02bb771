#include "collectors/cupti/image.h"
#include "tests/collectors/kernels.h"

enum { KERNELS_AND_FUNCTIONS = 15 };

/* The target of the PTX that is found, or NULL. The copy lets ASan see a read past the end. */
static const char *find(const char *data, size_t size, unsigned ptx_arch, unsigned binary_arch,
                        size_t *functions)
{
    tbp_image image;
    char *exact = tbp_copy(data, size, 1, &diag);
    bool read = tbp_image_read(exact, size, &image, &diag);
    free(exact);
    const tbp_ptx_module *module =
        read ? tbp_image_module(&image, ptx_arch, binary_arch, &diag) : NULL;
    const char *target = module ? text_of("%.*s", TBP_PTX_SHOW(module->target)) : NULL;
    *functions = module ? module->functions.count : 0;
    tbp_image_free(&image);
    return target;
}

static const char *target_in(const char *name, unsigned ptx_arch, unsigned binary_arch)
{
    size_t size, functions;
    const char *data = read_kernels(name, &size);
    const char *target = find(data, size, ptx_arch, binary_arch, &functions);
    assert_int_equal(functions, target ? KERNELS_AND_FUNCTIONS : 0);
    return target;
}

static const char *const images[] = {"plain.fatbin", "lz4.fatbin", "zstd.fatbin", "lineinfo.cubin"};

TEST(ptx_is_found_in_every_packing)
{
    for (size_t i = 0; i < TBP_COUNT_OF(images); i++)
        assert_string_equal(target_in(images[i], 75, 86), "sm_75");
    assert_string_equal(target_in("kernels-90.ptx", 90, 90), "sm_90");
    /* So that the names above stay true of what the toolkit writes. */
    size_t size;
    const char *zstd = read_kernels("zstd.fatbin", &size);
    assert_non_null(memmem(zstd, size, "\x28\xb5\x2f\xfd", 4));
    const char *lz4 = read_kernels("lz4.fatbin", &size);
    assert_null(memmem(lz4, size, "\x28\xb5\x2f\xfd", 4));
    assert_null(memmem(lz4, size, ".visible .entry divergent", 25));
}

TEST(only_the_ptx_of_the_running_code_will_do)
{
    assert_string_equal(target_in("zstd.fatbin", 90, 90), "sm_90");
    assert_fails(target_in("zstd.fatbin", 80, 80), "no PTX for compute_80");
    assert_fails(target_in("lineinfo.cubin", 90, 90), "no PTX for compute_90");
    assert_fails(target_in("bare.fatbin", 75, 75), "it has no PTX; compile");
    assert_fails(target_in("bare.cubin", 75, 75), "it has no PTX; compile");
    assert_string_equal(target_in("specific.fatbin", 90, 90), "sm_90a");
    assert_string_equal(target_in("specific.fatbin", 90, 100), "sm_90");
    assert_fails(target_in("outranked.fatbin", 90, 90), "no PTX for compute_90");
}

/* Made by `fatbinary --concat` of CUDA 13.5, from by_hand.ptx with three targets. */
TEST(each_target_of_a_bundle_is_found)
{
    size_t size, functions;
    const char *data = read_text(source_path("tests/fuzz/seeds/fatbin-concat"), &size);
    assert_string_equal(find(data, size, 75, 75, &functions), "sm_75");
    assert_string_equal(find(data, size, 80, 86, &functions), "sm_80");
    assert_string_equal(find(data, size, 90, 90, &functions), "sm_90a");
    assert_int_equal(functions, 1);
    assert_fails(find(data, size, 90, 100, &functions), "no PTX for compute_90");
}

TEST(separate_compilation_is_named)
{
    tbp_image image;
    uint32_t wrapper[6] = {0x466243B1, 2};
    assert_fails(tbp_image_read(wrapper, TBP_IMAGE_UNSIZED, &image, &diag), "compiled separately");
}

TEST(cut_images_are_refused)
{
    for (size_t i = 0; i < TBP_COUNT_OF(images); i++) {
        size_t size, functions;
        const char *data = read_kernels(images[i], &size);
        /* A cubin ends in program headers, which do not matter here. */
        size_t end = strstr(images[i], "cubin") ? size - 1024 : size;
        for (size_t cut = 0; cut < end; cut += cut < 200 ? 1 : 997)
            assert_null(find(data, cut, 75, 75, &functions));
    }
}

TEST(damaged_images_are_read_or_refused)
{
    uint64_t seed = 1;
    for (size_t i = 0; i < TBP_COUNT_OF(images); i++) {
        size_t size, functions, refused = 0;
        const char *whole = read_kernels(images[i], &size);
        for (int round = 0; round < 150; round++) {
            char *data = tbp_copy(whole, size, 1, &diag);
            require(data);
            for (int hit = 0; hit < 4; hit++)
                data[next_random(&seed) % (round % 2 ? 128 : size)] = (char)next_random(&seed);
            *diag.error = '\0';
            if (!find(data, size, 75, 75, &functions)) {
                assert_true(*diag.error);
                refused++;
            }
            free(data);
        }
        assert_true(refused > 10);
    }
}

RUN_TESTS(CASE(ptx_is_found_in_every_packing), CASE(only_the_ptx_of_the_running_code_will_do),
          CASE(each_target_of_a_bundle_is_found), CASE(separate_compilation_is_named),
          CASE(cut_images_are_refused), CASE(damaged_images_are_read_or_refused))
