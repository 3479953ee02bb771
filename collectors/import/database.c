#include "collectors/import/database.h"

#include "collectors/import/import.h"
#include "core/base/text.h"

#include <string.h>
#include <strings.h>
#include <sys/stat.h>

enum { IMAGE_MAX = 1 << 30, STEPS_A_TICK = 10000, FREE_TICKS = 2000, BYTES_A_TICK = 100 };
enum { WAL_FLAGS_AT = 18, HEADER_SIZE = 100, COLUMNS_MAX = 256 };

static bool fail(const tbp_database *database)
{
    if (database->cancelled)
        return false;
    return tbp_fail(
        database->diag, "%s: cannot read the database: %s; export it again", database->name,
        database->ticks_left ? sqlite3_errmsg(database->handle) : "a view in it never ends");
}

static int on_tick(void *context)
{
    tbp_database *database = context;
    database->cancelled =
        !tbp_progress(database->diag, database->name, database->rows_read, database->row_count);
    database->ticks_left -= database->ticks_left > 0;
    return database->cancelled || !database->ticks_left;
}

static bool open_image(tbp_database *database, tbp_stream *stream)
{
    tbp_bytes *image = &database->image;
    if (!tbp_stream_read_all(stream, IMAGE_MAX, image, database->diag))
        return false;

    if (image->count >= HEADER_SIZE) /* an image has no write-ahead log beside it */
        image->items[WAL_FLAGS_AT] = image->items[WAL_FLAGS_AT + 1] = 1;
    sqlite3_int64 size = (sqlite3_int64)image->count;
    return (sqlite3_open(":memory:", &database->handle) == SQLITE_OK &&
            sqlite3_deserialize(database->handle, "main", image->items, size, size,
                                SQLITE_DESERIALIZE_READONLY) == SQLITE_OK) ||
           fail(database);
}

/* A name that starts with "file:" must not be taken for a URI. */
static bool open_file(tbp_database *database)
{
    TBP_AUTOFREE char *path = realpath(database->name, NULL);
    bool ok =
        path && sqlite3_open_v2(path, &database->handle, SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX,
                                NULL) == SQLITE_OK;
    return ok || fail(database);
}

