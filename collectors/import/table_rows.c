#include "collectors/import/table_rows.h"

#include "collectors/import/headings.h"
#include "collectors/import/lookalikes.h"
#include "core/base/text.h"
#include "core/io/csv.h"
#include "core/io/encoding.h"
#include "core/io/labels.h"

static const char *const launch_keys[] = {"kernel", NULL};

/* The columns that a table may give as numbers are those before this one. */
enum { NUMBER_COLUMNS = TBP_SOURCE_ID };

/* It may give these too. Tables have such names for other things, so what is no count is unknown.
 */
static const tbp_column identities[] = {TBP_CALL, TBP_CONTEXT, TBP_GRAPH_NODE};

/* A time is in 10^power nanoseconds. */
typedef struct {
    int column, power;
} time_column;

typedef struct {
    tbp_table_rows *table;
    tbp_stream *stream;
    tbp_csv *csv;
    int id, columns[TBP_COLUMN_COUNT];
    int grid, block; /* whole shapes, as "64x2" */
    time_column times[TBP_FIELD_DURATION + 1];
    TBP_VECTOR(int) extras;
} reader;

static void reader_free(reader *in)
{
    tbp_csv_close(in->csv);
    free(in->extras.items);
}

static tbp_measuring_unit unit_in(const char *label)
{
    char bare[TBP_UNIT_MAX];
    label += strspn(label, "([");
    snprintf(bare, sizeof bare, "%.*s", (int)strcspn(label, ")]"), label);
    return tbp_unit_named(bare, TBP_NSYS);
}

static bool is_time_unit(const char *unit, int *power)
{
    tbp_measuring_unit found = unit_in(unit);
    *power = found.power;
    return strcmp(found.base, "ns") == 0;
}

/* As "Duration (us)", "duration_ms" or "DurationNs". The unit is empty if the title has none. */
static tbp_heading time_heading(const char *title)
{
    static const char *const endings[] = {"nsec", "usec",    "msec",    "sec", "ns",
                                          "us",   "\u00b5s", "\u03bcs", "ms",  "s"};
    tbp_heading heading = tbp_heading_of(title, TBP_NSYS);
    size_t length = strlen(heading.name);
    for (size_t i = 0; !*heading.unit && i < TBP_COUNT_OF(endings); i++) {
        char *ending = heading.name + length - TBP_MIN(length, strlen(endings[i]));
        bool is_plural =
            strlen(endings[i]) == 1 && ending > heading.name && !strchr("_- ", ending[-1]);
        if (strcasecmp(ending, endings[i]) == 0 && !is_plural) {
            snprintf(heading.unit, sizeof heading.unit, "%s", endings[i]);
            *ending = '\0';
        }
    }
    heading.field = tbp_same_key(heading.name, "dur") ? TBP_FIELD_DURATION
                                                      : tbp_field_named(heading.name, TBP_NSYS);
    return heading;
}

/* Of several columns for one time, that in the finest unit is taken. */
static bool find_time(reader *in, int column, tbp_diag *diag)
{
    const char *title = tbp_csv_title(in->csv, column), *below = tbp_csv_unit(in->csv, column);
    tbp_heading heading = time_heading(title);
    int power, power_below;
    bool has_own = is_time_unit(heading.unit, &power),
         has_below = is_time_unit(below, &power_below);
    if (heading.field > TBP_FIELD_DURATION || !(has_own || has_below))
        return true;
    if (has_own && *below && !(has_below && power == power_below))
        return tbp_stream_fail(in->stream, diag,
                               "the row of units has \"%s\" under %s; correct one of them", below,
                               title);

    time_column *known = &in->times[heading.field], found = {column, has_own ? power : power_below};
    if (known->column < 0 || found.power < known->power)
        *known = found;
    return true;
}

static bool check_plain_count(const reader *in, int column, tbp_diag *diag)
{
    const char *unit = tbp_csv_unit(in->csv, column);
    tbp_measuring_unit found = unit_in(unit);
    bool is_prefix = strlen(found.base) == 1 && strchr("kKMG", *found.base);
    bool is_scaled =
        strpbrk(unit, "0123456789") || strcasestr(unit, "illion") || strcasestr(unit, "thousand");
    bool is_in_threads = strncasecmp(tbp_csv_title(in->csv, column), "grid", 4) == 0 &&
                         (strcasestr(unit, "thread") || strcasestr(unit, "item"));
    return (!found.power && found.factor == 1 && !is_prefix && !is_scaled && !is_in_threads) ||
           tbp_stream_fail(in->stream, diag,
                           "the row of units has \"%s\" under %s; give plain counts and bytes, and "
                           "grids in blocks",
                           unit, tbp_csv_title(in->csv, column));
}

