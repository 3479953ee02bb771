/* What a simulator measured: of each slice of a plan (results), or of every launch (a full run). */
#ifndef TBP_RESULTS_TIMINGS_H
#define TBP_RESULTS_TIMINGS_H

#include "core/base/count.h"
#include "core/base/pool.h"
#include "core/io/csv.h"
#include "core/results/counters.h"

typedef struct {
    uint64_t block; /* its number in the original launch */
    uint64_t start, end;
} tbp_block_time;

static inline double tbp_block_cycles(const tbp_block_time *time)
{
    return (double)(time->end - time->start);
}

/* The thread instructions that were done so many cycles into a launch. */
typedef struct {
    uint64_t cycle, insts;
} tbp_progress_point;

typedef TBP_VECTOR(tbp_progress_point) tbp_progress_curve;

typedef struct {
    uint64_t start, end; /* on the blocks' clock; `end` is unknown until it has been read */
    TBP_VECTOR(tbp_block_time) blocks;
    tbp_progress_curve progress; /* up to its end; only of a slice, and only if its log has one */
    bool is_widened;         /* more blocks ran than were planned, to keep block clusters whole */
    bool is_primed;          /* a primer ran before it in its job */
    uint64_t drained_writes; /* to DRAM, which the simulator counted only after it had ended */
} tbp_timing;

/* The cycles that a simulator idles at the start of a launch, and counts as part of it. */
typedef struct {
    bool is_known; /* if not, both are 0 */
    uint64_t per_launch, per_block;
} tbp_latency;

/* A user's statistic: as the log gives it, and less what it gave for the launch before. */
typedef struct {
    double printed, own;
} tbp_statistic_value;

typedef struct {
    size_t count;
    tbp_timing *items;
    /* Only logs give these. */
    tbp_latency latency;
    tbp_counters *counters; /* by item, or NULL */
    tbp_pool options;       /* the simulator's */
    uint64_t l2_bytes, priming_insts;
    size_t statistic_count;
    tbp_statistic_value *statistics; /* those of one item after another */
} tbp_timings;

static inline void tbp_timing_free(tbp_timing *timing)
{
    free(timing->blocks.items);
    free(timing->progress.items);
}

bool tbp_timings_init(tbp_timings *timings, size_t count, tbp_diag *diag);
void tbp_timings_free(tbp_timings *timings);

static inline uint64_t tbp_timing_cycles(const tbp_timing *timing)
{
    return timing->end - timing->start;
}

/* Sets an error without a place. */
typedef struct {
    bool (*passes)(const void *context, const tbp_csv *csv, size_t owner, tbp_diag *diag);
    const void *context;
} tbp_row_check;

/*
 * Adds the rows of a CSV with the columns `owner` ("slice" or "launch"), block, start_cycle and
 * end_cycle. A row without a block gives the whole length. `check` may be NULL.
 */
bool tbp_timings_read_csv(tbp_timings *timings, tbp_stream *stream, const char *owner,
                          const tbp_row_check *check, tbp_diag *diag);

/* Puts each timing's blocks in order of number, which the projection and the replay need. */
void tbp_timings_sort(tbp_timings *timings);

/* The most blocks that ran at one time; at least 1. */
bool tbp_timing_concurrency(const tbp_timing *timing, size_t *peak, tbp_diag *diag);

/* Its blocks must be sorted. NULL if it has no such block. */
const tbp_block_time *tbp_timing_block(const tbp_timing *result, uint64_t block);

#endif
