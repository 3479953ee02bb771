/* Writing xz, the one compression that Accel-Sim reads. */
#ifndef TBP_IO_XZ_H
#define TBP_IO_XZ_H

#include "core/io/output.h"

#define TBP_XZ ".xz"

typedef struct {
    tbp_writer *write;
    const void *content;
    const char *name; /* of the file; it is compressed if that ends in .xz */
} tbp_named_content;

/* Its content is a tbp_named_content. */
tbp_writer tbp_write_as_named;

/* The size that `text` would shrink to. */
size_t tbp_xz_size(const void *text, size_t size);

#endif
