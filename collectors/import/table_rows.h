/* The rows of a table of launches, in the file's order. */
#ifndef TBP_IMPORT_TABLE_ROWS_H
#define TBP_IMPORT_TABLE_ROWS_H

#include "core/base/records.h"
#include "core/io/stream.h"
#include "core/profile/builder.h"

typedef struct {
    uint64_t line, place;
    uint64_t values[TBP_COLUMN_COUNT]; /* the kernel and the operator are in `texts` */
} tbp_table_row;

typedef TBP_RECORDS(tbp_table_row) tbp_table_row_list;

/* Zeroed, it is empty. */
typedef struct {
    tbp_table_row_list rows;
    tbp_pool texts;
    bool has_vague_shapes;
    bool has_ids;
    tbp_pool extra_names;          /* any other columns; those with numbers become metrics */
    TBP_VECTOR(tbp_series) extras; /* reals, by a row's place */
} tbp_table_rows;

bool tbp_table_rows_detect(const char *head, size_t size);

/* Notes what looks like a column that is missing. Free the rows even after a failure. */
bool tbp_table_rows_read(tbp_table_rows *table, tbp_stream *stream, tbp_builder *builder,
                         tbp_diag *diag);
void tbp_table_rows_free(tbp_table_rows *table);

#endif
