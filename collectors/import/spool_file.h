/* One spool of the collector, in memory. Private to the spool importer. */
#ifndef TBP_IMPORT_SPOOL_FILE_H
#define TBP_IMPORT_SPOOL_FILE_H

#include "collectors/cupti/filters.h"
#include "collectors/cupti/protocol.h"
#include "core/base/records.h"
#include "core/profile/profile.h"

/* A `call`, `replay` or `run` line, or those together once they are merged. Any value may be
 * unknown. */
typedef struct {
    uint64_t correlation;
    uint64_t kernel, remark, range; /* these number strings in the pool */
    uint64_t shape[6];              /* grid, then block */
    uint64_t registers, shared_bytes, device, context;
    uint64_t stream, start_ns, duration_ns, graph_node;
    uint64_t rows;     /* the number of its block counts */
    uint64_t batch;    /* of the Range Profiler */
    uint64_t counters; /* its place in the spool's */
    uint64_t line;
    uint64_t flags; /* as in a call */
    uint64_t is_from_gpu, has_run;
} tbp_spooled_launch;

typedef TBP_RECORDS(tbp_spooled_launch) tbp_spooled_launches;

typedef struct {
    uint64_t ordinal;
    tbp_gpu gpu;
} tbp_spooled_device;

typedef struct {
    uint64_t key, value;
} tbp_spooled_pair;

typedef TBP_VECTOR(tbp_spooled_pair) tbp_spooled_pairs;

typedef struct {
    uint64_t number, dropped;
    size_t first, count; /* in the spool's counters */
} tbp_spooled_batch;

typedef struct {
    uint64_t values[TBP_HARDWARE_COUNT];
} tbp_spooled_counters;

typedef struct {
    size_t start; /* in the spool's packed rows */
    uint64_t blocks;
    bool have_changed; /* after launches were passed over as like them */
} tbp_spooled_rows;

typedef struct {
    int version;
    tbp_mode mode;
    uint64_t rank, pid, driver_version, cupti_version;
    tbp_filters filters;

    TBP_VECTOR(tbp_spooled_device) devices;
    tbp_spooled_pairs uuids,
        identities; /* the text of a UUID, by the driver's and CUPTI's number */

    tbp_spooled_launches calls, runs;
    TBP_VECTOR(tbp_spooled_launch) replays;
    uint64_t first_capture;                /* its correlation number */
    tbp_spooled_pairs originals, captured; /* by graph node: what it is a copy of; its range */
    TBP_VECTOR(tbp_spooled_rows) rows;
    tbp_bytes packed_rows;
    TBP_VECTOR(tbp_spooled_batch) batches;
    TBP_RECORDS(tbp_spooled_counters) counters;

    tbp_pool notes, clients;
    char *failure;    /* why the collector could not start */
    uint64_t dropped; /* records */
    bool has_unreadable_records, was_displaced, launched_late, lost_ranges, has_ended;
} tbp_spool_file;

typedef enum { TBP_SPOOL_WHOLE, TBP_SPOOL_TO_FIRST_LAUNCH } tbp_spool_extent;

/* Of a cut spool it gives the whole launches. Free it even after a failure. */
bool tbp_spool_file_read(tbp_stream *stream, tbp_spool_extent extent, tbp_pool *texts,
                         tbp_spool_file *spool, tbp_diag *diag);
void tbp_spool_file_free(tbp_spool_file *spool);

static inline uint64_t tbp_spooled_blocks(const tbp_spooled_launch *launch)
{
    return tbp_multiply(tbp_multiply(launch->shape[0], launch->shape[1]), launch->shape[2]);
}

bool tbp_spool_file_blocks(const tbp_spool_file *spool, const tbp_spooled_launch *launch,
                           tbp_blocks *blocks, tbp_diag *diag);

bool tbp_spool_file_note(tbp_spool_file *spool, tbp_diag *diag, const char *format, ...)
    TBP_PRINTF(3, 4);

/* spool_merge.c: leaves every launch in `calls`, once, in program order. */
bool tbp_spool_file_merge(tbp_spool_file *spool, tbp_pool *texts, tbp_diag *diag);

/* spool_counters.c: gives the merged launches their batches' counters. */
bool tbp_spool_file_share_counters(tbp_spool_file *spool, tbp_pool *texts, tbp_diag *diag);

/* spool_notes.c, for a merged spool. The review adds to its notes. */
bool tbp_spool_file_review(tbp_spool_file *spool, tbp_diag *diag);
bool tbp_spool_file_is_whole(const tbp_spool_file *spool);

/* spool_join.c */
bool tbp_sort_in_program_order(tbp_spooled_launches *launches, tbp_diag *diag);
/* Leaves the calls in program order, and only those runs that have no call. */
bool tbp_pair_calls_with_runs(tbp_spool_file *spool, tbp_diag *diag);
/* Gives a merged run's launches what another has measured. */
bool tbp_spool_file_join(tbp_spool_file *main, const tbp_spool_file *other, size_t *pairs,
                         tbp_diag *diag);

#endif
