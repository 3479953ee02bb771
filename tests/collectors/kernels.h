/* The test kernels as tests/standin/compile.sh leaves them. */
#ifndef TESTS_COLLECTORS_KERNELS_H
#define TESTS_COLLECTORS_KERNELS_H

#include "tests/support/support.h"

/* Skips the test when there is no toolkit. */
static inline const char *cuda_toolkit(void)
{
    const char *toolkit = getenv("TBPOINT_CUDA");
    if (toolkit && *toolkit)
        return toolkit;
    print_message("# needs the CUDA Toolkit, with nvcc and CUPTI\n");
    skip();
    abort();
}

static inline const char *read_kernels(const char *name, size_t *size)
{
    cuda_toolkit();
    return read_text(text_of("%s/%s", getenv("TBPOINT_KERNELS"), name), size);
}

#endif
