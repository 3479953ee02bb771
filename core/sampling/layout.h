/* Intra-launch sampling: a launch's regions, and what is done with each epoch. */
#ifndef TBP_SAMPLING_LAYOUT_H
#define TBP_SAMPLING_LAYOUT_H

#include "core/profile/loops.h"
#include "core/sampling/doubt.h"
#include "core/sampling/settings.h"
#include "core/sampling/study.h"

typedef enum {
    TBP_ROLE_SIMULATED, /* and stands only for itself */
    TBP_ROLE_WARMUP,
    TBP_ROLE_MEASURED, /* gives its region's skipped blocks their rate */
    TBP_ROLE_SKIPPED,
} tbp_role;

typedef struct {
    tbp_range epochs;
    bool sampled; /* long enough for some of it to be skipped */
    tbp_range measured;
} tbp_region;

/* Whole epochs, all simulated, that stand for skipped ones anywhere in the launch. */
typedef struct {
    tbp_range blocks;
    double weight;   /* the skipped blocks' time is the sum of weight times its blocks' time */
    tbp_doubt doubt; /* `like` is a window of the same launch */
} tbp_window;

typedef struct {
    const tbp_epochs *epochs; /* NULL when the launch is not sampled inside */
    TBP_VECTOR(tbp_region) regions;
    TBP_VECTOR(tbp_window) windows; /* if there are any, no region is sampled by itself */
    unsigned char *roles;           /* a tbp_role for each epoch */
    uint64_t skipped_insts, skipped_blocks;
    tbp_loop_cuts *loops; /* NULL if they are whole */
} tbp_layout;

/* The paper's homogeneous region table, with every epoch simulated; empty if `intra` is off. */
bool tbp_lay_out_regions(const tbp_study *study, const tbp_settings *settings, size_t launch,
                         tbp_layout *layout, tbp_diag *diag);

/* The paper's regions and roles for any launch of the study, as if it were a representative. */
bool tbp_lay_out(const tbp_study *study, const tbp_settings *settings, size_t launch,
                 tbp_layout *layout, tbp_diag *diag);
/* For showing a launch that is not sampled inside: one region, all of it simulated. */
bool tbp_lay_out_whole(const tbp_study *study, size_t launch, tbp_layout *layout, tbp_diag *diag);
void tbp_layout_free(tbp_layout *layout);

/* Whether it has so many epochs that the paper's method could skip some. */
bool tbp_may_skip_epochs(const tbp_study *study, size_t launch);

/* How many memory requests it takes to warm L2; 0 if the launch's data never fills it. */
double tbp_requests_to_warm(const tbp_study *study, size_t launch);

void tbp_count_skipped(tbp_layout *layout);

/* TBP_NONE for an outlier, and for a short last epoch. */
size_t tbp_region_of(const tbp_layout *layout, size_t epoch);
const char *tbp_role_name(tbp_role role);

#endif
