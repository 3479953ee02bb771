/*
 * The CSV exports of Nsight Compute, Nsight Systems, nvprof and rocprof. They differ in their
 * words, which vocabulary.c knows, and in the row of `formats` below.
 */
#include "collectors/import/headings.h"
#include "collectors/import/import.h"
#include "core/base/hash.h"
#include "core/base/text.h"
#include "core/io/csv.h"
#include "core/io/labels.h"

#include <string.h>

typedef struct {
    const char *marker; /* a quick first test */
    const char *keys[5];
    tbp_dialect dialect;
    bool lists_copies; /* then only the rows with a grid are launches */
    bool is_summary;
} format;

/* The first whose header is there is taken. */
static const format formats[] = {
    {"Invocations", {"Process ID", "Kernel Name", "Invocations"}, TBP_NCU, .is_summary = true},

    {"GrdX", {"GrdX", "Name"}, TBP_NSYS, .lists_copies = true},
    {"GridXYZ", {"GridXYZ", "API Function", "Kernel Name"}, TBP_NSYS, .lists_copies = false},
    {"Registers", {"Registers Per Thread", "Grid X", "Name"}, TBP_NVPROF, .lists_copies = true},
    {"Context", {"Context", "Device", "Stream", "Kernel"}, TBP_NVPROF, .lists_copies = false},
    {"grd", {"grd", "KernelName"}, TBP_ROCPROF, .lists_copies = false},
    {"Workgroup", {"Workgroup_Size", "Kernel_Name"}, TBP_ROCPROF, .lists_copies = false},
    {"Workgroup", {"Workgroup_Size_X", "Kernel_Name"}, TBP_ROCPROF, .lists_copies = false},
    {"Process", {"Process ID", "Kernel Name"}, TBP_NCU, .lists_copies = false},
    {"Function", {"Function Name", "ID"}, TBP_NCU, .lists_copies = false}, /* from its window */
    {"Demangled", {"Demangled Name", "ID"}, TBP_NCU, .lists_copies = false},
    {"KAvg", {"Count", "API Name", "Kernel Name"}, TBP_NSYS, .is_summary = true},
    {"Kern Inst", {"Kern Inst", "Kernel Name"}, TBP_NSYS, .is_summary = true},
    {"Instances", {"Instances", "Name"}, TBP_NSYS, .is_summary = true},
    {"Invocations", {"Invocations", "Kernel", "Avg"}, TBP_NVPROF, .is_summary = true},
    {"Calls", {"Calls", "Name", "TotalDurationNs"}, TBP_ROCPROF, .is_summary = true},
    {"Calls", {"Calls", "Name", "Avg"}, TBP_NVPROF, .is_summary = true},
};

typedef struct {
    const format *kind;
    tbp_stream *stream;
    tbp_csv *csv;
    tbp_builder *builder;
    tbp_ledger ledger;
    tbp_headings headings;
    int column_of[TBP_FIELD_COUNT]; /* the first of each field, or -1 */
    size_t needed_width;
    uint64_t header_count;
    bool awaits_units;
    bool is_in_other_report; /* `nsys stats` prints one after another */
    tbp_keys launch_keys;    /* where launches span rows; numbered like the ledger's entries */
} reader;

static bool take_header(reader *in, tbp_diag *diag)
{
    in->header_count = tbp_csv_header_count(in->csv);
    in->awaits_units = true;
    in->is_in_other_report = false;
    in->headings.count = 0;
    for (int field = 0; field < TBP_FIELD_COUNT; field++)
        in->column_of[field] = -1;
    for (int column = 0; column < tbp_csv_width(in->csv); column++) {
        tbp_heading found = tbp_heading_of(tbp_csv_title(in->csv, column), in->kind->dialect);
        if (in->column_of[found.field] < 0)
            in->column_of[found.field] = column;
        if (!TBP_PUSH(&in->headings, found, diag))
            return false;
    }

    int value = in->column_of[TBP_FIELD_METRIC_VALUE];
    /* Nsight Compute leaves out the cells after a metric's value. */
    in->needed_width =
        in->kind->dialect == TBP_NCU && value >= 0 ? (size_t)value + 1 : in->headings.count;
    return true;
}

static const char *cell(const reader *in, tbp_field field)
{
    return tbp_csv_text(in->csv, in->column_of[field]);
}

static void take_units(reader *in)
{
    for (size_t column = 0; column < in->headings.count; column++)
        snprintf(in->headings.items[column].unit, TBP_UNIT_MAX, "%s",
                 tbp_csv_text(in->csv, (int)column));
}

static bool take_launch(reader *in, tbp_diag *diag)
{
    bool ok = tbp_ledger_begin(&in->ledger, diag);
    for (size_t column = 0; ok && column < in->headings.count; column++)
        ok = tbp_put_under(&in->ledger, &in->headings.items[column],
                           tbp_csv_text(in->csv, (int)column), diag);
    return ok;
}

static bool take_metric(reader *in, tbp_diag *diag)
{
    size_t entry = 0;
    uint64_t key = TBP_HASH(in->header_count, tbp_hash_text(cell(in, TBP_FIELD_PROCESS)),
                            tbp_ledger_identity(&in->ledger, cell(in, TBP_FIELD_ID)),
                            tbp_hash_text(cell(in, TBP_FIELD_KERNEL)));
    if (!tbp_keys_add(&in->launch_keys, key, &entry, diag) ||
        !(entry < in->ledger.count ? tbp_ledger_resume(&in->ledger, entry, diag)
                                   : take_launch(in, diag)))
        return false;

    const char *name = cell(in, TBP_FIELD_METRIC_NAME), *item = cell(in, TBP_FIELD_ITEM);
    tbp_reading metric = {tbp_ledger_field(&in->ledger, name), name,
                          cell(in, TBP_FIELD_METRIC_UNIT), cell(in, TBP_FIELD_METRIC_VALUE),
                          *item ? item : cell(in, TBP_FIELD_SECTION)};
    return tbp_ledger_put(&in->ledger, metric, diag);
}

