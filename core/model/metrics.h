/* The counters of Nsight Compute and nvprof that the models can use. */
#ifndef TBP_MODEL_METRICS_H
#define TBP_MODEL_METRICS_H

#include "core/model/parameters.h"
#include "core/profile/profile.h"

typedef enum {
    TBP_METRIC_CYCLES,
    TBP_METRIC_CLOCK_HZ,
    TBP_METRIC_DRAM_RATE, /* bytes a second */
    TBP_METRIC_DRAM_PEAK_PCT,
    TBP_METRIC_L1_HIT_PCT,
    TBP_METRIC_L2_HIT_PCT,
    TBP_METRIC_L2_SECTORS,
    TBP_METRIC_DRAM_BYTES,
    TBP_METRIC_MEM_INSTS,
    TBP_METRIC_SHARED_PASSES,
    TBP_METRIC_FP32_INSTS,
    TBP_METRIC_FP64_INSTS,
    TBP_METRIC_SFU_INSTS,
    TBP_METRIC_TENSOR_INSTS,
    TBP_METRIC_INT_INSTS,
} tbp_metric;

/* NaN if the launch has it under none of its names. */
double tbp_metric_of(const tbp_profile *profile, size_t launch, tbp_metric metric);

/* For the GPU that the profile was taken on: its clock and peak bandwidth, if counters tell. */
void tbp_adopt_measured_gpu(const tbp_profile *profile, tbp_parameters *parameters);

#endif
