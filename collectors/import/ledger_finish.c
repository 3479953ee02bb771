/* Puts a ledger's entries in order, and derives the profile's columns from their fields. */
#include "collectors/import/ledger.h"

#include <inttypes.h>
#include <stdio.h>

static int compare_starts(const void *left, const void *right)
{
    const tbp_ledger_entry *a = left, *b = right;
    uint64_t first = a->numbers[TBP_FIELD_START], second = b->numbers[TBP_FIELD_START];
    return first != second ? TBP_COMPARE(first, second) : TBP_COMPARE(a->position, b->position);
}

static uint64_t id_of(const tbp_ledger_entry *entry)
{
    return tbp_known_or(entry->numbers[TBP_FIELD_ID], entry->numbers[TBP_FIELD_CORRELATION]);
}

static int compare_ids(const void *left, const void *right)
{
    return TBP_COMPARE(id_of(left), id_of(right));
}

static int compare_positions(const void *left, const void *right)
{
    return TBP_COMPARE(((const tbp_ledger_entry *)left)->position,
                       ((const tbp_ledger_entry *)right)->position);
}

/* Ids that repeat or are missing say nothing of the order, so then the file's own stands. */
static void sort_by_id(tbp_ledger_entry *entries, size_t count)
{
    bool distinct = true;
    tbp_sort(entries, count, sizeof *entries, compare_ids);
    for (size_t i = 1; i < count; i++)
        distinct &= id_of(&entries[i]) != id_of(&entries[i - 1]) && tbp_known(id_of(&entries[i]));
    if (!distinct)
        tbp_sort(entries, count, sizeof *entries, compare_positions);
}

static uint64_t earliest_start(const tbp_ledger *ledger, bool *all_known)
{
    uint64_t earliest = TBP_UNKNOWN;
    *all_known = true;
    for (size_t i = 0; i < ledger->entries.count; i++) {
        earliest = TBP_MIN(earliest, ledger->entries.items[i].numbers[TBP_FIELD_START]);
        *all_known &= tbp_known(ledger->entries.items[i].numbers[TBP_FIELD_START]);
    }
    return earliest;
}

/* A size of 0 is how some profilers say that they do not know. */
static void copy_shape(const uint64_t *sides, uint64_t product, uint64_t *values)
{
    bool has_sides = tbp_known(sides[0]);
    for (int side = 0; side < 3; side++)
        values[side] = has_sides ? sides[side] : side ? 1 : product;
    if (!values[0] || !values[1] || !values[2] || !tbp_known(values[0]))
        values[0] = values[1] = values[2] = TBP_UNKNOWN;
}

static void derive_shape(const uint64_t *fields, tbp_dialect dialect, uint64_t *values)
{
    copy_shape(fields + TBP_FIELD_GRID_X, fields[TBP_FIELD_GRID], values + TBP_GRID_X);
    copy_shape(fields + TBP_FIELD_BLOCK_X, fields[TBP_FIELD_BLOCK], values + TBP_BLOCK_X);
    /* rocprof's grid counts work-items. */
    for (int side = 0; dialect == TBP_ROCPROF && side < 3; side++) {
        uint64_t *grid = &values[TBP_GRID_X + side], block = values[TBP_BLOCK_X + side];
        *grid = tbp_known(*grid) && tbp_known(block) ? tbp_divide_up(*grid, block) : TBP_UNKNOWN;
    }
}

