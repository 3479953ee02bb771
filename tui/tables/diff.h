/* The tables of two profiles' differences. */
#ifndef TUI_TABLES_DIFF_H
#define TUI_TABLES_DIFF_H

#include "core/phase/diff.h"
#include "tui/tables/sentences.h"
#include "tui/tables/table.h"

/* A row is one of the diff's, and they come in its order. */
table diff_table(const tbp_diff *diff);

/* "8,568 launches become 8,574, and 447 ms become 431 ms (-3.6%). Kernels: 2 new, 1 gone, ..." */
void describe_diff(const tbp_diff *diff, char text[ADVICE_MAX]);

#endif
