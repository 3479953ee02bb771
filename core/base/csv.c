#include "core/base/csv.h"

#include "core/base/number.h"
#include "core/base/text.h"

#include <csv.h>
#include <string.h>

enum { TITLE_LINES_MAX = 1000, LOOK_AHEAD = 256 << 10, PROGRESS_ROWS = 1 << 14 };

static const char formula_starts[] = "=+-@\t\r";

typedef struct {
    tbp_bytes text; /* the cells, each ended by a NUL */
    TBP_VECTOR(size_t) starts;
    bool whole, failed;
    tbp_diag *diag;
} row;

struct tbp_csv {
    tbp_stream *stream;
    struct csv_parser parser;
    row header, current;
    tbp_notation notation;
};

static const char *cell_of(const row *cells, size_t column)
{
    return column < cells->starts.count ? (char *)cells->text.items + cells->starts.items[column]
                                        : "";
}

/* Leaves out empty cells at the end, which spreadsheets add freely. */
static size_t filled_width(const row *cells)
{
    size_t width = cells->starts.count;
    while (width && !*cell_of(cells, width - 1))
        width--;
    return width;
}

static void start_row(row *cells, tbp_diag *diag)
{
    cells->text.count = cells->starts.count = 0;
    cells->whole = cells->failed = false;
    cells->diag = diag;
}

/* libcsv trims only unquoted cells, and only of plain spaces. */
static void trim_cell(const char **text, size_t *size)
{
    static const char *const spaces[] = {" ", "\u00a0"};
    for (size_t i = 0; *size && i < TBP_COUNT_OF(spaces); i++) {
        size_t width = strlen(spaces[i]);
        for (; *size >= width && memcmp(*text, spaces[i], width) == 0; *size -= width)
            *text += width;
        while (*size >= width && memcmp(*text + *size - width, spaces[i], width) == 0)
            *size -= width;
    }
}

static void on_cell(void *data, size_t size, void *context)
{
    row *cells = context;
    const char *text = data;
    trim_cell(&text, &size);
    cells->failed = cells->failed || !TBP_PUSH(&cells->starts, cells->text.count, cells->diag) ||
                    !tbp_bytes_append(&cells->text, text, size, cells->diag) ||
                    !tbp_bytes_append(&cells->text, "", 1, cells->diag);
}

static void on_row_end(int terminator, void *context)
{
    (void)terminator;
    ((row *)context)->whole = true;
}

static int is_space(unsigned char character)
{
    return character == ' ';
}

static void start_parser(struct csv_parser *parser, char delimiter)
{
    csv_init(parser, CSV_REPALL_NL | CSV_APPEND_NULL);
    csv_set_delim(parser, (unsigned char)delimiter);
    if (delimiter == '\t')
        csv_set_space_func(parser, is_space);
}

static bool parse_line(tbp_csv *csv, tbp_span line, row *cells)
{
    if (csv_parse(&csv->parser, line.data, line.size, on_cell, on_row_end, cells) != line.size ||
        csv_parse(&csv->parser, "\n", 1, on_cell, on_row_end, cells) != 1)
        return tbp_stream_fail(csv->stream, cells->diag, "%s",
                               csv_strerror(csv_error(&csv->parser)));
    return !cells->failed;
}

int tbp_csv_column(const tbp_csv *csv, const char *key)
{
    for (size_t column = 0; column < csv->header.starts.count; column++)
        if (tbp_same_key(cell_of(&csv->header, column), key))
            return (int)column;
    return -1;
}

/* Tries each delimiter, and leaves the parser set to the one that worked. */
static tbp_read try_as_header(tbp_csv *csv, tbp_span line, const char *const *keys, tbp_diag *diag)
{
    for (const char *delimiter = ",;\t|"; *delimiter; delimiter++) {
        csv_free(&csv->parser);
        start_parser(&csv->parser, *delimiter);
        start_row(&csv->header, diag);
        if (!parse_line(csv, line, &csv->header))
            return TBP_READ_FAILED;
        const char *const *key = keys;
        while (*key && tbp_csv_column(csv, *key) >= 0)
            key++;
        if (!*key && csv->header.whole)
            return TBP_READ_OK;
    }
    return TBP_READ_END;
}

