#include "tui/tables/configurations.h"

#include <string.h>

typedef enum {
    ROW,
    PREDICTED,
    EFFICIENCY,
    UTILIZATION,
    FATE,
    INSTRUCTIONS,
    REGIONS,
    BLOCKS_PER_SM,
    BANDWIDTH,
    WORKED_OUT_COUNT,
    RESPONSE = WORKED_OUT_COUNT,
    AS_WRITTEN,
} content;

struct cell_source {
    content what;
    const double *responses;
    const tbp_space_column *written;
};

static const column worked_out[WORKED_OUT_COUNT] = {
    [ROW] = {"row", "row", AS_ID, 4},
    [PREDICTED] = {"predicted", "predicted", AS_FIGURE, 0},
    [EFFICIENCY] = {"efficiency", "efficiency", AS_FIGURE, 3},
    [UTILIZATION] = {"utilization", "utilization", AS_FIGURE, 3},
    [FATE] = {"carving", "carving", AS_TEXT, 2},
    [INSTRUCTIONS] = {"instructions", "instructions", AS_FIGURE, EXTRA_COLUMN},
    [REGIONS] = {"regions", "regions", AS_FIGURE, EXTRA_COLUMN},
    [BLOCKS_PER_SM] = {"blocks_per_sm", "blocks per SM", AS_FIGURE, EXTRA_COLUMN},
    [BANDWIDTH] = {"bytes_per_instruction", "bytes per instruction", AS_FIGURE, EXTRA_COLUMN},
};

column parameter_column(const tbp_space_parameter *parameter)
{
    const char *name = parameter->column->name;
    return (column){name, name, parameter->is_named ? AS_NAME : AS_FIGURE, 1};
}

cell parameter_cell(const tbp_space_parameter *parameter, double value)
{
    return parameter->is_named ? text_cell(tbp_value_name(parameter, value)) : real_cell(value);
}

static cell rating_cell(const tbp_rating *rating, content what)
{
    const double values[] = {
        [EFFICIENCY] = rating->efficiency,       [UTILIZATION] = rating->utilization,
        [INSTRUCTIONS] = rating->instructions,   [REGIONS] = rating->regions,
        [BLOCKS_PER_SM] = rating->blocks_per_sm, [BANDWIDTH] = rating->bytes_per_instruction};
    return what == FATE ? text_cell(tbp_fate_name(rating->fate)) : real_cell(values[what]);
}

static cell get(const void *data, size_t row, int index)
{
    const configurations *described = data;
    const cell_source *source = &described->sources.items[index];
    switch (source->what) {
    case ROW:
        return count_cell(row + 1);
    case AS_WRITTEN:
        return is_text_style(described->columns.items[index].style)
                   ? text_cell(tbp_column_text(source->written, row))
                   : real_cell(tbp_column_number(source->written, row));
    case RESPONSE:
        return real_cell(source->responses[row]);
    case PREDICTED:
        return real_cell(tbp_is_complete(described->space, row)
                             ? tbp_predict_response(described->predictor,
                                                    tbp_configuration_at(described->space, row))
                             : NAN);
    default:
        return rating_cell(&described->carving->ratings[row], source->what);
    }
}

/* Of two with one name the first stays, since a name is a key in JSON. */
static bool add(configurations *described, column about, cell_source source, tbp_diag *diag)
{
    for (size_t i = 0; i < described->columns.count; i++)
        if (strcmp(described->columns.items[i].key, about.key) == 0)
            return true;
    return TBP_PUSH(&described->columns, about, diag) &&
           TBP_PUSH(&described->sources, source, diag);
}

static bool add_worked_out(configurations *described, content first, content last, tbp_diag *diag)
{
    bool ok = true;
    for (content what = first; ok && what <= last; what++)
        ok = add(described, worked_out[what], (cell_source){.what = what}, diag);
    return ok;
}

static bool add_chosen(configurations *described, tbp_diag *diag)
{
    const tbp_design_space *space = described->space;
    bool ok = true;
    for (size_t i = 0; ok && i < space->parameter_count; i++) {
        column about = parameter_column(&space->parameters[i]);
        ok = add(described, about,
                 (cell_source){AS_WRITTEN, NULL, tbp_find_column(space->table, about.key)}, diag);
    }
    for (size_t i = 0; ok && i < space->response_count; i++) {
        const tbp_response *response = &space->responses[i];
        ok = add(described, (column){response->name, response->name, AS_FIGURE, 0},
                 (cell_source){RESPONSE, response->values, NULL}, diag);
    }
    return ok;
}

bool describe_configurations(configurations *described, const tbp_design_space *space,
                             const tbp_predictor *predictor, const tbp_carving *carving,
                             tbp_diag *diag)
{
    *described = (configurations){.space = space, .predictor = predictor, .carving = carving};
    bool ok = (tbp_find_column(space->table, worked_out[ROW].key) ||
               add_worked_out(described, ROW, ROW, diag)) &&
              add_chosen(described, diag) &&
              (!predictor || add_worked_out(described, PREDICTED, PREDICTED, diag)) &&
              (!carving || add_worked_out(described, EFFICIENCY, BANDWIDTH, diag));
    for (size_t i = 0; ok && i < space->table->columns.count; i++) {
        const tbp_space_column *written = &space->table->columns.items[i];
        column about = {written->name, written->name, written->word_count ? AS_NAME : AS_FIGURE,
                        EXTRA_COLUMN};
        ok = add(described, about, (cell_source){AS_WRITTEN, NULL, written}, diag);
    }
    described->kind = (table_kind){"configurations", described->columns.items,
                                   ok ? (int)described->columns.count : 0, get};
    return ok;
}

void configurations_free(configurations *described)
{
    free(described->columns.items);
    free(described->sources.items);
}

table configurations_table(const configurations *described)
{
    return (table){&described->kind, described, described->space->row_count, NULL};
}
