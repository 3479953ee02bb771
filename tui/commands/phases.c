#include "tui/tables/phases.h"
#include "tui/commands/command.h"
#include "tui/commands/console.h"
#include "tui/tables/tables.h"

static bool print_json(const tbp_phases *phases, const profile_totals *totals, const table *rows,
                       tbp_diag *diag)
{
    tbp_phase longest = {0};
    if (phases->longest_repeat != TBP_NO_PHASE)
        longest = phases->all.items[phases->longest_repeat];

    table sums = totals_table(totals);
    json_t *root = json_pack(
        "{so so}", "period_launches", tbp_json_count(longest.turns ? longest.period : TBP_UNKNOWN),
        "repeats", tbp_json_count(longest.turns ? longest.turns : TBP_UNKNOWN));
    if (json_object_update_new(root, record_json(&sums, 0)) != 0) {
        json_decref(root);
        root = NULL;
    }
    return print_json_with_tables(stdout, root, rows, 1, diag);
}

static void print_heading(const tbp_phases *phases, const tbp_times *times)
{
    char sentence[ADVICE_MAX];
    describe_repetition(phases, sentence);
    puts(sentence);
    if (describe_times(times, sentence))
        puts(sentence);
    putchar('\n');
}

/* A plan of a million launches takes far longer than their phases, so it is made only if asked. */
static bool take_sample(const invocation *call, const tbp_document *doc, phase_costs *costs,
                        tbp_diag *diag)
{
    enum { QUICKLY_PLANNED = 100000 };
    bool is_asked = false;
    for (option_id id = OPT_GPU; id <= OPT_SETTINGS; id++)
        is_asked |= option_value(call, id) != NULL;
    if (!is_asked && doc->profile->launch_count > QUICKLY_PLANNED) {
        tbp_inform(diag, "the sample is left out for so many launches; --method auto adds it");
        return true;
    }

    tbp_choices choices = choices_as_asked(call);
    TBP_AUTOPTR(tbp_analysis) state = tbp_analyse(doc, &choices, diag);
    return state && phase_costs_take_sample(costs, state->sample, diag);
}

static bool print(const invocation *call, const tbp_document *doc, tbp_diag *diag)
{
    profile_totals totals = {.profile = doc->profile};
    TBP_AUTOPTR(tbp_phases) phases = tbp_find_phases(doc->profile, diag);
    TBP_AUTO(phase_costs) costs = {0};
    if (!phases || !phase_costs_init(&costs, phases, diag) ||
        !tbp_total_times(doc->profile, NULL, &totals.times, diag) ||
        !take_sample(call, doc, &costs, diag))
        return false;

    bool is_text = !option_value(call, OPT_JSON) && !option_value(call, OPT_CSV);
    if (!is_text || option_value(call, OPT_ALL_ROWS))
        unfold_all(&costs.tree);
    if (!list_phases(&costs.tree, diag))
        return false;

    table rows = phases_table(&costs);
    console_end_progress();
    if (option_value(call, OPT_JSON))
        return print_json(phases, &totals, &rows, diag);
    if (is_text)
        print_heading(phases, &totals.times);
    return print_table(call, &rows, diag);
}

static int run(const invocation *call, tbp_diag *diag)
{
    TBP_AUTOPTR(tbp_document) doc = open_document(call, call->arguments.items[0], diag);
    return exit_status(doc && print(call, doc, diag));
}

const command phases_command = {
    .name = "phases",
    .usage = "PROFILE",
    .summary = "show a program's steps, layers and ranges",
    .example = "phases profile.json --all",
    .options = FORMAT_OPTIONS | PLANNING_OPTIONS | OPTION(OPT_ALL_ROWS),
    .least_arguments = 1,
    .most_arguments = 1,
    .run = run,
};
