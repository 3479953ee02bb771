#include "core/io/number.h"

#include "core/base/memory.h"
#include "core/base/text.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

enum { NUMBER_MAX = 64, GROUP = 3, EXPONENT_MAX = 99 };

static const char digits[] = "0123456789";

static uint64_t append_digit(uint64_t count, char digit)
{
    return count > TBP_COUNT_MAX / 10 ? TBP_UNKNOWN : tbp_add(count * 10, (uint64_t)(digit - '0'));
}

bool tbp_parse_count(const char *text, uint64_t *count)
{
    enum { SAFE_DIGITS = 18 };
    uint64_t value = 0;
    const char *at = text;
    for (; *at >= '0' && *at <= '9'; at++)
        value =
            at - text < SAFE_DIGITS ? 10 * value + (uint64_t)(*at - '0') : append_digit(value, *at);
    *count = value;
    return at > text && !*at && tbp_known(value);
}

bool tbp_parse_range(const char *text, tbp_range *range)
{
    char copy[NUMBER_MAX];
    if (snprintf(copy, sizeof copy, "%s", text) >= (int)sizeof copy)
        return false;

    char *rest = copy;
    const char *first = tbp_trim(strsep(&rest, "-"));
    const char *last = rest ? tbp_trim(rest) : first;
    *range = (tbp_range){0, TBP_COUNT_MAX};
    return (*first || *last) && (!*first || tbp_parse_count(first, &range->first)) &&
           (!*last || tbp_parse_count(last, &range->last)) && range->first <= range->last;
}

int tbp_parse_shape(const char *text, uint64_t sides[3])
{
    int count = 0;
    for (text += strspn(text, "([ "); count < 3 && *text && strchr(digits, *text);
         text += strspn(text, ",;x ")) {
        for (sides[count] = 0; *text && strchr(digits, *text); text++)
            sides[count] = append_digit(sides[count], *text);
        if (!tbp_known(sides[count++]))
            return 0;
    }
    return text[strspn(text, ")]")] ? 0 : count;
}

/* A cell taken apart at its last separator, which may be the decimal one or a group's. */
typedef struct {
    char digits[NUMBER_MAX];
    int length;
    int tail; /* digits after the last separator */
    int exponent;
    char last_separator; /* '.', ',', ' ' for any other, or 0 */
    char decimal;        /* what the cell itself proves the decimal separator to be, or 0 */
} numeral;

static char take_separator(const char **text)
{
    static const char *const spacers[] = {" ", "'", "\u00a0", "\u202f", "\u2009", "\u2019"};
    if (**text == '.' || **text == ',')
        return *(*text)++;

    for (size_t i = 0; **text && i < TBP_COUNT_OF(spacers); i++) {
        if (tbp_starts_with(*text, spacers[i])) {
            *text += strlen(spacers[i]);
            return ' ';
        }
    }
    return 0;
}

static char other_than(char separator)
{
    return separator == '.' ? ',' : '.';
}

static bool take_exponent(const char *text, int *exponent)
{
    if (*text != 'e' && *text != 'E')
        return !*text;
    bool negative = text[1] == '-';
    uint64_t size;
    if (!tbp_parse_count(text + 1 + (negative || text[1] == '+'), &size) || size > EXPONENT_MAX)
        return false;
    *exponent = negative ? -(int)size : (int)size;
    return true;
}

static bool split_numeral(const char *text, numeral *number)
{
    *number = (numeral){0};
    text += *text == '+';
    if (strlen(text) >= NUMBER_MAX)
        return false;

    char grouper = 0;
    bool may_group = text[0] != '0';
    for (int runs = 0;; runs++) {
        int run = (int)strspn(text, digits);
        memcpy(number->digits + number->length, text, (size_t)run);
        number->length += run;
        number->tail = run;
        text += run;

        char separator = take_separator(&text);
        if (!separator)
            break;

        /* Inner groups have three digits, or two in Indian notation. */
        if (runs && (!may_group || run < 2 || run > GROUP ||
                     (grouper && grouper != number->last_separator)))
            return false;

        may_group = may_group && run && run <= GROUP;
        grouper = number->last_separator;
        number->last_separator = separator;
    }

    char last = number->last_separator;
    bool groups = may_group && number->tail == GROUP && !*text;
    if (last == ' ' || (last && last == grouper)) {
        number->decimal = (char)(last == ' ' ? 0 : other_than(last));
        return groups && (!grouper || grouper == last);
    }

    if (last && (grouper || !groups))
        number->decimal = last;
    return number->length && take_exponent(text, &number->exponent);
}

static bool could_be_either(const numeral *number)
{
    return !number->decimal && (number->last_separator == '.' || number->last_separator == ',');
}

void tbp_notation_observe(tbp_notation *notation, const char *cell)
{
    numeral number;
    if (!split_numeral(cell, &number))
        return;
    notation->decimal_point |= number.decimal == '.';
    notation->decimal_comma |= number.decimal == ',';
}

