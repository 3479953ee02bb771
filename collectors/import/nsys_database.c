/* Nsight Systems' SQLite export: kernels, NVTX ranges, hidden graphs and the device. */
#include "collectors/import/database.h"

enum { NEWEST_SCHEMA = 3, THREAD_BITS = 24, PUSH_POP_RANGE = 59 };

typedef struct {
    tbp_ledger ledger;
    tbp_builder *builder;
} reader;

static void reader_free(reader *in)
{
    tbp_ledger_free(&in->ledger);
}

/* A global thread id is its process's with the thread in the low bits. */
static uint64_t process_of(uint64_t thread)
{
    return thread >> THREAD_BITS << THREAD_BITS;
}

static bool take_range(void *context, sqlite3_stmt *row, tbp_diag *diag)
{
    reader *in = context;
    uint64_t thread = tbp_row_count(row, "globalTid");
    tbp_host_range range = {.process = process_of(thread),
                            .thread = thread,
                            .is_shared = tbp_row_count(row, "kind") != PUSH_POP_RANGE,
                            .start = tbp_row_count(row, "start"),
                            .end = tbp_row_count(row, "end")};
    return tbp_annotations_add_range(&in->ledger.annotations, range, tbp_row_text(row, "label"),
                                     diag);
}

static bool take_autograd_thread(void *context, sqlite3_stmt *row, tbp_diag *diag)
{
    return tbp_annotations_share_main_thread(&((reader *)context)->ledger.annotations,
                                             process_of(tbp_row_count(row, "globalTid")), diag);
}

static bool take_call(void *context, sqlite3_stmt *row, tbp_diag *diag)
{
    reader *in = context;
    uint64_t thread = tbp_row_count(row, "globalTid"), start = tbp_row_count(row, "start"),
             end = tbp_row_count(row, "end");
    tbp_host_call call = {process_of(thread),
                          thread,
                          start,
                          tbp_row_count(row, "correlationId"),
                          tbp_known(end) && end >= start ? end - start : TBP_UNKNOWN,
                          tbp_api_named(tbp_row_text(row, "api")),
                          TBP_UNKNOWN};
    return call.api == TBP_API_OTHER || TBP_ADD_RECORD(&in->ledger.annotations.calls, &call, diag);
}

static bool take_graph_count(void *context, sqlite3_stmt *row, tbp_diag *diag)
{
    return tbp_note_hidden_graphs(tbp_row_count(row, "graphs"), TBP_NSYS,
                                  ((reader *)context)->builder, diag);
}

static bool take_schema(void *context, sqlite3_stmt *row, tbp_diag *diag)
{
    const char *version = tbp_row_text(row, "value");
    return strtol(version, NULL, 10) <= NEWEST_SCHEMA ||
           tbp_builder_note(((reader *)context)->builder, diag,
                            "its schema %.20s is newer than the %d.x that this program knows; "
                            "compare the totals with `nsys stats`",
                            version, NEWEST_SCHEMA);
}

/* Old exports lack some of these, and then name no device. */
static bool take_device(void *context, sqlite3_stmt *row, tbp_diag *diag)
{
    (void)diag;
    reader *in = context;
    tbp_gpu gpu = tbp_gpu_named(tbp_row_text(row, "name"));
    gpu.limits[TBP_GPU_SMS] = tbp_row_count(row, "smCount");
    gpu.limits[TBP_GPU_WARP_SIZE] = tbp_row_count(row, "threadsPerWarp");
    gpu.limits[TBP_GPU_THREADS_PER_SM] =
        tbp_multiply(tbp_row_count(row, "maxWarpsPerSm"), gpu.limits[TBP_GPU_WARP_SIZE]);
    gpu.limits[TBP_GPU_BLOCKS_PER_SM] = tbp_row_count(row, "maxBlocksPerSm");
    gpu.limits[TBP_GPU_REGISTERS_PER_SM] = tbp_row_count(row, "maxRegistersPerSm");
    gpu.limits[TBP_GPU_SHARED_PER_SM] = tbp_row_count(row, "maxShmemPerSm");
    gpu.limits[TBP_GPU_L2_BYTES] = tbp_row_count(row, "l2CacheSize");
    gpu.limits[TBP_GPU_ARCH] = tbp_add(tbp_multiply(tbp_row_count(row, "computeMajor"), 10),
                                       tbp_row_count(row, "computeMinor"));
    uint64_t id = tbp_known_or(tbp_row_count(row, "cuDevice"), tbp_row_count(row, "id"));
    if (in->ledger.count && id == in->ledger.first_device &&
        tbp_gpu_check(&gpu, "", &(tbp_diag){0}))
        tbp_builder_set_device(in->builder, &gpu);
    return true;
}

