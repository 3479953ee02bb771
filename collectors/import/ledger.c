/* Turns a profiler's words into numbers. ledger_finish.c makes launches of them. */
#include "collectors/import/ledger.h"

#include "core/base/text.h"

#include <ctype.h>
#include <string.h>

tbp_ledger tbp_ledger_for(const char *source, tbp_dialect dialect)
{
    /* Nsight Compute writes two decimals in every locale, so three digits are always a group. */
    return (tbp_ledger){.source = source,
                        .dialect = dialect,
                        .rank = TBP_UNKNOWN,
                        .notation = {.decimal_point = dialect != TBP_NCU,
                                     .three_digits_group = dialect == TBP_NCU}};
}

void tbp_ledger_free(tbp_ledger *ledger)
{
    for (size_t i = 0; i < ledger->metrics.count; i++)
        free(ledger->metrics.items[i].items);
    free(ledger->metrics.items);
    free(ledger->entries.items);
    tbp_pool_free(&ledger->texts);
    tbp_pool_free(&ledger->metric_names);
    tbp_annotations_free(&ledger->annotations);
}

bool tbp_ledger_begin(tbp_ledger *ledger, tbp_diag *diag)
{
    tbp_ledger_entry entry = {
        .kernel = SIZE_MAX, .range = SIZE_MAX, .position = ledger->entries.count};
    for (int field = 0; field < TBP_NUMBER_FIELD_COUNT; field++)
        entry.numbers[field] = TBP_UNKNOWN;
    ledger->current = ledger->entries.count;
    return TBP_PUSH(&ledger->entries, entry, diag);
}

uint64_t *tbp_ledger_number(tbp_ledger *ledger, tbp_field field)
{
    return &ledger->entries.items[ledger->current].numbers[field];
}

