/* What a method chose: clusters, their representatives, and the blocks kept of each. */
#ifndef TBP_SAMPLING_SAMPLE_H
#define TBP_SAMPLING_SAMPLE_H

#include "core/sampling/layout.h"
#include "core/sampling/prospect.h"

typedef struct {
    size_t kernel;  /* of the representative */
    size_t ordinal; /* among its kernel's clusters */
    size_t count;
    uint32_t *members; /* ascending; the first names the cluster */
    size_t representative;
    bool unsimulable; /* the simulator would abort on every member */
    bool mixed;       /* some members are of other kernels */
    double weight;
    double spread; /* the members' root-mean-square distance from their centre */
    uint64_t work;
    double simulated_work;
    tbp_layout layout; /* of the representative */

    /* Only in a sample that has an interval. */
    double own_weight; /* for its members alone, where `weight` also corrects for other clusters */
    tbp_doubt doubt;   /* `like` is a launch */
    double cold_start; /* the share by which cold caches may change the representative's time */
} tbp_cluster;

/* The selected launches of NCCL and RCCL that are left out. Their time may be unknown. */
typedef struct {
    uint64_t launches, work, duration_ns;
} tbp_communication;

/* That of a launch which is left out. */
#define TBP_NO_CLUSTER UINT32_MAX

typedef struct tbp_sample {
    const tbp_study *study;
    TBP_VECTOR(tbp_cluster) clusters; /* by earliest launch */
    uint32_t *cluster_of;             /* by launch */
    uint32_t *members;
    const char *picked_on; /* what the method looked at; NULL if it cut the dendrograms */
    bool ignores_blocks;   /* block counts would not shorten its launches */
    bool may_cut_loops;
    /* Its method's own warnings; may be NULL. */
    void (*review)(const struct tbp_sample *sample, tbp_diag *diag);

    bool has_interval;       /* its results will give one */
    double predicted_width;  /* half of the 95% interval, in percent; NaN if none is predicted */
    tbp_prospect *prospects; /* by kernel; only for the default method and the paper's */
    bool ran_out;            /* of budget, before the error that it aimed at */
    bool is_over_budget;     /* the least workable plan takes more than was allowed */
    bool misses_error;       /* the width asked for is out of reach */

    size_t launch_count; /* in the clusters */
    uint64_t work, left_out_work, representative_work;
    tbp_communication communication; /* part of what is left out */
    double simulated_work, longest_slice_work;
} tbp_sample;

/* The study must be for the settings' GPU and launches, and outlive the sample. */
tbp_sample *tbp_sample_new(const tbp_study *study, const tbp_settings *settings, tbp_diag *diag);
void tbp_sample_free(tbp_sample *sample);
TBP_DEFINE_AUTOPTR(tbp_sample, tbp_sample_free)

/* For a method: takes them over, and predicts the width from them. */
void tbp_adopt_prospects(tbp_sample *sample, tbp_prospect *kernels);

/* Whether it is excluded, or is communication that the settings do not keep. */
bool tbp_kernel_is_left_out(const tbp_study *study, const tbp_settings *settings, size_t kernel);

/* Whether it is selected, and its kernel is not left out. */
bool tbp_is_wanted(const tbp_study *study, const tbp_settings *settings, size_t launch);

/* NULL for a launch that is left out. */
static inline const tbp_cluster *tbp_cluster_of(const tbp_sample *sample, size_t launch)
{
    size_t cluster = sample->cluster_of[launch];
    return cluster == TBP_NO_CLUSTER ? NULL : &sample->clusters.items[cluster];
}

bool tbp_cluster_has_kernel(const tbp_sample *sample, const tbp_cluster *cluster, size_t kernel);

/* What a launch was clustered on, in words. */
const char *tbp_clustered_on(const tbp_sample *sample, size_t launch);

/* Any launch's regions, and what the sample does with its epochs; for the paper's method,
 * would do. */
bool tbp_describe_launch(const tbp_sample *sample, const tbp_settings *settings, size_t launch,
                         tbp_layout *layout, tbp_diag *diag);

double tbp_sample_percent(const tbp_sample *sample);

/* Of the whole program's work. */
double tbp_left_out_percent(const tbp_sample *sample);

/* Words by which two of its warnings are known again. */
#define TBP_LACKS_BLOCKS "have no block counts"
#define TBP_DOES_NOT_FIT "so the simulator would abort; choose another GPU"

/* Fails if a block of the launch, which the user knows by `number`, is too large for an SM. */
bool tbp_check_fit(const tbp_profile *profile, size_t launch, size_t number, const tbp_gpu *gpu,
                   tbp_diag *diag);

/* Warns of all that the user should know before relying on the sample. */
void tbp_sample_review(const tbp_sample *sample, tbp_diag *diag);

#endif
