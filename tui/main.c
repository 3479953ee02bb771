#include "config.h"
#include "core/base/parallel.h"
#include "core/io/path.h"
#include "core/io/temporary.h"
#include "core/sampling/method.h"
#include "tui/commands/command.h"
#include "tui/commands/console.h"
#include "tui/commands/spelling.h"

#include <errno.h>
#include <gsl/gsl_errno.h>
#include <locale.h>
#include <signal.h>
#include <string.h>

static const command *const commands[] = {
    &browse_command,   &demo_command,       &record_command,     &import_command,
    &info_command,     &phases_command,     &kernels_command,    &launches_command,
    &clusters_command, &regions_command,    &blocks_command,     &loops_command,
    &diff_command,     &plan_command,       &export_command,     &trim_command,
    &simulate_command, &project_command,    &experiment_command, &report_command,
    &evaluate_command, &hotspots_command,   &model_command,      &cache_command,
    &sweep_command,    &explore_command,    &carve_command,      &keys_command,
    &doctor_command,   &completion_command,
};

const command *command_at(size_t index)
{
    return index < TBP_COUNT_OF(commands) ? commands[index] : NULL;
}

const command *find_command(const char *name)
{
    for (size_t i = 0; i < TBP_COUNT_OF(commands); i++)
        if (strcmp(name, commands[i]->name) == 0)
            return commands[i];
    return NULL;
}

static void print_overview(void)
{
    puts("Chooses the small part of a GPU program that is worth simulating.\n\n"
         "usage: tbpoint [COMMAND] [OPTIONS] ARGUMENTS\n");
    for (size_t i = 0; i < TBP_COUNT_OF(commands); i++)
        printf("  %-10s %s\n", commands[i]->name, commands[i]->summary);
    puts("\nA PROFILE is a .tbp file, a trace, a profiler's export, a table of launches, or "
         "\"" DEMO_NAME "\".\n"
         "`tbpoint COMMAND --help` gives the options and an example.");
}

static void print_usage(FILE *file, const command *chosen)
{
    fprintf(file, "usage: tbpoint %s [OPTIONS]%s%s\n", chosen->name, *chosen->usage ? " " : "",
            chosen->usage);
}

static void print_methods(const command *chosen)
{
    fputs("\nmethods:", stdout);
    for (size_t i = 0; tbp_method_at(i); i++)
        printf("%s %s", i ? "," : "", tbp_method_at(i)->name);
    puts(chosen->prefers_paper
             ? "\nThe default here is tbpoint, the paper's; --error chooses auto."
             : "\nThe default is auto; --inter, --intra or --variation chooses tbpoint.");
}

static void print_help(const command *chosen)
{
    print_usage(stdout, chosen);
    printf("  %s\n\n", chosen->summary);
    print_options(stdout, chosen->options);
    if (chosen->options & OPTION(OPT_METHOD))
        print_methods(chosen);
    printf("\nexample: tbpoint %s\n", chosen->example);
}

static bool check_usage(const command *chosen, const invocation *call, tbp_diag *diag)
{
    if (call->arguments.count > chosen->most_arguments)
        return tbp_fail(diag, "\"%s\" is one argument too many",
                        call->arguments.items[chosen->most_arguments]);
    if (call->arguments.count < chosen->least_arguments)
        return tbp_fail(diag, "an argument is missing");

    for (option_id id = 0; id < OPTION_COUNT; id++)
        if (chosen->needed & OPTION(id) && !option_value(call, id))
            return tbp_fail(diag, "--%s is needed", option_name(id));
    for (option_id id = 0; id < OPTION_COUNT; id++)
        if (chosen->instead_of_program & OPTION(id) && option_value(call, id))
            return true;
    return !chosen->takes_program || call->program || tbp_fail(diag, "name a program after --");
}

static unsigned threads_for(const invocation *call)
{
    return (unsigned)TBP_MIN(option_count(call, OPT_THREADS, tbp_core_count()), TBP_THREADS_MAX);
}

