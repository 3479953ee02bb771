#include "tui/commands/command.h"
#include "tui/commands/console.h"
#include "tui/tables/projection.h"

static bool check_profile(const invocation *call, const tbp_plan *plan, tbp_diag *diag)
{
    const char *path = option_value(call, OPT_PROFILE);
    document *doc = path ? open_document(call, path, diag) : NULL;
    bool ok = !path || (doc && tbp_plan_check_profile(plan, doc->profile, path, diag));
    document_free(doc);
    return ok;
}

static bool read_results(const invocation *call, const tbp_plan *plan, tbp_timings *results,
                         tbp_diag *diag)
{
    bool ok = tbp_timings_init(results, plan->slices.count, diag);
    for (size_t i = 1; ok && i < call->arguments.count; i++) {
        tbp_stream *stream = tbp_stream_open(call->arguments.items[i], diag);
        ok = stream && tbp_timings_read_csv(results, stream, "slice", diag);
        tbp_stream_close(stream);
    }
    tbp_timings_sort(results);
    return ok;
}

static bool print(const invocation *call, const projected *answer, tbp_diag *diag)
{
    table program = program_table(answer), kernels = projected_kernels_table(answer);
    table unsettled = unsettled_table(answer);
    console_end_progress();
    for (size_t i = 0; i < answer->plan->warnings.strings.count; i++)
        tbp_warn(diag, "%s", answer->plan->warnings.strings.items[i]);
    if (unsettled.row_count)
        tbp_warn(diag,
                 "%zu %s not settled: IPC still changed by 10%% or more between the last two "
                 "measured epochs",
                 unsettled.row_count, plural(unsettled.row_count, "region had", "regions had"));
    if (option_value(call, OPT_CSV))
        return print_table(call, &program, diag);
    if (option_value(call, OPT_JSON)) {
        json_t *root = tbp_json_with(record_json(&program, 0), "kernels", table_json(&kernels));
        return tbp_json_write(
            stdout, tbp_json_with(root, unsettled.kind->name, table_json(&unsettled)), diag);
    }
    print_record_text(stdout, &program, 0);
    putchar('\n');
    print_table_text(stdout, &kernels);
    if (unsettled.row_count) {
        puts("\nRegions that had not settled:");
        print_table_text(stdout, &unsettled);
    }
    return true;
}

static int run(const invocation *call, tbp_diag *diag)
{
    tbp_plan *plan = tbp_plan_load(call->arguments.items[0], diag);
    tbp_timings results = {0};
    projected answer = {.plan = plan};
    bool ok = plan && check_profile(call, plan, diag) && read_results(call, plan, &results, diag) &&
              (tbp_project(plan, &results, &answer.projection, diag) ||
               tbp_fail(diag, "%s: %s", call->arguments.items[1], diag->error)) &&
              print(call, &answer, diag);
    tbp_projection_free(&answer.projection);
    tbp_timings_free(&results);
    tbp_plan_free(plan);
    return exit_status(ok);
}

const command project_command = {
    .name = "project",
    .usage = "PLAN RESULTS...",
    .summary = "turn a plan's results into whole-program cycles and IPC",
    .example = "project plan.json results.csv --json",
    .options = FORMAT_OPTIONS | OPTION(OPT_PROFILE) | OPTION(OPT_PARTIAL),
    .least_arguments = 2,
    .most_arguments = ANY_NUMBER,
    .run = run,
};
