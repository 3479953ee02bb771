#include "tui/commands/modelled.h"

#include "tui/commands/console.h"

#include <string.h>

enum { LINE_WIDTH = 79 };

bool parameters_as_asked(const invocation *call, const tbp_analysis *state,
                         tbp_parameters *parameters, tbp_diag *diag)
{
    return tbp_parameters_for(state, option_value(call, OPT_GPU), parameters, diag) &&
           tbp_assume(parameters, option_values(call, OPT_SET), diag);
}

bool check_shown(const invocation *call, const char *names, tbp_diag *diag)
{
    const char *shown = option_value(call, OPT_SHOW);
    if (!shown || strcmp(shown, "assumptions") == 0)
        return true;

    for (const char *name = names; *name; name += strspn(name, ", ")) {
        size_t length = strcspn(name, ",");
        if (length == strlen(shown) && strncmp(name, shown, length) == 0)
            return true;
        name += length;
    }
    return tbp_fail(diag, "--show: \"%s\" is no table here; choose %s or assumptions", shown,
                    names);
}

/* Keeps count of the column in *used. */
static void print_word(const char *word, size_t length, size_t *used, const char *indent)
{
    if (*used && *used + 1 + length > LINE_WIDTH)
        *used = (size_t)printf("\n%s", indent) - 1;
    else if (*used)
        *used += (size_t)printf(" ");
    *used += (size_t)printf("%.*s", (int)length, word);
}

static void print_paragraph(const char *text)
{
    for (size_t used = 0, length; *text; text += length + (text[length] == ' ')) {
        length = strcspn(text, " ");
        print_word(text, length, &used, "");
    }
    putchar('\n');
}

static void print_assumptions(const assumptions *behind)
{
    const tbp_parameters *parameters = behind->parameters;
    for (int origin = TBP_SET; origin >= TBP_ASSUMED; origin--) {
        size_t used = 0;
        for (const size_t *row = behind->rows; row < behind->rows + behind->count; row++) {
            if (parameters->origins[*row] != origin)
                continue;
            short_text entry = assumption_text(parameters, *row);
            if (!used)
                used = (size_t)printf("%s:", origin_text(parameters, origin).text);
            print_word(entry.text, strlen(entry.text), &used, "  ");
        }
        if (used)
            putchar('\n');
    }
    puts("`--show assumptions` explains these, and `--set KEY=VALUE` changes one.");
}

static void print_text(const section *part)
{
    if (part->is_record)
        print_record_text(stdout, &part->source, 0);
    else if (part->source.row_count)
        print_table_text(stdout, &part->source);
    if (part->remark)
        print_paragraph(part->remark);
}

static json_t *with_section(json_t *root, const section *part)
{
    if (!part->is_record)
        return tbp_json_with(root, part->source.kind->name, json_null());

    json_t *members = record_json(&part->source, 0);
    if (json_object_update(root, members) != 0) {
        json_decref(root);
        root = NULL;
    }
    json_decref(members);
    return root;
}

static json_t *assumptions_json(const assumptions *behind)
{
    json_t *object = json_object();
    for (const size_t *row = behind->rows; row < behind->rows + behind->count; row++) {
        double value = behind->parameters->values[*row];
        char text[TBP_VALUE_TEXT_MAX];
        tbp_parameter_text(*row, value, text);
        object = tbp_json_with(object, tbp_parameter_key(*row),
                               isnan(value) || tbp_parameter_is_word(*row) ? tbp_json_text(text)
                               : value == floor(value) ? tbp_json_count((uint64_t)value)
                                                       : tbp_json_real(value));
    }
    return object;
}

static bool print_json(const section *sections, size_t count, const assumptions *behind,
                       tbp_diag *diag)
{
    TBP_AUTOFREE table *lists = tbp_alloc(count, sizeof *lists, diag);
    if (!lists)
        return false;

    json_t *root = json_object();
    size_t listed = 0;
    for (const section *part = sections; part < sections + count; part++) {
        root = with_section(root, part);
        if (!part->is_record)
            lists[listed++] = part->source;
    }
    return print_json_with_tables(
        stdout, tbp_json_with(root, "assumptions", assumptions_json(behind)), lists, listed, diag);
}

bool print_sections(const invocation *call, const section *sections, size_t count,
                    const assumptions *behind, tbp_diag *diag)
{
    const char *shown = option_value(call, OPT_SHOW);
    table explained = assumptions_table(behind);
    if (shown && strcmp(shown, explained.kind->name) == 0)
        return print_table(call, &explained, diag);

    while (shown && count > 1 && strcmp(shown, sections->source.kind->name) != 0)
        sections++, count--;
    count = shown ? 1 : count;
    if (option_value(call, OPT_CSV))
        return print_table(call, &sections->source, diag);

    console_end_progress();
    if (option_value(call, OPT_JSON))
        return print_json(sections, count, behind, diag);

    for (size_t i = 0; i < count; i++)
        if (shown || !sections[i].is_on_request) {
            print_text(&sections[i]);
            putchar('\n');
        }
    print_assumptions(behind);
    return true;
}
