/* A sample, added up by kernel. */
#ifndef TBP_SAMPLING_KERNELS_H
#define TBP_SAMPLING_KERNELS_H

#include "core/sampling/sample.h"

enum { TBP_TREND_POINTS = 12 };

typedef struct {
    size_t launches, first_launch, clusters;
    uint64_t work, covered_work; /* of its selected launches, and of those in clusters */
    double simulated_work;
    double share, running_share;    /* percent; the running one includes every costlier kernel */
    bool irregular;                 /* its launches, or the blocks within them, differ in size */
    double trend[TBP_TREND_POINTS]; /* mean work along its launches; NaN past the last */
} tbp_kernel_summary;

typedef struct {
    uint64_t work;             /* of all selected launches */
    size_t count;              /* of the kernels that have any */
    tbp_kernel_summary *items; /* by kernel */
    size_t *ranking;           /* kernels, costliest first */
} tbp_kernel_summaries;

bool tbp_summarize_kernels(const tbp_sample *sample, tbp_kernel_summaries *kernels, tbp_diag *diag);
void tbp_kernel_summaries_free(tbp_kernel_summaries *kernels);

#endif
