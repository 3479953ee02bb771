/* One entry for each parser, shared by libFuzzer and by the test that replays what it found. */
#ifndef TESTS_FUZZ_TARGETS_H
#define TESTS_FUZZ_TARGETS_H

#include "core/base/diag.h"

#include <stddef.h>

typedef struct {
    const char *name;
    /* Whether the input was accepted. It may leave a file in the current folder. */
    bool (*run)(const unsigned char *data, size_t size, tbp_diag *diag);
} fuzz_target;

/* Ends in one without a name. */
extern const fuzz_target fuzz_targets[];

#endif
