#include "tui/commands/command.h"
#include "tui/tables/tables.h"

static bool report(const invocation *call, const analysis *state, tbp_diag *diag)
{
    table launches = launches_table(state);
    size_t *selected = tbp_alloc(launches.row_count, sizeof *selected, diag), count = 0;
    for (size_t launch = 0; selected && launch < launches.row_count; launch++)
        if (tbp_is_studied(state->study, launch))
            selected[count++] = launch;
    bool ok = selected && print_table(call, &(table){launches.kind, state, count, selected}, diag);
    free(selected);
    return ok;
}

static int run(const invocation *call, tbp_diag *diag)
{
    return report_on_profile(call, report, diag);
}

const command launches_command = {
    .name = "launches",
    .usage = "PROFILE",
    .summary = "list the launches, with every metric",
    .example = "launches run.sqlite --stream 7 --csv",
    .options = FORMAT_OPTIONS | PLANNING_OPTIONS,
    .least_arguments = 1,
    .most_arguments = 1,
    .run = run,
};
