/*
 * The standard output of Accel-Sim or GPGPU-Sim. Only a run that ended normally, with statistics
 * for each launch apart, is read: the exit status says nothing, as the simulator gives 0 on
 * failure.
 */
#ifndef TBP_RESULTS_LOG_H
#define TBP_RESULTS_LOG_H

#include "core/plan/stamp.h"
#include "core/results/counters.h"
#include "core/results/statistics.h"
#include "core/results/timings.h"

/* What makes the simulator print when each block starts and ends. It changes no cycle count. */
#define TBP_BLOCK_TIME_OPTIONS \
    "-trace_enabled", "1", "-trace_components", "LIVENESS", "-trace_sampling_core", "-1"

/* What makes it print its progress each time that it samples its statistics. */
#define TBP_PROGRESS_OPTIONS "-liveness_message_freq", "0"

typedef struct {
    char *kernel;
    uint64_t id; /* the trace's; unknown in PTX mode */
    bool is_stamped;
    tbp_stamp stamp;
    tbp_counters counters;
    /* Has all of its blocks or none, numbered by order of dispatch unless it is widened. */
    tbp_timing timing;
} tbp_logged_launch;

typedef struct {
    char *name;
    char *build;      /* as its banner names it; may be NULL */
    tbp_pool options; /* "-name value" for each one that can change a result */
    bool has_gpu;
    tbp_gpu gpu;
    uint64_t geometry_key; /* of its L2; unknown if the cache model has none such */
    tbp_latency latency;
    TBP_VECTOR(tbp_logged_launch) launches;
    TBP_VECTOR(double) statistics; /* the user's, launch after launch; NaN for one that is absent */
} tbp_log;

/* Looks at the start of an unread stream. */
bool tbp_log_detect(tbp_stream *stream, bool *is_log, tbp_diag *diag);

/* `statistics` may be NULL. Free the log even after a failure. */
bool tbp_log_read(tbp_stream *stream, tbp_statistics *statistics, tbp_log *log, tbp_diag *diag);
void tbp_log_free(tbp_log *log);

#endif
