/*
 * The words and numbers of a trace line. Each function reads one word at *at and steps past it and
 * the blanks after it. Lines end in a NUL. These run for every word of a trace, hence inline.
 */
#ifndef TBP_TRACE_SCAN_H
#define TBP_TRACE_SCAN_H

#include <stdbool.h>
#include <stdint.h>

static inline bool tbp_scan_in_word(char character)
{
    return (unsigned char)character > ' ';
}

static inline const char *tbp_scan_blanks(const char *at)
{
    while (*at == ' ' || *at == '\t')
        at++;
    return at;
}

static inline bool tbp_scan_skip(const char **at, uint64_t words)
{
    const char *next = *at;
    for (; words; words--) {
        if (!tbp_scan_in_word(*next))
            return false;
        while (tbp_scan_in_word(*++next))
            continue;
        next = tbp_scan_blanks(next);
    }
    *at = next;
    return true;
}

/* Up to 19 digits, which cannot overflow. Stops at the first other character. */
static inline bool tbp_scan_digits(const char **at, uint64_t *value)
{
    const char *start = *at, *next = start;
    uint64_t sum = 0;
    for (unsigned digit; (digit = (unsigned char)*next - '0') < 10; next++)
        sum = sum * 10 + digit;
    *value = sum;
    *at = next;
    return next > start && next - start < 20;
}

static inline bool tbp_scan_word_end(const char **at)
{
    bool ends = !tbp_scan_in_word(**at);
    *at = tbp_scan_blanks(*at);
    return ends;
}

static inline bool tbp_scan_decimal(const char **at, uint64_t *value)
{
    return tbp_scan_digits(at, value) && tbp_scan_word_end(at);
}

/* In two's complement, so that adding it to an address wraps as it did in the tracer. */
static inline bool tbp_scan_signed(const char **at, uint64_t *value)
{
    bool negative = **at == '-';
    *at += negative;
    if (!tbp_scan_decimal(at, value))
        return false;
    *value = negative ? 0 - *value : *value;
    return true;
}

/* Above 15 for any other character. */
static inline unsigned tbp_scan_hex_digit(char character)
{
    unsigned digit = (unsigned char)character - '0';
    unsigned letter = ((unsigned char)character | 0x20U) - 'a';
    return digit < 10 ? digit : letter < 6 ? letter + 10 : 16;
}

/* With or without "0x". */
static inline bool tbp_scan_hex(const char **at, uint64_t *value)
{
    const char *start = *at + ((*at)[0] == '0' && (*at)[1] == 'x' ? 2 : 0), *next = start;
    uint64_t sum = 0;
    for (unsigned digit; (digit = tbp_scan_hex_digit(*next)) < 16; next++)
        sum = sum << 4 | digit;
    *value = sum;
    *at = next;
    return next > start && next - start <= 16 && tbp_scan_word_end(at);
}

/* "1,2,3" or "(1,2,3)", ending the line. */
static inline bool tbp_scan_triple(const char *at, uint64_t triple[3])
{
    at += *at == '(';
    for (int axis = 0; axis < 3; axis++) {
        if (axis && *at++ != ',')
            return false;
        at = tbp_scan_blanks(at);
        if (!tbp_scan_digits(&at, &triple[axis]))
            return false;
    }
    return !*tbp_scan_blanks(at + (*at == ')'));
}

#endif
