#include "core/io/path.h"
#include "core/io/temporary.h"
#include "tui/base/demo_designs.h"
#include "tui/browser/terminal.h"
#include "tui/commands/command.h"
#include "tui/commands/console.h"
#include "tui/tables/inspection.h"
#include "tui/tables/tables.h"
#include "tui/workspace/results.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

#define BROWSER_OPTIONS                                                           \
    (PLANNING_OPTIONS | OPTION(OPT_SET) | OPTION(OPT_SEEDS) | OPTION(OPT_THEME) | \
     OPTION(OPT_ASCII) | OPTION(OPT_NO_MOUSE))

static bool summarize(const invocation *call, const tbp_analysis *state, tbp_diag *diag)
{
    table kernels = kernels_table(state);
    tbp_sample_review(state->sample, diag);
    print_summary(stdout, state);
    putchar('\n');
    return print_table(call, &kernels, diag);
}

/* The worker may still be busy, so the process ends here instead of waiting for it. */
static _Noreturn void die_of(int number)
{
    tbp_remove_temporaries();
    signal(number, SIG_DFL);
    raise(number);
    _exit(EXIT_FAILURE);
}

static tbp_texts arguments_after_first(const invocation *call)
{
    size_t count = call->arguments.count;
    return count > 1 ? (tbp_texts){(const char *const *)call->arguments.items + 1, count - 1}
                     : (tbp_texts){0};
}

static bool summarize_run(const invocation *call, const char *path, tbp_diag *diag)
{
    TBP_AUTOPTR(opened_run) run = open_run(path, arguments_after_first(call), NULL, diag);
    if (!run)
        return false;
    if (*run->problem)
        tbp_warn(diag, "%s", run->problem);

    char lines[SUMMARY_LINES][ADVICE_MAX];
    summarize_inspection(&run->seen, lines);
    for (int i = 0; i < SUMMARY_LINES; i++) {
        tbp_print_safely(stdout, lines[i]);
        fputs(*lines[i] ? "\n" : "", stdout);
    }
    print_section("", inspected_kernels_table(&run->seen));
    return true;
}

static int print_instead(const invocation *call, const char *path, tbp_diag *diag)
{
    if (!path) {
        tbp_set_error(diag, "the file picker needs a terminal; name a profile or a command");
        return EXIT_USAGE;
    }

    if (*path && is_experiment_folder(path))
        return report_command.run(call, diag);
    if (*path && is_plan_or_run(path))
        return exit_status(summarize_run(call, path, diag));
    if (*path && is_space_file(path, columns_as_asked(call)))
        return explore_command.run(call, diag);
    return call->arguments.count > 1 ? diff_command.run(call, diag)
                                     : report_on_profile(call, summarize, diag);
}

/* A plan or a run may be followed by results, and a profile by one other. */
static bool check_arguments(const invocation *call, const char *path, tbp_diag *diag)
{
    if (call->arguments.count < 2 || is_plan_or_run(path))
        return true;

    size_t most = is_experiment_folder(path) || is_space_file(path, columns_as_asked(call)) ? 1 : 2;
    return call->arguments.count <= most ||
           tbp_fail(diag, "\"%s\" is one argument too many", call->arguments.items[most]);
}

static browser_options options_as_asked(const invocation *call)
{
    open_options open = {.import = import_options(call),
                         .truth = option_value(call, OPT_TRUTH),
                         .profile = option_value(call, OPT_PROFILE),
                         .more = arguments_after_first(call),
                         .choices = choices_as_asked(call),
                         .assumptions = option_values(call, OPT_SET),
                         .seeds = option_count(call, OPT_SEEDS, 0),
                         .columns = columns_as_asked(call)};
    open.import.notes = TBP_ALL_NOTES; /* the Plan view lists them */
    return (browser_options){open, option_value(call, OPT_THEME), option_value(call, OPT_ASCII),
                             option_value(call, OPT_NO_MOUSE)};
}

static int browse(const invocation *call, const char *path, tbp_diag *diag)
{
    if (!check_arguments(call, path, diag))
        return EXIT_USAGE;
    TBP_AUTOFREE char *sweep = path && *path ? tbp_path_join(path, "sweep.csv", diag) : NULL;
    if (sweep && tbp_path_exists(sweep)) {
        tbp_set_error(diag, "%s is a sweep's folder; open %s, or one or two of its run folders",
                      path, sweep);
        return EXIT_USAGE;
    }
    if (!terminal_is_usable())
        return print_instead(call, path, diag);
    if (path && strcmp(path, "-") == 0 && isatty(STDIN_FILENO)) {
        tbp_set_error(diag, "standard input is the keyboard; pipe a profile in, or name one");
        return EXIT_USAGE;
    }

    int fatal_signal = 0;
    browser_options options = options_as_asked(call);
    browser *app = browser_new(&options, path, diag);
    bool ok = app && terminal_run(app, &fatal_signal, diag);
    if (fatal_signal)
        die_of(fatal_signal);
    browser_free(app);
    return exit_status(ok);
}

static int run_browse(const invocation *call, tbp_diag *diag)
{
    return browse(call, call->arguments.count ? call->arguments.items[0] : NULL, diag);
}

static int run_demo(const invocation *call, tbp_diag *diag)
{
    const char *folder = option_value(call, OPT_OUTPUT);
    bool is_of_designs =
        call->arguments.count && strcmp(call->arguments.items[0], DESIGNS_DEMO_NAME) == 0;
    if (!is_of_designs && !call->arguments.count && !folder)
        return browse(call, "", diag);
    if (!is_of_designs) {
        tbp_set_error(diag, "the demos are `demo` and `demo " DESIGNS_DEMO_NAME
                            "`, and only the second has files to write");
        return EXIT_USAGE;
    }

    if (folder) {
        if (!write_designs_demo(folder, diag))
            return EXIT_FAILURE;
        console_say("wrote a profile, its plan, and runs on two designs to %s", folder);
        return EXIT_SUCCESS;
    }

    const tbp_strings *paths = designs_demo_paths(diag);
    if (!paths)
        return EXIT_FAILURE;
    invocation of_files = *call;
    of_files.arguments.items = paths->items;
    of_files.arguments.count = paths->count;
    return run_browse(&of_files, diag);
}

const command browse_command = {
    .name = "browse",
    .usage = "[PROFILE [OTHER] | PLAN [RESULTS [VARIANT]] | DIR | TABLE]",
    .summary = "inspect and tune in the terminal; the default command",
    .example = "app.tbp --gpu rtx2060",
    .options = BROWSER_OPTIONS | COLUMN_OPTIONS | OPTION(OPT_PROFILE),
    .most_arguments = 3,
    .run = run_browse,
};

const command demo_command = {
    .name = "demo",
    .usage = "[designs [-o DIR]]",
    .summary = "browse a built-in profile, or recorded results on two designs",
    .example = "demo",
    .options = BROWSER_OPTIONS | OPTION(OPT_OUTPUT),
    .most_arguments = 1,
    .run = run_demo,
};
