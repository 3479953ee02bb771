/* Small traces whose addresses follow a formula. */
#ifndef TESTS_MODEL_KERNELS_H
#define TESTS_MODEL_KERNELS_H

#include "core/model/parameters.h"
#include "tests/support/support.h"

/* The index of the 4-byte element that a thread loads. */
typedef uint64_t element_at(uint64_t thread, uint64_t iteration);

typedef struct {
    unsigned blocks, threads, iterations;
    element_at *element;
    const char *after_load; /* a further line of each iteration; NULL adds up what was loaded */
    bool is_raw;
} kernel;

const char *write_kernel(const char *path, kernel shape);

uint64_t streaming(uint64_t thread, uint64_t iteration);

/* `changes` are as for --set, with spaces between. */
tbp_parameters parameters_of(const char *gpu, const char *changes);

#endif
