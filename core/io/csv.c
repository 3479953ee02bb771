#include "core/io/csv.h"

#include "core/base/text.h"
#include "core/io/labels.h"

#include <csv.h>
#include <string.h>

enum { COLUMNS_MAX = 8192, LOOK_AHEAD = 256 << 10, PROGRESS_ROWS = 1 << 14 };
enum { SHAPED_ROWS = 64, GUESSED_KEYS = 2, KEY_MAX = 256 };

static const char delimiters[] = ",;\t|", formula_starts[] = "=+-@\t\r";

typedef struct {
    tbp_bytes text; /* the cells, each ended by a NUL */
    TBP_VECTOR(size_t) starts;
    bool whole, failed;
    tbp_diag *diag;
} row;

/* What tells a header from other rows when its keys are not known. */
typedef struct {
    size_t cells, width, numbers; /* the width ends at the last filled cell */
    char words[GUESSED_KEYS][KEY_MAX];
    size_t word_count;
} row_shape;

struct tbp_csv {
    tbp_stream *stream;
    struct csv_parser parser;
    row header, units, current;
    bool had_data, starts_with_number; /* the second is of the last row */
    tbp_notation notation;
    const char *const *keys;
    row_shape guessed;
    const char *guessed_keys[GUESSED_KEYS + 1];
    tbp_message_handler *on_message; /* set only amid a program's output */
    void *context;
    uint64_t header_count;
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

/* libcsv trims only unquoted cells, and no-break spaces come with text pasted from documents. */
static void tidy_cell(char *text)
{
    static const char no_break[] = "\u00a0";
    char *out = text;
    for (const char *in = text; *in; in++) {
        bool is_no_break = *in == *no_break && tbp_starts_with(in, no_break);
        in += is_no_break;
        if (out > text || !(is_no_break || *in == ' '))
            *out++ = (char)(is_no_break ? ' ' : *in);
    }

    while (out > text && out[-1] == ' ')
        out--;
    *out = '\0';
}

static void on_cell(void *text, size_t size, void *context)
{
    row *cells = context;
    if (size)
        tidy_cell(text);
    size = size ? strlen(text) : 0;
    cells->failed = cells->failed || (cells->starts.count <= COLUMNS_MAX &&
                                      !(TBP_PUSH(&cells->starts, cells->text.count, cells->diag) &&
                                        tbp_bytes_append(&cells->text, text, size, cells->diag) &&
                                        tbp_bytes_append(&cells->text, "", 1, cells->diag)));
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

static int find_cell(const row *cells, const char *key)
{
    for (size_t column = 0; column < cells->starts.count; column++)
        if (tbp_same_key(cell_of(cells, column), key))
            return (int)column;
    return -1;
}

int tbp_csv_column(const tbp_csv *csv, const char *key)
{
    return find_cell(&csv->header, key);
}

static bool is_header(const tbp_csv *csv, const row *cells)
{
    const char *const *key = csv->keys;
    while (*key && find_cell(cells, *key) >= 0)
        key++;
    return !*key && cells->whole;
}

/*
 * A quick test that saves parsing most lines: every spelling of a key starts with the same letters.
 */
static bool may_hold_key(const char *line, const char *key)
{
    char start[4];
    snprintf(start, sizeof start, "%.*s", (int)strcspn(key, " _"), key);
    return strcasestr(line, start);
}

/* Tries each delimiter, and leaves the parser set to the one that worked. */
static tbp_read try_as_header(tbp_csv *csv, tbp_span line, tbp_diag *diag)
{
    for (const char *const *key = csv->keys; *key; key++)
        if (!may_hold_key(line.data, *key))
            return TBP_READ_END;
    for (const char *delimiter = delimiters; *delimiter; delimiter++) {
        csv_free(&csv->parser);
        start_parser(&csv->parser, *delimiter);
        start_row(&csv->header, diag);
        if (!parse_line(csv, line, &csv->header))
            return TBP_READ_FAILED;
        if (is_header(csv, &csv->header))
            return TBP_READ_OK;
    }
    return TBP_READ_END;
}

static bool is_message(const tbp_csv *csv, tbp_span line)
{
    return csv->on_message && tbp_starts_with(line.data, "==");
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

static void release(tbp_csv *csv)
{
    csv_free(&csv->parser);
    row *const rows[] = {&csv->header, &csv->units, &csv->current};
    for (size_t i = 0; i < TBP_COUNT_OF(rows); i++) {
        free(rows[i]->text.items);
        free(rows[i]->starts.items);
    }
}

static row_shape shape_of(const row *cells)
{
    row_shape shape = {cells->starts.count, .width = filled_width(cells)};
    for (size_t column = 0; column < shape.width; column++) {
        const char *text = cell_of(cells, column);
        if (tbp_parse_real(text, &(double){0}))
            shape.numbers++;
        else if (*text && shape.word_count < GUESSED_KEYS && strlen(text) < KEY_MAX)
            memcpy(shape.words[shape.word_count++], text, strlen(text));
    }
    return shape;
}

/* The first that is mostly words, and as wide as most of the rows below it,
 * which a title is not. */
static row_shape header_among(const row_shape *rows, size_t count)
{
    for (size_t at = 0; at < count; at++) {
        size_t width = rows[at].width, fitting = 0;
        for (size_t below = at + 1; below < count; below++)
            fitting += rows[below].width <= width && rows[below].cells >= width;

        bool is_words = rows[at].word_count == GUESSED_KEYS && 2 * rows[at].numbers < width;
        if (is_words && 2 * fitting >= count - at - 1 && (fitting || !at))
            return rows[at];
    }
    return (row_shape){0};
}

static row_shape header_by_shape(tbp_span head, char delimiter)
{
    tbp_diag ignored = {0};
    tbp_resource resource = {"", (const unsigned char *)head.data, head.size};
    tbp_csv trial = {.stream = tbp_stream_open_resource(&resource, &ignored)};
    row_shape rows[SHAPED_ROWS];
    size_t count = 0;
    start_parser(&trial.parser, delimiter);

    bool is_text = trial.stream && tbp_stream_as_text(trial.stream, &ignored);
    while (is_text && count < SHAPED_ROWS && read_row(&trial, &ignored) == TBP_READ_OK)
        if (filled_width(&trial.current))
            rows[count++] = shape_of(&trial.current);

    release(&trial);
    tbp_stream_close(trial.stream);
    return header_among(rows, count);
}

/* Takes the keys from the widest header that any delimiter gives. */
static bool guess_keys(tbp_csv *csv, tbp_diag *diag)
{
    tbp_span head;
    if (!tbp_stream_peek(csv->stream, LOOK_AHEAD, &head, diag))
        return false;

    head.size = TBP_MIN(head.size, (size_t)LOOK_AHEAD);
    for (const char *delimiter = delimiters; *delimiter; delimiter++) {
        row_shape header = header_by_shape(head, *delimiter);
        if (header.width > csv->guessed.width)
            csv->guessed = header;
    }

    for (int i = 0; i < GUESSED_KEYS; i++)
        csv->guessed_keys[i] = csv->guessed.words[i];
    csv->keys = csv->guessed_keys;
    return csv->guessed.width ||
           tbp_fail(diag, "%s: no header row was found", tbp_stream_name(csv->stream));
}

static bool find_header(tbp_csv *csv, tbp_diag *diag)
{
    if (!csv->keys && !guess_keys(csv, diag))
        return false;

    tbp_span line;
    tbp_read read;
    while ((read = tbp_stream_line(csv->stream, &line, diag)) == TBP_READ_OK) {
        if (is_message(csv, line) && !csv->on_message(csv->context, line.data, diag))
            return false;
        read = try_as_header(csv, line, diag);
        if (read != TBP_READ_END)
            break;
    }
    if (read != TBP_READ_END) {
        csv->header_count = 1;
        return read == TBP_READ_OK;
    }

    tbp_set_error(diag, "%s: no header row was found; it needs the columns %s",
                  tbp_stream_name(csv->stream), csv->keys[0]);
    for (const char *const *key = csv->keys + 1; *key; key++)
        tbp_set_error(diag, "%s, %s", diag->error, *key);
    return false;
}

static bool check_header(const tbp_csv *csv, tbp_diag *diag)
{
    if (csv->header.starts.count > COLUMNS_MAX)
        return tbp_stream_fail(csv->stream, diag, "there are more columns than the limit of %d",
                               COLUMNS_MAX);

    size_t width = csv->on_message ? 0 : filled_width(&csv->header);
    for (size_t column = 0; column < width; column++) {
        const char *name = cell_of(&csv->header, column);
        if (!tbp_same_key(name, "") && tbp_csv_column(csv, name) != (int)column)
            return tbp_stream_fail(csv->stream, diag, "two columns are called \"%s\"; rename one",
                                   name);
    }
    return true;
}

typedef struct {
    tbp_notation *notation;
    int column, version_column; /* a compute capability has a point in every locale */
} observer;

static void observe_cell(void *text, size_t size, void *context)
{
    observer *watching = context;
    if (watching->column++ != watching->version_column && size)
        tbp_notation_observe(watching->notation, text);
}

static void observe_row_end(int terminator, void *context)
{
    (void)terminator;
    ((observer *)context)->column = 0;
}

static bool learn_notation(tbp_csv *csv, tbp_diag *diag)
{
    tbp_span ahead;
    if (!tbp_stream_peek(csv->stream, LOOK_AHEAD, &ahead, diag))
        return false;
    char delimiter = (char)csv_get_delim(&csv->parser);
    csv->notation.has_semicolons = delimiter == ';';

    struct csv_parser parser;
    observer watching = {&csv->notation, 0, tbp_csv_column(csv, "CC")};
    start_parser(&parser, delimiter);
    csv_parse(&parser, ahead.data, TBP_MIN(ahead.size, (size_t)LOOK_AHEAD), observe_cell,
              observe_row_end, &watching);
    if (ahead.size < LOOK_AHEAD)
        csv_fini(&parser, observe_cell, observe_row_end, &watching);
    csv_free(&parser);
    return true;
}

void tbp_csv_close(tbp_csv *csv)
{
    if (csv)
        release(csv);
    free(csv);
}

tbp_csv *tbp_csv_open(tbp_stream *stream, const char *const *keys, tbp_diag *diag)
{
    return tbp_csv_open_amid_output(stream, keys, NULL, NULL, diag);
}

tbp_csv *tbp_csv_open_amid_output(tbp_stream *stream, const char *const *keys,
                                  tbp_message_handler *on_message, void *context, tbp_diag *diag)
{
    tbp_csv *csv = tbp_alloc(1, sizeof *csv, diag);
    if (!csv)
        return NULL;

    *csv = (tbp_csv){.stream = stream, .keys = keys, .on_message = on_message, .context = context};
    if (tbp_stream_as_text(stream, diag) && find_header(csv, diag) && check_header(csv, diag) &&
        learn_notation(csv, diag))
        return csv;
    tbp_csv_close(csv);
    return NULL;
}

bool tbp_csv_detect(const char *head, size_t size, const char *const *keys)
{
    tbp_diag ignored = {0};
    tbp_resource resource = {"", (const unsigned char *)head, size};
    tbp_csv csv = {.stream = tbp_stream_open_resource(&resource, &ignored), .keys = keys};
    bool found =
        csv.stream && tbp_stream_as_text(csv.stream, &ignored) && find_header(&csv, &ignored);
    release(&csv);
    tbp_stream_close(csv.stream);
    return found;
}

/* Here a row is a line, since a program's stray quote must not swallow the rows after it. */
static tbp_read read_row_amid_output(tbp_csv *csv, tbp_diag *diag)
{
    tbp_span line;
    tbp_read read = tbp_stream_line(csv->stream, &line, diag);
    start_row(&csv->current, diag);
    if (read != TBP_READ_OK)
        return read;
    if (!(is_message(csv, line) ? csv->on_message(csv->context, line.data, diag)
                                : parse_line(csv, line, &csv->current)))
        return TBP_READ_FAILED;

    if (!csv->current.whole)
        csv_fini(&csv->parser, NULL, NULL, NULL);
    if (is_header(csv, &csv->current)) {
        row replaced = csv->header;
        csv->header = csv->current;
        csv->current = replaced;
        csv->header_count++;
        start_row(&csv->current, diag);
    }
    return TBP_READ_OK;
}

static bool holds_data(const tbp_csv *csv)
{
    const row *cells = &csv->current, *header = &csv->header;
    size_t width = filled_width(cells);
    bool repeats_header = cells->text.count == header->text.count &&
                          memcmp(cells->text.items, header->text.items, header->text.count) == 0;
    bool is_comment =
        width == 1 && (*cell_of(cells, 0) == '#' || tbp_starts_with(cell_of(cells, 0), "```"));
    return width && !repeats_header && !is_comment;
}

static bool holds_units(const tbp_csv *csv)
{
    bool has_unit = false;
    for (size_t column = 0; column < filled_width(&csv->current); column++) {
        const char *text = cell_of(&csv->current, column), *title = cell_of(&csv->header, column);
        bool is_unit = tbp_is_unit_label(text);
        if (!is_unit && !tbp_is_filler_label(text) && strcmp(text, title) != 0)
            return false;
        has_unit |= is_unit && !tbp_same_key(title, "kernel");
    }
    return has_unit;
}

/* Whether the row is one that people add to their data. */
static bool take_labels(tbp_csv *csv)
{
    if (!csv->had_data && !csv->units.starts.count && holds_units(csv)) {
        row unused = csv->units;
        csv->units = csv->current;
        csv->current = unused;
        return true;
    }

    const char *first = cell_of(&csv->current, 0);
    bool is_number = *first >= '0' && *first <= '9';
    if (csv->starts_with_number && !is_number && tbp_is_total_label(first))
        return true;
    csv->had_data = true;
    csv->starts_with_number = is_number;
    return false;
}

tbp_read tbp_csv_next(tbp_csv *csv, tbp_diag *diag)
{
    do {
        tbp_read read = (csv->on_message ? read_row_amid_output : read_row)(csv, diag);
        if (read != TBP_READ_OK)
            return read;
        if (tbp_stream_line_number(csv->stream) % PROGRESS_ROWS == 0 &&
            !tbp_stream_progress(csv->stream, diag))
            return TBP_READ_FAILED;
    } while (!holds_data(csv) || (!csv->on_message && take_labels(csv)));

    size_t cells = csv->current.starts.count, columns = filled_width(&csv->header);
    if (csv->on_message ||
        (cells >= columns && filled_width(&csv->current) <= csv->header.starts.count))
        return TBP_READ_OK;

    tbp_stream_error(csv->stream, diag, "the row has %zu cells but the header has %zu; %s", cells,
                     columns,
                     cells < columns ? "complete or remove the row"
                                     : "put quotes around cells that hold the delimiter");
    return TBP_READ_FAILED;
}

int tbp_csv_width(const tbp_csv *csv)
{
    return (int)filled_width(&csv->header);
}

const char *tbp_csv_title(const tbp_csv *csv, int column)
{
    return cell_of(&csv->header, (size_t)column);
}

const char *tbp_csv_unit(const tbp_csv *csv, int column)
{
    const char *unit = cell_of(&csv->units, (size_t)column);
    return tbp_is_unit_label(unit) ? unit : "";
}

const tbp_notation *tbp_csv_notation(const tbp_csv *csv)
{
    return &csv->notation;
}

uint64_t tbp_csv_header_count(const tbp_csv *csv)
{
    return csv->header_count;
}

size_t tbp_csv_row_width(const tbp_csv *csv)
{
    size_t filled = filled_width(&csv->current), columns = filled_width(&csv->header);
    return filled > columns ? filled : TBP_MIN(csv->current.starts.count, columns);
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
    const char *text = tbp_csv_text(csv, column);
    tbp_number_status status = tbp_parse_cell(text, &csv->notation, count);
    if (status == TBP_NUMBER_WHOLE || (status == TBP_NUMBER_MISSING && rule != TBP_CELL_NEEDED) ||
        (status == TBP_NUMBER_ROUNDED && rule == TBP_CELL_MEASURED))
        return true;
    return tbp_stream_fail(csv->stream, diag, "%s is \"%.80s\", %s",
                           cell_of(&csv->header, (size_t)column), text,
                           tbp_number_complaint(status));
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
