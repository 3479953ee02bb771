/* What profilers call things, and the units that they use. */
#ifndef TBP_IMPORT_VOCABULARY_H
#define TBP_IMPORT_VOCABULARY_H

#include <stdbool.h>

typedef enum {
    TBP_NCU = 1,
    TBP_NSYS = 2,
    TBP_NVPROF = 4,
    TBP_KINETO = 8,
    TBP_ROCPROF = 16,
    TBP_XLA = 32,
} tbp_dialect;

const char *tbp_dialect_name(tbp_dialect dialect);
/* How to make this profiler list every launch. */
const char *tbp_export_advice(tbp_dialect dialect);

typedef enum {
    /* Nanoseconds. */
    TBP_FIELD_START,
    TBP_FIELD_END,
    TBP_FIELD_DURATION,
    /* Counts and bytes. */
    TBP_FIELD_GRID_X,
    TBP_FIELD_GRID_Y,
    TBP_FIELD_GRID_Z,
    TBP_FIELD_BLOCK_X,
    TBP_FIELD_BLOCK_Y,
    TBP_FIELD_BLOCK_Z,
    TBP_FIELD_GRID, /* "(x, y, z)", which sets the three above, or only their product */
    TBP_FIELD_BLOCK,
    TBP_FIELD_REGS,
    TBP_FIELD_STATIC_SMEM,
    TBP_FIELD_DYNAMIC_SMEM,
    TBP_FIELD_WARP_INSTS,
    TBP_FIELD_THREAD_INSTS,
    TBP_FIELD_GLOBAL_LOADS, /* these four are sectors */
    TBP_FIELD_GLOBAL_STORES,
    TBP_FIELD_LOCAL_LOADS,
    TBP_FIELD_LOCAL_STORES,
    TBP_FIELD_ARCH,
    /* Identities: the last number in the text, as in "Agent 1" or "Tesla V100 (0)". */
    TBP_FIELD_ID,
    TBP_FIELD_DEVICE,
    TBP_FIELD_CONTEXT,
    TBP_FIELD_STREAM,
    TBP_FIELD_PROCESS,
    TBP_FIELD_CORRELATION,
    TBP_FIELD_GRAPH_NODE,
    TBP_FIELD_OPERATOR_ID,
    TBP_NUMBER_FIELD_COUNT,

    TBP_FIELD_KERNEL = TBP_NUMBER_FIELD_COUNT,
    TBP_FIELD_NVTX,
    /* In formats with a row for each launch and metric. */
    TBP_FIELD_METRIC_NAME,
    TBP_FIELD_METRIC_UNIT,
    TBP_FIELD_METRIC_VALUE,
    TBP_FIELD_SECTION,
    TBP_FIELD_ITEM,
    TBP_FIELD_IGNORED,
    TBP_FIELD_EXTRA, /* any other name: a metric of its own, if it has numbers */
    TBP_FIELD_COUNT,
} tbp_field;

/* By the whole name, whatever its case and punctuation; of "Label (name)", by the name. */
tbp_field tbp_field_named(const char *name, tbp_dialect dialect);

/* Where the name begins in Nsight Compute's "Label (name)"; NULL for anything else. */
const char *tbp_metric_in_label(const char *label);

/* What a call to CUDA or HIP has to do with kernels. */
typedef enum {
    TBP_API_OTHER,
    TBP_API_UNNAMED,
    TBP_API_BEGIN_CAPTURE, /* until its end, launches go into a graph and do not run */
    TBP_API_END_CAPTURE,
    TBP_API_GRAPH,
    /* These launch one kernel. */
    TBP_API_LAUNCH,
    TBP_API_EXTENDED_LAUNCH,
    TBP_API_WORK_ITEM_LAUNCH, /* which takes its grid in work-items */
} tbp_api;

tbp_api tbp_api_named(const char *name);

enum { TBP_UNIT_MAX = 32 };

/* A value times 10^power times factor is in `base`: nanoseconds, bytes,
 * bytes a second and so on. */
typedef struct {
    int power;
    double factor;
    char base[TBP_UNIT_MAX];
} tbp_measuring_unit;

/* An unknown unit is its own base. */
tbp_measuring_unit tbp_unit_named(const char *name, tbp_dialect dialect);

#endif
