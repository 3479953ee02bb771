/* --results, for the commands that use the analytical model. */
#ifndef TUI_COMMANDS_CALIBRATING_H
#define TUI_COMMANDS_CALIBRATING_H

#include "core/model/outlook.h"
#include "tui/commands/command.h"

#define CALIBRATING_OPTIONS (OPTION(OPT_RESULTS) | OPTION(OPT_RAN_ON))

typedef struct {
    const tbp_document *doc;
    const tbp_plan *plan;             /* as it was run */
    const tbp_parameters *parameters; /* whose assumptions hold for the results too */
    bool may_have_run; /* the results are of those parameters, unless something says otherwise */
} calibrating;

/* By kernel, for the caller to free. */
tbp_lesson *lessons_as_asked(const invocation *call, calibrating asked, tbp_diag *diag);

#endif
