#include "core/io/labels.h"

#include "core/base/text.h"

#include <fnmatch.h>
#include <string.h>

/* `words` has a space on either side of each. */
static bool is_among(const char *cell, const char *words)
{
    char padded[24];
    return snprintf(padded, sizeof padded, " %s ", cell) < (int)sizeof padded && *cell &&
           !strchr(cell, ' ') && strcasestr(words, padded);
}

bool tbp_is_unit_label(const char *cell)
{
    return (*cell == '[' && tbp_ends_with(cell, "]")) ||
           (*cell == '(' && tbp_ends_with(cell, ")")) ||
           is_among(cell, " ns us \u00b5s \u03bcs ms s nsec usec msec sec nsecond usecond msecond "
                          "second seconds "
                          "nanoseconds microseconds milliseconds B byte bytes kB KiB MB MiB GB GiB "
                          "GB/s GFLOP/s GFLOPS "
                          "cycle cycles count # % inst insts instructions thread threads warps "
                          "block blocks sector sectors "
                          "requests regs registers MHz GHz W J mJ ");
}

bool tbp_is_filler_label(const char *cell)
{
    return !*cell ||
           is_among(cell,
                    " - -- \u2013 \u2014 n/a none name text string id index number unit units ");
}

bool tbp_is_total_label(const char *cell)
{
    const char *space = strrchr(cell, ' ');
    return is_among(space ? space + 1 : cell, " total total: totals totale totaal subtotal gesamt "
                                              "summe \u5408\u8ba1 \u603b\u8ba1 \u5408\u8a08 ") ||
           fnmatch("@(total?(s)|all|sum of) *", cell, FNM_EXTMATCH | FNM_CASEFOLD) == 0;
}

bool tbp_is_summary_label(const char *cell)
{
    return tbp_is_total_label(cell) ||
           is_among(cell, " sum sum: all overall average avg mean min max ");
}
