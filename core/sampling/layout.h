/* Intra-launch sampling: a launch's regions, and what is done with each epoch. */
#ifndef TBP_SAMPLING_LAYOUT_H
#define TBP_SAMPLING_LAYOUT_H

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

typedef struct {
    const tbp_epochs *epochs; /* NULL when the launch is not sampled inside */
    TBP_VECTOR(tbp_region) regions;
    unsigned char *roles; /* a tbp_role for each epoch */
    uint64_t skipped_insts, skipped_blocks;
} tbp_layout;

/* The paper's homogeneous region table, with every epoch simulated. */
bool tbp_find_regions(const tbp_epochs *epochs, double intra, double variation, tbp_layout *layout,
                      tbp_diag *diag);

/* Regions and roles for any launch of the study, as if it were a representative. */
bool tbp_lay_out(const tbp_study *study, const tbp_settings *settings, size_t launch,
                 tbp_layout *layout, tbp_diag *diag);
/* For showing a launch that is not sampled inside: one region, all of it simulated. */
bool tbp_lay_out_whole(const tbp_study *study, size_t launch, tbp_layout *layout, tbp_diag *diag);
void tbp_layout_free(tbp_layout *layout);

/* TBP_NONE for an outlier, and for a short last epoch. */
size_t tbp_region_of(const tbp_layout *layout, size_t epoch);
const char *tbp_role_name(tbp_role role);

#endif
