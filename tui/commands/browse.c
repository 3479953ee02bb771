#include "tui/browser/terminal.h"
#include "tui/commands/command.h"
#include "tui/tables/tables.h"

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
    signal(number, SIG_DFL);
    raise(number);
    _exit(EXIT_FAILURE);
}

static browser_options options_as_asked(const invocation *call)
{
    open_options open = {.import = import_options(call),
                         .truth = option_value(call, OPT_TRUTH),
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
    if (!terminal_is_usable()) {
        if (path && *path && is_space_file(path, columns_as_asked(call)))
            return explore_command.run(call, diag);
        if (path)
            return report_on_profile(call, summarize, diag);
        tbp_set_error(diag, "the file picker needs a terminal; name a profile or a command");
        return EXIT_USAGE;
    }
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
    return browse(call, "", diag);
}

const command browse_command = {
    .name = "browse",
    .usage = "[PROFILE | TABLE]",
    .summary = "inspect and tune in the terminal; the default command",
    .example = "app.tbp --gpu rtx2060",
    .options = BROWSER_OPTIONS | COLUMN_OPTIONS,
    .most_arguments = 1,
    .run = run_browse,
};

const command demo_command = {
    .name = "demo",
    .usage = "",
    .summary = "browse a built-in profile, with the timings of its full run",
    .example = "demo",
    .options = BROWSER_OPTIONS,
    .run = run_demo,
};
