/* AMD's SQLite files: rocprofv3's, which rocprof-compute keeps too, and that of the latter's
 * analysis. */
#include "collectors/import/database.h"
#include "core/base/hash.h"

typedef struct {
    tbp_ledger ledger;
    tbp_keys dispatches; /* numbered like the ledger's entries, once a counter asks */
} reader;

static void reader_free(reader *in)
{
    tbp_ledger_free(&in->ledger);
    tbp_keys_free(&in->dispatches);
}

static bool index_dispatches(reader *in, tbp_diag *diag)
{
    const tbp_ledger_entries *entries = &in->ledger.entries;
    bool ok = tbp_ledger_close(&in->ledger, diag);
    for (size_t i = 0, place; ok && i < entries->count; i++)
        ok = tbp_keys_add(&in->dispatches,
                          TBP_HASH(TBP_MEMBER(entries, i, numbers[TBP_FIELD_PROCESS]),
                                   TBP_MEMBER(entries, i, numbers[TBP_FIELD_ID])),
                          &place, diag) &&
             (place == i || tbp_fail(diag, "two dispatches have one id, so their counters cannot "
                                           "be told apart; give rocprofv3 --output-format csv"));
    return ok;
}

static bool take_counter(void *context, sqlite3_stmt *row, tbp_diag *diag)
{
    reader *in = context;
    size_t place;
    if (!in->dispatches.all.count && !index_dispatches(in, diag))
        return false;
    if (!tbp_keys_find(&in->dispatches,
                       TBP_HASH(tbp_row_count(row, "pid"), tbp_row_count(row, "dispatch_id")),
                       &place))
        return true;

    const char *name = tbp_row_text(row, "counter_name");
    return tbp_ledger_resume(&in->ledger, place, diag) &&
           tbp_ledger_put(&in->ledger,
                          (tbp_reading){tbp_ledger_field(&in->ledger, name), name, "",
                                        tbp_row_text(row, "value"), ""},
                          diag);
}

bool tbp_read_rocpd_database(tbp_database *database, tbp_builder *builder)
{
    static const tbp_query kernels = {"kernels", "SELECT name, * FROM %s", NULL};
    static const tbp_query counters = {"counters_collection",
                                       "SELECT pid, dispatch_id, counter_name, value FROM %s",
                                       "pid dispatch_id counter_name value"};
    TBP_AUTO(reader) in = {.ledger = tbp_ledger_for(database->name, TBP_ROCPROF)};
    return tbp_database_read_launches(database, kernels, &in.ledger) &&
           tbp_database_query(database, counters, take_counter, &in) &&
           tbp_ledger_finish(&in.ledger, builder, database->diag);
}

bool tbp_read_rocpd_tables(tbp_database *database, tbp_builder *builder)
{
    char symbols[TBP_TABLE_NAME_MAX];
    if (!tbp_database_find(database, "rocpd_info_kernel_symbol", symbols))
        return false;
    if (!*symbols || strpbrk(symbols, "%\""))
        return tbp_fail(database->diag, "%s: it has no table of kernel symbols; export it again",
                        database->name);

    TBP_AUTOFREE char *text = tbp_format(database->diag,
                                         "SELECT s.display_name, k.*, s.arch_vgpr_count FROM %%s k "
                                         "LEFT JOIN \"%s\" s ON s.id = k.kernel_id",
                                         symbols);
    TBP_AUTO(tbp_ledger) ledger = tbp_ledger_for(database->name, TBP_ROCPROF);
    return text &&
           tbp_database_read_launches(database, (tbp_query){"rocpd_kernel_dispatch", text, NULL},
                                      &ledger) &&
           tbp_ledger_finish(&ledger, builder, database->diag);
}

static bool check_one_workload(void *context, sqlite3_stmt *row, tbp_diag *diag)
{
    (void)context;
    return tbp_row_count(row, "workloads") <= 1 ||
           tbp_fail(diag,
                    "it holds several workloads, which are different runs; analyze one at a time");
}

/* It has no grids. Its first version names the kernel in each dispatch. */
bool tbp_read_compute_database(tbp_database *database, tbp_builder *builder)
{
    static const tbp_query workloads = {"compute_workload", "SELECT count(*) AS workloads FROM %s",
                                        NULL};
    static const char named[] = "SELECT kernel_name, * FROM %s";
    static const char joined[] =
        "SELECT k.kernel_name, d.* FROM %s d LEFT JOIN compute_kernel k USING (kernel_uuid)";
    char kernels[TBP_TABLE_NAME_MAX];
    TBP_AUTO(tbp_ledger) ledger = tbp_ledger_for(database->name, TBP_ROCPROF);
    return tbp_database_query(database, workloads, check_one_workload, NULL) &&
           tbp_database_find(database, "compute_kernel", kernels) &&
           tbp_database_read_launches(
               database, (tbp_query){"compute_dispatch", *kernels ? joined : named, NULL},
               &ledger) &&
           tbp_ledger_finish(&ledger, builder, database->diag);
}
