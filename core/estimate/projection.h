/* From the results of a plan's slices to the whole program. */
#ifndef TBP_ESTIMATE_PROJECTION_H
#define TBP_ESTIMATE_PROJECTION_H

#include "core/estimate/calibration.h"
#include "core/estimate/estimator.h"
#include "core/estimate/loop_fit.h"
#include "core/results/results.h"

/* A region whose last two measured epochs differ in IPC by the paper's 10% or more. */
typedef struct {
    size_t slice, region;
    double change_percent;
    double skipped_cycles; /* the part of the projection that rests on it */
} tbp_unsettled;

/* A slice's parts of the projection's variance, in percent. */
typedef struct {
    size_t slice;
    double launches, blocks; /* of standing for other launches, and for its own skipped blocks */
    double loops;            /* for its skipped iterations */
    double cold_start;
} tbp_error_source;

double tbp_error_share(const tbp_error_source *source);
void tbp_add_error_source(tbp_error_source *sum, const tbp_error_source *more);

/* The counts of a projection that follow those of tbp_counter. */
enum { TBP_DRAM_BYTES = TBP_COUNTER_COUNT, TBP_FIRST_STATISTIC };

typedef struct {
    double cycles;
    double cycles_low, cycles_high; /* 95%; NaN if the method has no interval */
    uint64_t thread_insts, warp_insts;
    double *launch_cycles;  /* by slice: its whole launch, before the weight; 0 for warm-up */
    double *busy_cycles;    /* the same, less launch latency */
    double **window_cycles; /* by slice and window: its blocks' time over the GPU's slots */
    double *model_cycles;   /* by slice: its launch's in the cache model, if there is one */
    double *cold_shares;    /* by slice: how much of its allowance for a cold start applies */
    double *corrections;    /* by slice: the cycles that the model has added through its weight */
    tbp_calibration *calibrations; /* by slice; zeroed where the model has not extended it */
    tbp_loop_fit *loop_fits;       /* by slice, and NULL unless the plan cuts loops */
    size_t slice_count, primed_slices;
    double clock_ghz;      /* of the simulated SMs; NaN if the results do not say */
    double sample_percent; /* with the primers */
    double *kernel_cycles; /* by the plan's kernels */
    tbp_activity activity, *kernel_activity;
    tbp_estimate *counts; /* from TBP_COUNTER_FIRST_OF_MEMORY on; none without logs */
    size_t count_count;
    TBP_VECTOR(tbp_unsettled) unsettled;
    TBP_VECTOR(size_t) loop_cuts;         /* the projected slices that have them */
    TBP_VECTOR(tbp_error_source) sources; /* greatest first */
} tbp_projection;

/*
 * The results must be sorted. It is an error if any is missing or does not match its slice. Without
 * `model`, the slices are taken to have started cold.
 */
bool tbp_project(const tbp_plan *plan, const tbp_timings *results, const tbp_covariates *model,
                 tbp_projection *projection, tbp_diag *diag);

void tbp_projection_free(tbp_projection *projection);

/* The same for one configuration of finished results. */
bool tbp_results_project(const tbp_results *results, size_t which, tbp_projection *projection,
                         tbp_diag *diag);

/* Gathers and projects one folder. Free the projection even after a failure. */
bool tbp_project_folder(const tbp_plan *plan, const char *folder, bool any_gpu,
                        tbp_projection *projection, tbp_diag *diag);

/* A cluster's cycles from its representative's: weight (cycles - latency) + launches x latency. */
double tbp_cluster_cycles(double launch_cycles, double weight, uint64_t launches,
                          tbp_latency latency);

#endif
