/*
 * A program's launches, as columns. It is made by the builder or read from a .tbp file, and does
 * not change afterwards, so threads may share it. Block counts stay packed until they are asked
 * for.
 */
#ifndef TBP_PROFILE_PROFILE_H
#define TBP_PROFILE_PROFILE_H

#include "core/base/pool.h"
#include "core/base/series.h"
#include "core/gpu/gpu.h"
#include "core/profile/blocks.h"

#define TBP_RANGE_SEPARATOR " / "
/* The format of a profile that was counted in traces. */
#define TBP_TRACED_FORMAT "accel-sim"
/* Those of the tracer's own list of launches, and of `tbpoint record`. */
#define TBP_LISTED_FORMAT "tracer-list"
#define TBP_RECORDED_FORMAT "cupti"

enum {
    TBP_LAUNCHES_MAX = 50000000,
    TBP_NAME_MAX = 1 << 16,
    TBP_RANGE_PATH_MAX = 1024, /* inner ranges that would make it longer are left out */
    TBP_METRIC_NAME_MAX = 256,
    TBP_METRICS_MAX = 8192,
    TBP_METRIC_CELLS_MAX = 1 << 28,
};

typedef enum {
    /* The totals of the block columns, in their order. */
    TBP_THREAD_INSTS,
    TBP_WARP_INSTS,
    TBP_MEM_REQUESTS,
    TBP_MEM_INSTS,
    TBP_BARRIERS,

    TBP_BLOCKS,
    TBP_DURATION_NS,
    TBP_LAST_SUMMED = TBP_DURATION_NS,
    TBP_START_NS,
    TBP_FOOTPRINT, /* distinct sectors over the whole launch; may be an estimate */
    TBP_GRID_X,
    TBP_GRID_Y,
    TBP_GRID_Z,
    TBP_BLOCK_X,
    TBP_BLOCK_Y,
    TBP_BLOCK_Z,
    TBP_REGS,
    TBP_SMEM,
    TBP_ARCH, /* compute capability times ten */
    TBP_STREAM,
    TBP_DEVICE,
    TBP_RANK,
    TBP_SOURCE_ID, /* the source's own number for the launch */
    TBP_FLAGS,
    TBP_CALL, /* read it with tbp_call_of */
    TBP_CONTEXT,
    TBP_GRAPH_NODE,
    /* The thread instructions that a simulator may report,
     * where they can differ from the trace's. */
    TBP_REPORTED_LEAST,
    TBP_REPORTED_MOST,

    TBP_KERNEL,   /* numbers a string in `kernels` */
    TBP_FILE,     /* in `texts`: the launch's trace, relative to `source` */
    TBP_REMARK,   /* in `texts`: why it has no block counts, or why it is flagged */
    TBP_RANGE,    /* in `texts`: the NVTX ranges that it is in, as in "outer / inner" */
    TBP_OPERATOR, /* in `texts`: the PyTorch operator that called it, with its inputs' shapes */
    TBP_LOOPS,    /* in `texts`: read it with tbp_load_loops */
    TBP_COLUMN_COUNT,
} tbp_column;

/* Stored in files: never renumber. */
typedef enum {
    TBP_FLAG_MEMORY_INCOMPLETE = 1, /* some kinds of access were not counted */
    TBP_FLAG_FROM_GRAPH = 2,
    TBP_FLAG_UNSIMULABLE = 4,    /* the simulator would abort on its trace */
    TBP_FLAG_EXTENDED_CALL = 8,  /* by cuLaunchKernelEx or a cooperative launch */
    TBP_FLAG_AFTER_CAPTURE = 16, /* a recorded program had captured a graph by then */
} tbp_flag;

/* Where block chunks lie: in an open .tbp file, or in memory. */
typedef struct {
    int fd; /* -1 for memory */
    uint64_t file_size;
    tbp_bytes memory;
    char *name;
} tbp_store;

