/* Numbers for people. An unknown one is "-". The result lasts to the end of the statement. */
#ifndef TUI_BASE_FORMAT_H
#define TUI_BASE_FORMAT_H

#include "core/sampling/study.h"

typedef struct {
    char text[64];
} short_text;

short_text format_short(const char *format, ...) TBP_PRINTF(1, 2);
short_text format_count(uint64_t count);   /* 1,234,567 */
short_text format_amount(double amount);   /* 1.23M */
short_text format_real(double value);      /* 0.123, 12.3, 1234 */
short_text format_figure(double value);    /* 3.934e-12, 0.5536, 17,793 */
short_text format_ratio(double ratio);     /* 4.2, 42 */
short_text format_percent(double percent); /* 0.12%, 2.4%, 100% */
/* 2.4% to 2.6%, with the digits that it takes to tell them apart; or "still 2.4%". */
short_text format_change(double before, double after);
short_text format_error(double percent);   /* +0.61% */
short_text format_seconds(double seconds); /* 12.3 us, 4.5 h */
short_text format_threshold(double value); /* 0.10, 0.125, off */
short_text format_range(tbp_range range);  /* 3, 3-9 */
short_text format_feature(tbp_feature feature, double value);
const char *work_unit_name(tbp_work_unit unit);
const char *plural(uint64_t count, const char *one, const char *many);

#endif
