/* Numbering a sample's clusters and listing their members. */
#ifndef TBP_SAMPLING_CLUSTERS_H
#define TBP_SAMPLING_CLUSTERS_H

#include "core/sampling/sample.h"

/* Allocates `cluster_of`, in which no launch has a cluster yet, and `members`. */
bool tbp_start_clusters(tbp_sample *sample, tbp_diag *diag);

/* Fills in the clusters that the thresholds give, all but their layouts and work. */
bool tbp_form_clusters(tbp_sample *sample, const tbp_settings *settings, tbp_diag *diag);

/* Fills in `members`, from `cluster_of` and the clusters' counts. */
void tbp_list_members(tbp_sample *sample);

#endif