typedef struct {
    size_t launch_count;
    tbp_series columns[TBP_COLUMN_COUNT];
    tbp_series block_variation; /* reals: of thread instructions; NaN without block counts */
    tbp_series block_chunks;    /* offsets in `store`; unknown without block counts */
    tbp_store store;

    /* Whatever else the source measured, with NaN for unknown. Only PKS plans with these. */
    tbp_pool metric_names;
    TBP_VECTOR(tbp_series) metrics; /* reals */

    uint64_t *assumed_ns; /* by kernel, where a few launches have no duration: see overview.h */

    tbp_pool kernels, texts;
    tbp_pool notes;   /* what the user should know of it */
    size_t old_notes; /* how many of them were given when its .tbp file was written */
    char *format;     /* the kind of source, such as "accel-sim" */
    char *source;     /* the absolute path of a trace's list; otherwise NULL */
    bool incomplete;  /* launches are missing or cut short */
    bool has_device;
    tbp_gpu device;
    uint64_t origin_ns; /* when its starts count from, on the source's clock; not kept in files */
    uint64_t checksum;  /* of the measurements alone, whatever file they came from */
} tbp_profile;

void tbp_profile_free(tbp_profile *profile);
TBP_DEFINE_AUTOPTR(tbp_profile, tbp_profile_free)

/* The column's name in files and output. */
const char *tbp_column_key(tbp_column column);

static inline uint64_t tbp_value(const tbp_profile *profile, size_t launch, tbp_column column)
{
    return tbp_series_at(&profile->columns[column], launch);
}

/* Whether any launch has a value there. */
static inline bool tbp_has_column(const tbp_profile *profile, tbp_column column)
{
    return profile->columns[column].count > 0;
}

static inline double tbp_metric_value(const tbp_profile *profile, size_t launch, size_t metric)
{
    return tbp_series_real(&profile->metrics.items[metric], launch);
}

static inline double tbp_block_variation(const tbp_profile *profile, size_t launch)
{
    return tbp_series_real(&profile->block_variation, launch);
}

static inline bool tbp_has_blocks(const tbp_profile *profile, size_t launch)
{
    return tbp_known(tbp_series_at(&profile->block_chunks, launch));
}

static inline bool tbp_has_flag(const tbp_profile *profile, size_t launch, tbp_flag flag)
{
    return tbp_known_or(tbp_value(profile, launch, TBP_FLAGS), 0) & flag;
}

/* For TBP_KERNEL and the columns after it; NULL when unknown. */
const char *tbp_text(const tbp_profile *profile, size_t launch, tbp_column column);

uint64_t tbp_threads_per_block(const tbp_profile *profile, size_t launch);
tbp_occupancy tbp_launch_occupancy(const tbp_profile *profile, size_t launch, const tbp_gpu *gpu);

/* Whether the profile's source ids are those of the Accel-Sim tracer. */
bool tbp_profile_is_traced(const tbp_profile *profile);

/* The thread instructions that a sound simulation of the whole launch may report. */
tbp_range tbp_reported_insts(const tbp_profile *profile, size_t launch);

/* How many have block counts. */
size_t tbp_counted_launches(const tbp_profile *profile);

/* Unknown unless it is known for every launch. */
uint64_t tbp_total(const tbp_profile *profile, tbp_column column);

/* For a launch that has block counts. Release them with tbp_blocks_free. */
bool tbp_load_blocks(const tbp_profile *profile, size_t launch, tbp_blocks *blocks, tbp_diag *diag);

/* The rest is for those who make a profile. */
tbp_profile *tbp_profile_new(tbp_diag *diag);
bool tbp_check_size(uint64_t launches, size_t metrics, tbp_diag *diag);

/* NULL on failure. */
tbp_series *tbp_profile_need_metric(tbp_profile *profile, const char *name, tbp_diag *diag);

/* A warning that stays with the profile. Repeats are dropped. */
bool tbp_profile_note(tbp_profile *profile, tbp_diag *diag, const char *format, ...)
    TBP_PRINTF(3, 4);

/* After the last change. */
void tbp_profile_pack(tbp_profile *profile);

#endif
