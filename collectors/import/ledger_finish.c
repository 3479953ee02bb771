/* Puts a ledger's entries in order, and derives the profile's columns from their fields. */
#include "collectors/import/ledger.h"

#include "collectors/import/lookalikes.h"
#include "core/base/hash.h"

static uint64_t field_of(const tbp_ledger_entries *entries, size_t entry, tbp_field field)
{
    return tbp_series_at(TBP_SERIES_OF(entries, numbers) + field, entry);
}

/* CUPTI gives 0 for a time that it lacks. Of a stream's launches, only one can truly start then. */
static bool forget_false_starts(tbp_ledger *ledger, tbp_diag *diag)
{
    tbp_ledger_entries *entries = &ledger->entries;
    TBP_AUTO(tbp_keys) streams = {0};
    size_t zeros = 0;
    for (size_t i = 0, stream; i < entries->count; i++) {
        if (field_of(entries, i, TBP_FIELD_START) != 0)
            continue;
        zeros++;
        if (!tbp_keys_add(&streams,
                          TBP_HASH(field_of(entries, i, TBP_FIELD_PROCESS),
                                   field_of(entries, i, TBP_FIELD_DEVICE),
                                   field_of(entries, i, TBP_FIELD_STREAM)),
                          &stream, diag))
            return false;
    }

    for (size_t i = 0; zeros && i < entries->count; i++) {
        if (field_of(entries, i, TBP_FIELD_START) != 0)
            continue;
        tbp_ledger_entry entry = TBP_RECORD(entries, i);
        uint64_t *times = entry.numbers;
        bool is_empty = !times[TBP_FIELD_END] || !times[TBP_FIELD_DURATION];
        if (is_empty || zeros > streams.all.count || ledger->dialect == TBP_ROCPROF)
            times[TBP_FIELD_START] = TBP_UNKNOWN;
        if (is_empty)
            times[TBP_FIELD_DURATION] = 0; /* for tbp_review_times to count */
        if (!TBP_PUT_RECORD(entries, i, &entry, diag))
            return false;
    }
    return true;
}

static uint64_t id_of(const tbp_ledger_entries *entries, size_t entry)
{
    return tbp_known_or(field_of(entries, entry, TBP_FIELD_ID),
                        field_of(entries, entry, TBP_FIELD_CORRELATION));
}

static int compare_starts(const void *entries, size_t a, size_t b)
{
    return TBP_COMPARE_MEMBERS((const tbp_ledger_entries *)entries, a, b, numbers[TBP_FIELD_START]);
}

static int compare_ids(const void *entries, size_t a, size_t b)
{
    return TBP_COMPARE(id_of(entries, a), id_of(entries, b));
}

static int compare_places(const void *entries, size_t a, size_t b)
{
    (void)entries;
    return TBP_COMPARE(a, b);
}

/* Ids that repeat or are missing say nothing of the order, so then the file's own stands. */
static uint32_t *order_of(const tbp_ledger *ledger, bool all_timed, tbp_diag *diag)
{
    const tbp_ledger_entries *entries = &ledger->entries;
    tbp_ordering *compare = all_timed ? compare_starts : compare_ids;
    uint32_t *order =
        tbp_order_by(entries->count, ledger->keeps_order ? compare_places : compare, entries, diag);
    for (size_t i = 1; order && !all_timed && i < entries->count; i++) {
        if (!compare_ids(entries, order[i - 1], order[i]) || !tbp_known(id_of(entries, order[i]))) {
            free(order);
            return tbp_order_by(entries->count, compare_places, entries, diag);
        }
    }
    return order;
}

