/* What the commands that take a plan do alike. Its path is their first argument. */
#ifndef TUI_COMMANDS_PLANNED_H
#define TUI_COMMANDS_PLANNED_H

#include "core/export/export.h"
#include "core/plan/lookup.h"
#include "tui/commands/command.h"

/* The one named by --profile or else by the plan, checked against the plan, with any --truth. */
tbp_document *open_planned_profile(const invocation *call, const tbp_plan *plan, tbp_diag *diag);
/* The same where it can be done without: NULL if it is gone, or would take long to import. */
tbp_document *planned_profile_if_at_hand(const invocation *call, const tbp_plan *plan,
                                         const tbp_diag *diag);

/* Fails if a plan written there would replace another kind of file,
 * such as a log that took days. */
bool check_replaceable(const char *next, tbp_diag *diag);

tbp_tracing tracing_as_asked(const invocation *call);

/* For the folder named by --output. *doc holds any profile, and is the caller's to free. */
bool request_as_asked(const invocation *call, const tbp_plan *plan, const tbp_exporter *exporter,
                      tbp_document **doc, tbp_export_request *request, tbp_diag *diag);

#endif
