#include "core/io/path.h"
#include "tui/commands/console.h"
#include "tui/commands/reporting.h"

#include <string.h>
#include <sys/stat.h>

enum { PROBLEMS_SHOWN = 5 };

static bool print_data(const invocation *call, const tbp_comparison *found, tbp_diag *diag)
{
    TBP_AUTOFREE table_rows rows = {0};
    table findings, runs = runs_table(found->grid);
    if (!findings_table(found, option_value(call, OPT_JSON), &rows, &findings, diag))
        return false;
    if (!option_value(call, OPT_JSON))
        return print_table(call, &findings, diag);

    TBP_AUTOFREE char *method = describe_experiment(found, diag);
    return method &&
           tbp_json_write(stdout,
                          json_pack("{so so so so so}", "baseline",
                                    tbp_json_text(found->grid->experiment->configs.items[0].name),
                                    "method", tbp_json_text(method), "builds",
                                    tbp_json_texts(&found->builds), findings.kind->name,
                                    table_json(&findings), runs.kind->name, table_json(&runs)),
                          diag);
}

static void warn_of_gaps(const tbp_grid *grid, tbp_diag *diag)
{
    size_t shown = 0;
    for (const tbp_run *run = grid->items; run < TBP_END(grid); run++)
        if (run->problem && !run->is_announced && shown++ < PROBLEMS_SHOWN)
            tbp_warn(diag, "%s on %s failed: %s", run->benchmark->name, run->config->name,
                     run->problem);

    size_t done = tbp_grid_count(grid, TBP_RUN_DONE);
    if (done < grid->count)
        tbp_warn(diag,
                 "only %zu of %zu runs are done (%zu under way, %zu failed); a geometric mean "
                 "waits for all of its benchmarks",
                 done, grid->count, tbp_grid_count(grid, TBP_RUN_UNDER_WAY),
                 tbp_grid_count(grid, TBP_RUN_FAILED));
}

static bool has_values(const report *shown)
{
    for (size_t i = 0; i < shown->found->grid->count; i++)
        if (i % shown->found->grid->experiment->configs.count >= first_shown_config(shown) &&
            !isnan(
                shown->found->findings[i * shown->found->metric_count + shown->metric].own.value))
            return true;
    return false;
}

static bool check_outside_runs(const char *path, const tbp_grid *grid, tbp_diag *diag)
{
    TBP_AUTOFREE char *target = realpath(path, NULL);
    for (const tbp_run *run = grid->items; target && run < TBP_END(grid); run++) {
        TBP_AUTOFREE char *folder = run->folder ? realpath(run->folder, NULL) : NULL;
        if (folder && tbp_starts_with(target, folder) && target[strlen(folder)] == '/')
            return tbp_fail(diag, "%s: that is an input, and would be lost; choose another name",
                            path);
    }
    return true;
}

static bool write_document(const invocation *call, const report *shown, tbp_diag *diag)
{
    const char *format = option_value(call, OPT_REPORT_TO), *path = option_value(call, OPT_OUTPUT);
    if (!has_values(shown))
        return tbp_fail(diag, "no run has its %s yet, so there is nothing to show",
                        tbp_comparison_key(shown->found, shown->metric));
    if (!path)
        return write_latex_table(stdout, shown, diag);

    if (!check_outside_runs(path, shown->found->grid, diag))
        return false;

    bool is_table = strcmp(format, "latex") == 0;
    bool ok = is_table ? tbp_write_file(path, write_latex_table, shown, diag)
                       : draw_figure(shown, format, path, diag);
    if (ok)
        console_say("wrote %s%s", path, is_table ? "" : ", and its script beside it");
    return ok;
}

bool print_report(const invocation *call, tbp_grid *grid, tbp_diag *diag)
{
    TBP_AUTO(tbp_comparison) found = {0};
    report shown = {&found, grid->experiment->configs.count > 1 ? TBP_SPEEDUP_METRIC
                                                                : TBP_FIRST_PROJECTED + TBP_CYCLES};
    const char *metric = option_value(call, OPT_METRIC);
    if (!tbp_compare(&found, grid, diag) ||
        (metric && !tbp_find_metric(&found, metric, &shown.metric, diag)))
        return false;

    warn_of_gaps(grid, diag);
    console_end_progress();
    if (option_value(call, OPT_REPORT_TO))
        return write_document(call, &shown, diag);
    if (option_value(call, OPT_JSON) || option_value(call, OPT_CSV))
        return print_data(call, &found, diag);
    return write_text_report(stdout, &shown, diag);
}

static bool check_options(const invocation *call, tbp_diag *diag)
{
    const char *format = option_value(call, OPT_REPORT_TO);
    if ((option_value(call, OPT_JSON) || option_value(call, OPT_CSV)) &&
        (format || option_value(call, OPT_METRIC)))
        return tbp_fail(
            diag, "--json and --csv give every metric, and go with neither --to nor --metric");
    if (!format)
        return !option_value(call, OPT_OUTPUT) || tbp_fail(diag, "--output goes with --to");
    return strcmp(format, "latex") == 0 || option_value(call, OPT_OUTPUT) ||
           tbp_fail(diag, "a figure needs --output");
}

static bool is_experiment_file(const char *path)
{
    struct stat status;
    TBP_AUTO(tbp_experiment) found = {0};
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
           tbp_experiment_load(&found, path, NULL, &(tbp_diag){0});
}

static int run(const invocation *call, tbp_diag *diag)
{
    if (!check_options(call, diag))
        return EXIT_USAGE;

    const char *folder = call->arguments.items[0], *output = option_value(call, OPT_OUTPUT);
    TBP_AUTOFREE char *path = tbp_path_join(folder, TBP_EXPERIMENT_FILE, diag);
    if (path && !tbp_path_exists(path))
        return exit_status(tbp_fail(diag,
                                    "%s: `tbpoint experiment` has not run there; `project` reads a "
                                    "folder of `simulate`, and `sweep --status` one of `sweep`",
                                    folder));
    if (output && is_experiment_file(output))
        return exit_status(
            tbp_fail(diag, "%s: that is an experiment's file; choose another name", output));

    TBP_AUTO(tbp_experiment) experiment = {0};
    TBP_AUTO(tbp_grid) grid = {0};
    return exit_status(path && tbp_experiment_load(&experiment, path, NULL, diag) &&
                       tbp_grid_open(&grid, &experiment, folder, &(tbp_placement){0}, diag) &&
                       print_report(call, &grid, diag));
}

const command report_command = {
    .name = "report",
    .usage = "DIR",
    .summary = "give an experiment's speed-ups, as text, a table or a figure",
    .example = "report paper --to pdf -o speedups.pdf",
    .options = FORMAT_OPTIONS | OPTION(OPT_OUTPUT) | OPTION(OPT_REPORT_TO) | OPTION(OPT_METRIC),
    .least_arguments = 1,
    .most_arguments = 1,
    .run = run,
};
