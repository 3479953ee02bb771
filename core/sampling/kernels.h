/* A sample, added up by kernel. */
#ifndef TBP_SAMPLING_KERNELS_H
#define TBP_SAMPLING_KERNELS_H

#include "core/sampling/sample.h"

bool tbp_summarize_kernels(const tbp_sample *sample, tbp_kernel_summaries *kernels, tbp_diag *diag);

#endif
