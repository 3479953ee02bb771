/* Rows such as "Total" that were added to a table of launches, and would pass for one more. */
#ifndef TBP_IMPORT_SUMMARY_ROWS_H
#define TBP_IMPORT_SUMMARY_ROWS_H

#include "collectors/import/table_rows.h"

/* Leaves out those whose name and numbers both say so, and notes those where only one does. */
bool tbp_drop_summary_rows(tbp_table_rows *table, tbp_builder *builder, tbp_diag *diag);

#endif