static bool is_read(const reader *in, int column)
{
    const char *title = tbp_csv_title(in->csv, column);
    bool found = tbp_same_key(title, "") || tbp_same_key(title, "cluster") || column == in->id ||
                 column == in->grid || column == in->block;
    for (int own = 0; own < TBP_COLUMN_COUNT; own++)
        found |= column == in->columns[own];
    for (size_t i = 0; i < TBP_COUNT_OF(in->times); i++)
        found |= column == in->times[i].column;
    return found;
}

static bool add_extra(reader *in, int column, tbp_diag *diag)
{
    char name[TBP_METRIC_NAME_MAX];
    size_t number;
    snprintf(name, sizeof name, "%s", tbp_csv_title(in->csv, column));
    return tbp_pool_add(&in->table->extra_names, name, &number, diag) &&
           (number < in->extras.count || (TBP_PUSH(&in->extras, column, diag) &&
                                          TBP_PUSH(&in->table->extras, (tbp_series){0}, diag)));
}

/* After the first row, by when a row of units has been seen. */
static bool find_columns(reader *in, tbp_diag *diag)
{
    int width = tbp_csv_width(in->csv);
    for (int column = 0; column < TBP_COLUMN_COUNT; column++)
        in->columns[column] = tbp_csv_column(in->csv, tbp_column_key(column));
    in->columns[TBP_START_NS] = in->columns[TBP_DURATION_NS] = -1;
    in->table->has_ids = (in->id = tbp_csv_column(in->csv, "launch")) >= 0;
    in->grid = in->columns[TBP_GRID_X] < 0 ? tbp_csv_column(in->csv, "grid") : -1;
    in->block =
        in->grid >= 0 && in->columns[TBP_BLOCK_X] < 0 ? tbp_csv_column(in->csv, "block") : -1;

    bool ok = true;
    for (size_t i = 0; i < TBP_COUNT_OF(in->times); i++)
        in->times[i].column = -1;
    for (int column = 0; ok && column < width; column++)
        ok = find_time(in, column, diag);
    if (in->times[TBP_FIELD_DURATION].column >= 0 || in->times[TBP_FIELD_START].column < 0)
        in->times[TBP_FIELD_END].column = -1;

    for (int column = 0; ok && column < NUMBER_COLUMNS; column++)
        ok = in->columns[column] < 0 || check_plain_count(in, in->columns[column], diag);
    for (int column = 0; ok && column < width; column++)
        ok = is_read(in, column) || add_extra(in, column, diag);
    return ok;
}

static bool take_time(const reader *in, tbp_field field, uint64_t *time, tbp_diag *diag)
{
    time_column from = in->times[field];
    const char *text = tbp_csv_text(in->csv, from.column);
    *time = TBP_UNKNOWN;
    if (from.column < 0)
        return true;

    /* In a larger unit than nanoseconds, 1.500 is as likely a fraction as any number. */
    tbp_notation notation = *tbp_csv_notation(in->csv);
    if (from.power && !notation.decimal_point && !notation.decimal_comma)
        *(notation.has_semicolons ? &notation.decimal_comma : &notation.decimal_point) = true;
    tbp_number_status status = tbp_parse_scaled(text, &notation, from.power, time);
    return status <= TBP_NUMBER_MISSING ||
           tbp_stream_fail(in->stream, diag, "%s is \"%.80s\", %s",
                           tbp_csv_title(in->csv, from.column), text, tbp_number_complaint(status));
}

static bool take_times(const reader *in, uint64_t *values, tbp_diag *diag)
{
    uint64_t end;
    if (!take_time(in, TBP_FIELD_START, &values[TBP_START_NS], diag) ||
        !take_time(in, TBP_FIELD_END, &end, diag) ||
        !take_time(in, TBP_FIELD_DURATION, &values[TBP_DURATION_NS], diag))
        return false;
    if (tbp_known(end) && end >= values[TBP_START_NS])
        values[TBP_DURATION_NS] = end - values[TBP_START_NS];
    return true;
}

static bool take_shape(const reader *in, int column, uint64_t *sides, tbp_diag *diag)
{
    const char *text = tbp_csv_text(in->csv, column);
    uint64_t number;
    tbp_number_status status = tbp_parse_cell(text, tbp_csv_notation(in->csv), &number);
    int count = strstr(text, ",0") ? 0 : tbp_parse_shape(text, sides);
    if (status == TBP_NUMBER_WHOLE && count > 1) { /* 128,128 */
        in->table->has_vague_shapes = true;
        sides[0] = sides[1] = sides[2] = TBP_UNKNOWN;
    } else if (status == TBP_NUMBER_WHOLE && !count) {
        *sides = number;
    }
    return count || status == TBP_NUMBER_WHOLE || status == TBP_NUMBER_MISSING ||
           tbp_stream_fail(in->stream, diag, "%s is \"%.80s\", but a shape such as 64x2 is needed",
                           tbp_csv_title(in->csv, column), text);
}

