/* Which columns are responses and which are parameters, where the user has not said. */
#ifndef TBP_SPACE_ROLES_H
#define TBP_SPACE_ROLES_H

#include "core/space/space.h"

/* Whether `column` is one of those that a response's name or pattern stands for. */
bool tbp_response_uses(const tbp_space_table *table, const char *response,
                       const tbp_space_column *column);

/* NULL when no column looks like one. With `or_last` the last numeric column will do. */
const tbp_space_column *tbp_usual_response(const tbp_space_table *table, bool or_last);

/* Whether its name says that more of a response is better. */
bool tbp_is_rate(const char *name);

typedef TBP_VECTOR(const tbp_space_column *) tbp_space_columns;

/* Appends those in `names`, or with NULL the usual ones beside the space's responses. */
bool tbp_choose_parameters(const tbp_design_space *space, const char *names,
                           tbp_space_columns *chosen, tbp_diag *diag);

/* Sets to NaN the values of the rows whose status says that they failed. */
bool tbp_blank_failures(const tbp_space_table *table, double *values, tbp_diag *diag);

#endif
