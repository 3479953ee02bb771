/* Writing the plan, and tables. */
#ifndef TUI_BROWSER_EXPORTING_H
#define TUI_BROWSER_EXPORTING_H

#include "core/export/export.h"
#include "tui/browser/state.h"

void ask_to_export(workspace *work);
void ask_to_write_table(workspace *work);
/* Fills in the request's exporter, folder and traces, and calls `then`. */
void ask_for_folders(workspace *work, const tbp_exporter *exporter, const char *folder,
                     void (*then)(workspace *work));

/* These three are for the worker. */
tbp_plan *plan_with(const tbp_analysis *shown, const tbp_settings *settings,
                    const run_request *asked, tbp_diag *diag);
/* `traces` points to the request's, and must outlive the result. */
tbp_export_request request_for(const tbp_exporter *exporter, const tbp_plan *plan,
                               const tbp_document *doc, const run_request *asked,
                               const char *const *traces, tbp_diag *diag);
/* For `tbpoint project`. */
bool save_beside_jobs(const tbp_plan *plan, const tbp_document *doc, const run_request *asked,
                      tbp_diag *diag);

/* Opens a page with what the task just ended had to say. False if that was nothing. */
bool show_remarks(workspace *work, const char *title);

#endif