static const char schema_query[] = "SELECT value FROM %s WHERE name = 'EXPORT_SCHEMA_VERSION'";

static const struct {
    tbp_query query;
    tbp_row_handler *handle;
} extras[] = {
    {{"META_DATA_EXPORT", schema_query, NULL}, take_schema},
    {{"EXPORT_META_DATA", schema_query, NULL}, take_schema},
    {{"TARGET_INFO_GPU", "SELECT * FROM %s", NULL}, take_device},
    {{"CUPTI_ACTIVITY_KIND_GRAPH_TRACE", "SELECT count(*) AS graphs FROM %s", NULL},
     take_graph_count},
    {{"NVTX_EVENTS",
      "SELECT start, end, coalesce(eventType, 59) AS kind, globalTid, coalesce(text, value) AS "
      "label FROM %s "
      "LEFT JOIN StringIds ON StringIds.id = textId WHERE kind IN (59, 60) AND label IS NOT NULL",
      "eventType globalTid text textId"},
     take_range},
    {{"ThreadNames",
      "SELECT globalTid FROM %s JOIN StringIds ON StringIds.id = nameId "
      "WHERE value GLOB 'pt_autograd_*' GROUP BY globalTid >> 24",
      NULL},
     take_autograd_thread},
    /* A call that failed has launched nothing. */
    {{"CUPTI_ACTIVITY_KIND_RUNTIME",
      "SELECT start, end, globalTid, correlationId, value AS api FROM %s LEFT JOIN StringIds ON "
      "StringIds.id = nameId "
      "WHERE coalesce(returnValue, 0) = 0 AND (value IS NULL OR nameId IN "
      "(SELECT id FROM StringIds WHERE value GLOB '*Launch*' OR value GLOB '*Capture*'))",
      "end globalTid correlationId nameId returnValue"},
     take_call},
};

/* The launches are worth having without any of them. */
static bool read_extras(tbp_database *database, reader *in)
{
    for (size_t i = 0; i < TBP_COUNT_OF(extras); i++)
        if (!tbp_database_query(database, extras[i].query, extras[i].handle, in) &&
            (database->cancelled ||
             !tbp_builder_note(in->builder, database->diag, "%s was left out: %s",
                               extras[i].query.table, database->diag->error)))
            return false;
    return true;
}

/* The short name merges different instances of a template, and so comes last. */
bool tbp_read_nsys_database(tbp_database *database, tbp_builder *builder)
{
    static const tbp_query kernels = {"CUPTI_ACTIVITY_KIND_KERNEL",
                                      "SELECT s.value, k.* FROM %s k LEFT JOIN StringIds s ON s.id "
                                      "= coalesce(k.demangledName, k.mangledName, k.shortName)",
                                      "demangledName mangledName shortName"};
    TBP_AUTO(reader) in = {tbp_ledger_for(database->name, TBP_NSYS), builder};
    if (!tbp_database_read_launches(database, kernels, &in.ledger) ||
        !tbp_ledger_close(&in.ledger, database->diag) || !read_extras(database, &in))
        return false;

    /* Where the launches name no process, there is taken to be one. */
    if (in.ledger.count && !TBP_SERIES_OF(&in.ledger.entries, numbers[TBP_FIELD_PROCESS])->count)
        tbp_annotations_forget_processes(&in.ledger.annotations);
    return tbp_ledger_finish(&in.ledger, builder, database->diag);
}
