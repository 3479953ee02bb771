#include "tui/tables/models.h"

enum { KEY, VALUE, ORIGIN, MEANING, COUNT };

static const column columns[COUNT] = {
    [KEY] = {"key", "key", AS_TEXT, 0},
    [VALUE] = {"value", "value", AS_TEXT, 0},
    [ORIGIN] = {"origin", "origin", AS_TEXT, 1},
    [MEANING] = {"meaning", "meaning", AS_TEXT, 2},
};

assumptions assumptions_behind(const tbp_parameters *parameters, unsigned uses)
{
    assumptions found = {.parameters = parameters};
    for (size_t i = 0; i < TBP_PARAMETER_COUNT; i++) {
        size_t parameter = (TBP_FIRST_ASSUMPTION + i) % TBP_PARAMETER_COUNT;
        unsigned its_uses = tbp_parameter_uses(parameter);
        if (its_uses & uses || (!its_uses && parameters->origins[parameter] == TBP_SET))
            found.rows[found.count++] = parameter;
    }
    return found;
}

static short_text value_text(const tbp_parameters *parameters, size_t parameter)
{
    short_text value;
    tbp_parameter_text(parameter, parameters->values[parameter], value.text);
    return value;
}

short_text assumption_text(const tbp_parameters *parameters, size_t parameter)
{
    return format_short("%s=%s", tbp_parameter_key(parameter),
                        value_text(parameters, parameter).text);
}

short_text origin_text(const tbp_parameters *parameters, tbp_origin origin)
{
    if (origin == TBP_BORROWED)
        return format_short("like %s", parameters->borrowed_from);
    static const char *const names[] = {
        [TBP_ASSUMED] = "assumed", [TBP_MEASURED] = "measured", [TBP_SET] = "set"};
    return format_short("%s", origin == TBP_DESCRIBED ? parameters->gpu_name : names[origin]);
}

static cell get(const void *data, size_t row, int index)
{
    const tbp_parameters *parameters = ((const assumptions *)data)->parameters;
    if (index == VALUE)
        return (cell){.own = value_text(parameters, row)};
    if (index == ORIGIN)
        return (cell){.own = origin_text(parameters, parameters->origins[row])};
    return text_cell(index == KEY ? tbp_parameter_key(row) : tbp_parameter_help(row));
}

table assumptions_table(const assumptions *source)
{
    static const table_kind kind = {"assumptions", columns, COUNT, get};
    return (table){&kind, source, source->count, source->rows};
}
