/* Inter-launch sampling: cuts the dendrograms, applies the overrides and picks representatives. */
#ifndef TBP_SAMPLING_CLUSTERS_H
#define TBP_SAMPLING_CLUSTERS_H

#include "core/sampling/sample.h"

/* Fills in the sample's clusters, all but their layouts and work. */
bool tbp_form_clusters(tbp_sample *sample, const tbp_settings *settings, tbp_diag *diag);

/* How many the thresholds alone would give, in a small part of the time. */
size_t tbp_count_clusters(const tbp_study *study, const tbp_settings *settings);

/* Fills in `members`, from `cluster_of` and the clusters' counts. */
void tbp_list_members(tbp_sample *sample);

#endif
