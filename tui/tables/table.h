/* A table, described once for the table widget and for text, CSV and JSON output. */
#ifndef TUI_TABLES_TABLE_H
#define TUI_TABLES_TABLE_H

#include "core/io/json.h"
#include "tui/base/format.h"

typedef enum {
    AS_TEXT,
    AS_NAME, /* text that may be long, and is cut first */
    /* These use the cell's `count`... */
    AS_ID,
    AS_COUNT,
    AS_AMOUNT,
    AS_NANOSECONDS,
    /* ...and these its `real`. */
    AS_CYCLES,
    AS_REAL,
    AS_MEASURE, /* of any size */
    AS_FIGURE,  /* the same, to four digits and without a prefix */
    AS_PERCENT,
    AS_ERROR,
    AS_BAR,   /* a percentage; only the widget draws these two */
    AS_TREND, /* `count` numbers at `series` */
} column_style;

/* The rank of columns that may number thousands, and that text output leaves out. */
enum { EXTRA_COLUMN = 100 };

typedef struct {
    const char *key;   /* in CSV, JSON and filters; NULL leaves it out */
    const char *title; /* for people; NULL leaves it out */
    column_style style;
    int dispensable; /* on a narrow screen the highest go first, and 0 never */
} column;

typedef struct {
    uint64_t count;
    double real;
    const double *series;
    const char *text;
    const char *exact; /* what files get instead of `text`, if it is set */
    short_text own;    /* the text, when `text` is NULL */
} cell;

typedef struct {
    const char *name;
    const column *columns;
    int column_count;
    cell (*get)(const void *data, size_t row, int column);
} table_kind;

typedef struct {
    const table_kind *kind;
    const void *data;
    size_t row_count;
    const size_t *rows; /* the rows to show, in order; NULL for 0, 1, 2... */
} table;

static inline size_t table_row(const table *source, size_t index)
{
    return source->rows ? source->rows[index] : index;
}

static inline cell count_cell(uint64_t count)
{
    return (cell){.count = count};
}

static inline cell real_cell(double real)
{
    return (cell){.real = real};
}

static inline cell text_cell(const char *text)
{
    return (cell){.text = text};
}

static inline bool is_text_style(column_style style)
{
    return style <= AS_NAME;
}

/* Points into `value`, or at text that the table's data owns. */
const char *cell_text(cell *value, column_style style);
/* NaN when unknown, and for text. */
double cell_number(const cell *value, column_style style);
bool cell_has_value(cell value, column_style style);
/* Whether any of the first rows has a value there. */
bool column_has_values(const table *source, int index);

/* Long names are cut, and minor columns left out until it fits the terminal. */
void print_table_text(FILE *file, const table *source);
void print_table_csv(FILE *file, const table *source);
/* The same as a tbp_writer, whose content is a table. */
bool write_table_csv(FILE *file, const void *source, tbp_diag *diag);
json_t *table_json(const table *source);
/* Writes and frees the object, and the tables row by row: each in place of the member of its name,
 * or else at the end. */
bool print_json_with_tables(FILE *file, json_t *object, const table *sources, size_t count,
                            tbp_diag *diag);

/* One row, as lines of "title  value" or as an object. */
void print_record_text(FILE *file, const table *source, size_t row);
json_t *record_json(const table *source, size_t row);

#endif
