/* The shells' scripts only ask this command, so they never fall behind the tables. */
#include "core/base/text.h"
#include "core/export/export.h"
#include "core/sampling/method.h"
#include "core/space/predictor.h"
#include "tui/base/demo_designs.h"
#include "tui/browser/theme.h"
#include "tui/commands/command.h"

#include <glob.h>
#include <string.h>

extern const tbp_resource completion_scripts[];

static void offer(const char *typed, const char *candidate)
{
    if (!tbp_starts_with(candidate, typed))
        return;
    tbp_print_safely(stdout, candidate);
    putchar('\n');
}

static void offer_themes(const char *typed, tbp_diag *diag)
{
    TBP_AUTO(tbp_pool) names = {0};
    if (list_themes(&names, diag))
        for (size_t i = 0; i < names.strings.count; i++)
            offer(typed, names.strings.items[i]);
}

static bool matches_a_file(const char *typed)
{
    glob_t found = {0};
    bool any = glob(format_short("%s*", typed).text, GLOB_NOSORT, NULL, &found) == 0;
    globfree(&found);
    return any;
}

static void offer_values(const char *typed, option_id id, tbp_diag *diag)
{
    static const char *const modes[] = {"count", "launches", "time", "both"};
    for (size_t i = 0; id == OPT_METHOD && tbp_method_at(i); i++)
        offer(typed, tbp_method_at(i)->name);
    for (size_t i = 0; id == OPT_PREDICTOR && tbp_space_methods[i].name; i++)
        offer(typed, tbp_space_methods[i].name);
    for (size_t i = 0; id == OPT_TO && tbp_exporters[i]; i++)
        offer(typed, tbp_exporters[i]->name);
    for (size_t i = 0; id == OPT_MODE && i < TBP_COUNT_OF(modes); i++)
        offer(typed, modes[i]);
    if (id == OPT_THEME)
        offer_themes(typed, diag);

    /* A shell offers files only when there is nothing else, and a GPU is as often a file. */
    if ((id == OPT_GPU || id == OPT_RAN_ON) && !matches_a_file(typed))
        for (const tbp_resource *preset = tbp_gpu_presets; preset->name; preset++)
            offer(typed, format_short("%.*s", (int)strcspn(preset->name, "."), preset->name).text);
}

static void offer_options(const char *typed, option_set accepted)
{
    for (option_id id = 0; id < OPTION_COUNT; id++)
        if (accepted & OPTION(id))
            offer(typed, format_short("--%s", option_name(id)).text);
}

/* The last word is the one being typed. Bash makes a word of the "=" in --to=csv; zsh does not. */
static void offer_next(char **words, size_t count, tbp_diag *diag)
{
    const command *named = count > 1 ? find_command(words[0]) : NULL;
    option_set accepted = (named ? named : &browse_command)->options | OPTION(OPT_HELP);
    const char *typed = words[count - 1], *equals = strchr(typed, '=');
    short_text option = format_short("%s", count > 1 ? words[count - 2] : "");
    if (equals && *typed == '-')
        option = format_short("%.*s", (int)(equals - typed), typed);
    else if (count > 2 && strcmp(option.text, "=") == 0)
        option = format_short("%s", words[count - 3]);

    for (size_t i = 0; i + 1 < count; i++)
        if (strcmp(words[i], "--") == 0)
            return;
    option_id id = find_option(option.text, accepted);
    if (id != OPTION_COUNT && option_takes_value(id))
        offer_values(equals ? equals + 1 : typed, id, diag);
    else if (*typed == '-')
        offer_options(typed, accepted);
    else if (named == &demo_command && count == 2)
        offer(typed, DESIGNS_DEMO_NAME);
    for (size_t i = 0; count == 1 && command_at(i); i++)
        offer(typed, command_at(i)->name);
}

static int run(const invocation *call, tbp_diag *diag)
{
    const char *shell = call->arguments.items[0];
    if (strcmp(shell, "next") == 0 && call->arguments.count > 1) {
        offer_next(call->arguments.items + 1, call->arguments.count - 1, diag);
        return EXIT_SUCCESS;
    }

    for (const tbp_resource *script = completion_scripts; script->name; script++)
        if (strcmp(strchr(script->name, '.') + 1, shell) == 0)
            return exit_status(fwrite(script->data, 1, script->size, stdout) == script->size);
    tbp_set_error(diag, "there is no completion for \"%s\"; choose bash or zsh", shell);
    return EXIT_USAGE;
}

const command completion_command = {
    .name = "completion",
    .usage = "bash|zsh",
    .summary = "print the script with which a shell completes tbpoint",
    .example = "completion bash >>~/.bashrc",
    .least_arguments = 1,
    .most_arguments = ANY_NUMBER,
    .run = run,
};
