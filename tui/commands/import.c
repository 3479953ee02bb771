
#include "core/profile/file.h"
#include "tui/commands/command.h"
#include "tui/commands/console.h"

static int run(const invocation *call, tbp_diag *diag)
{
    const char *source = call->arguments.items[0], *output = option_value(call, OPT_OUTPUT);
    TBP_AUTOPTR(tbp_document) doc = open_document(call, source, diag);
    bool ok = doc && tbp_profile_save(doc->profile, output, diag);
    size_t launches = ok ? doc->profile->launch_count : 0;
    if (ok)
        console_say("wrote %s %s to %s", format_count(launches).text,
                    plural(launches, "launch", "launches"), output);
    return exit_status(ok);
}

const command import_command = {
    .name = "import",
    .usage = "SOURCE -o FILE.tbp",
    .summary = "convert a trace or table to a profile that opens at once",
    .example = "import traces/kernelslist.g -o app.tbp",
    .options = OPTION(OPT_OUTPUT) | SOURCE_OPTIONS,
    .needed = OPTION(OPT_OUTPUT),
    .least_arguments = 1,
    .most_arguments = 1,
    .run = run,
};
