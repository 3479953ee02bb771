/* Nsight Systems' SQLite export: kernels, NVTX ranges, hidden graphs and the device. */
#include "collectors/import/database.h"

enum { NEWEST_SCHEMA = 3, THREAD_BITS = 24, PUSH_POP_RANGE = 59 };

typedef struct {
    tbp_ledger ledger;
    tbp_builder *builder;
} reader;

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
                            .is_shared = tbp_row_count(row, "eventType") != PUSH_POP_RANGE,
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
    uint64_t thread = tbp_row_count(row, "globalTid");
    tbp_host_call call = {process_of(thread), thread, tbp_row_count(row, "start"),
                          .correlation = tbp_row_count(row, "correlationId")};
    return TBP_PUSH(&in->ledger.annotations.calls, call, diag);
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
    if (in->ledger.entries.count && id == in->ledger.entries.items[0].numbers[TBP_FIELD_DEVICE] &&
        tbp_gpu_check(&gpu, "", &(tbp_diag){0}))
        tbp_builder_set_device(in->builder, &gpu);
    return true;
}

static const char schema_query[] = "SELECT value FROM \"%w\" WHERE name = 'EXPORT_SCHEMA_VERSION'";

/* Any of these tables may be absent. */
static const struct {
    const char *table, *query;
    tbp_row_handler *handle;
} extras[] = {
    {"META_DATA_EXPORT", schema_query, take_schema},
    {"EXPORT_META_DATA", schema_query, take_schema},
    {"TARGET_INFO_GPU", "SELECT * FROM \"%w\"", take_device},
    {"CUPTI_ACTIVITY_KIND_GRAPH_TRACE", "SELECT count(*) AS graphs FROM \"%w\"", take_graph_count},
    {"NVTX_EVENTS",
     "SELECT start, end, eventType, globalTid, coalesce(text, value) AS label FROM \"%w\" "
     "LEFT JOIN StringIds ON StringIds.id = textId WHERE eventType IN (59, 60) AND label IS NOT "
     "NULL",
     take_range},
    {"ThreadNames",
     "SELECT globalTid FROM \"%w\" JOIN StringIds ON StringIds.id = nameId "
     "WHERE value GLOB 'pt_autograd_*' GROUP BY globalTid >> 24",
     take_autograd_thread},
    {"CUPTI_ACTIVITY_KIND_RUNTIME", "SELECT start, globalTid, correlationId FROM \"%w\"",
     take_call},
};

static bool read_extras(tbp_database *database, reader *in)
{
    for (size_t i = 0; i < TBP_COUNT_OF(extras); i++) {
        char found[TBP_TABLE_NAME_MAX];
        if (extras[i].handle == take_call && !in->ledger.annotations.ranges.count)
            continue;
        if (!tbp_database_find(database, extras[i].table, found))
            return false;
        /* The launches are worth having without it. */
        if (*found && !tbp_database_each(database, extras[i].query, found, extras[i].handle, in) &&
            (database->cancelled ||
             !tbp_builder_note(in->builder, database->diag, "%s was left out: %s", found,
                               database->diag->error)))
            return false;
    }
    return true;
}

/* The short name would merge different instances of a template. */
bool tbp_read_nsys_database(tbp_database *database, tbp_builder *builder)
{
    static const char query[] =
        "SELECT s.value, k.* FROM \"%w\" k LEFT JOIN StringIds s ON s.id = k.demangledName";
    reader in = {tbp_ledger_for(database->name, TBP_NSYS), builder};
    bool ok =
        tbp_database_read_launches(database, query, "CUPTI_ACTIVITY_KIND_KERNEL", &in.ledger) &&
        read_extras(database, &in) && tbp_ledger_finish(&in.ledger, builder, database->diag);
    tbp_ledger_free(&in.ledger);
    return ok;
}