static int run(const command *chosen, bool named, invocation *call, tbp_diag *diag)
{
    if (option_value(call, OPT_HELP)) {
        if (named)
            print_help(chosen);
        else
            print_overview();
        return EXIT_SUCCESS;
    }

    diag->threads = threads_for(call);
    call->prefers_paper = chosen->prefers_paper;
    if (!check_usage(chosen, call, diag))
        return EXIT_USAGE;
    if (!protect_inputs(chosen, call, diag))
        return EXIT_FAILURE;
    return chosen->report ? report_on_profile(call, chosen->report, diag) : chosen->run(call, diag);
}

/* A first word that is no file is a mistyped command, if it is near one or is not alone. */
static bool check_first_word(int argc, char **argv, tbp_diag *diag)
{
    if (argc < 2 || *argv[1] == '-' || strpbrk(argv[1], "./") || tbp_path_exists(argv[1]))
        return true;

    guess meant = {.typed = argv[1]};
    for (size_t i = 0; command_at(i); i++)
        consider_word(&meant, command_at(i)->name);
    if (meant.nearest)
        return tbp_fail(diag, "\"%s\" is no command and no file; did you mean %s?", argv[1],
                        meant.nearest);
    return argc == 2 || *argv[2] == '-' ||
           tbp_fail(diag, "\"%s\" is no command and no file", argv[1]);
}

static int dispatch(int argc, char **argv, tbp_diag *diag)
{
    const command *chosen = argc > 1 ? find_command(argv[1]) : NULL;
    bool named = chosen != NULL;
    if (!named)
        chosen = &browse_command;

    TBP_AUTO(invocation) call = {0};
    option_set accepted = chosen->options | OPTION(OPT_HELP);
    int status = EXIT_USAGE;
    if ((named || check_first_word(argc, argv, diag)) &&
        parse_invocation(argc - named, argv + named, accepted, chosen->takes_program, &call, diag))
        status = run(chosen, named, &call, diag);

    console_end_progress();
    if (status != EXIT_SUCCESS && *diag->error) {
        console_say("%s", diag->error);
        if (status == EXIT_USAGE && named)
            print_usage(stderr, chosen);
        if (status == EXIT_USAGE)
            fprintf(stderr, "Try `tbpoint %s%s--help`.\n", named ? chosen->name : "",
                    named ? " " : "");
    }
    return status;
}

static void leave_clean(int number)
{
    tbp_remove_temporaries(); // NOLINT(bugprone-signal-handler): it is written for this
    signal(number, SIG_DFL);
    raise(number);
}

/* A signal that is ignored, as under nohup, stays ignored. */
static void clean_up_on_signals(void)
{
    static const int numbers[] = {SIGINT,  SIGTERM, SIGHUP,  SIGQUIT,
                                  SIGXCPU, SIGUSR1, SIGUSR2, SIGALRM};
    struct sigaction action = {.sa_handler = leave_clean}, before;
    sigfillset(&action.sa_mask);
    for (size_t i = 0; i < TBP_COUNT_OF(numbers); i++)
        if (sigaction(numbers[i], NULL, &before) == 0 && before.sa_handler == SIG_DFL)
            sigaction(numbers[i], &action, NULL);
}

int main(int argc, char **argv)
{
    setlocale(LC_CTYPE, ""); /* numbers stay in the C locale, whatever the user's is */
    gsl_set_error_handler_off();
    signal(SIGXFSZ, SIG_IGN); /* so that a size limit fails the write, which then cleans up */
    clean_up_on_signals();

    tbp_diag diag = console_diag();
    int status = EXIT_SUCCESS;
    if (argc == 2 && strcmp(argv[1], "--version") == 0)
        puts(PACKAGE_STRING);
    else if (argc > 1 && strcmp(argv[1], "help") == 0 && !tbp_path_exists(argv[1]))
        status =
            dispatch(3, (char *[]){argv[0], argc > 2 ? argv[2] : "--help", "--help", NULL}, &diag);
    else
        status = dispatch(argc, argv, &diag);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        console_say("cannot write to standard output: %s", strerror(errno));
        return EXIT_FAILURE;
    }
    return status;
}
