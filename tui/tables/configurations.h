/* A space's rows, with what is predicted or carved of them, and then the table's other columns. */
#ifndef TUI_TABLES_CONFIGURATIONS_H
#define TUI_TABLES_CONFIGURATIONS_H

#include "core/space/carving.h"
#include "core/space/predictor.h"
#include "tui/tables/table.h"

typedef struct cell_source cell_source;

typedef struct {
    const tbp_design_space *space;
    const tbp_predictor *predictor; /* of the first response */
    const tbp_carving *carving;
    table_kind kind;
    TBP_VECTOR(column) columns;
    TBP_VECTOR(cell_source) sources;
} configurations;

/* The predictor and the carving may be NULL. Free it even after a failure. */
bool describe_configurations(configurations *described, const tbp_design_space *space,
                             const tbp_predictor *predictor, const tbp_carving *carving,
                             tbp_diag *diag);
void configurations_free(configurations *described);

table configurations_table(const configurations *described);

/* A parameter's value, in a column of the style that it gives. */
cell parameter_cell(const tbp_space_parameter *parameter, double value);
column parameter_column(const tbp_space_parameter *parameter);

#endif
