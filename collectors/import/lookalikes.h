/* Columns that are not read, but whose names suggest something that a profile lacks. */
#ifndef TBP_IMPORT_LOOKALIKES_H
#define TBP_IMPORT_LOOKALIKES_H

#include "core/profile/builder.h"

/* For a column that the source lacks: notes the first of the unused names that looks like it. */
bool tbp_note_lookalike(tbp_column missing, const tbp_pool *unused, const char *remedy,
                        tbp_builder *builder, tbp_diag *diag);

#endif
