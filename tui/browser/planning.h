/*
 * Keeps the analysis in step with the draft.
 *
 * While a slider of a large profile is active, no sample is made. The screen then shows a preview:
 * only what each kernel would cost and how wrong it may be, which takes far less to work out.
 */
#ifndef TUI_BROWSER_PLANNING_H
#define TUI_BROWSER_PLANNING_H

#include "tui/workspace/workspace.h"

/* Views need them whatever the method. Frees the analysis, which may be NULL, if it fails. */
tbp_analysis *with_dendrograms(tbp_analysis *state, tbp_diag *diag);

/* Starts the task that the draft needs, if any, and says whether one is needed. */
bool keep_planning(workspace *work);
/* Whether the screen has caught up with the draft. */
bool shows_draft(const workspace *work);

bool is_previewing(const workspace *work);
/* By kernel: the draft's, or until those are known, the latest. NULL if the method has none. */
const tbp_prospect *shown_prospects(const workspace *work);
void draw_preview(workspace *work, area in);
void forget_preview(workspace *work);

#endif
