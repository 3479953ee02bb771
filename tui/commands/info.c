#include "tui/commands/command.h"
#include "tui/commands/console.h"
#include "tui/tables/tables.h"

static bool print(const invocation *call, const tbp_document *doc, tbp_diag *diag)
{
    profile_totals sums = {.profile = doc->profile};
    if (!tbp_total_times(doc->profile, NULL, &sums.times, diag))
        return false;

    table totals = totals_table(&sums);
    console_end_progress();
    if (option_value(call, OPT_CSV))
        return print_table(call, &totals, diag);
    if (!option_value(call, OPT_JSON)) {
        print_record_text(stdout, &totals, 0);
        return true;
    }

    json_t *root = record_json(&totals, 0);
    root = tbp_json_with(root, "incomplete", json_boolean(doc->profile->incomplete));
    return tbp_json_write(stdout,
                          tbp_json_with(root, "notes", tbp_json_texts(&doc->profile->notes)), diag);
}

static int run(const invocation *call, tbp_diag *diag)
{
    tbp_import_options options = import_options(call);
    options.notes = TBP_ALL_NOTES;
    TBP_AUTOPTR(tbp_document) doc = open_path(call->arguments.items[0], options, NULL, diag);
    bool ok = doc && print(call, doc, diag);
    return exit_status(ok);
}

const command info_command = {
    .name = "info",
    .usage = "PROFILE",
    .summary = "print a profile's totals",
    .example = "info traces/ --json",
    .options = FORMAT_OPTIONS | SOURCE_OPTIONS,
    .least_arguments = 1,
    .most_arguments = 1,
    .run = run,
};
