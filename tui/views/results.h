/* The Results view: an experiment's runs, and one plan's projection by kernel, phase and counter.
 */
#ifndef TUI_VIEWS_RESULTS_H
#define TUI_VIEWS_RESULTS_H

#include "tui/workspace/results.h"
#include "tui/workspace/workspace.h"

/* Takes them over, in place of any before. With NULL, an experiment shows its runs again. */
void show_run(workspace *work, opened_run *run);

/* The plan's kernel under the cursor or, on the other pages, the one most in doubt; or TBP_NONE. */
size_t result_kernel(const workspace *work);
bool is_on_kernels_page(const workspace *work);

#endif
