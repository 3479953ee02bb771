/*
 * A simulation plan: the slices to run, and all that is needed to project the whole program from
 * their results without opening the profile again.
 */
#ifndef TBP_PLAN_PLAN_H
#define TBP_PLAN_PLAN_H

#include "core/sampling/sample.h"

/* A row of the paper's region table, in blocks. */
typedef struct {
    tbp_range blocks;
    bool sampled;
    tbp_range measured; /* whole epochs, all simulated */
} tbp_plan_region;

typedef struct {
    uint64_t launch, job;
    bool warmup;                  /* simulated, but not projected */
    bool has_trace;               /* `trim` has found it */
    TBP_VECTOR(tbp_range) blocks; /* in running order; none if it has them all */
    tbp_loop_cuts *loops;         /* NULL if they are whole */

    uint64_t kernel;  /* in the plan's list */
    uint64_t cluster; /* its earliest launch */
    uint64_t cluster_launches;
    double weight; /* the cluster's cycles over the launch's */
    double work;   /* of what is simulated, in the plan's unit */

    /* Of the whole launch; each may be unknown, except in a partial slice the first two. */
    uint64_t launch_blocks, epoch_blocks, source_id, thread_insts, warp_insts;
    uint64_t place;           /* among the profile's launches, as they were called */
    tbp_range reported_insts; /* what a simulator may make of `thread_insts` */
    TBP_VECTOR(tbp_plan_region) regions;
    TBP_VECTOR(uint64_t) epoch_insts; /* the warp instructions of every epoch, if it is partial */
    TBP_VECTOR(tbp_window) windows;   /* if there are any, they stand for every skipped block */

    uint32_t trace_list, trace_file; /* if it has a trace: numbers in the plan's two pools */

    tbp_doubt doubt;   /* `like` is a slice */
    double cold_start; /* the share by which cold caches may change its time */
} tbp_slice;

/* Totals over the launches that the plan covers. */
typedef struct {
    char *name;
    uint64_t launches, thread_insts, warp_insts;
    bool mixed; /* it shares a cluster with another kernel, so its own cycles cannot be told */
} tbp_plan_kernel;

typedef struct {
    uint64_t profile_checksum, profile_launches;
    char *profile_hint; /* relative to the plan file; NULL if the profile has no path */

    char method[TBP_SETTING_TEXT_MAX];
    double thresholds[TBP_THRESHOLD_COUNT];
    double budget, error;           /* 0 if not given */
    double trim_budget, trim_error; /* the same, of the second stage */
    uint64_t seed;
    bool keeps_loops;
    tbp_range launches;
    tbp_pool overrides; /* as lines of a settings file */
    tbp_gpu gpu;

    tbp_work_unit work_unit;
    uint64_t work, left_out_work;
    tbp_communication communication;
    tbp_pool warnings;
    bool has_interval;
    double predicted_width; /* half of it, in percent; the paper's method has this alone; or NaN */

    tbp_pool trace_lists, trace_files; /* paths that can be opened, and names in those lists */

    TBP_VECTOR(tbp_plan_kernel) kernels;
    TBP_VECTOR(tbp_slice) slices;
} tbp_plan;

/* Fails when nothing is left to simulate, or when a cluster cannot be simulated. */
tbp_plan *tbp_plan_new(const tbp_sample *sample, const tbp_settings *settings, tbp_diag *diag);
void tbp_plan_free(tbp_plan *plan);
TBP_DEFINE_AUTOPTR(tbp_plan, tbp_plan_free)
/* Without the hint to the profile, which depends on where a plan is saved. */
tbp_plan *tbp_plan_copy(const tbp_plan *plan, tbp_diag *diag);

/* Both leave a slice that can be freed, even after a failure. */
bool tbp_slice_copy(tbp_slice *copy, const tbp_slice *slice, tbp_diag *diag);
bool tbp_slice_lay_out(tbp_slice *slice, const tbp_layout *layout, tbp_diag *diag);
void tbp_slice_free(tbp_slice *slice);

/* Adds the two to the plan's pools, and gives the slice their numbers. */
bool tbp_slice_set_trace(tbp_slice *slice, tbp_plan *plan, const char *list, const char *file,
                         tbp_diag *diag);

/* Makes it a slice of this launch: sets all that the profile says of it. */
void tbp_slice_describe(tbp_slice *slice, const tbp_profile *profile, size_t launch,
                        const tbp_gpu *gpu);

/* Numbers the jobs. `footprints` is by launch, in sectors. */
void tbp_plan_share_jobs(tbp_plan *plan, const tbp_series *footprints);

/* Whether every slice knows its trace, so that exporting needs no profile. */
bool tbp_plan_is_trimmed(const tbp_plan *plan);

double tbp_plan_sample_percent(const tbp_plan *plan);
#define TBP_WITHOUT_LOOP_CUTS "plan or trim with --loops off"

/* Whether it skips blocks, and whether it shortens loops. */
bool tbp_plan_has_partial_slices(const tbp_plan *plan);
bool tbp_plan_cuts_loops(const tbp_plan *plan);

static inline bool tbp_slice_is_whole(const tbp_slice *slice)
{
    return !slice->blocks.count && !slice->loops;
}

uint64_t tbp_slice_block_count(const tbp_slice *slice);
/* The part of its launch's work that a slice holds; above 0 and at most 1. */
double tbp_slice_share(const tbp_slice *slice);
/* The same, were its loops whole. */
double tbp_slice_block_share(const tbp_slice *slice);
/* The warp instructions in some blocks of a partial slice's launch; exact for whole epochs. */
double tbp_slice_insts_of(const tbp_slice *slice, tbp_range blocks);

/* Sorts ranges and joins those that touch or overlap. Gives how many are left. */
size_t tbp_join_ranges(tbp_range *ranges, size_t count);

/* Sets the hint for a plan that will be saved in `folder`. `profile_path` may be NULL. */
bool tbp_plan_point_to_profile(tbp_plan *plan, const char *folder, const char *profile_path,
                               tbp_diag *diag);
bool tbp_plan_check_profile(const tbp_plan *plan, const tbp_profile *profile, const char *name,
                            tbp_diag *diag);

/* The JSON file that doc/formats.md describes. A loaded plan has been checked for consistency. */
#define TBP_PLAN_FORMAT "tbpoint-plan"
/* A plan that cuts no loop is saved as version 1, so that whatever reads those still can. */
enum { TBP_PLAN_VERSION = 2 };

bool tbp_plan_save(const tbp_plan *plan, const char *path, tbp_diag *diag);
tbp_plan *tbp_plan_load(const char *path, tbp_diag *diag);

#endif