static bool find_header(tbp_csv *csv, const char *const *keys, tbp_diag *diag)
{
    tbp_span line;
    for (int lines = 0; lines < TITLE_LINES_MAX; lines++) {
        tbp_read read = tbp_stream_line(csv->stream, &line, diag);
        if (read == TBP_READ_END)
            break;
        if (read == TBP_READ_OK)
            read = try_as_header(csv, line, keys, diag);
        if (read != TBP_READ_END)
            return read == TBP_READ_OK;
    }
    tbp_set_error(diag, "%s: no header row was found; it needs the columns %s",
                  tbp_stream_name(csv->stream), keys[0]);
    for (keys++; *keys; keys++)
        tbp_set_error(diag, "%s, %s", diag->error, *keys);
    return false;
}

static bool check_header(const tbp_csv *csv, tbp_diag *diag)
{
    enum { COLUMNS_MAX = 8192 };
    size_t width = filled_width(&csv->header);
    if (width > COLUMNS_MAX)
        return tbp_stream_fail(csv->stream, diag, "there are more than %d columns", COLUMNS_MAX);
    for (size_t column = 0; column < width; column++) {
        const char *name = cell_of(&csv->header, column);
        if (!tbp_same_key(name, "") && tbp_csv_column(csv, name) != (int)column)
            return tbp_stream_fail(csv->stream, diag, "two columns are called \"%s\"; rename one",
                                   name);
    }
    return true;
}

static void observe_cell(void *text, size_t size, void *notation)
{
    if (size)
        tbp_notation_observe(notation, text);
}

static bool learn_notation(tbp_csv *csv, tbp_diag *diag)
{
    tbp_span ahead;
    if (!tbp_stream_peek(csv->stream, LOOK_AHEAD, &ahead, diag))
        return false;
    char delimiter = (char)csv_get_delim(&csv->parser);
    if (delimiter == ',' || delimiter == ';')
        csv->notation.usual_decimal = delimiter == ',' ? '.' : ',';
    struct csv_parser parser;
    start_parser(&parser, delimiter);
    csv_parse(&parser, ahead.data, TBP_MIN(ahead.size, (size_t)LOOK_AHEAD), observe_cell, NULL,
              &csv->notation);
    if (ahead.size < LOOK_AHEAD)
        csv_fini(&parser, observe_cell, NULL, &csv->notation);
    csv_free(&parser);
    return true;
}

static void release(tbp_csv *csv)
{
    csv_free(&csv->parser);
    free(csv->header.text.items);
    free(csv->header.starts.items);
    free(csv->current.text.items);
    free(csv->current.starts.items);
}

void tbp_csv_close(tbp_csv *csv)
{
    if (csv)
        release(csv);
    free(csv);
}

tbp_csv *tbp_csv_open(tbp_stream *stream, const char *const *keys, tbp_diag *diag)
{
    tbp_csv *csv = tbp_alloc(1, sizeof *csv, diag);
    if (!csv)
        return NULL;
    csv->stream = stream;
    if (tbp_stream_as_text(stream, diag) && find_header(csv, keys, diag) &&
        check_header(csv, diag) && learn_notation(csv, diag))
        return csv;
    tbp_csv_close(csv);
    return NULL;
}

bool tbp_csv_detect(const char *head, size_t size, const char *const *keys)
{
    tbp_diag ignored = {0};
    tbp_resource resource = {"", (const unsigned char *)head, size};
    tbp_csv csv = {.stream = tbp_stream_open_resource(&resource, &ignored)};
    bool found =
        csv.stream && tbp_stream_as_text(csv.stream, &ignored) && find_header(&csv, keys, &ignored);
    release(&csv);
    tbp_stream_close(csv.stream);
    return found;
}

