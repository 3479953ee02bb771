#include "tests/model/kernels.h"

#include <inttypes.h>

enum { LANES = 32 };

uint64_t streaming(uint64_t thread, uint64_t iteration)
{
    return thread + (iteration << 16) + 1024 * iteration;
}

static void start_line(FILE *file, kernel shape, unsigned block, unsigned warp)
{
    if (shape.is_raw)
        fprintf(file, "%u 0 0 %u ", block, warp);
}

static void write_warp(FILE *file, kernel shape, unsigned block, unsigned warp)
{
    if (!shape.is_raw)
        fprintf(file, "warp = %u\ninsts = %u\n", warp, 2 * shape.iterations + 1);
    for (unsigned iteration = 0; iteration < shape.iterations; iteration++) {
        start_line(file, shape, block, warp);
        fputs("0010 ffffffff 1 R1 LDG.E 1 R0 4 0", file);
        for (unsigned lane = 0; lane < LANES; lane++)
            fprintf(file, " 0x%" PRIx64,
                    0x10000000 +
                        4 * shape.element(block * shape.threads + warp * LANES + lane, iteration));
        fputc('\n', file);
        start_line(file, shape, block, warp);
        fprintf(file, "0020 ffffffff %s\n",
                shape.after_load ? shape.after_load : "1 R2 FADD 2 R1 R2 0");
    }
    start_line(file, shape, block, warp);
    fputs("0030 ffffffff 0 EXIT 0 0\n", file);
}

const char *write_kernel(const char *path, kernel shape)
{
    FILE *file = fopen(path, "w");
    require(file);
    fprintf(file,
            "-kernel name = walk\n-kernel id = 1\n-grid dim = (%u,1,1)\n-block dim = (%u,1,1)\n"
            "-shmem = 0\n-nregs = 16\n-binary version = 75\n-accelsim tracer version = 3\n\n"
            "#traces format = PC mask dest_num reg_dests opcode src_num reg_srcs mem_width\n\n",
            shape.blocks, shape.threads);
    for (unsigned i = 0; i < shape.blocks; i++) {
        unsigned block = shape.is_raw ? shape.blocks - 1 - i : i;
        if (!shape.is_raw)
            fprintf(file, "#BEGIN_TB\nthread block = %u,0,0\n", block);
        for (unsigned warp = 0; warp < shape.threads / LANES; warp++)
            write_warp(file, shape, block, warp);
        if (!shape.is_raw)
            fputs("#END_TB\n", file);
    }
    require(fclose(file) == 0);
    return path;
}

tbp_parameters parameters_of(const char *gpu, const char *changes)
{
    tbp_parameters parameters;
    assert_ok(tbp_parameters_load(gpu, &parameters, &diag));
    for (int length; *changes; changes += length + (changes[length] == ' ')) {
        length = (int)strcspn(changes, " ");
        assert_ok(tbp_parameters_assign(&parameters, text_of("%.*s", length, changes), &diag));
    }
    return parameters;
}
