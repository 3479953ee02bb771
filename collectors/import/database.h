/* A profiler's SQLite file, opened read-only, and trusted no further than its own size. */
#ifndef TBP_IMPORT_DATABASE_H
#define TBP_IMPORT_DATABASE_H

#include "collectors/import/ledger.h"

#include <sqlite3.h>

typedef struct {
    sqlite3 *handle;
    const char *name;
    tbp_diag *diag;
    tbp_bytes image;               /* when it is compressed or piped */
    uint64_t ticks_left;           /* bounds what a view may compute */
    uint64_t rows_read, row_count; /* of the current query; the count is a guess, or 0 */
    bool cancelled;
} tbp_database;

typedef bool tbp_row_handler(void *context, sqlite3_stmt *row, tbp_diag *diag);

/* `query` is an sqlite3_mprintf format that takes `table`. */
bool tbp_database_each(tbp_database *database, const char *query, const char *table,
                       tbp_row_handler *handle, void *context);

/* A query of a table that some versions lack, or have with fewer columns. */
typedef struct {
    const char *table;
    const char *text; /* with %s for the table */
    const char *
        columns; /* that it names, with spaces between; any that is missing is NULL. May be NULL. */
} tbp_query;

bool tbp_database_query(tbp_database *database, tbp_query query, tbp_row_handler *handle,
                        void *context);

enum { TBP_TABLE_NAME_MAX = 128 };

/* Sets `found` to the table or view of that name, perhaps with a suffix such as _V2 or a run's
 * UUID, or to "". */
bool tbp_database_find(tbp_database *database, const char *name, char found[TBP_TABLE_NAME_MAX]);

/* Adds each row as a launch. The first column is its name; the rest go by the vocabulary. */
bool tbp_database_read_launches(tbp_database *database, tbp_query query, tbp_ledger *ledger);

/* Unknown for NULL, and for a column that is not there. */
uint64_t tbp_row_count(sqlite3_stmt *row, const char *column);
const char *tbp_row_text(sqlite3_stmt *row, const char *column);

bool tbp_read_nsys_database(tbp_database *database, tbp_builder *builder);

/* rocprof_database.c: rocprofv3's, with and without its views, and that of `rocprof-compute
 * analyze`. */
bool tbp_read_rocpd_database(tbp_database *database, tbp_builder *builder);
bool tbp_read_rocpd_tables(tbp_database *database, tbp_builder *builder);
bool tbp_read_compute_database(tbp_database *database, tbp_builder *builder);

#endif
