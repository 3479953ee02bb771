/* What a launch asks of a GPU, epoch by epoch: measured where the profile can, else assumed. */
#ifndef TBP_MODEL_WORKLOAD_H
#define TBP_MODEL_WORKLOAD_H

#include "core/model/parameters.h"
#include "core/profile/profile.h"

enum { TBP_LINE_SECTORS = 4, TBP_LINE_BYTES = 128 };

/* Each comment gives the unit of demand. */
typedef enum {
    /* The pipes come first, under the numbers of tbp_pipe: warp instructions. */
    TBP_ISSUE = TBP_PIPE_COUNT, /* warp instructions */
    TBP_LOAD_STORE,             /* passes through the banks of L1 or shared memory */
    TBP_FIRST_MEMORY_RESOURCE,
    TBP_SM_PORT = TBP_FIRST_MEMORY_RESOURCE, /* sectors */
    TBP_PENDING_FILLS,                       /* sectors that loads fetch */
    TBP_FIRST_COMMON_RESOURCE,               /* from here on, all SMs share one */
    TBP_L2 = TBP_FIRST_COMMON_RESOURCE,      /* sectors */
    TBP_DRAM,                                /* sectors */
    TBP_DRAM_ROWS,                           /* rows opened */
    TBP_RESOURCE_COUNT,
} tbp_resource_id;

typedef enum { TBP_IN_L1, TBP_IN_L2, TBP_IN_DRAM, TBP_LEVEL_COUNT } tbp_level;

/* The slowest warp of a block, if nothing else ran. */
typedef struct {
    double cycles; /* issuing, and waiting for all but memory and barriers */
    double barriers;
    double waits[TBP_LEVEL_COUNT]; /* for memory, by how far they reach */
} tbp_path;

typedef struct {
    double blocks;
    double demands[TBP_RESOURCE_COUNT];
    tbp_path sum, longest; /* of its blocks' paths */
} tbp_wave;

/* The shares of the requested sectors that go on to L2, and to DRAM. NaN is unknown. */
typedef struct {
    double to_l2, to_dram;
} tbp_traffic;

/* What is taken for granted where a profile has no trace. */
typedef struct {
    double leaning; /* of hit rates, overlap and mix: from -1, the best case, through 0 to 1, the
                       worst */
    tbp_traffic traffic;         /* as simulated; it goes before a profiler's */
    double fp64_share;           /* of the instructions */
    double l1_growth, l2_growth; /* of the caches, since the hit rates were learned */
} tbp_premise;

#define TBP_LIKELY_PREMISE ((tbp_premise){0, {NAN, NAN}, 0, 1, 1})
/* A few constants without an f are enough for this. */
#define TBP_WORST_FP64_SHARE 0.07

typedef enum { TBP_FROM_COUNTS, TBP_FROM_COUNTERS, TBP_FROM_TRACE } tbp_evidence;

typedef struct {
    const char
        *missing; /* what to collect, or why it cannot run; unless NULL, the rest is not valid */
    tbp_evidence evidence;
    tbp_demand demand;
    tbp_occupancy occupancy;
    double warps_per_block;
    double warp_insts, mem_insts, mem_requests, barriers;
    double l1_hit_rate, l2_hit_rate;
    TBP_VECTOR(tbp_wave) waves;
} tbp_workload;

/* From its trace if the profile has one. Free the workload even after a failure. */
bool tbp_workload_of(const tbp_profile *profile, size_t launch, const tbp_parameters *parameters,
                     tbp_premise premise, tbp_workload *workload, tbp_diag *diag);
void tbp_workload_free(tbp_workload *workload);

/* The same without the waves and hit rates, which costs nothing. */
tbp_workload tbp_workload_totals(const tbp_profile *profile, size_t launch,
                                 const tbp_parameters *parameters);

/* From issuing a load until its data can be used, on an idle GPU. */
double tbp_load_latency(const tbp_parameters *parameters, tbp_level level);
double tbp_path_cycles(const tbp_path *path, const tbp_parameters *parameters);

/* The rest is for the files that fill in workloads. */

/* The share of a launch's data that earlier launches and copies are taken to have left in L2. */
double tbp_warm_share(const tbp_parameters *parameters, double footprint_sectors);
/* The last wave, or a new one if that is full. NULL on failure. */
tbp_wave *tbp_open_wave(tbp_workload *workload, tbp_diag *diag);
void tbp_path_add(tbp_path *sum, const tbp_path *path, double times);
void tbp_wave_add_path(tbp_wave *wave, const tbp_path *path, double blocks,
                       const tbp_parameters *parameters);
bool tbp_workload_from_trace(const char *path, const tbp_profile *profile, size_t launch,
                             const tbp_parameters *parameters, tbp_workload *workload,
                             tbp_diag *diag);
bool tbp_workload_from_counts(const tbp_profile *profile, size_t launch,
                              const tbp_parameters *parameters, tbp_premise premise,
                              tbp_workload *workload, tbp_diag *diag);

#endif
