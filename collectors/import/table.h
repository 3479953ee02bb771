/* The table profile: a CSV of launches and, optionally, one of blocks. */
#ifndef TBP_IMPORT_TABLE_H
#define TBP_IMPORT_TABLE_H

#include "core/profile/builder.h"

/* `blocks` may be NULL. Rows may come in any order. */
bool tbp_table_read(tbp_stream *launches, tbp_stream *blocks, tbp_builder *builder, tbp_diag *diag);

#endif
