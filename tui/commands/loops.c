#include "tui/commands/command.h"
#include "tui/tables/tables.h"

static bool report(const invocation *call, const tbp_analysis *state, tbp_diag *diag)
{
    size_t launch = 0;
    if (!parse_counted_launch(call->arguments.items[1], state->doc->profile, &launch, diag))
        return false;
    if (!tbp_text(state->doc->profile, launch, TBP_LOOPS))
        return tbp_fail(diag, "the loops of launch %zu are unknown; " LOOPS_NEED_TRACES, launch);

    launch_loops found;
    find_loops(&found, state, launch);
    table loops = loops_table(&found);
    return print_table(call, &loops, diag);
}

const command loops_command = {
    .name = "loops",
    .usage = "PROFILE LAUNCH",
    .summary = "list one launch's loops, and the iterations that are kept",
    .example = "loops traces 17 --gpu rtx2060 --budget 20",
    .options = FORMAT_OPTIONS | PLANNING_OPTIONS,
    .least_arguments = 2,
    .most_arguments = 2,
    .report = report,
};
