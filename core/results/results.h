/* Gathers a plan's results from simulate folders, simulator logs and CSV files. */
#ifndef TBP_RESULTS_RESULTS_H
#define TBP_RESULTS_RESULTS_H

#include "core/plan/jobs.h"
#include "core/results/covariates.h"
#include "core/results/provenance.h"
#include "core/results/statistics.h"
#include "core/results/timings.h"

/* Configurations are numbered as they first come. */
enum { TBP_BASELINE, TBP_FIRST_VARIANT };

typedef struct {
    tbp_timings timings;
    char *first_log;                  /* NULL until a log has come */
    char difference[TBP_MESSAGE_MAX]; /* an option that sets it apart from the baseline, if one does
                                       */
    uint64_t geometry_key;
    tbp_pool builds;           /* of the simulator */
    tbp_covariates covariates; /* from the folder of its logs, or zeroed */
} tbp_result_set;

typedef struct {
    const tbp_plan *plan;
    bool any_gpu;              /* accept logs of another GPU than the plan's */
    bool allows_absence;       /* a statistic that no log has is only a warning */
    tbp_statistics statistics; /* add them before any results */
    TBP_VECTOR(tbp_result_set) sets;
} tbp_results;

/* Free them even after a failure. */
bool tbp_results_init(tbp_results *results, const tbp_plan *plan, bool any_gpu, tbp_diag *diag);
void tbp_results_free(tbp_results *results);

/* Results go to the first configuration, from `first` on, whose logs have the same options. */
bool tbp_results_add(tbp_results *results, const char *path, size_t first, tbp_diag *diag);

/* After the last has been added. Fails if a statistic is missing from some slice's log. */
bool tbp_results_finish(tbp_results *results, tbp_diag *diag);

/* NULL if there are none; also, with a warning, if the logs show that they do not apply. */
const tbp_covariates *tbp_results_covariates(const tbp_results *results, size_t configuration,
                                             tbp_diag *diag);

/*
 * Warns if cold slices are to show what another L2 does, and if a full run's log, called `name`,
 * lists other options than the baseline's logs.
 */
void tbp_results_review(const tbp_results *results, const tbp_timings *truth, const char *name,
                        tbp_diag *diag);

/* Whether it is a sound run of all of the job. */
bool tbp_check_job_log(const tbp_plan *plan, const tbp_job *job, const tbp_log *log, bool any_gpu,
                       tbp_diag *diag);

#endif
