#include "tui/tables/sweep.h"
#include "core/io/output.h"
#include "core/plan/target.h"
#include "core/sweep/modelled.h"
#include "tui/commands/calibrating.h"
#include "tui/commands/console.h"
#include "tui/commands/planned.h"
#include "tui/commands/running.h"
#include "tui/tables/sentences.h"

static bool read_sweep(const invocation *call, tbp_sweep *sweep, tbp_diag *diag)
{
    TBP_AUTOPTR(tbp_stream) stream = tbp_stream_open(call->arguments.items[1], diag);
    return stream && tbp_sweep_read(sweep, stream, diag) &&
           tbp_sweep_draw(sweep, option_count(call, OPT_DRAW, 0), option_count(call, OPT_SEED, 1),
                          diag);
}

/* The model's table has a name of its own, so that it never replaces days of simulation. */
static bool save(const invocation *call, const table *rows, size_t done, tbp_diag *diag)
{
    const char *folder = option_value(call, OPT_OUTPUT);
    const char *name = option_value(call, OPT_MODEL) ? "model.csv" : "sweep.csv";
    if (folder && !tbp_write_file_in(folder, name, write_table_csv, rows, diag))
        return false;

    if (folder)
        console_say("wrote %s/%s, with results for %zu of %zu configurations", folder, name, done,
                    rows->row_count);
    return true;
}

/* From --gpu, or else the simulator's command, or else the little that the plan knows. */
static bool find_base(const invocation *call, const tbp_plan *plan, tbp_parameters *base,
                      tbp_diag *diag)
{
    if (option_value(call, OPT_GPU))
        return tbp_parameters_load(option_value(call, OPT_GPU), base, diag);

    TBP_AUTO(tbp_simulator) simulator = {0};
    const char *results = option_value(call, OPT_RESULTS);
    if (!call->program && option_value(call, OPT_RAN_ON))
        return tbp_parameters_load(option_value(call, OPT_RAN_ON), base, diag);
    if (!call->program && results)
        tbp_recorded_options(results, &simulator.options);
    if (call->program &&
        !tbp_simulator_read(&simulator, call->program, &(tbp_command_context){0}, diag))
        return false;

    tbp_resource options = {"the simulator's options", simulator.options.items,
                            simulator.options.count};
    if (tbp_gpu_of_options(&simulator.options, options.name, &(tbp_gpu){0}))
        return tbp_parameters_load_resource(&options, base, diag);

    if (!tbp_parameters_of_gpu(&plan->gpu, base, diag))
        return false;
    if (*base->borrowed_from && !options.size)
        tbp_warn(diag, "a plan holds no timings, so they are those of %s; give yours with --gpu",
                 base->borrowed_from);
    return true;
}

static bool model(const invocation *call, tbp_sweep *sweep, tbp_diag *diag)
{
    const char *path = call->arguments.items[0];
    tbp_texts results = option_values(call, OPT_RESULTS);
    TBP_AUTOPTR(tbp_plan) plan =
        results.count ? tbp_load_plan_as_run(path, results, diag) : tbp_plan_load(path, diag);
    TBP_AUTOPTR(tbp_document) doc = plan ? open_planned_profile(call, plan, diag) : NULL;
    TBP_AUTOFREE tbp_lesson *lessons = NULL;
    tbp_parameters base;
    tbp_prediction basis;
    if (!doc || !find_base(call, plan, &base, diag) ||
        !tbp_assume(&base, option_values(call, OPT_SET), diag) ||
        (results.count &&
         !(lessons = lessons_as_asked(
               call, (calibrating){doc, plan, &base, !option_value(call, OPT_SET)}, diag))) ||
        !tbp_sweep_model(sweep, plan, doc->profile, &base, lessons, &basis, diag))
        return false;

    size_t done = 0;
    for (size_t i = 0; i < sweep->points.count; i++)
        done += !isnan(sweep->points.items[i].cycles);
    if (done)
        console_say("%s", describe_evidence(&basis, TBP_MODERN));

    sweep_layout layout;
    table rows = sweep_table(sweep, NULL, &layout);
    return save(call, &rows, done, diag) && print_table(call, &rows, diag);
}

static bool tabulate(const invocation *call, const tbp_sweep *sweep, tbp_grid *grid, tbp_diag *diag)
{
    TBP_AUTO(tbp_comparison) found = {0};
    sweep_layout layout;
    table rows = sweep_table(sweep, &found, &layout);
    if (!tbp_compare(&found, grid, diag) ||
        !save(call, &rows, tbp_grid_count(grid, TBP_RUN_DONE), diag))
        return false;

    /* The jobs that a signal has just stopped are no news. */
    for (const tbp_run *run = grid->items; !caught_signal() && run < TBP_END(grid); run++)
        if (run->problem && !run->is_announced)
            tbp_warn(diag, "%s", run->problem);
    return caught_signal() || print_table(call, &rows, diag);
}