static void derive_values(const uint64_t *fields, tbp_dialect dialect, uint64_t origin,
                          uint64_t *values)
{
    uint64_t start = fields[TBP_FIELD_START], end = fields[TBP_FIELD_END];
    /* CUPTI gives 0 for a time that it lacks, and some versions of rocprof do so for the start. */
    bool has_times = tbp_known(end) && end && start <= end && (start || dialect != TBP_ROCPROF);
    uint64_t smem = fields[TBP_FIELD_STATIC_SMEM], dynamic_smem = fields[TBP_FIELD_DYNAMIC_SMEM];
    derive_shape(fields, dialect, values);
    values[TBP_START_NS] = tbp_known(start) ? start - origin : TBP_UNKNOWN;
    values[TBP_DURATION_NS] = has_times ? end - start : fields[TBP_FIELD_DURATION];
    values[TBP_REGS] = fields[TBP_FIELD_REGS];
    values[TBP_SMEM] =
        tbp_known(smem) ? tbp_add(smem, tbp_known_or(dynamic_smem, 0)) : dynamic_smem;
    values[TBP_WARP_INSTS] = fields[TBP_FIELD_WARP_INSTS];
    values[TBP_THREAD_INSTS] = fields[TBP_FIELD_THREAD_INSTS];
    values[TBP_MEM_REQUESTS] =
        tbp_add(tbp_add(fields[TBP_FIELD_GLOBAL_LOADS], fields[TBP_FIELD_GLOBAL_STORES]),
                tbp_add(tbp_known_or(fields[TBP_FIELD_LOCAL_LOADS], 0),
                        tbp_known_or(fields[TBP_FIELD_LOCAL_STORES], 0)));
    values[TBP_ARCH] = fields[TBP_FIELD_ARCH];
    values[TBP_DEVICE] = fields[TBP_FIELD_DEVICE];
    values[TBP_CONTEXT] = fields[TBP_FIELD_CONTEXT];
    values[TBP_STREAM] = fields[TBP_FIELD_STREAM];
}

static const char *text_or_null(const tbp_ledger *ledger, size_t number)
{
    return number == SIZE_MAX ? NULL : ledger->texts.strings.items[number];
}

static tbp_launch launch_of(const tbp_ledger *ledger, size_t index, uint64_t origin)
{
    const tbp_ledger_entry *entry = &ledger->entries.items[index];
    tbp_launch launch = tbp_launch_of(text_or_null(ledger, entry->kernel));
    launch.range = text_or_null(ledger, entry->range);
    launch.operation = text_or_null(ledger, entry->operation);
    derive_values(entry->numbers, ledger->dialect, origin, launch.values);
    launch.values[TBP_SOURCE_ID] = id_of(entry);
    launch.values[TBP_RANK] = ledger->rank;
    if (ledger->keeps_order)
        launch.values[TBP_CALL] = index;

    unsigned flags = entry->flags;
    if (tbp_known_or(entry->numbers[TBP_FIELD_GRAPH_NODE], 0)) {
        launch.values[TBP_GRAPH_NODE] = entry->numbers[TBP_FIELD_GRAPH_NODE];
        flags |= TBP_FLAG_FROM_GRAPH;
    }

    if (flags)
        launch.values[TBP_FLAGS] = flags;
    return launch;
}

static bool has_several_processes(const tbp_ledger *ledger)
{
    const tbp_ledger_entry *entries = ledger->entries.items;
    for (size_t i = 1; i < ledger->entries.count; i++)
        if (entries[i].numbers[TBP_FIELD_PROCESS] != entries[0].numbers[TBP_FIELD_PROCESS])
            return true;
    return false;
}

/* Processes become ranks, in the order of their first launches. */
static bool rank_of(tbp_pool *processes, uint64_t process, uint64_t *rank, tbp_diag *diag)
{
    char key[24];
    size_t number = 0;
    snprintf(key, sizeof key, "%" PRIu64, process);
    bool ok = tbp_pool_add(processes, key, &number, diag);
    *rank = number;
    return ok;
}

static bool add_metrics(const tbp_ledger *ledger, size_t position, tbp_builder *builder,
                        tbp_diag *diag)
{
    for (size_t i = 0; i < ledger->metrics.count; i++) {
        const tbp_ledger_series *series = &ledger->metrics.items[i];
        if (position < series->count &&
            !tbp_builder_set_metric(builder, ledger->metric_names.strings.items[i],
                                    series->items[position], diag))
            return false;
    }
    return true;
}