static bool is_proven(const tbp_notation *notation)
{
    return notation->decimal_point != notation->decimal_comma;
}

static char decimal_of_file(const tbp_notation *notation, char separator)
{
    if (is_proven(notation))
        return notation->decimal_point ? '.' : ',';
    if (notation->three_digits_group)
        return other_than(separator);
    return notation->has_semicolons ? ',' : '.';
}

static bool is_missing(const char *cell)
{
    static const char *const words[] = {"",     "-",    "n/a",     "#n/a",    "na",     "nan",
                                        "null", "none", "no data", "(!) n/a", "(!) nan"};
    for (size_t i = 0; i < TBP_COUNT_OF(words); i++)
        if (strcasecmp(cell, words[i]) == 0)
            return true;
    return false;
}

static tbp_number_status evaluate(const numeral *number, int whole_digits, uint64_t *count)
{
    bool rounded = false;
    *count = 0;
    for (int i = 0; i < TBP_MAX(whole_digits, number->length); i++) {
        char digit = (char)(i < number->length ? number->digits[i] : '0');
        if (i < whole_digits)
            *count = append_digit(*count, digit);
        else
            rounded |= digit != '0';
        if (i == whole_digits && digit >= '5')
            *count = tbp_add(*count, 1);
    }
    if (!tbp_known(*count))
        return TBP_NUMBER_TOO_LARGE;
    return rounded ? TBP_NUMBER_ROUNDED : TBP_NUMBER_WHOLE;
}

/* Leaves in number->exponent the power of ten of its last digit, also for an ambiguous one. */
static tbp_number_status interpret(const char *cell, const tbp_notation *notation, numeral *number)
{
    if (!split_numeral(cell, number))
        return is_missing(cell) ? TBP_NUMBER_MISSING : TBP_NUMBER_INVALID;

    bool is_open = could_be_either(number);
    if (is_open)
        number->decimal = decimal_of_file(notation, number->last_separator);
    bool is_fraction = number->decimal && number->decimal == number->last_separator;
    if (is_fraction)
        number->exponent -= number->tail;

    bool is_contradicted =
        notation->decimal_point && notation->decimal_comma && !notation->three_digits_group;
    bool is_presumed = is_open && !is_proven(notation) && (is_fraction || is_contradicted);
    return is_presumed ? TBP_NUMBER_AMBIGUOUS : TBP_NUMBER_WHOLE;
}

tbp_number_status tbp_parse_scaled(const char *cell, const tbp_notation *notation, int power,
                                   uint64_t *count)
{
    if (!power && tbp_parse_count(cell, count))
        return TBP_NUMBER_WHOLE;
    numeral number;
    tbp_number_status status = interpret(cell, notation, &number);
    *count = TBP_UNKNOWN;
    if (status != TBP_NUMBER_WHOLE)
        return status;
    return evaluate(&number, number.length + number.exponent + power, count);
}

tbp_number_status tbp_parse_cell(const char *cell, const tbp_notation *notation, uint64_t *count)
{
    return tbp_parse_scaled(cell, notation, 0, count);
}

static double parse_signed(const char *text, const tbp_notation *notation)
{
    numeral number;
    bool is_negative = *text == '-';
    tbp_number_status status = interpret(text + is_negative, notation, &number);
    if (status != TBP_NUMBER_WHOLE && status != TBP_NUMBER_AMBIGUOUS)
        return NAN;

    char plain[2 * NUMBER_MAX];
    snprintf(plain, sizeof plain, "%.*se%d", number.length, number.digits, number.exponent);
    return is_negative ? -strtod(plain, NULL) : strtod(plain, NULL);
}

bool tbp_parse_real(const char *text, double *value)
{
    *value = parse_signed(text, &(tbp_notation){0}) + 0.0; /* which turns -0 into 0 */
    return !isnan(*value);
}

double tbp_parse_measure(const char *cell, const tbp_notation *notation)
{
    char text[NUMBER_MAX];
    size_t length = strlen(cell) - tbp_ends_with(cell, "%");
    if (length >= NUMBER_MAX)
        return NAN;

    memcpy(text, cell, length);
    text[length] = '\0';
    return parse_signed(text, notation);
}

const char *tbp_number_complaint(tbp_number_status status)
{
    static const char *const complaints[] = {
        [TBP_NUMBER_ROUNDED] = "but a whole number is needed",
        [TBP_NUMBER_MISSING] = "but a value is needed",
        [TBP_NUMBER_AMBIGUOUS] = "which could be a fraction or thousands; save plain digits",
        [TBP_NUMBER_TOO_LARGE] = "which overflows 63 bits",
        [TBP_NUMBER_INVALID] = "but a number of 0 or more is needed",
    };
    return complaints[status];
}
