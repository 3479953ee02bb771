/*
 * Runs all of a program's traces through the cache model of one configuration. Each exported job
 * gets its primer, and the folder gets the covariates.
 */
#ifndef TBP_PRIME_PRIMING_H
#define TBP_PRIME_PRIMING_H

#include "core/export/export.h"
#include "core/plan/jobs.h"

bool tbp_has_been_primed(const char *folder);
bool tbp_job_is_primed(const char *folder, const tbp_job *job);

/* Whether its covariates are for these options, and cover every job that the plan needs. */
bool tbp_is_primed(const tbp_plan *plan, const char *folder, const tbp_bytes *options);

/* For the folder of an accel-sim export. `options` is the text of a gpgpusim.config. */
bool tbp_prime(const tbp_export_request *exported, const tbp_bytes *options, tbp_diag *diag);

#endif