static bool add_launches(const tbp_ledger *ledger, uint64_t origin, tbp_builder *builder,
                         tbp_diag *diag)
{
    TBP_AUTO(tbp_pool) processes = {0};
    bool ranked = has_several_processes(ledger), ok = true;
    for (size_t i = 0; ok && i < ledger->entries.count; i++) {
        const tbp_ledger_entry *entry = &ledger->entries.items[i];
        tbp_launch launch = launch_of(ledger, i, origin);
        ok = (!ranked || rank_of(&processes, entry->numbers[TBP_FIELD_PROCESS],
                                 &launch.values[TBP_RANK], diag)) &&
             tbp_builder_add(builder, &launch, NULL, diag) &&
             add_metrics(ledger, entry->position, builder, diag);
        if (!ok)
            tbp_set_error(diag, "%s: launch %zu of the file: %s", ledger->source, entry->position,
                          diag->error);
    }
    return ok;
}

/* An operator's id is the link where the call is missing,
 * but old traces repeat the call's there. */
static size_t operator_of(const tbp_ledger *ledger, const tbp_ledger_entry *entry,
                          const tbp_host_call *call)
{
    uint64_t id = entry->numbers[TBP_FIELD_OPERATOR_ID];
    if (call)
        return tbp_operator_at(&ledger->operators, call->thread, call->time);
    if (id == entry->numbers[TBP_FIELD_CORRELATION])
        return SIZE_MAX;
    return tbp_operator_with_id(&ledger->operators, id);
}

/* Gives each launch what the host knows of it: ranges, its operator, and how it was called. */
static bool attach_calls(tbp_ledger *ledger, tbp_builder *builder, tbp_diag *diag)
{
    tbp_annotations *annotations = &ledger->annotations;
    if (ledger->dialect == TBP_KINETO &&
        !tbp_annotations_share_main_thread(annotations, TBP_UNKNOWN, diag))
        return false;
    if (!tbp_annotations_resolve(annotations, &ledger->texts, diag) ||
        !tbp_operators_index(&ledger->operators, diag))
        return false;

    for (tbp_ledger_entry *entry = ledger->entries.items; entry < TBP_END(&ledger->entries);
         entry++) {
        tbp_host_call *call = tbp_annotations_find(annotations, entry->numbers[TBP_FIELD_PROCESS],
                                                   entry->numbers[TBP_FIELD_CORRELATION]);
        entry->operation = operator_of(ledger, entry, call);
        if (call) {
            entry->flags = call->flags;
            entry->range = call->range;
            call->has_kernels = true;
        }
    }

    size_t hidden = 0;
    for (const tbp_host_call *call = annotations->calls.items; call < TBP_END(&annotations->calls);
         call++)
        hidden += call->flags & TBP_FLAG_FROM_GRAPH && !call->has_kernels;
    return tbp_note_hidden_graphs(hidden, ledger->dialect, builder, diag);
}

bool tbp_note_hidden_graphs(uint64_t count, tbp_dialect dialect, tbp_builder *builder,
                            tbp_diag *diag)
{
    if (!count)
        return true;
    tbp_builder_mark_incomplete(builder);
    return tbp_builder_note(
        builder, diag, "%" PRIu64 " CUDA graph launches hide their kernels; %s", count,
        dialect == TBP_NSYS ? "profile again with --cuda-graph-trace=node"
                            : "profile again with graphs off, or with Nsight Systems");
}

bool tbp_ledger_finish(tbp_ledger *ledger, tbp_builder *builder, tbp_diag *diag)
{
    if (!ledger->entries.count)
        return tbp_fail(
            diag, "%s: it holds no kernel launches; if the program runs any, profile it with: %s",
            ledger->source, tbp_export_advice(ledger->dialect));

    bool all_timed;
    uint64_t origin = earliest_start(ledger, &all_timed);
    tbp_builder_set_origin(builder, tbp_known_or(tbp_add(ledger->clock_base, origin), 0));
    if (all_timed && !ledger->keeps_order)
        tbp_sort(ledger->entries.items, ledger->entries.count, sizeof(tbp_ledger_entry),
                 compare_starts);
    else if (!ledger->keeps_order)
        sort_by_id(ledger->entries.items, ledger->entries.count);
    if (ledger->lost_timestamps &&
        !tbp_builder_note(
            builder, diag,
            "a spreadsheet has rounded its timestamps, so they are ignored; use the original file"))
        return false;
    return tbp_builder_set_format(builder, tbp_dialect_name(ledger->dialect), diag) &&
           attach_calls(ledger, builder, diag) && add_launches(ledger, origin, builder, diag);
}
