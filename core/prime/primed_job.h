/* Puts a primer into an exported job, and models the job as it will be simulated. */
#ifndef TBP_PRIME_PRIMED_JOB_H
#define TBP_PRIME_PRIMED_JOB_H

#include "core/export/export.h"
#include "core/plan/jobs.h"
#include "core/prime/primer.h"
#include "core/results/covariates.h"
#include "core/trace/shortener.h"

typedef struct {
    const tbp_plan *plan;
    const tbp_job *job;
    const char *folder; /* that holds job-N */
    const tbp_primer *primer;
    const tbp_geometry *geometry;
    tbp_packing packing;
} tbp_primed_job;

/* The covariates must have its slices' launches. */
bool tbp_prime_job(const tbp_primed_job *primed, const tbp_bytes *options,
                   tbp_covariates *covariates, tbp_diag *diag);

/* Replaces the exported trace of one of the job's slices by the shortener's. */
bool tbp_rewrite_slice(const char *folder, const tbp_job *job, size_t slice,
                       tbp_shortener *shortener, tbp_diag *diag);

#endif
