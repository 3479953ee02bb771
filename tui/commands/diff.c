#include "tui/tables/diff.h"
#include "tui/commands/command.h"
#include "tui/commands/console.h"

#include <string.h>

enum { SHAPES_SHOWN = 3 };

/* Without --all, what is the same is left out, and so are the shapes of a kernel that came or went.
 */
static bool print_level(const invocation *call, const tbp_diff *diff, bool of_phases,
                        tbp_diag *diag)
{
    TBP_AUTOFREE TBP_VECTOR(size_t) shown = {0};
    size_t shapes_left = 0;
    for (size_t i = 1; i < diff->order.count; i++) {
        const tbp_diff_row *row = &diff->rows.items[diff->order.items[i]];
        const char *status = tbp_diff_status(diff, row);
        bool is_notable = strcmp(status, "same") != 0;
        if (row->level != TBP_DIFF_SHAPE)
            shapes_left = row->shapes_shifted ? SHAPES_SHOWN : 0;
        else if (is_notable && shapes_left)
            shapes_left--;
        else
            is_notable = false;

        if ((row->level == TBP_DIFF_PHASE) == of_phases &&
            (is_notable || option_value(call, OPT_ALL_ROWS)) &&
            !TBP_PUSH(&shown, diff->order.items[i], diag))
            return false;
    }

    print_section(of_phases ? "Phases:\n" : "Kernels, and their grids and blocks:\n",
                  (table){diff_table(diff).kind, diff, shown.count, shown.items});
    return true;
}

static bool print(const invocation *call, const tbp_diff *diff, tbp_diag *diag)
{
    table all = diff_table(diff);
    if (option_value(call, OPT_JSON) || option_value(call, OPT_CSV))
        return print_table(call, &all, diag);

    char sentence[ADVICE_MAX];
    describe_diff(diff, sentence);
    console_end_progress();
    puts(sentence);
    return print_level(call, diff, false, diag) && print_level(call, diff, true, diag);
}

static int run(const invocation *call, tbp_diag *diag)
{
    tbp_import_options options = import_options(call);
    TBP_AUTOPTR(tbp_document) before = open_path(call->arguments.items[0], options, NULL, diag);
    TBP_AUTOPTR(tbp_document) after =
        before ? open_path(call->arguments.items[1], options, NULL, diag) : NULL;
    TBP_AUTO(tbp_diff) diff = {0};
    return exit_status(after && tbp_diff_profiles(before->profile, after->profile, &diff, diag) &&
                       print(call, &diff, diag));
}

const command diff_command = {
    .name = "diff",
    .usage = "PROFILE PROFILE",
    .summary = "show which kernels, shapes and phases came, went or changed",
    .example = "diff eager.json compiled.json",
    .options = FORMAT_OPTIONS | OPTION(OPT_PARTIAL) | OPTION(OPT_THREADS) | OPTION(OPT_ALL_ROWS),
    .least_arguments = 2,
    .most_arguments = 2,
    .run = run,
};