static bool simulate(const invocation *call, const tbp_sweep *sweep,
                     const tbp_experiment *experiment, tbp_diag *diag)
{
    /* What has finished stays in the table, even after a signal. */
    TBP_AUTO(tbp_grid) grid = {0};
    bool ok = run_campaign_as_asked(call, experiment, &grid, diag);
    if (!(ok || (caught_signal() && grid.count == sweep->points.count)) ||
        !tabulate(call, sweep, &grid, diag))
        return false;

    if (ok && tbp_grid_count(&grid, TBP_RUN_UNDER_WAY))
        console_say("the rest are with Slurm; the same command with --status fills in the table");
    return ok && conclude_campaign(call, &grid, "configurations", diag);
}

static bool look(const invocation *call, const tbp_sweep *sweep, const tbp_experiment *experiment,
                 tbp_diag *diag)
{
    TBP_AUTO(tbp_grid) grid = {0};
    TBP_AUTOPTR(tbp_plan) plan = tbp_plan_load(call->arguments.items[0], diag);
    return plan && open_grid_as_asked(call, experiment, &grid, diag) &&
           tbp_check_runs_stem_from(&grid, 0, plan, diag) &&
           (grid.plans->count || tbp_fail(diag,
                                          "%s: none of these configurations has run there; give "
                                          "the options, --draw and --seed of the sweep",
                                          grid.folder)) &&
           tabulate(call, sweep, &grid, diag);
}

static bool run_as_experiment(const invocation *call, const tbp_sweep *sweep, bool only_looks,
                              tbp_diag *diag)
{
    TBP_AUTO(tbp_experiment) experiment = {0};
    const char *profile = option_value(call, OPT_PROFILE);
    if (!tbp_sweep_as_experiment(sweep, call->arguments.items[0], call->program, &experiment, diag))
        return false;

    tbp_benchmark *only = experiment.benchmarks.items;
    only->tracing = tracing_as_asked(call);
    return (!profile || (only->profile = tbp_format(diag, "%s", profile))) &&
           (only_looks ? look : simulate)(call, sweep, &experiment, diag);
}

static bool check_options(const invocation *call, bool only_looks, tbp_diag *diag)
{
    bool on_slurm = option_value(call, OPT_SLURM);
    if (!on_slurm && (option_value(call, OPT_SBATCH) || option_value(call, OPT_WAIT)))
        return tbp_fail(diag, "--sbatch and --wait go with --slurm");
    if (option_value(call, OPT_RAN_ON) && !option_value(call, OPT_RESULTS))
        return tbp_fail(diag, "--ran-on goes with --results");
    if (option_value(call, OPT_MODEL))
        return !(on_slurm || only_looks) || tbp_fail(diag, "--model runs no jobs");
    if (option_value(call, OPT_RESULTS) || option_value(call, OPT_SET))
        return tbp_fail(diag, "--results and --set go with --model");
    if (option_value(call, OPT_GPU))
        return tbp_fail(diag, "--gpu goes with --model; a simulator's GPU is in its options");
    return (option_value(call, OPT_OUTPUT) || tbp_fail(diag, "--output is needed")) &&
           check_running_options(call, diag);
}

static int run(const invocation *call, tbp_diag *diag)
{
    bool only_looks = option_value(call, OPT_STATUS) || option_value(call, OPT_CANCEL);
    if (!check_options(call, only_looks, diag))
        return EXIT_USAGE;
    tbp_sweep sweep = {0};
    bool ok = read_sweep(call, &sweep, diag) &&
              (option_value(call, OPT_MODEL) ? model(call, &sweep, diag)
                                             : run_as_experiment(call, &sweep, only_looks, diag));
    tbp_sweep_free(&sweep);
    die_if_stopped();
    return exit_status(ok);
}

const command sweep_command = {
    .name = "sweep",
    .usage = "PLAN SWEEP_FILE -o DIR -- SIMULATOR [ITS OPTIONS]",
    .summary = "run a plan on many configurations, into one table",
    .example = "sweep plan.json options.txt --draw 50 -o sweep -j 8 -- accel-sim.out -config "
               "gpgpusim.config",
    .options = RUNNING_OPTIONS | OPTION(OPT_DRAW) | OPTION(OPT_SEED) | OPTION(OPT_MODEL) |
               OPTION(OPT_GPU) | OPTION(OPT_SET) | CALIBRATING_OPTIONS,
    .least_arguments = 2,
    .most_arguments = 2,
    .takes_program = true,
    .instead_of_program = OPTION(OPT_STATUS) | OPTION(OPT_CANCEL) | OPTION(OPT_MODEL),
    .run = run,
};
