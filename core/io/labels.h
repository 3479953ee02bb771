/* Words that people add to a table, and that are no data: units, and the names of summary rows. */
#ifndef TBP_IO_LABELS_H
#define TBP_IO_LABELS_H

#include <stdbool.h>

/* As "us", "cycles" or anything in brackets. */
bool tbp_is_unit_label(const char *cell);
/* What stands in a row of units for a column that has none, as "-" or "name". */
bool tbp_is_filler_label(const char *cell);

/* As "Total", "Grand total:" or "gemm Total". */
bool tbp_is_total_label(const char *cell);
/* Those, and such as "Sum" and "Average", which a kernel may be called too. */
bool tbp_is_summary_label(const char *cell);

#endif
