/* Turns a profiler's words into numbers. ledger_finish.c makes launches of them. */
#include "collectors/import/ledger.h"

#include "core/base/text.h"
#include "core/io/encoding.h"

#include <ctype.h>
#include <string.h>

tbp_ledger tbp_ledger_for(const char *source, tbp_dialect dialect)
{
    /* Nsight Compute writes two decimals in every locale, so three digits are always a group. */
    return (tbp_ledger){.source = source,
                        .dialect = dialect,
                        .rank = TBP_UNKNOWN,
                        .current_place = SIZE_MAX,
                        .notation = {.decimal_point = dialect != TBP_NCU,
                                     .three_digits_group = dialect == TBP_NCU}};
}

void tbp_ledger_free(tbp_ledger *ledger)
{
    for (size_t i = 0; i < ledger->metrics.count; i++)
        tbp_series_free(&ledger->metrics.items[i]);
    free(ledger->metrics.items);
    tbp_records_free(&ledger->entries.all);
    tbp_series_free(&ledger->ranks);
    tbp_pool_free(&ledger->texts);
    tbp_pool_free(&ledger->metric_names);
    tbp_pool_free(&ledger->field_names);
    tbp_pool_free(&ledger->unit_names);
    free(ledger->fields.items);
    free(ledger->units.items);
    tbp_annotations_free(&ledger->annotations);
    tbp_operators_free(&ledger->operators);
}

bool tbp_ledger_close(tbp_ledger *ledger, tbp_diag *diag)
{
    size_t place = ledger->current_place;
    ledger->current_place = SIZE_MAX;
    if (!place)
        ledger->first_device = ledger->current.numbers[TBP_FIELD_DEVICE];
    return place == SIZE_MAX || TBP_PUT_RECORD(&ledger->entries, place, &ledger->current, diag);
}

bool tbp_ledger_begin(tbp_ledger *ledger, tbp_diag *diag)
{
    if (!tbp_ledger_close(ledger, diag) ||
        !tbp_check_size(ledger->count + 1, ledger->metrics.count, diag))
        return false;

    memset(&ledger->current, UINT8_MAX, sizeof ledger->current); /* all unknown */
    ledger->current_place = ledger->count++;
    return true;
}

bool tbp_ledger_resume(tbp_ledger *ledger, size_t place, tbp_diag *diag)
{
    if (place == ledger->current_place)
        return true;
    if (!tbp_ledger_close(ledger, diag))
        return false;

    ledger->current = TBP_RECORD(&ledger->entries, place);
    ledger->current_place = place;
    return true;
}

uint64_t *tbp_ledger_number(tbp_ledger *ledger, tbp_field field)
{
    return &ledger->current.numbers[field];
}

/* Want of memory only makes these two slower. */
tbp_field tbp_ledger_field(tbp_ledger *ledger, const char *name)
{
    size_t number = SIZE_MAX;
    tbp_diag ignored;
    tbp_pool_add(&ledger->field_names, name, &number, &ignored);
    if (number < ledger->fields.count)
        return ledger->fields.items[number];

    tbp_field field = tbp_field_named(name, ledger->dialect);
    if (number == ledger->fields.count)
        (void)TBP_PUSH(&ledger->fields, field, &ignored);
    return field;
}

static tbp_measuring_unit unit_named(tbp_ledger *ledger, const char *name)
{
    size_t number = SIZE_MAX;
    tbp_diag ignored;
    if (!*name)
        return (tbp_measuring_unit){.factor = 1};

    tbp_pool_add(&ledger->unit_names, name, &number, &ignored);
    if (number < ledger->units.count)
        return ledger->units.items[number];

    tbp_measuring_unit unit = tbp_unit_named(name, ledger->dialect);
    if (number == ledger->units.count)
        (void)TBP_PUSH(&ledger->units, unit, &ignored);
    return unit;
}

static bool keep_text(tbp_ledger *ledger, const char *text, uint64_t *kept, tbp_diag *diag)
{
    size_t number;
    if (!text || !tbp_pool_add_text(&ledger->texts, text, &number, diag))
        return false;
    *kept = number;
    return true;
}

/* Without a column for it, nvprof puts the correlation id after the name: "f(int) [1186]". */
static size_t name_length(const char *name, tbp_dialect dialect)
{
    const char *bracket = strrchr(name, '[');
    bool has_id = dialect == TBP_NVPROF && bracket && bracket > name && bracket[-1] == ' ' &&
                  bracket[1] != ']' &&
                  strcmp(bracket + 1 + strspn(bracket + 1, "0123456789"), "]") == 0;
    return has_id ? (size_t)(bracket - 1 - name) : strlen(name);
}