/* A quoted cell may span lines. */
static tbp_read read_row(tbp_csv *csv, tbp_diag *diag)
{
    start_row(&csv->current, diag);
    uint64_t first_line = tbp_stream_line_number(csv->stream) + 1;
    for (size_t size = 0; !csv->current.whole;) {
        tbp_span line = {0};
        tbp_read read = tbp_stream_line(csv->stream, &line, diag);
        if ((read == TBP_READ_END && size) || size > TBP_LINE_MAX) {
            tbp_stream_error(csv->stream, diag, "the quote opened in line %ju is never closed",
                             (uintmax_t)first_line);
            return TBP_READ_FAILED;
        }
        if (read != TBP_READ_OK)
            return read;
        if (!parse_line(csv, line, &csv->current))
            return TBP_READ_FAILED;
        size += line.size + 1;
    }
    return TBP_READ_OK;
}

static bool holds_data(const tbp_csv *csv)
{
    const row *cells = &csv->current, *header = &csv->header;
    size_t width = filled_width(cells);
    bool repeats_header = cells->text.count == header->text.count &&
                          memcmp(cells->text.items, header->text.items, header->text.count) == 0;
    bool is_comment = width == 1 && *cell_of(cells, 0) == '#';
    return width && !repeats_header && !is_comment;
}

tbp_read tbp_csv_next(tbp_csv *csv, tbp_diag *diag)
{
    do {
        tbp_read read = read_row(csv, diag);
        if (read != TBP_READ_OK)
            return read;
        if (tbp_stream_line_number(csv->stream) % PROGRESS_ROWS == 0 &&
            !tbp_stream_progress(csv->stream, diag))
            return TBP_READ_FAILED;
    } while (!holds_data(csv));
    size_t cells = csv->current.starts.count, columns = filled_width(&csv->header);
    if (cells >= columns && filled_width(&csv->current) <= csv->header.starts.count)
        return TBP_READ_OK;
    tbp_stream_error(csv->stream, diag, "the row has %zu cells but the header has %zu; %s", cells,
                     columns,
                     cells < columns ? "complete or remove the row"
                                     : "put quotes around cells that hold the delimiter");
    return TBP_READ_FAILED;
}

static bool is_formula(const char *text)
{
    return *text && strchr(formula_starts, *text);
}

const char *tbp_csv_text(const tbp_csv *csv, int column)
{
    const char *text = column < 0 ? "" : cell_of(&csv->current, (size_t)column);
    return text + (*text == '\'' && is_formula(text + 1));
}

bool tbp_csv_count(const tbp_csv *csv, int column, tbp_cell_rule rule, uint64_t *count,
                   tbp_diag *diag)
{
    static const char *const causes[] = {
        [TBP_NUMBER_ROUNDED] = "but a whole number is needed",
        [TBP_NUMBER_MISSING] = "but a value is needed",
        [TBP_NUMBER_AMBIGUOUS] = "which could be a fraction or thousands; save plain digits",
        [TBP_NUMBER_TOO_LARGE] = "which overflows 63 bits",
        [TBP_NUMBER_INVALID] = "but a number of 0 or more is needed",
    };
    const char *text = tbp_csv_text(csv, column);
    tbp_number_status status = tbp_parse_cell(text, &csv->notation, count);
    if (status == TBP_NUMBER_WHOLE || (status == TBP_NUMBER_MISSING && rule != TBP_CELL_NEEDED) ||
        (status == TBP_NUMBER_ROUNDED && rule == TBP_CELL_MEASURED))
        return true;
    return tbp_stream_fail(csv->stream, diag, "%s is \"%.80s\", %s",
                           cell_of(&csv->header, (size_t)column), text, causes[status]);
}

void tbp_csv_write_text(FILE *file, const char *text)
{
    bool quoted = text[strcspn(text, ",;\"\t\r\n")] || *text == ' ' || tbp_ends_with(text, " ");
    if (quoted)
        fputc('"', file);
    if (is_formula(text + strspn(text, " ")))
        fputc('\'', file);
    while (*text) {
        const char *start = text;
        int32_t character = tbp_next_character(&text);
        if (character == '"')
            fputc('"', file);
        if (tbp_is_control(character) && character != '\n' && character != '\t')
            fputc('?', file);
        else
            fwrite(start, 1, (size_t)(text - start), file);
    }
    if (quoted)
        fputc('"', file);
}
