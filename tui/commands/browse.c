#include "tui/commands/command.h"
#include "tui/tables/tables.h"

#define BROWSER_OPTIONS \
    (PLANNING_OPTIONS | OPTION(OPT_THEME) | OPTION(OPT_ASCII) | OPTION(OPT_NO_MOUSE))

static bool summarize(const invocation *call, const analysis *state, tbp_diag *diag)
{
    table kernels = kernels_table(state);
    print_summary(stdout, state);
    putchar('\n');
    return print_table(call, &kernels, diag);
}

static int run(const invocation *call, tbp_diag *diag)
{
    return report_on_profile(call, summarize, diag);
}

const command browse_command = {
    .name = "browse",
    .usage = "[PROFILE]",
    .summary = "inspect and tune in the terminal; the default command",
    .example = "app.tbp --gpu rtx2060",
    .options = BROWSER_OPTIONS,
    .most_arguments = 1,
    .run = run,
};

const command demo_command = {
    .name = "demo",
    .usage = "",
    .summary = "browse a built-in profile, with the timings of its full run",
    .example = "demo",
    .options = BROWSER_OPTIONS,
    .run = run,
};
