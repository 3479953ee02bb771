/*
 * Predicts a launch's cycles by MWP/CWP: as Hong and Kim published it, or in our form for modern
 * GPUs, which doc/models.md derives. outlook.h adds a range.
 */
#ifndef TBP_MODEL_MODEL_H
#define TBP_MODEL_MODEL_H

#include "core/model/workload.h"

typedef enum { TBP_MODERN, TBP_FAITHFUL } tbp_model_mode;

typedef struct {
    const char *missing; /* what to collect; unless it is NULL, every number is NaN */
    tbp_evidence evidence;
    double cycles; /* the modern model's include the launch latency, as a simulator's do */
    double cycles_low, cycles_high; /* only from tbp_foresee */
    bool is_calibrated;
    double mwp, cwp, warps_per_sm;
    const char *limited_by; /* a resource, "latency" or "slowest block" */

    /* Cycles of a mean warp: alone on the GPU, and for which it holds the busiest resource. */
    double alone, service;
    const char *busiest;

    double l1_hit_pct, l2_hit_pct;
    /* The roofline, in warp instructions: a DRAM byte, a cycle, and the most a cycle. */
    double intensity, ipc, roof_ipc;
} tbp_prediction;

static inline bool tbp_rests_on_less(const tbp_prediction *a, const tbp_prediction *b)
{
    return a->is_calibrated != b->is_calibrated ? b->is_calibrated : a->evidence < b->evidence;
}

/* Cheap. It may be asked for other than the GPU's occupancy. */
tbp_prediction tbp_predict(const tbp_workload *workload, const tbp_parameters *parameters,
                           tbp_model_mode mode, double warps_per_sm);

/* In the modern model, if every access hit in L1. */
double tbp_cycles_without_misses(const tbp_workload *workload, const tbp_parameters *parameters);

static inline double tbp_resident_warps(const tbp_workload *workload)
{
    return (double)workload->occupancy.blocks_per_sm * workload->warps_per_block;
}

/* The whole GPU's warp instructions a cycle, at that many for each byte from DRAM. */
double tbp_roof(const tbp_parameters *parameters, double intensity);

/* From a profiler's count of cycles, or else the duration; NaN without either. */
double tbp_measured_cycles(const tbp_profile *profile, size_t launch,
                           const tbp_parameters *parameters);

/* The cycles for which a unit of demand holds a resource that all SMs share. */
double tbp_shared_cost(tbp_resource_id resource, const tbp_parameters *parameters);
/* The same for an SM's pipes, schedulers and banks. */
double tbp_sm_cost(int resource, const tbp_parameters *parameters);

#endif
