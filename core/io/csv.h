/*
 * Tables as people save them: any of comma, semicolon, tab or bar between cells, a title above the
 * header, a row of units below it, empty rows, headers in any case and order, and numbers in local
 * notation.
 */
#ifndef TBP_IO_CSV_H
#define TBP_IO_CSV_H

#include "core/io/number.h"
#include "core/io/stream.h"

#include <stdio.h>

typedef struct tbp_csv tbp_csv;

/* The header is the first row that has every one of `keys`, a list ended by NULL. Without keys, it
 * is the first row of words that is as wide as those below. */
tbp_csv *tbp_csv_open(tbp_stream *stream, const char *const *keys, tbp_diag *diag);
void tbp_csv_close(tbp_csv *csv);
TBP_DEFINE_AUTOPTR(tbp_csv, tbp_csv_close)

typedef bool tbp_message_handler(void *context, const char *line, tbp_diag *diag);

/*
 * For a profiler's table among a program's output. Rows may have any width, a later header replaces
 * the first, and lines that start with "==" go to `on_message`. `keys` must outlive it.
 */
tbp_csv *tbp_csv_open_amid_output(tbp_stream *stream, const char *const *keys,
                                  tbp_message_handler *on_message, void *context, tbp_diag *diag);
uint64_t tbp_csv_header_count(const tbp_csv *csv);
/* Empty cells past the header's last do not count. */
size_t tbp_csv_row_width(const tbp_csv *csv);

/* Whether tbp_csv_open would find such a header in a file that starts with `head`. */
bool tbp_csv_detect(const char *head, size_t size, const char *const *keys);

/* -1 when there is no such column; its cells then read as empty. */
int tbp_csv_column(const tbp_csv *csv, const char *key);

int tbp_csv_width(const tbp_csv *csv);
const char *tbp_csv_title(const tbp_csv *csv, int column);
/* Once a row has been read: what the row of units says, or "". */
const char *tbp_csv_unit(const tbp_csv *csv, int column);
const tbp_notation *tbp_csv_notation(const tbp_csv *csv);

/* Passes over a row that says "Total" where the row above has a number. */
tbp_read tbp_csv_next(tbp_csv *csv, tbp_diag *diag);
const char *tbp_csv_text(const tbp_csv *csv, int column);

typedef enum {
    TBP_CELL_NEEDED,
    TBP_CELL_OPTIONAL, /* an empty cell is TBP_UNKNOWN */
    TBP_CELL_MEASURED, /* optional, and a fraction is rounded */
} tbp_cell_rule;

bool tbp_csv_count(const tbp_csv *csv, int column, tbp_cell_rule rule, uint64_t *count,
                   tbp_diag *diag);

/* Writes one cell, quoted if need be, and so that no spreadsheet takes it for a formula. */
void tbp_csv_write_text(FILE *file, const char *text);

#endif
