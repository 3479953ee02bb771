#include "tui/tables/table.h"

#include "core/io/csv.h"

#include <inttypes.h>

enum { PROBED_ROWS = 4096 };

static bool is_count_style(column_style style)
{
    return style >= AS_ID && style <= AS_NANOSECONDS;
}

static uint64_t whole_cycles(double cycles)
{
    return cycles >= 0 && cycles < 0x1p63 ? (uint64_t)round(cycles) : TBP_UNKNOWN;
}

static short_text format_number(const cell *value, column_style style)
{
    switch (style) {
    case AS_ID:
        return tbp_known(value->count) ? format_short("%" PRIu64, value->count) : (short_text){"-"};
    case AS_COUNT:
        return format_count(value->count);
    case AS_AMOUNT:
        return format_amount(tbp_real(value->count));
    case AS_NANOSECONDS:
        return format_seconds(tbp_real(value->count) * 1e-9);
    case AS_CYCLES:
        return format_count(whole_cycles(value->real));
    case AS_MEASURE:
        return value->real >= 1000 || value->real == floor(value->real) ? format_amount(value->real)
                                                                        : format_real(value->real);
    case AS_FIGURE:
        return format_figure(value->real);
    case AS_PERCENT:
        return format_percent(value->real);
    case AS_ERROR:
        return format_error(value->real);
    default:
        return format_real(value->real);
    }
}

const char *cell_text(cell *value, column_style style)
{
    if (!is_text_style(style))
        value->own = format_number(value, style);
    return value->text ? value->text : value->own.text;
}

double cell_number(const cell *value, column_style style)
{
    if (is_text_style(style) || style == AS_TREND)
        return NAN;
    return is_count_style(style) ? tbp_real(value->count) : value->real;
}

bool cell_has_value(cell value, column_style style)
{
    if (is_text_style(style))
        return *cell_text(&value, style);
    return style == AS_TREND || !isnan(cell_number(&value, style));
}

bool column_has_values(const table *source, int index)
{
    for (size_t i = 0; i < source->row_count && i < PROBED_ROWS; i++)
        if (cell_has_value(source->kind->get(source->data, table_row(source, i), index),
                           source->kind->columns[index].style))
            return true;
    return !source->row_count;
}

static const char *exact_text(cell *value)
{
    return value->exact ? value->exact : cell_text(value, AS_TEXT);
}

/* Most of a million-row table's time would otherwise go to fprintf. */
static void print_count(FILE *file, uint64_t count)
{
    char digits[20], *end = digits + sizeof digits, *first = end;
    do
        *--first = (char)('0' + count % 10);
    while (count /= 10);
    fwrite_unlocked(first, 1, (size_t)(end - first), file);
}

static void print_csv_cell(FILE *file, cell value, column_style style)
{
    if (is_text_style(style))
        tbp_csv_write_text(file, exact_text(&value));
    else if (is_count_style(style) && tbp_known(value.count))
        print_count(file, value.count);
    else if (isfinite(cell_number(&value, style)))
        fprintf(file, style == AS_CYCLES ? "%.0f" : "%.15g", value.real);
}

void print_table_csv(FILE *file, const table *source)
{
    const table_kind *kind = source->kind;
    for (size_t line = 0; line <= source->row_count; line++) {
        const char *separator = "";
        for (int i = 0; i < kind->column_count; i++) {
            if (!kind->columns[i].key)
                continue;
            fputs_unlocked(separator, file);
            separator = ",";
            if (line)
                print_csv_cell(file, kind->get(source->data, table_row(source, line - 1), i),
                               kind->columns[i].style);
            else
                tbp_csv_write_text(file, kind->columns[i].key);
        }
        fputc_unlocked('\n', file);
    }
}

bool write_table_csv(FILE *file, const void *source, tbp_diag *diag)
{
    (void)diag;
    print_table_csv(file, source);
    return true;
}

static json_t *cell_json(cell value, column_style style)
{
    if (is_text_style(style))
        return tbp_json_text(*exact_text(&value) ? exact_text(&value) : NULL);
    if (style == AS_CYCLES && tbp_known(whole_cycles(value.real)))
        return tbp_json_count(whole_cycles(value.real));
    return is_count_style(style) ? tbp_json_count(value.count) : tbp_json_real(value.real);
}

json_t *record_json(const table *source, size_t row)
{
    const table_kind *kind = source->kind;
    json_t *object = json_object();
    for (int i = 0; i < kind->column_count; i++)
        if (kind->columns[i].key)
            object =
                tbp_json_with(object, kind->columns[i].key,
                              cell_json(kind->get(source->data, row, i), kind->columns[i].style));
    return object;
}

json_t *table_json(const table *source)
{
    json_t *list = json_array();
    for (size_t i = 0; i < source->row_count; i++)
        list = tbp_json_append(list, record_json(source, table_row(source, i)));
    return list;
}

static json_t *listed_record(const void *source, size_t index)
{
    return record_json(source, table_row(source, index));
}

bool print_json_with_tables(FILE *file, json_t *object, const table *sources, size_t count,
                            tbp_diag *diag)
{
    TBP_AUTOFREE tbp_json_list *lists = tbp_alloc(count, sizeof *lists, diag);
    if (!lists) {
        json_decref(object);
        return false;
    }

    for (size_t i = 0; i < count; i++)
        lists[i] = (tbp_json_list){sources[i].kind->name, sources[i].row_count, listed_record,
                                   &sources[i]};
    return tbp_json_write_with_lists(file, object, lists, count, diag);
}