/* With :nvtx-name, `nsys stats` writes "range/kernel". A template's arguments may divide. */
static const char *slash_before_kernel(const char *name)
{
    int depth = 0;
    for (const char *at = strchr(name, '/') ? name + strlen(name) - 1 : name; at > name; at--) {
        if (*at == '/' && depth <= 0 && at[1])
            return at;
        depth += (*at == '>' || *at == ')') - (*at == '<' || *at == '(');
    }
    return NULL;
}

static bool put_kernel(tbp_ledger *ledger, const char *name, tbp_diag *diag)
{
    uint64_t *kernel = &ledger->current.kernel;
    if (!*name || tbp_known(*kernel))
        return true;

    const char *slash = ledger->names_hold_ranges ? slash_before_kernel(name) : NULL;
    if (slash && !tbp_ledger_add_range(ledger, name, (size_t)(slash - name), diag))
        return false;

    name = slash ? slash + 1 : name;
    size_t length = name_length(name, ledger->dialect);
    TBP_AUTOFREE char *bare = name[length] ? tbp_format(diag, "%.*s", (int)length, name) : NULL;
    return keep_text(ledger, name[length] ? bare : name, kernel, diag);
}

bool tbp_ledger_add_range(tbp_ledger *ledger, const char *name, size_t length, tbp_diag *diag)
{
    uint64_t *range = &ledger->current.range;
    const char *outer = tbp_known(*range) ? ledger->texts.strings.items[*range] : "";
    if (strlen(outer) + length > TBP_RANGE_PATH_MAX)
        return true;

    TBP_AUTOFREE char *path =
        tbp_format(diag, "%s%s%.*s", outer, *outer ? TBP_RANGE_SEPARATOR : "", (int)length, name);
    return keep_text(ledger, path, range, diag);
}

/* Nsight Compute's `123 "<default domain>:NAME:none:none:none:none:none:none" "..."`. */
static bool put_ranges(tbp_ledger *ledger, const char *stack, tbp_diag *diag)
{
    for (const char *at = stack; (at = strchr(at, ':'));) {
        const char *default_domain = memmem(at - (at > stack), strcspn(at, "\""), ">:", 2);
        at = default_domain ? default_domain + 2 : at + 1;
        size_t length = strcspn(at, "\"");
        const char *payload = memmem(at, length, ":none", strlen(":none"));
        if (!tbp_ledger_add_range(ledger, at, payload ? (size_t)(payload - at) : length, diag))
            return false;
        at += length;
    }
    return true;
}

uint64_t tbp_ledger_identity(const tbp_ledger *ledger, const char *text)
{
    uint64_t whole;
    if (tbp_parse_cell(text, &ledger->notation, &whole) == TBP_NUMBER_WHOLE)
        return whole;

    const char *end = text + strlen(text);
    while (end > text && !isdigit((unsigned char)end[-1]))
        end--;
    const char *start = end;
    while (start > text && isdigit((unsigned char)start[-1]))
        start--;
    return start < end ? TBP_MIN(strtoull(start, NULL, 10), TBP_COUNT_MAX) : TBP_UNKNOWN;
}

/* As "(64, 1, 1)" or "64 1 1". A product whose digits are grouped by spaces has three to a group.
 */
static bool is_shape(tbp_reading reading, tbp_dialect dialect)
{
    return (reading.field == TBP_FIELD_GRID || reading.field == TBP_FIELD_BLOCK) &&
           (*reading.text == '(' || strstr(reading.text, dialect == TBP_NSYS ? " " : ", "));
}

static bool put_shape(tbp_ledger *ledger, tbp_reading reading, tbp_diag *diag)
{
    uint64_t *sides = tbp_ledger_number(
        ledger, reading.field == TBP_FIELD_GRID ? TBP_FIELD_GRID_X : TBP_FIELD_BLOCK_X);
    return tbp_parse_shape(reading.text, sides) == 3 ||
           tbp_fail(diag, "%s is \"%.80s\", but (x, y, z) is needed", reading.name, reading.text);
}

/* A spreadsheet saves 8819330200067564 as 8.81933E+15. */
static bool is_coarse_timestamp(tbp_reading reading, uint64_t time)
{
    enum { ENOUGH_DIGITS = 14 };
    size_t digits = strcspn(reading.text, "eE");
    return reading.field < TBP_FIELD_DURATION && tbp_known(time) && time > UINT32_MAX &&
           reading.text[digits] && digits < ENOUGH_DIGITS;
}

