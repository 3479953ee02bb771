/* SPDX-License-Identifier: BSD-2-Clause */
/* What an instruction does, as far as counting needs to know. */
#ifndef TBP_PTX_OPCODE_H
#define TBP_PTX_OPCODE_H

#include "core/ptx/token.h"

typedef enum {
    TBP_PTX_GENERIC, /* none is named */
    TBP_PTX_REGISTER,
    TBP_PTX_GLOBAL,
    TBP_PTX_CONSTANT,
    TBP_PTX_LOCAL,
    TBP_PTX_SHARED,
    TBP_PTX_PARAMETER,
} tbp_ptx_space;

typedef enum {
    TBP_PTX_UNKNOWN,
    TBP_PTX_COMPUTE, /* and whatever else is not below */
    TBP_PTX_BRANCH,
    TBP_PTX_CALL,
    TBP_PTX_RETURN,
    TBP_PTX_EXIT,
    TBP_PTX_BARRIER,       /* among the threads of a block */
    TBP_PTX_ACCESS,        /* a load, store or atomic with one address a thread */
    TBP_PTX_ASYNC_COPY,    /* from global to shared memory, with one source a thread */
    TBP_PTX_OPAQUE_ACCESS, /* may reach global memory, at addresses that the hardware works out */
} tbp_ptx_operation;

tbp_ptx_operation tbp_ptx_operation_of(tbp_ptx_text opcode);

/* These three read an opcode such as "ld.global.v4.u32", or a qualifier such as ".global". */
bool tbp_ptx_has_part(tbp_ptx_text word, const char *part);
tbp_ptx_space tbp_ptx_space_of(tbp_ptx_text word);
/* Bytes of its last type, times its vector length; 0 if it has no type. */
unsigned tbp_ptx_width_of(tbp_ptx_text word);

#endif
