/* The keys of a tree of phases, in the views that have one. */
#ifndef TUI_VIEWS_FOLDING_H
#define TUI_VIEWS_FOLDING_H

#include "tui/tables/phases.h"
#include "tui/views/view.h"

/* Call it before the rows are listed: a filter looks into folded phases, and sorting undoes the
 * indents. */
void follow_arrangement(const workspace *work, phase_tree *tree);

/* Folds, unfolds, drills down and goes back up. `row` is the cursor, and `costs` is by phase. */
bool folding_event(workspace *work, phase_tree *tree, const double *costs, size_t *row,
                   action_id id);

/* The way down to the tree's root, for a title. */
tbp_phase_id tree_title(const phase_tree *tree);

#endif
