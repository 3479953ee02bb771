/*
 * Runs integer PTX on the CPU, a warp at a time in lock step. Lanes that part meet again at the
 * lowest address. It aborts on whatever it does not know. Global and constant memory are the
 * host's, so the sanitizers watch them.
 */
#ifndef TESTS_STANDIN_INTERPRETER_H
#define TESTS_STANDIN_INTERPRETER_H

#include "core/ptx/ptx.h"

#include <stdio.h>

typedef struct {
    tbp_ptx_module ptx;
    void **storage; /* for each global or constant variable of the module */
} program;

bool program_load(program *loaded, const char *text, tbp_diag *diag);
void program_free(program *loaded);

typedef struct {
    unsigned grid[3], block[3];
    void **arguments;
} launch_shape;

/*
 * Returns the warp instructions that it ran. It also counts each block from the addresses and lanes
 * that it sees, sharing nothing with the probes, and prints the five counts to `counts` if given.
 */
uint64_t interpret(const program *loaded, const tbp_ptx_function *kernel, const launch_shape *shape,
                   FILE *counts);

_Noreturn void give_up(const char *why, tbp_ptx_text what);

#endif
