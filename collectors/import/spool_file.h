/* One spool of the collector, in memory. Private to the spool importer. */
#ifndef TBP_IMPORT_SPOOL_FILE_H
#define TBP_IMPORT_SPOOL_FILE_H

#include "collectors/cupti/filters.h"
#include "core/profile/profile.h"

/* A `call` line, a `run` line, or both once they are joined. Any value may be unknown. */
typedef struct {
    uint64_t correlation, kernel, remark; /* the last two number strings in the pool */
    uint64_t shape[6];                    /* grid, then block */
    uint64_t registers, shared_bytes, device;
    uint64_t stream, start_ns, end_ns, graph_node;
    uint64_t rows; /* where its packed block counts start */
    size_t line;
    bool memory_incomplete, paired;
} tbp_spooled_launch;

typedef TBP_VECTOR(tbp_spooled_launch) tbp_spooled_launches;

typedef struct {
    uint64_t ordinal;
    tbp_gpu gpu;
} tbp_spooled_device;

typedef struct {
    bool counts;
    uint64_t rank, pid;
    tbp_filters filters;
    TBP_VECTOR(tbp_spooled_device) devices;
    tbp_spooled_launches calls, runs;
    tbp_bytes rows;
    tbp_pool notes;
    char *failure; /* why the collector could not start */
    uint64_t dropped;
    bool has_unreadable_records, has_ended;
} tbp_spool_file;

typedef enum { TBP_SPOOL_WHOLE, TBP_SPOOL_TO_FIRST_LAUNCH } tbp_spool_extent;

/* Of a cut spool it gives the whole launches. Free it even after a failure. */
bool tbp_spool_file_read(tbp_stream *stream, tbp_spool_extent extent, tbp_pool *texts,
                         tbp_spool_file *spool, tbp_diag *diag);
void tbp_spool_file_free(tbp_spool_file *spool);

bool tbp_spool_file_blocks(const tbp_spool_file *spool, const tbp_spooled_launch *launch,
                           tbp_blocks *blocks, tbp_diag *diag);

/* Leaves every launch in `calls`, once, in program order. */
bool tbp_spool_file_merge(tbp_spool_file *spool, tbp_pool *texts, tbp_diag *diag);

/* Gives counted launches the times of another run's, and marks both as paired. Both are merged. */
bool tbp_spool_file_join(tbp_spool_file *counted, tbp_spool_file *timed, tbp_diag *diag);

#endif
