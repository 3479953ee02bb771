/*
 * Builds a sample from launches that a method picks, and the launches that each stands for. Those
 * may be of any kernels. A stratum with several draws becomes as many clusters.
 */
#ifndef TBP_SAMPLING_PICKS_H
#define TBP_SAMPLING_PICKS_H

#include "core/base/random.h"
#include "core/sampling/sample.h"

typedef struct {
    size_t launch;
    double weight;
} tbp_pick;

typedef struct {
    size_t launch;
    tbp_doubt doubt;
} tbp_draw_doubt;

typedef struct {
    const tbp_study *study;
    const tbp_settings *settings;
    gsl_rng *random; /* seeded from the settings */

    /*
     * What the method must cover: the selected launches of the kernels that are not excluded,
     * without the pinned and forced ones, which stand for themselves. There is at least one. They
     * ascend at first, and the method may reorder them.
     */
    uint32_t *launches;
    size_t count;

    TBP_VECTOR(tbp_pick) picks;
    uint32_t *labels;                  /* by launch: its place in `picks`, or TBP_NO_CLUSTER */
    TBP_VECTOR(tbp_draw_doubt) doubts; /* of the picks that were drawn */
} tbp_picking;

typedef bool tbp_picker(tbp_picking *picking, tbp_diag *diag);

/*
 * Runs `pick` and fills in the sample's clusters, all but their layouts and work. `picked_on` tells
 * the user what the method looked at. A pick that the simulator would abort on gives way to another
 * member of its cluster.
 */
bool tbp_pick_clusters(tbp_sample *sample, const tbp_settings *settings, tbp_picker *pick,
                       const char *picked_on, tbp_diag *diag);

/* Its last step: `labels` must be the sample's `cluster_of`, and the sample have no clusters. */
bool tbp_adopt_picks(tbp_sample *sample, tbp_picking *picking, tbp_diag *diag);

/* Fails, naming a remedy, unless every launch has that: TBP_WARP_INSTS or TBP_DURATION_NS. */
bool tbp_method_needs(const tbp_picking *picking, tbp_column column, tbp_diag *diag);

/*
 * Orders the launches by kernel, then by a column, then as in the program. Kernels with the same
 * entry in `families`, which may be NULL, count as one.
 */
bool tbp_sort_by_kernel(tbp_picking *picking, const size_t *families, tbp_column column,
                        tbp_diag *diag);
/* After that, where the kernel of the launch at `first` ends. */
size_t tbp_kernel_end(const tbp_picking *picking, const size_t *families, size_t first);

/* Adds a cluster for each pick that `labels`, which go with the picking's launches, refers to. */
bool tbp_add_labelled(tbp_picking *picking, const uint8_t *labels, const tbp_pick *picks,
                      size_t pick_count, tbp_diag *diag);

/* Adds one cluster. The pick must be among the members. */
bool tbp_add_pick(tbp_picking *picking, const uint32_t *members, size_t count, tbp_pick pick,
                  tbp_diag *diag);

/*
 * Adds a cluster for each of the ascending `places` in a stratum, all of equal weight. Every other
 * member joins the nearest place. The sample gets an interval, from successive differences.
 */
bool tbp_add_draws(tbp_picking *picking, const uint32_t *members, size_t count,
                   const size_t *places, size_t draws, tbp_diag *diag);

/* The same, with 1 to `count` places drawn without replacement, and compared at random. */
bool tbp_draw_at_random(tbp_picking *picking, const uint32_t *members, size_t count, size_t draws,
                        tbp_diag *diag);

/* How many launches, drawn blindly, stay within the budget on average; at least one. */
size_t tbp_affordable_draws(const tbp_picking *picking);

static inline bool tbp_would_abort(const tbp_study *study, size_t launch)
{
    return tbp_has_flag(study->profile, launch, TBP_FLAG_UNSIMULABLE);
}

#endif
