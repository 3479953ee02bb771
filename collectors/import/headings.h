/* The titles of a profiler's table, whether it is printed as CSV, in columns or as JSON. */
#ifndef TBP_IMPORT_HEADINGS_H
#define TBP_IMPORT_HEADINGS_H

#include "collectors/import/ledger.h"

typedef struct {
    tbp_field field;
    char name[TBP_METRIC_NAME_MAX], unit[TBP_UNIT_MAX];
} tbp_heading;

typedef TBP_VECTOR(tbp_heading) tbp_headings;

/* "Duration (ns)" holds its unit. */
tbp_heading tbp_heading_of(const char *title, tbp_dialect dialect);

static inline bool tbp_put_under(tbp_ledger *ledger, const tbp_heading *heading, const char *text,
                                 tbp_diag *diag)
{
    return tbp_ledger_put(
        ledger, (tbp_reading){heading->field, heading->name, heading->unit, text, NULL}, diag);
}

/* In a report of `nsys stats`, the rows with something under this heading are the launches. */
static inline bool tbp_heads_grids(const tbp_heading *heading)
{
    return heading->field == TBP_FIELD_GRID_X || heading->field == TBP_FIELD_GRID;
}

/* Whether some text has the titles of one of its reports that list launches, or only of a summary.
 */
bool tbp_has_launch_titles(const char *text);
bool tbp_has_summary_titles(const char *text);

#endif
