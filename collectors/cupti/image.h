/* SPDX-License-Identifier: BSD-2-Clause */
/* Finds the PTX in what a program gives the driver: a fatbin, a cubin with line info, or PTX. */
#ifndef TBP_CUPTI_IMAGE_H
#define TBP_CUPTI_IMAGE_H

#include "core/ptx/ptx.h"

/* For an image in memory, which only its own headers measure. */
#define TBP_IMAGE_UNSIZED SIZE_MAX

typedef enum { TBP_PACKED_PLAIN, TBP_PACKED_LINES, TBP_PACKED_LZ4, TBP_PACKED_ZSTD } tbp_packing;

/* One copy of PTX, which stays packed until a kernel of it is launched. */
typedef struct {
    unsigned arch;  /* 0 if only the text says */
    bool specific;  /* to one architecture, as sm_90a is */
    bool outranked; /* the fatbin has other, specific code for this architecture */
    tbp_packing packing;
    char *data;
    size_t size, plain_size;
    size_t start, end;     /* its place in what was compressed */
    tbp_ptx_module module; /* once it is parsed */
    char *problem;         /* once that has failed */
} tbp_image_ptx;

typedef TBP_VECTOR(tbp_image_ptx) tbp_image;

/*
 * Loads the decompressors now rather than on first use. The dynamic linker has a lock, which a
 * library's constructor may hold while it loads a module, and so waits for one of ours.
 */
void tbp_image_prepare(void);

/* Fails, with nothing to free, if the image is damaged or holds no PTX. */
bool tbp_image_read(const void *data, size_t size, tbp_image *image, tbp_diag *diag);
void tbp_image_free(tbp_image *image);

/*
 * The PTX from which running code was compiled, given the architectures of its source and of its
 * machine code. No other will do: the host may rely on what each architecture's code does.
 */
const tbp_ptx_module *tbp_image_module(tbp_image *image, unsigned ptx_arch, unsigned binary_arch,
                                       tbp_diag *diag);

#endif
