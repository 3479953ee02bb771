/* What one thread of a kernel costs, worked out from its PTX and `ptxas -v` without running it. */
#ifndef TBP_SPACE_VARIANT_H
#define TBP_SPACE_VARIANT_H

#include "core/ptx/ptx.h"

typedef struct {
    const char *ptx_path;
    const char *report_path; /* what `ptxas -v` printed; may be NULL */
    const char *entry;       /* the kernel's name or a part of it; "" if there is only one */
    const char *trip_counts; /* one for each loop, in the order of their first lines */
} tbp_variant;

typedef struct {
    double instructions, global_bytes;
    double regions;                 /* stretches between the points at which a warp has to wait */
    double registers, shared_bytes; /* NaN without a report */
} tbp_static_cost;

bool tbp_variant_cost(const tbp_variant *variant, tbp_static_cost *cost, tbp_diag *diag);

/* The first three costs. Code under a condition counts as if it ran. The caller adds the file. */
bool tbp_count_statically(const tbp_ptx_body *body, const char *trip_counts, tbp_static_cost *cost,
                          tbp_diag *diag);

#endif