static bool take_text(const reader *in, tbp_column column, uint64_t *values, tbp_diag *diag)
{
    const char *text = tbp_csv_text(in->csv, in->columns[column]);
    size_t number;
    if (!*text && column != TBP_KERNEL)
        return true;
    if (!tbp_pool_add_text(&in->table->texts, text, &number, diag))
        return false;
    values[column] = number;
    return true;
}

/* A row of totals has no number of its own. */
static bool take_id(const reader *in, uint64_t *id, tbp_diag *diag)
{
    const char *kernel = tbp_csv_text(in->csv, in->columns[TBP_KERNEL]);
    return in->id < 0 || tbp_csv_count(in->csv, in->id, TBP_CELL_NEEDED, id, diag) || !*kernel ||
           tbp_is_summary_label(kernel);
}

static bool take_row(const reader *in, tbp_diag *diag)
{
    tbp_table_rows *table = in->table;
    tbp_table_row row;
    memset(&row, UINT8_MAX, sizeof row); /* all unknown */
    row.line = tbp_stream_line_number(in->stream);
    row.place = table->rows.count;
    if (!tbp_check_size(row.place + 1, 0, diag))
        return tbp_stream_fail(in->stream, diag, "%s", diag->error);

    bool ok = take_id(in, &row.values[TBP_SOURCE_ID], diag) &&
              (in->grid < 0 || take_shape(in, in->grid, &row.values[TBP_GRID_X], diag)) &&
              (in->block < 0 || take_shape(in, in->block, &row.values[TBP_BLOCK_X], diag));
    for (int column = 0; ok && column < NUMBER_COLUMNS; column++)
        ok = in->columns[column] < 0 || tbp_csv_count(in->csv, in->columns[column],
                                                      TBP_CELL_OPTIONAL, &row.values[column], diag);
    for (const tbp_column *own = identities; ok && own < identities + TBP_COUNT_OF(identities);
         own++)
        if (in->columns[*own] >= 0 &&
            !tbp_csv_count(in->csv, in->columns[*own], TBP_CELL_OPTIONAL, &row.values[*own], diag))
            row.values[*own] = TBP_UNKNOWN;
    for (size_t i = 0; ok && i < in->extras.count; i++)
        ok = tbp_series_set_real(&table->extras.items[i], row.place,
                                 tbp_parse_measure(tbp_csv_text(in->csv, in->extras.items[i]),
                                                   tbp_csv_notation(in->csv)),
                                 diag);

    return ok && take_times(in, row.values, diag) &&
           take_text(in, TBP_OPERATOR, row.values, diag) &&
           take_text(in, TBP_KERNEL, row.values, diag) && TBP_ADD_RECORD(&table->rows, &row, diag);
}

static bool note_lookalikes(const tbp_table_rows *table, tbp_builder *builder, tbp_diag *diag)
{
    const tbp_series *values = TBP_SERIES_OF(&table->rows, values);
    for (tbp_column column = 0; column < (tbp_column)NUMBER_COLUMNS; column++) {
        bool is_time = column == TBP_DURATION_NS || column == TBP_START_NS;
        if (!values[column].count &&
            !tbp_note_lookalike(
                column, &table->extra_names,
                is_time
                    ? "if it is that, call it so, with the unit of its numbers: _ns, _us, _ms or _s"
                    : "if it is that, rename it",
                builder, diag))
            return false;
    }
    return true;
}

bool tbp_table_rows_detect(const char *head, size_t size)
{
    return tbp_csv_detect(head, size, launch_keys);
}

bool tbp_table_rows_read(tbp_table_rows *table, tbp_stream *stream, tbp_builder *builder,
                         tbp_diag *diag)
{
    TBP_AUTO(reader) in = {table, stream, .csv = tbp_csv_open(stream, launch_keys, diag)};
    tbp_read read = in.csv ? tbp_csv_next(in.csv, diag) : TBP_READ_FAILED;
    if (read != TBP_READ_OK)
        return read == TBP_READ_END;
    if (!find_columns(&in, diag))
        return false;

    while (read == TBP_READ_OK && take_row(&in, diag))
        read = tbp_csv_next(in.csv, diag);
    return read == TBP_READ_END && note_lookalikes(table, builder, diag) &&
           (!table->has_vague_shapes ||
            tbp_builder_note(builder, diag,
                             "a grid or block such as 128,128 may be one number or two, so it is "
                             "unknown; write 128x128 or 128128"));
}

void tbp_table_rows_free(tbp_table_rows *table)
{
    tbp_records_free(&table->rows.all);
    tbp_pool_free(&table->texts);
    tbp_pool_free(&table->extra_names);
    for (size_t i = 0; i < table->extras.count; i++)
        tbp_series_free(&table->extras.items[i]);
    free(table->extras.items);
}
