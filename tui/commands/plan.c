#include "core/plan/overlap.h"
#include "tui/commands/command.h"
#include "tui/commands/console.h"
#include "tui/tables/tables.h"

static bool report(const invocation *call, const tbp_analysis *state, tbp_diag *diag)
{
    const char *path = option_value(call, OPT_OUTPUT);
    tbp_sample_review(state->sample, diag);
    if (!tbp_analysis_save_plan(state, path, diag) || !tbp_review_overlap(state->sample, diag))
        return false;

    table slices = slices_table(state);
    if (option_value(call, OPT_JSON) || option_value(call, OPT_CSV))
        return print_table(call, &slices, diag);

    print_summary(stderr, state);
    console_say("wrote %s %s to %s", format_count(slices.row_count).text,
                plural(slices.row_count, "slice", "slices"), path);
    return true;
}

const command plan_command = {
    .name = "plan",
    .usage = "PROFILE -o PLAN",
    .summary = "choose the launches and blocks to simulate",
    .example = "plan app.tbp --gpu gpgpusim.config --launches 20- -o plan.json",
    .options = OPTION(OPT_OUTPUT) | FORMAT_OPTIONS | PLANNING_OPTIONS,
    .needed = OPTION(OPT_OUTPUT),
    .least_arguments = 1,
    .most_arguments = 1,
    .report = report,
};