static bool keep_text(tbp_ledger *ledger, char *text, size_t *number, tbp_diag *diag)
{
    char *valid = text ? tbp_to_utf8(text, diag) : NULL;
    bool ok = valid && tbp_pool_add(&ledger->texts, valid, number, diag);
    free(valid);
    free(text);
    return ok;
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

static bool put_kernel(tbp_ledger *ledger, const char *name, tbp_diag *diag)
{
    size_t *kernel = &ledger->entries.items[ledger->current].kernel;
    return !*name || *kernel != SIZE_MAX ||
           keep_text(ledger,
                     tbp_format(diag, "%.*s", (int)name_length(name, ledger->dialect), name),
                     kernel, diag);
}

bool tbp_ledger_add_range(tbp_ledger *ledger, const char *name, size_t length, tbp_diag *diag)
{
    size_t *range = &ledger->entries.items[ledger->current].range;
    const char *outer = *range == SIZE_MAX ? "" : ledger->texts.strings.items[*range];
    if (strlen(outer) + length > TBP_RANGE_PATH_MAX)
        return true;
    return keep_text(
        ledger,
        tbp_format(diag, "%s%s%.*s", outer, *outer ? TBP_RANGE_SEPARATOR : "", (int)length, name),
        range, diag);
}

/* Nsight Compute's `123 "<default domain>:NAME:none:none:none:none:none:none" "..."`. */
static bool put_ranges(tbp_ledger *ledger, const char *stack, tbp_diag *diag)
{
    static const char after_domain[] = ">:";
    for (const char *at = stack; (at = strstr(at, after_domain));) {
        at += strlen(after_domain);
        size_t length = strcspn(at, "\"");
        const char *payload = memmem(at, length, ":none", strlen(":none"));
        if (!tbp_ledger_add_range(ledger, at, payload ? (size_t)(payload - at) : length, diag))
            return false;
        at += length;
    }
    return true;
}

static uint64_t last_number_in(const char *text)
{
    const char *end = text + strlen(text);
    while (end > text && !isdigit((unsigned char)end[-1]))
        end--;
    const char *start = end;
    while (start > text && isdigit((unsigned char)start[-1]))
        start--;
    return start < end ? TBP_MIN(strtoull(start, NULL, 10), TBP_COUNT_MAX) : TBP_UNKNOWN;
}

static bool put_shape(tbp_ledger *ledger, tbp_reading reading, tbp_diag *diag)
{
    uint64_t *sides = tbp_ledger_number(
        ledger, reading.field == TBP_FIELD_GRID ? TBP_FIELD_GRID_X : TBP_FIELD_BLOCK_X);
    char copy[64], *rest = copy;
    snprintf(copy, sizeof copy, "%s", reading.text + 1);
    for (int side = 0; side < 3; side++)
        if (!rest || !tbp_parse_count(tbp_trim(strsep(&rest, side < 2 ? ",;" : ")")), &sides[side]))
            return tbp_fail(diag, "%s is \"%.80s\", but (x, y, z) is needed", reading.name,
                            reading.text);
    return true;
}

static bool put_number(tbp_ledger *ledger, tbp_reading reading, tbp_diag *diag)
{
    uint64_t *number = tbp_ledger_number(ledger, reading.field);
    tbp_unit unit = tbp_unit_named(reading.unit, ledger->dialect);
    if (reading.field <= TBP_FIELD_DURATION && *reading.unit && strcmp(unit.base, "ns") != 0)
        return tbp_fail(diag, "%s is in \"%.40s\", which is no unit of time; export it in ns",
                        reading.name, reading.unit);
    int power = unit.power + (reading.field == TBP_FIELD_ARCH);
    tbp_number_status status = tbp_parse_scaled(reading.text, &ledger->notation, power, number);
    if (status > TBP_NUMBER_MISSING && reading.field == TBP_FIELD_START && *reading.text == '-')
        *number = 0; /* it began before the capture did */
    else if (status > TBP_NUMBER_MISSING)
        return tbp_fail(diag, "%s is \"%.80s\", %s", reading.name, reading.text,
                        tbp_number_complaint(status));
    if (unit.factor != 1 && tbp_known(*number))
        *number = (uint64_t)fmin(
            round(tbp_parse_measure(reading.text, &ledger->notation) * unit.factor), 0x1p62);
    return true;
}

/* The current launch's cell of that metric, NaN if it is new; NULL on failure. */
static double *metric_cell(tbp_ledger *ledger, const char *qualifier, const char *name,
                           const char *unit, tbp_diag *diag)
{
    char title[TBP_METRIC_NAME_MAX];
    size_t metric;
    snprintf(title, sizeof title, "%s%s%s%s%s%s", qualifier, *qualifier ? ": " : "", name,
             *unit ? " (" : "", unit, *unit ? ")" : "");
    if (!tbp_pool_add(&ledger->metric_names, title, &metric, diag) ||
        !tbp_check_metric_size(ledger->metric_names.strings.count, ledger->entries.count, diag) ||
        (metric == ledger->metrics.count &&
         !TBP_PUSH(&ledger->metrics, (tbp_ledger_series){0}, diag)))
        return NULL;
    tbp_ledger_series *series = &ledger->metrics.items[metric];
    while (series->count <= ledger->current)
        if (!TBP_PUSH(series, NAN, diag))
            return NULL;
    return &series->items[ledger->current];
}

static bool put_metric(tbp_ledger *ledger, tbp_reading reading, tbp_diag *diag)
{
    double value = tbp_parse_measure(reading.text, &ledger->notation);
    if (isnan(value))
        return true;
    tbp_unit unit = tbp_unit_named(reading.unit, ledger->dialect);
    double *cell = metric_cell(ledger, "", reading.name, unit.base, diag);
    if (cell && !isnan(*cell) && reading.qualifier && *reading.qualifier)
        cell = metric_cell(ledger, reading.qualifier, reading.name, unit.base, diag);
    if (cell && isnan(*cell))
        *cell = value * pow(10, unit.power) * unit.factor;
    return cell != NULL;
}

bool tbp_ledger_put(tbp_ledger *ledger, tbp_reading reading, tbp_diag *diag)
{
    tbp_field field = reading.field;
    if (field == TBP_FIELD_KERNEL)
        return put_kernel(ledger, reading.text, diag);
    if (field == TBP_FIELD_NVTX)
        return put_ranges(ledger, reading.text, diag);
    if (field == TBP_FIELD_EXTRA)
        return put_metric(ledger, reading, diag);
    if (field >= TBP_NUMBER_FIELD_COUNT || tbp_known(*tbp_ledger_number(ledger, field)))
        return true;
    if (field >= TBP_FIELD_ID) {
        uint64_t *identity = tbp_ledger_number(ledger, field);
        if (tbp_parse_cell(reading.text, &ledger->notation, identity) != TBP_NUMBER_WHOLE)
            *identity = last_number_in(reading.text);
        return true;
    }
    if ((field == TBP_FIELD_GRID || field == TBP_FIELD_BLOCK) && *reading.text == '(')
        return put_shape(ledger, reading, diag);
    return put_number(ledger, reading, diag);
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
