/* SPDX-License-Identifier: BSD-2-Clause */
/* Writes a kernel's twin: a module with the kernel, what it calls, and probes that count. */
#ifndef TBP_CUPTI_REWRITE_H
#define TBP_CUPTI_REWRITE_H

#include "core/ptx/ptx.h"

/* State that the twin shares with the original. */
typedef struct {
    char *name;
    uint64_t size;
    bool managed;
} tbp_shared_variable;

typedef TBP_VECTOR(tbp_shared_variable) tbp_shared_variables;

typedef struct {
    char *ptx;
    tbp_shared_variables globals;   /* put the address of globals[i] in TBP_TWIN_TABLE[i + 1] */
    tbp_shared_variables constants; /* the twin has its own of these names; copy them */
    bool memory_incomplete;
} tbp_rewrite;

/* An error says why the kernel cannot be counted; there is then nothing to free. */
bool tbp_rewrite_kernel(const tbp_ptx_module *module, const char *kernel, unsigned max_registers,
                        tbp_rewrite *rewrite, tbp_diag *diag);
void tbp_rewrite_free(tbp_rewrite *rewrite);

/*
 * Declares no newer a PTX version than a driver for this CUDA (13000 is 13.0) accepts. Compilers
 * such as Triton's may be ahead of the driver, yet seldom use anything new; if so, it still
 * refuses.
 */
void tbp_rewrite_suit_driver(tbp_rewrite *rewrite, int cuda_version);

#endif
