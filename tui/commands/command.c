/* What several commands do alike. */
#include "tui/commands/command.h"

#include "core/io/inputs.h"
#include "core/io/number.h"
#include "tui/commands/console.h"

bool protect_inputs(const command *chosen, const invocation *call, tbp_diag *diag)
{
    static const option_id inputs[] = {
        OPT_JOIN,   OPT_PROFILE, OPT_TRUTH, OPT_GPU,  OPT_SETTINGS, OPT_TRACES, OPT_TRACER_LIST,
        OPT_PARAMS, OPT_VERSUS,  OPT_TEST,  OPT_PLAN, OPT_RESULTS,  OPT_RAN_ON};
    bool ok = true;
    for (size_t i = chosen->extends_plan; ok && i < call->arguments.count; i++)
        ok = tbp_mark_input(call->arguments.items[i], diag);
    for (char **word = call->program; ok && word && *word; word++)
        ok = tbp_mark_input(*word, diag);
    for (const option_id *id = inputs; id < inputs + TBP_COUNT_OF(inputs); id++)
        for (size_t i = 0; ok && i < call->values[*id].count; i++)
            ok = tbp_mark_input(call->values[*id].items[i], diag);

    const char *output = option_value(call, OPT_OUTPUT);
    return ok && (!output || tbp_check_not_input(output, diag));
}

tbp_import_options import_options(const invocation *call)
{
    return (tbp_import_options){.partial = option_value(call, OPT_PARTIAL) != NULL,
                                .timing = option_value(call, OPT_JOIN),
                                .notes = TBP_NEW_NOTES};
}

tbp_document *open_document(const invocation *call, const char *path, tbp_diag *diag)
{
    return open_path(path, import_options(call), option_value(call, OPT_TRUTH), diag);
}

tbp_choices choices_as_asked(const invocation *call)
{
    tbp_choices choices = {
        .settings_file = option_value(call, OPT_SETTINGS),
        .gpu = option_value(call, OPT_GPU),
        .method = option_value(call, OPT_METHOD),
        .phase = option_value(call, OPT_PHASE),
        .loops = option_value(call, OPT_LOOPS),
        .prefers_paper = call->prefers_paper,
        .expects_gpu = call->accepted & OPTION(OPT_GPU) && !option_value(call, OPT_PLAN),
        .has_seed = option_value(call, OPT_SEED),
        .seed = option_count(call, OPT_SEED, 0),
        .budget = option_real(call, OPT_BUDGET, 0),
        .error = option_real(call, OPT_ERROR, 0),
        .kernels = option_values(call, OPT_KERNEL),
        .excluded_kernels = option_values(call, OPT_EXCLUDE),
        .skip_unsimulable = option_value(call, OPT_SKIP_UNSIMULABLE),
        .keep_communication = option_value(call, OPT_KEEP_COMMUNICATION),
    };

    const char *text = option_value(call, OPT_LAUNCHES);
    choices.has_launches = text && tbp_parse_range(text, &choices.launches);
    for (int i = 0; i < TBP_THRESHOLD_COUNT; i++) {
        text = option_value(call, OPT_INTER + i);
        choices.has_threshold[i] =
            text && tbp_parse_threshold(text, &choices.thresholds[i], &(tbp_diag){0});
    }

    for (int i = 0; i < TBP_CRITERION_COUNT; i++)
        choices.wanted[i] = option_value(call, OPT_DEVICE + i);
    return choices;
}

tbp_column_choice columns_as_asked(const invocation *call)
{
    return (tbp_column_choice){.responses = option_values(call, OPT_RESPONSE),
                               .parameters = option_value(call, OPT_PARAMETERS),
                               .maximize = option_value(call, OPT_MAXIMIZE)};
}

static int report_on(const invocation *call, tbp_choices choices, analysis_report *report,
                     tbp_diag *diag)
{
    const char *path = call->arguments.count ? call->arguments.items[0] : NULL;
    TBP_AUTOPTR(tbp_document) doc = open_document(call, path, diag);
    TBP_AUTOPTR(tbp_analysis) state = doc ? tbp_analyse(doc, &choices, diag) : NULL;
    if (!state)
        return EXIT_FAILURE;

    if (*state->unjudged_because)
        tbp_warn(diag, "%s", state->unjudged_because);
    console_end_progress();
    return exit_status(report(call, state, diag));
}

int report_on_profile(const invocation *call, analysis_report *report, tbp_diag *diag)
{
    return report_on(call, choices_as_asked(call), report, diag);
}

int report_on_study(const invocation *call, analysis_report *report, tbp_diag *diag)
{
    tbp_choices choices = choices_as_asked(call);
    choices.needs_no_sample = true;
    return report_on(call, choices, report, diag);
}

bool print_table(const invocation *call, const table *source, tbp_diag *diag)
{
    console_end_progress();
    if (option_value(call, OPT_JSON))
        return print_json_with_tables(stdout, json_object(), source, 1, diag);
    (option_value(call, OPT_CSV) ? print_table_csv : print_table_text)(stdout, source);
    return true;
}

void print_section(const char *heading, table source)
{
    if (!source.row_count)
        return;
    printf("\n%s", heading);
    print_table_text(stdout, &source);
}

void print_summary(FILE *file, const tbp_analysis *state)
{
    char saving[SENTENCE_MAX], error[SENTENCE_MAX];
    describe_saving(state, saving);
    describe_error(state, error);
    short_text check = describe_check(state);
    tbp_print_safely(file, state->doc->title);
    fprintf(file, " on %s; %s\n%s in %s of %s launches; %s%s%s\n", state->settings.gpu.name,
            describe_method(&state->settings).text, saving,
            format_count(state->sample->clusters.count).text,
            format_count(state->sample->launch_count).text, error, *check.text ? "; " : "",
            check.text);
}

bool parse_counted_launch(const char *text, const tbp_profile *profile, size_t *launch,
                          tbp_diag *diag)
{
    uint64_t number;
    if (!tbp_parse_count(text, &number) || number >= profile->launch_count)
        return tbp_fail(diag, "there is no launch \"%s\"; they run from 0 to %zu", text,
                        profile->launch_count - 1);

    *launch = number;
    return tbp_has_blocks(profile, *launch) ||
           tbp_fail(diag,
                    "launch %zu has no block counts; `tbpoint record` or an Accel-Sim trace "
                    "gives them",
                    *launch);
}