static bool put_time(tbp_ledger *ledger, tbp_reading reading, uint64_t *time, tbp_diag *diag)
{
    tbp_measuring_unit unit = unit_named(ledger, reading.unit);
    bool negative = *reading.text == '-' && reading.text[1];
    tbp_number_status status =
        tbp_parse_scaled(reading.text + negative, &ledger->notation, unit.power, time);
    /* A difference that has wrapped round is too large, and so is unknown. */
    bool has_wrapped = status == TBP_NUMBER_TOO_LARGE && reading.field == TBP_FIELD_DURATION;
    if (status > TBP_NUMBER_MISSING && !has_wrapped)
        return tbp_fail(diag, "%s is \"%.80s\", %s", reading.name, reading.text,
                        tbp_number_complaint(status));
    bool needs_unit =
        ledger->needs_units || (ledger->dialect == TBP_NSYS && status == TBP_NUMBER_ROUNDED);
    if (tbp_known(*time) && (*reading.unit || needs_unit) && strcmp(unit.base, "ns") != 0)
        return tbp_fail(
            diag, "%s is in \"%.40s\", which is no unit of time; is the row of units missing?",
            reading.name, reading.unit);

    ledger->has_coarse_durations |=
        ledger->dialect == TBP_NSYS && reading.field == TBP_FIELD_DURATION && unit.power > 3;
    if (negative) /* a launch may begin before the capture does */
        *time = reading.field == TBP_FIELD_START ? 0 : TBP_UNKNOWN;
    if (is_coarse_timestamp(reading, *time)) {
        *time = TBP_UNKNOWN;
        ledger->lost_timestamps = true;
    }
    return true;
}

/* Nsight Compute prints 4,096 bytes as 4.10 Kbyte. Of the sizes that it prints so, the roundest. */
static uint64_t roundest_size(uint64_t printed)
{
    enum { REACH = 5 };
    uint64_t step = 1;
    while (printed > REACH && (printed + REACH) / (2 * step) * 2 * step >= printed - REACH)
        step *= 2;
    return printed > REACH ? (printed + REACH) / step * step : printed;
}

static bool put_number(tbp_ledger *ledger, tbp_reading reading, uint64_t *number, tbp_diag *diag)
{
    tbp_measuring_unit unit = unit_named(ledger, reading.unit);
    int power = unit.power + (reading.field == TBP_FIELD_ARCH);
    tbp_number_status status = tbp_parse_scaled(reading.text, &ledger->notation, power, number);
    if (status > TBP_NUMBER_MISSING ||
        (status == TBP_NUMBER_ROUNDED && reading.field <= TBP_FIELD_REGS))
        return tbp_fail(diag, "%s is \"%.80s\", %s", reading.name, reading.text,
                        tbp_number_complaint(status));

    if (unit.factor != 1 && tbp_known(*number))
        *number = (uint64_t)fmin(
            round(tbp_parse_measure(reading.text, &ledger->notation) * unit.factor), 0x1p62);

    bool is_size =
        reading.field == TBP_FIELD_STATIC_SMEM || reading.field == TBP_FIELD_DYNAMIC_SMEM;
    if (is_size && ledger->dialect == TBP_NCU && unit.power == 3 && *number <= UINT32_MAX)
        *number = roundest_size(*number);
    if (is_size && !*reading.unit && strpbrk(reading.text, ".") && ledger->dialect == TBP_NSYS)
        *number = TBP_UNKNOWN; /* in some larger unit, which the header does not name */
    return true;
}

/* rocprof may give a counter a row for each instance of its unit. */
static bool adds_up(const tbp_ledger *ledger, tbp_reading reading)
{
    return ledger->dialect == TBP_ROCPROF && reading.qualifier;
}

/* NULL on failure. */
static tbp_series *metric_named(tbp_ledger *ledger, const char *qualifier, const char *name,
                                const char *unit, tbp_diag *diag)
{
    char title[TBP_METRIC_NAME_MAX];
    size_t metric;
    bool is_bare = !*qualifier && !*unit && strlen(name) < sizeof title;
    if (!is_bare)
        snprintf(title, sizeof title, "%s%s%s%s%s%s", qualifier, *qualifier ? ": " : "", name,
                 *unit ? " (" : "", unit, *unit ? ")" : "");
    if (!tbp_pool_add(&ledger->metric_names, is_bare ? name : title, &metric, diag) ||
        (metric == ledger->metrics.count && !(tbp_check_size(ledger->count, metric + 1, diag) &&
                                              TBP_PUSH(&ledger->metrics, (tbp_series){0}, diag))))
        return NULL;
    return &ledger->metrics.items[metric];
}

