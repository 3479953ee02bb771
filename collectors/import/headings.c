#include "collectors/import/headings.h"

#include "core/base/text.h"

tbp_heading tbp_heading_of(const char *title, tbp_dialect dialect)
{
    tbp_heading made = {0};
    bool has_unit =
        tbp_ends_with(title, ")") && !(dialect == TBP_NCU && tbp_metric_in_label(title));
    const char *open = has_unit ? strrchr(title, '(') : NULL;
    if (tbp_ends_with(title, "]"))
        open = strrchr(title, '[');
    if (tbp_ends_with(title, "\"ID\"")) /* after output that had no newline */
        title = "ID";

    int length = (int)(open ? (size_t)(open - title) : strlen(title));
    if (open)
        snprintf(made.unit, sizeof made.unit, "%.*s", (int)strlen(open) - 2, open + 1);
    snprintf(made.name, sizeof made.name, "%.*s", length, title);
    tbp_trim(made.name);
    made.field = tbp_field_named(made.name, dialect);
    return made;
}

bool tbp_has_launch_titles(const char *text)
{
    return (strstr(text, "GrdX") && strstr(text, "BlkX")) ||
           (strstr(text, "GridXYZ") && strstr(text, "Kernel Dur"));
}

bool tbp_has_summary_titles(const char *text)
{
    return (strstr(text, "Total Time") &&
            (strstr(text, "Instances") || strstr(text, "Kern Inst"))) ||
           (strstr(text, "TAvg") && strstr(text, "KAvg"));
}
