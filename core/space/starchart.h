/* Starchart (Jia, Shaw and Martonosi, PACT 2013): one tree that partitions the space. */
#ifndef TBP_SPACE_STARCHART_H
#define TBP_SPACE_STARCHART_H

#include "core/space/tree.h"

/* Free the items either way. */
bool tbp_starchart_grow(const tbp_examples *examples, tbp_tree *tree, tbp_diag *diag);

/* The node with the best mean, among those with rows enough to be more than luck. */
size_t tbp_best_subspace(const tbp_design_space *space, const tbp_tree *tree);

/* For the caller to free. The step from its parent, as in "tile <= 4"; "all" for the root. */
char *tbp_node_condition(const tbp_design_space *space, const tbp_tree *tree, size_t node,
                         tbp_diag *diag);
/* All the steps, merged by parameter, as in "2 < tile <= 4 and order = rows". */
char *tbp_node_conditions(const tbp_design_space *space, const tbp_tree *tree, size_t node,
                          tbp_diag *diag);

#endif