static bool is_launch(const reader *in)
{
    uint64_t grid;
    return !in->kind->lists_copies ||
           tbp_parse_cell(cell(in, TBP_FIELD_GRID_X), &in->ledger.notation, &grid) !=
               TBP_NUMBER_MISSING;
}

/* A row that was added in a spreadsheet has sums, but no shape. */
static bool is_total(const reader *in)
{
    return !*cell(in, TBP_FIELD_BLOCK) && !*cell(in, TBP_FIELD_BLOCK_X) &&
           !*cell(in, TBP_FIELD_STREAM) && !*cell(in, TBP_FIELD_METRIC_NAME) &&
           (tbp_is_summary_label(cell(in, TBP_FIELD_KERNEL)) ||
            tbp_is_summary_label(tbp_csv_text(in->csv, 0)));
}

static bool take_odd_row(reader *in, size_t width, tbp_diag *diag)
{
    /* The program's own output may come between the rows. */
    if (2 * width <= in->needed_width && tbp_stream_line_was_ended(in->stream))
        return true;
    if (tbp_stream_line_was_ended(in->stream) || width > in->headings.count)
        return tbp_fail(diag,
                        "the row has %zu cells but the header has %zu, so their meaning is unsure; "
                        "correct the header, or export again",
                        width, in->headings.count);
    return tbp_note_cut_off(in->builder, diag);
}

static bool take_row(reader *in, tbp_diag *diag)
{
    if (in->header_count != tbp_csv_header_count(in->csv) && !take_header(in, diag))
        return false;

    in->is_in_other_report |=
        in->kind->dialect == TBP_NSYS && tbp_starts_with(tbp_csv_text(in->csv, 0), "Processing [");
    if (in->is_in_other_report || is_total(in))
        return true;

    size_t width = tbp_csv_row_width(in->csv);
    if (width < in->needed_width || width > in->headings.count)
        return take_odd_row(in, width, diag);

    bool awaited_units = in->awaits_units;
    in->awaits_units = false;
    if (awaited_units && !*cell(in, TBP_FIELD_KERNEL) && in->column_of[TBP_FIELD_METRIC_NAME] < 0) {
        take_units(in);
        return true;
    }
    if (in->column_of[TBP_FIELD_METRIC_NAME] >= 0)
        return take_metric(in, diag);
    return !is_launch(in) || take_launch(in, diag);
}

static bool on_message(void *builder, const char *line, tbp_diag *diag)
{
    return tbp_note_profiler_message(line, builder, diag);
}

static bool read_rows(reader *in, tbp_diag *diag)
{
    tbp_dialect dialect = in->kind->dialect;
    in->ledger.notation = *tbp_csv_notation(in->csv);
    in->ledger.notation.three_digits_group = dialect == TBP_NCU;
    in->ledger.names_hold_ranges = dialect == TBP_NSYS;
    in->ledger.needs_units = dialect == TBP_NCU || dialect == TBP_NVPROF;

    tbp_read read;
    while ((read = tbp_csv_next(in->csv, diag)) == TBP_READ_OK)
        if (!take_row(in, diag))
            return tbp_stream_fail(in->stream, diag, "%s", diag->error);
    in->ledger.keeps_order = in->header_count > 1; /* joined runs each start their clock anew */
    return read == TBP_READ_END;
}

/* A table profile may have a device, a context and a stream too. */
static bool has_our_columns(const tbp_source *source)
{
    static const char *const ours[][3] = {{"warp_insts", "kernel"},
                                          {"thread_insts", "kernel"},
                                          {"duration_ns", "kernel"},
                                          {"grid_x", "kernel"}};
    for (size_t i = 0; i < TBP_COUNT_OF(ours); i++)
        if (strstr(source->head, ours[i][0]) &&
            tbp_csv_detect(source->head, source->head_size, ours[i]))
            return true;
    return false;
}

static const format *find_format(const tbp_source *source)
{
    for (const format *kind = formats; kind < formats + TBP_COUNT_OF(formats); kind++)
        if (strcasestr(source->head, kind->marker) &&
            tbp_csv_detect(source->head, source->head_size, kind->keys))
            return kind;
    return NULL;
}

static bool detect(const tbp_source *source)
{
    return find_format(source) && !has_our_columns(source);
}

static bool read_source(const tbp_source *source, tbp_builder *builder, tbp_diag *diag)
{
    const format *kind = find_format(source);
    if (!kind || kind->is_summary)
        return tbp_refuse_summary(source->path, kind ? kind->dialect : TBP_NCU, diag);

    reader in = {.kind = kind,
                 .stream = source->stream,
                 .builder = builder,
                 .ledger = tbp_ledger_for(tbp_stream_name(source->stream), kind->dialect)};
    in.csv = tbp_csv_open_amid_output(source->stream, kind->keys, on_message, builder, diag);

    bool ok = in.csv && read_rows(&in, diag) && tbp_ledger_finish(&in.ledger, builder, diag);
    tbp_csv_close(in.csv);
    tbp_ledger_free(&in.ledger);
    tbp_keys_free(&in.launch_keys);
    free(in.headings.items);
    return ok;
}

const tbp_importer tbp_profiler_csv_importer = {"profiler-csv", detect, read_source,
                                                .may_follow_output = true};