static bool put_metric(tbp_ledger *ledger, tbp_reading reading, tbp_diag *diag)
{
    double value = tbp_parse_measure(reading.text, &ledger->notation);
    if (isnan(value))
        return true;

    /* It goes by its name, which the models know, whatever label it was printed with. */
    char name[TBP_METRIC_NAME_MAX];
    const char *inner = ledger->dialect == TBP_NCU ? tbp_metric_in_label(reading.name) : NULL;
    if (inner) {
        snprintf(name, sizeof name, "%.*s", (int)strlen(inner) - 1, inner);
        reading.name = name;
    }

    size_t place = ledger->current_place;
    tbp_measuring_unit unit = unit_named(ledger, reading.unit);
    tbp_series *metric = metric_named(ledger, "", reading.name, unit.base, diag);
    if (metric && !isnan(tbp_series_real(metric, place)) && reading.qualifier && *reading.qualifier)
        metric = metric_named(ledger, reading.qualifier, reading.name, unit.base, diag);
    if (!metric)
        return false;

    double earlier = tbp_series_real(metric, place);
    if (isnan(earlier))
        return tbp_series_set_real(metric, place, value * pow(10, unit.power) * unit.factor, diag);
    return !adds_up(ledger, reading) || tbp_series_set_real(metric, place, earlier + value, diag);
}

bool tbp_ledger_put_count(tbp_ledger *ledger, const char *name, uint64_t count, tbp_diag *diag)
{
    tbp_series *metric = metric_named(ledger, "", name, "", diag);
    return metric && tbp_series_set_real(metric, ledger->current_place, (double)count, diag);
}

bool tbp_ledger_put(tbp_ledger *ledger, tbp_reading reading, tbp_diag *diag)
{
    /* Nsight Compute may list a metric's instances after its value: "96 (32; 64)". */
    char total[TBP_UNIT_MAX];
    const char *instances = ledger->dialect == TBP_NCU && isdigit((unsigned char)*reading.text)
                                ? strstr(reading.text, " (")
                                : NULL;
    tbp_field field = reading.field;
    if (instances && (field < TBP_FIELD_ID || field == TBP_FIELD_EXTRA)) {
        snprintf(total, sizeof total, "%.*s", (int)(instances - reading.text), reading.text);
        reading.text = total;
    }

    /* Its older versions list the instances alone, and not always all of them. */
    if (field < TBP_FIELD_ID && ledger->dialect == TBP_NCU && strstr(reading.text, "; "))
        return true;

    if (field == TBP_FIELD_KERNEL)
        return put_kernel(ledger, reading.text, diag);
    if (field == TBP_FIELD_NVTX)
        return put_ranges(ledger, reading.text, diag);
    if (field == TBP_FIELD_EXTRA)
        return put_metric(ledger, reading, diag);
    if (field >= TBP_NUMBER_FIELD_COUNT)
        return true;

    uint64_t *number = tbp_ledger_number(ledger, field), earlier = *number;
    if (tbp_known(earlier) && !adds_up(ledger, reading))
        return true;
    if (field >= TBP_FIELD_ID) {
        *number = tbp_ledger_identity(ledger, reading.text);
        return true;
    }
    if (is_shape(reading, ledger->dialect))
        return put_shape(ledger, reading, diag);
    if (!(field <= TBP_FIELD_DURATION ? put_time : put_number)(ledger, reading, number, diag))
        return false;
    *number = tbp_add(*number, tbp_known_or(earlier, 0));
    return true;
}

bool tbp_note_cut_off(tbp_builder *builder, tbp_diag *diag)
{
    tbp_builder_mark_incomplete(builder);
    return tbp_builder_note(
        builder, diag,
        "the file is cut off, as if the profiler was interrupted; launches may be missing");
}

bool tbp_note_second_list(tbp_builder *builder, tbp_diag *diag)
{
    return tbp_builder_note(builder, diag,
                            "a second list of launches follows, and is left out; if it is another "
                            "run's, give it a file of its own");
}

bool tbp_note_profiler_message(const char *line, tbp_builder *builder, tbp_diag *diag)
{
    if (!tbp_starts_with(line, "==") ||
        !(tbp_starts_with(line, "==ERROR==") || strstr(line, "== Error:") ||
          strstr(line, "insufficient device buffer")))
        return true;

    /* One note, however many such lines there are. */
    if (tbp_builder_is_incomplete(builder))
        return true;
    tbp_builder_mark_incomplete(builder);
    return tbp_builder_note(
        builder, diag, "the profiler was interrupted, so launches may be missing: %.200s", line);
}