static bool open_database(tbp_database *database, tbp_stream *stream, tbp_diag *diag)
{
    struct stat status = {0};
    *database =
        (tbp_database){.name = tbp_stream_name(stream), .diag = diag, .ticks_left = FREE_TICKS};
    bool plain = tbp_stream_is_plain_file(stream) && stat(database->name, &status) == 0;
    if (!(plain ? open_file(database) : open_image(database, stream)))
        return false;

    database->ticks_left += ((uint64_t)status.st_size + database->image.count) / BYTES_A_TICK;
    sqlite3_db_config(database->handle, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    sqlite3_limit(database->handle, SQLITE_LIMIT_LENGTH, TBP_LINE_MAX);
    sqlite3_progress_handler(database->handle, STEPS_A_TICK, on_tick, database);
    return true;
}

static void tbp_database_free(tbp_database *database)
{
    sqlite3_close(database->handle);
    free(database->image.items);
}

bool tbp_database_each(tbp_database *database, const char *query, const char *table,
                       tbp_row_handler *handle, void *context)
{
    sqlite3_stmt *row = NULL;
    char *text = sqlite3_mprintf(query, table);
    int status = sqlite3_prepare_v2(database->handle, text, -1, &row, NULL);
    bool handled = true;
    for (database->rows_read = 0; handled && row && (status = sqlite3_step(row)) == SQLITE_ROW;
         database->rows_read++)
        handled =
            handle(context, row, database->diag) ||
            tbp_fail(database->diag, "%s: %s: %s", database->name, table, database->diag->error);

    bool ok = handled && (status == SQLITE_DONE || fail(database));
    sqlite3_finalize(row);
    sqlite3_free(text);
    return ok;
}

static const char *text_at(sqlite3_stmt *row, int index)
{
    const unsigned char *text = index < 0 ? NULL : sqlite3_column_text(row, index);
    return text ? (const char *)text : "";
}

static int index_of(sqlite3_stmt *row, const char *column)
{
    int index = sqlite3_column_count(row);
    while (index-- && strcasecmp(sqlite3_column_name(row, index), column) != 0)
        ;
    return index;
}

const char *tbp_row_text(sqlite3_stmt *row, const char *column)
{
    return text_at(row, index_of(row, column));
}

uint64_t tbp_row_count(sqlite3_stmt *row, const char *column)
{
    int index = index_of(row, column);
    if (index < 0 || sqlite3_column_type(row, index) == SQLITE_NULL)
        return TBP_UNKNOWN;
    return (uint64_t)TBP_MAX(sqlite3_column_int64(row, index), 0);
}

static bool copy_name(void *found, sqlite3_stmt *row, tbp_diag *diag)
{
    (void)diag;
    snprintf(found, TBP_TABLE_NAME_MAX, "%s", text_at(row, 0));
    return true;
}

bool tbp_database_find(tbp_database *database, const char *name, char found[TBP_TABLE_NAME_MAX])
{
    *found = '\0';
    return tbp_database_each(
        database,
        "SELECT name FROM sqlite_master, (SELECT %Q AS wanted) WHERE type IN ('table', 'view') "
        "AND (name = wanted OR name GLOB wanted || '_V[0-9]' OR name GLOB wanted || "
        "'_????????_????_*') ORDER BY name GLOB '*_????????_????_*' DESC, name",
        name, copy_name, found);
}

/* SQLite would take the name of a column that is missing for a string, if it were in double quotes.
 */
static bool has_column(const tbp_database *database, const char *table, const char *column,
                       int length)
{
    sqlite3_stmt *row = NULL;
    char *query = sqlite3_mprintf("SELECT [%.*s] FROM \"%w\"", length, column, table);
    bool found = sqlite3_prepare_v2(database->handle, query, -1, &row, NULL) == SQLITE_OK;
    sqlite3_finalize(row);
    sqlite3_free(query);
    return found;
}

static bool run_query(tbp_database *database, tbp_query query, const char *found,
                      tbp_row_handler *handle, void *context)
{
    sqlite3_str *widened = sqlite3_str_new(database->handle);
    sqlite3_str_appendall(widened, "(SELECT *");
    for (const char *column = query.columns; column && *column; column += strspn(column, " ")) {
        int length = (int)strcspn(column, " ");
        if (!has_column(database, found, column, length))
            sqlite3_str_appendf(widened, ", NULL AS [%.*s]", length, column);
        column += length;
    }
    sqlite3_str_appendall(widened, " FROM \"%w\")");

    char *table = sqlite3_str_finish(widened),
         *text = table ? sqlite3_mprintf(query.text, table) : NULL;
    bool ok = text ? tbp_database_each(database, text, found, handle, context)
                   : tbp_fail(database->diag, "out of memory");
    sqlite3_free(text);
    sqlite3_free(table);
    return ok;
}

/* Profilers do not make a table that would be empty. */
bool tbp_database_query(tbp_database *database, tbp_query query, tbp_row_handler *handle,
                        void *context)
{
    char found[TBP_TABLE_NAME_MAX];
    return tbp_database_find(database, query.table, found) &&
           (!*found || run_query(database, query, found, handle, context));
}

typedef struct {
    tbp_ledger *ledger;
    int count; /* 0 before the first row */
    tbp_field fields[COLUMNS_MAX];
} launch_reader;

/* Most unknown columns of a database are keys into other tables, so only these are kept. */
static bool is_measurement(const char *name)
{
    static const char *const names[] = {"localMemoryPerThread",
                                        "sharedMemoryExecuted",
                                        "clusterX",
                                        "clusterY",
                                        "clusterZ",
                                        "scratch_size",
                                        "sgpr_count"};
    for (size_t i = 0; i < TBP_COUNT_OF(names); i++)
        if (strcmp(name, names[i]) == 0)
            return true;
    return false;
}

static void learn_columns(launch_reader *in, sqlite3_stmt *row)
{
    bool has[TBP_FIELD_COUNT] = {0};
    in->count = TBP_MIN(sqlite3_column_count(row), COLUMNS_MAX);
    for (int i = 0; i < in->count; i++) {
        const char *name = sqlite3_column_name(row, i);
        tbp_field field = i ? tbp_field_named(name, in->ledger->dialect) : TBP_FIELD_KERNEL;
        bool wanted = field == TBP_FIELD_EXTRA ? is_measurement(name) : !has[field];
        in->fields[i] = wanted ? field : TBP_FIELD_IGNORED;
        has[field] = true;
    }
}

static bool take_launch(void *context, sqlite3_stmt *row, tbp_diag *diag)
{
    launch_reader *in = context;
    if (!in->count)
        learn_columns(in, row);

    bool ok = tbp_ledger_begin(in->ledger, diag);
    for (int i = 0; ok && i < in->count; i++) {
        tbp_field field = in->fields[i];
        if (field == TBP_FIELD_IGNORED)
            continue;

        sqlite3_value *value = sqlite3_column_value(row, i);
        int type = sqlite3_value_type(value);
        sqlite3_int64 whole = type == SQLITE_INTEGER ? sqlite3_value_int64(value) : -1;
        if (whole >= 0 && field < TBP_NUMBER_FIELD_COUNT)
            *tbp_ledger_number(in->ledger, field) = (uint64_t)whole;
        else if (whole >= 0 && field == TBP_FIELD_EXTRA)
            ok = tbp_ledger_put_count(in->ledger, sqlite3_column_name(row, i), (uint64_t)whole,
                                      diag);
        else if (type != SQLITE_NULL)
            ok = tbp_ledger_put(
                in->ledger,
                (tbp_reading){field, sqlite3_column_name(row, i), "", text_at(row, i), NULL}, diag);
    }
    return ok;
}

/* A view has no row ids, and then the progress has no end. */
static uint64_t guess_row_count(const tbp_database *database, const char *table)
{
    sqlite3_stmt *row = NULL;
    char *query = sqlite3_mprintf("SELECT max(rowid) FROM \"%w\"", table);
    bool has_ids = sqlite3_table_column_metadata(database->handle, NULL, table, "rowid", NULL, NULL,
                                                 NULL, NULL, NULL) == SQLITE_OK;
    bool ok = has_ids && sqlite3_prepare_v2(database->handle, query, -1, &row, NULL) == SQLITE_OK &&
              sqlite3_step(row) == SQLITE_ROW;
    sqlite3_int64 last = ok ? sqlite3_column_int64(row, 0) : 0;
    sqlite3_finalize(row);
    sqlite3_free(query);
    return (uint64_t)TBP_MAX(last, 0);
}

bool tbp_database_read_launches(tbp_database *database, tbp_query query, tbp_ledger *ledger)
{
    char found[TBP_TABLE_NAME_MAX];
    if (!tbp_database_find(database, query.table, found))
        return false;

    database->row_count = *found ? guess_row_count(database, found) : 0;
    bool ok = !*found ||
              run_query(database, query, found, take_launch, &(launch_reader){.ledger = ledger});
    database->row_count = 0;
    return ok;
}

/* Timeline runs fill the first table, and metric runs the second. */
static bool read_nvprof(tbp_database *database, tbp_builder *builder)
{
    static const char text[] =
        "SELECT s.value, k.* FROM %s k LEFT JOIN StringTable s ON s._id_ = k.name";
    TBP_AUTO(tbp_ledger) ledger = tbp_ledger_for(database->name, TBP_NVPROF);
    return tbp_database_read_launches(
               database, (tbp_query){"CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL", text, NULL},
               &ledger) &&
           tbp_database_read_launches(
               database, (tbp_query){"CUPTI_ACTIVITY_KIND_KERNEL", text, NULL}, &ledger) &&
           tbp_ledger_finish(&ledger, builder, database->diag);
}

static bool refuse_rpd(tbp_database *database, tbp_builder *builder)
{
    (void)builder;
    return tbp_fail(database->diag,
                    "%s: an .rpd file mixes grids of blocks with grids of work-items, and is not "
                    "read; profile with: %s",
                    database->name, tbp_export_advice(TBP_ROCPROF));
}

static bool read_database(tbp_database *database, tbp_builder *builder)
{
    static const struct {
        const char *table;
        bool (*read)(tbp_database *database, tbp_builder *builder);
    } makers[] = {{"StringIds", tbp_read_nsys_database},
                  {"StringTable", read_nvprof},
                  {"kernels", tbp_read_rocpd_database},
                  {"rocpd_kernel_dispatch", tbp_read_rocpd_tables},
                  {"compute_dispatch", tbp_read_compute_database},
                  {"rocpd_op", refuse_rpd}};

    for (size_t i = 0; i < TBP_COUNT_OF(makers); i++) {
        char found[TBP_TABLE_NAME_MAX];
        if (!tbp_database_find(database, makers[i].table, found))
            return false;
        if (*found)
            return makers[i].read(database, builder);
    }

    return tbp_fail(
        database->diag,
        "%s: this database is not from Nsight Systems, nvprof, rocprofv3 or rocprof-compute",
        database->name);
}

static bool detect(const tbp_source *source)
{
    return strcmp(source->head, "SQLite format 3") == 0 && source->head_size > strlen(source->head);
}

static bool read_source(const tbp_source *source, tbp_builder *builder, tbp_diag *diag)
{
    TBP_AUTO(tbp_database) database = {0};
    return open_database(&database, source->stream, diag) && read_database(&database, builder);
}

const tbp_importer tbp_database_importer = {"profiler-database", detect, read_source,
                                            .may_follow_output = false};
