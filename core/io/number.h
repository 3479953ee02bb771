/*
 * Numbers as programs, people and spreadsheets write them, by one rule for every file and option.
 *
 * Most show their own decimal mark, as 0,5 and 1.234.567 do. For one such as 1.500, the mark is
 * what the file's other numbers show. Failing that it is a point, or a comma in a file with
 * semicolons between cells. A count is refused where only that presumption would make it a
 * fraction.
 */
#ifndef TBP_IO_NUMBER_H
#define TBP_IO_NUMBER_H

#include "core/base/count.h"

/* Plain digits only, up to TBP_COUNT_MAX. */
bool tbp_parse_count(const char *text, uint64_t *count);
/* One that stands alone, as in an option. */
bool tbp_parse_real(const char *text, double *value);
/* "5", "5-9", "5-" or "-9". */
bool tbp_parse_range(const char *text, tbp_range *range);

/* Up to three counts, as in "(64, 2, 1)", "64x2" or "64 2 1". Gives how many; 0 for other text. */
int tbp_parse_shape(const char *text, uint64_t sides[3]);

/* What a file's cells have shown of its notation, for telling whether "1.000" is a thousand. */
typedef struct {
    bool decimal_point, decimal_comma; /* proven */
    bool three_digits_group;           /* in the program that wrote it, unless proven otherwise */
    bool has_semicolons;
} tbp_notation;

void tbp_notation_observe(tbp_notation *notation, const char *cell);

typedef enum {
    TBP_NUMBER_WHOLE,
    TBP_NUMBER_ROUNDED,
    TBP_NUMBER_MISSING,
    TBP_NUMBER_AMBIGUOUS,
    TBP_NUMBER_TOO_LARGE,
    TBP_NUMBER_INVALID,
} tbp_number_status;

/* Exact for "1,234,567", "1 234", "1.0", "1,5E+06" and the like. Unknown when it is missing. */
tbp_number_status tbp_parse_cell(const char *cell, const tbp_notation *notation, uint64_t *count);

/* The same, times 10^power. */
tbp_number_status tbp_parse_scaled(const char *cell, const tbp_notation *notation, int power,
                                   uint64_t *count);
/* Any real number, with a sign or a "%"; NaN for all else. */
double tbp_parse_measure(const char *cell, const tbp_notation *notation);

/* Completes `X is "cell", ...` for a status that the caller does not accept. */
const char *tbp_number_complaint(tbp_number_status status);

#endif