static uint64_t earliest_start(const tbp_ledger_entries *entries, bool *all_known)
{
    uint64_t earliest = TBP_UNKNOWN;
    *all_known = true;
    for (size_t i = 0; i < entries->count; i++) {
        uint64_t start = field_of(entries, i, TBP_FIELD_START);
        earliest = TBP_MIN(earliest, start);
        *all_known &= tbp_known(start);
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

static void derive_shape(const uint64_t *fields, bool counts_work_items, uint64_t *values)
{
    copy_shape(fields + TBP_FIELD_GRID_X, fields[TBP_FIELD_GRID], values + TBP_GRID_X);
    copy_shape(fields + TBP_FIELD_BLOCK_X, fields[TBP_FIELD_BLOCK], values + TBP_BLOCK_X);
    for (int side = 0; counts_work_items && side < 3; side++) {
        uint64_t *grid = &values[TBP_GRID_X + side], block = values[TBP_BLOCK_X + side];
        *grid = tbp_known(*grid) && tbp_known(block) ? tbp_divide_up(*grid, block) : TBP_UNKNOWN;
    }
}

static void derive_values(const uint64_t *fields, uint64_t origin, uint64_t *values)
{
    uint64_t start = fields[TBP_FIELD_START], end = fields[TBP_FIELD_END];
    bool has_times = tbp_known(end) && start <= end;
    uint64_t smem = fields[TBP_FIELD_STATIC_SMEM], dynamic_smem = fields[TBP_FIELD_DYNAMIC_SMEM];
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

static const char *text_or_null(const tbp_ledger *ledger, uint64_t number)
{
    return tbp_known(number) ? ledger->texts.strings.items[number] : NULL;
}

static tbp_launch launch_of(const tbp_ledger *ledger, size_t place, uint64_t origin)
{
    tbp_ledger_entry entry = TBP_RECORD(&ledger->entries, place);
    tbp_launch launch = tbp_launch_of(text_or_null(ledger, entry.kernel));
    launch.range = text_or_null(ledger, entry.range);
    launch.operation = text_or_null(ledger, entry.operation);
    derive_shape(entry.numbers,
                 ledger->dialect == TBP_ROCPROF || entry.api == TBP_API_WORK_ITEM_LAUNCH,
                 launch.values);
    derive_values(entry.numbers, origin, launch.values);
    launch.values[TBP_SOURCE_ID] = id_of(&ledger->entries, place);
    launch.values[TBP_RANK] = ledger->rank;
    if (ledger->keeps_order)
        launch.values[TBP_CALL] = place;

    bool is_node = tbp_known_or(entry.numbers[TBP_FIELD_GRAPH_NODE], 0);
    if (is_node)
        launch.values[TBP_GRAPH_NODE] = entry.numbers[TBP_FIELD_GRAPH_NODE];
    unsigned flags = (is_node || entry.api == TBP_API_GRAPH ? TBP_FLAG_FROM_GRAPH : 0) |
                     (entry.api == TBP_API_EXTENDED_LAUNCH ? TBP_FLAG_EXTENDED_CALL : 0);
    if (flags)
        launch.values[TBP_FLAGS] = flags;
    return launch;
}

static bool has_several_processes(const tbp_ledger_entries *entries)
{
    for (size_t i = 1; i < entries->count; i++)
        if (TBP_COMPARE_MEMBERS(entries, 0, i, numbers[TBP_FIELD_PROCESS]))
            return true;
    return false;
}

/* Unless the source gives their ranks, processes get them in the order of their first launches. */
static bool rank_of(const tbp_ledger *ledger, tbp_keys *processes, size_t place, uint64_t *rank,
                    tbp_diag *diag)
{
    uint64_t process = field_of(&ledger->entries, place, TBP_FIELD_PROCESS);
    size_t number = 0;
    bool ok = tbp_keys_add(processes, process, &number, diag);
    *rank = ledger->ranks.count ? tbp_series_at(&ledger->ranks, process) : number;
    return ok;
}

static bool add_metrics(const tbp_ledger *ledger, size_t place, tbp_builder *builder,
                        tbp_diag *diag)
{
    for (size_t i = 0; i < ledger->metrics.count; i++)
        if (!tbp_builder_set_metric(builder, ledger->metric_names.strings.items[i],
                                    tbp_series_real(&ledger->metrics.items[i], place), diag))
            return false;
    return true;
}

static bool add_launches(const tbp_ledger *ledger, tbp_builder *builder, tbp_diag *diag)
{
    enum { PROGRESS_LAUNCHES = 1 << 16 };
    bool all_timed, ranked = has_several_processes(&ledger->entries);
    uint64_t origin = earliest_start(&ledger->entries, &all_timed);
    tbp_builder_set_origin(builder, tbp_known_or(tbp_add(ledger->clock_base, origin), 0));

    TBP_AUTO(tbp_keys) processes = {0};
    TBP_AUTOFREE uint32_t *order = order_of(ledger, all_timed, diag);
    for (size_t i = 0; order && i < ledger->count; i++) {
        size_t place = order[i];
        tbp_launch launch = launch_of(ledger, place, origin);
        if (i % PROGRESS_LAUNCHES == 0 && !tbp_progress(diag, "packing", i, ledger->count))
            return false;
        if ((ranked && !rank_of(ledger, &processes, place, &launch.values[TBP_RANK], diag)) ||
            !tbp_builder_add(builder, &launch, NULL, diag) ||
            !add_metrics(ledger, place, builder, diag))
            return tbp_fail(diag, "%s: launch %zu of the file: %s", ledger->source, place,
                            diag->error);
    }
    return order != NULL;
}

static bool note_unused_times(const tbp_ledger *ledger, tbp_builder *builder, tbp_diag *diag)
{
    const tbp_series *fields = TBP_SERIES_OF(&ledger->entries, numbers);
    return fields[TBP_FIELD_END].count || fields[TBP_FIELD_DURATION].count ||
           tbp_note_lookalike(TBP_DURATION_NS, &ledger->metric_names,
                              ledger->dialect == TBP_NCU ? "collect gpu__time_duration.sum"
                                                         : "call it Duration",
                              builder, diag);
}

static bool note_missing_sides(const tbp_ledger *ledger, tbp_builder *builder, tbp_diag *diag)
{
    const tbp_series *fields = TBP_SERIES_OF(&ledger->entries, numbers);
    for (tbp_field x = TBP_FIELD_GRID_X; x <= TBP_FIELD_BLOCK_X; x += 3)
        if (fields[x].count && !(fields[x + 1].count && fields[x + 2].count) &&
            !tbp_builder_note(builder, diag,
                              "its %s lack a y or a z, which is taken as 1; if they have one, "
                              "export every column",
                              x == TBP_FIELD_GRID_X ? "grids" : "blocks"))
            return false;
    return true;
}

bool tbp_ledger_finish(tbp_ledger *ledger, tbp_builder *builder, tbp_diag *diag)
{
    if (!ledger->count)
        return tbp_fail(
            diag, "%s: it holds no kernel launches; if the program runs any, profile it with: %s",
            ledger->source, tbp_export_advice(ledger->dialect));

    if (ledger->has_coarse_durations &&
        !tbp_builder_note(builder, diag,
                          "its durations were printed in milliseconds or seconds, and so are "
                          "rounded; leave --timeunit out"))
        return false;
    if (ledger->lost_timestamps &&
        !tbp_builder_note(
            builder, diag,
            "a spreadsheet has rounded its timestamps, so they are ignored; use the original file"))
        return false;

    return tbp_builder_set_format(builder, tbp_dialect_name(ledger->dialect), diag) &&
           tbp_ledger_close(ledger, diag) && note_unused_times(ledger, builder, diag) &&
           note_missing_sides(ledger, builder, diag) && forget_false_starts(ledger, diag) &&
           tbp_ledger_attach_calls(ledger, builder, diag) && add_launches(ledger, builder, diag);
}
