#include "tui/base/format.h"

#include "core/sampling/settings.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static const short_text unknown = {"-"};

short_text format_short(const char *format, ...)
{
    short_text result;
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    if (length >= (int)sizeof result.text) { /* cut between characters, not inside one */
        size_t end = sizeof result.text - 2;
        while (end && (result.text[end] & 0xc0) == 0x80)
            end--;
        result.text[end] = '\0';
    }
    return result;
}

short_text format_count(uint64_t count)
{
    if (!tbp_known(count))
        return unknown;
    if (count < 1000)
        return format_short("%" PRIu64, count);
    return format_short("%s,%03" PRIu64, format_count(count / 1000).text, count % 1000);
}

short_text format_real(double value)
{
    if (!isfinite(value))
        return unknown;
    double size = fabs(value);
    return format_short("%.*f", (size < 0.9995) + (size < 9.995) + (size < 99.95), value);
}

short_text format_amount(double amount)
{
    if (!isfinite(amount))
        return unknown;
    if (amount < 9999.5)
        return format_short("%.0f", amount);
    const char *prefix = "kMGTPE";
    for (amount /= 1000; amount >= 999.5 && prefix[1]; amount /= 1000)
        prefix++;
    return format_short("%s%c", format_real(amount).text, *prefix);
}

short_text format_figure(double value)
{
    if (!isfinite(value))
        return unknown;
    return value >= 999.95 && value < 1e12 ? format_count((uint64_t)round(value))
                                           : format_short("%.4g", value);
}

short_text format_ratio(double ratio)
{
    return ratio < 9.95 ? format_short("%.1f", ratio) : format_amount(ratio);
}

short_text format_percent(double percent)
{
    if (!isfinite(percent))
        return unknown;
    if (percent > 0 && percent < 0.0095)
        return percent < 0.0005 ? (short_text){"<.001%"} : format_short("%.3f%%", percent);
    return format_short("%.*f%%", (percent > 0) * ((percent < 0.995) + (percent < 99.95)), percent);
}

short_text format_change(double before, double after)
{
    enum { MOST_DIGITS = 5 };
    short_text from = format_percent(before), to = format_percent(after);
    for (int digits = 3; strcmp(from.text, to.text) == 0; digits++) {
        if (digits > MOST_DIGITS)
            return format_short("still %s", format_percent(before).text);
        from = format_short("%#.*g%%", digits, before);
        to = format_short("%#.*g%%", digits, after);
    }
    return format_short("%s to %s", from.text, to.text);
}

short_text format_error(double percent)
{
    if (!isfinite(percent))
        return unknown;
    if (fabs(percent) < 0.005)
        return (short_text){"0.00%"};
    return format_short("%+.*f%%", 1 + (fabs(percent) < 9.995), percent);
}

short_text format_seconds(double seconds)
{
    static const struct {
        double size, below;
        const char *name;
    } units[] = {{1e-9, 1e-6, "ns"}, {1e-6, 1e-3, "us"},  {1e-3, 1, "ms"},          {1, 120, "s"},
                 {60, 7200, "min"},  {3600, 172800, "h"}, {86400, INFINITY, "days"}};
    if (!isfinite(seconds))
        return unknown;

    size_t unit = 0;
    while (seconds >= units[unit].below)
        unit++;
    double value = seconds / units[unit].size;
    return format_short("%s %s", (unit ? format_real(value) : format_amount(value)).text,
                        units[unit].name);
}

short_text format_threshold(double value)
{
    char exact[TBP_SETTING_TEXT_MAX];
    tbp_threshold_text(value, exact);
    short_text padded = format_short("%.2f", value);
    return value != TBP_OFF && strtod(padded.text, NULL) == value ? padded
                                                                  : format_short("%s", exact);
}

short_text format_range(tbp_range range)
{
    if (range.first == range.last)
        return format_short("%" PRIu64, range.first);
    return format_short("%" PRIu64 "-%" PRIu64, range.first, range.last);
}

short_text format_feature(tbp_feature feature, double value)
{
    if (feature == TBP_FEATURE_DURATION)
        return format_seconds(value * 1e-9);
    return feature == TBP_FEATURE_BLOCK_VARIATION ? format_real(value) : format_amount(value);
}

const char *work_unit_name(tbp_work_unit unit)
{
    static const char *const names[] = {"warp instructions", "duration", "blocks", "launches"};
    return names[unit];
}

const char *plural(uint64_t count, const char *one, const char *many)
{
    return count == 1 ? one : many;
}
