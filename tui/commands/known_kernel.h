/* A small CUDA program inside tbpoint, whose counts are known, for `doctor --gpu-check`. */
#ifndef TUI_COMMANDS_KNOWN_KERNEL_H
#define TUI_COMMANDS_KNOWN_KERNEL_H

#include "core/base/diag.h"

/* It launches the kernel with these numbers of blocks, the last as a graph. */
enum { KNOWN_LAUNCHES = 3, KNOWN_THREADS = 64 };
static const unsigned known_grids[KNOWN_LAUNCHES] = {4, 8, 12};

/* Of a block, in PTX. Each thread loads one word and stores one. */
enum { KNOWN_WARP_INSTS = 2 * 15, KNOWN_SECTORS = 2 * 8 };

/* Loads the driver into this process, and fails if the kernel's results are wrong. */
bool run_known_kernel(tbp_diag *diag);

#endif
