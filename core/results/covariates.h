/*
 * What the cache model found for one configuration, kept in its `simulate` folder. The same figures
 * are known of the whole program and of each slice, so they tell how the slices differ from the
 * rest.
 */
#ifndef TBP_RESULTS_COVARIATES_H
#define TBP_RESULTS_COVARIATES_H

#include "core/model/machine.h"
#include "core/plan/plan.h"

#define TBP_COVARIATES_FILE "cache-model.json"

typedef struct {
    bool is_modelled, is_primed;
    tbp_modelled launch;                             /* all of it, in the full run */
    tbp_modelled slice;                              /* as it is simulated */
    tbp_modelled_epochs launch_epochs, slice_epochs; /* the same, if the slice is partial */
    tbp_paces *paces;                                /* if its loops are cut */
    double unknown_l2; /* the share of L2 that may differ, after untraced launches or without LRU */
    /* Sectors that the slice misses, and of those fetches, but would not with one more way. */
    double narrow_misses, narrow_reads;
} tbp_slice_covariates;

typedef struct {
    uint64_t options_key, geometry_key;
    bool is_lru;                  /* the simulator's L2, as the model's is */
    tbp_slice_covariates *slices; /* NULL if there is no model */
    size_t slice_count;
    tbp_modelled *kernels; /* by the plan's; NaN where some launches have no trace */
} tbp_covariates;

/* Free them even after a failure. */
bool tbp_covariates_init(tbp_covariates *covariates, const tbp_plan *plan, tbp_diag *diag);
void tbp_covariates_free(tbp_covariates *covariates);

/* Of the program. Where launches have no trace, the slices' launches stand for them. */
tbp_modelled tbp_covariates_total(const tbp_covariates *covariates, const tbp_plan *plan);

bool tbp_covariates_save(const tbp_covariates *covariates, const tbp_plan *plan, const char *folder,
                         tbp_diag *diag);

/* Leaves them zeroed if the folder has none. Slices that are not this plan's are passed over. */
bool tbp_covariates_load(tbp_covariates *covariates, const tbp_plan *plan, const char *folder,
                         tbp_diag *diag);

#endif
