/* What is expected of a study's launches whatever the thresholds, packed by group and point. */
#ifndef TBP_SAMPLING_AUTO_PRIOR_H
#define TBP_SAMPLING_AUTO_PRIOR_H

#include "core/sampling/auto/weighting.h"
#include "core/sampling/study.h"

typedef struct {
    float size, cold;
    float work, measure; /* the sample is a share of the first, and weights go by the second */
    uint8_t stratum;
    bool may_be_cut; /* it has enough epochs */
} tbp_launch_prior;

typedef struct tbp_group_prior {
    tbp_stratum_prior *strata;
    size_t stratum_count;
    tbp_launch_prior *launches;
    tbp_point *points; /* kept so that a slider moves quickly; NULL where they would be too many */
} tbp_group_prior;

/* By group. They are made on first use, and the study owns them. */
const tbp_group_prior *tbp_study_priors(const tbp_study *study, tbp_diag *diag);

#endif
