/*
 * Steps over strict JSON and builds nothing, which is several times faster than parsing it. Each
 * function gives the place after what it has passed, or NULL if that is not sound. The text must be
 * followed by eight zero bytes.
 */
#ifndef TBP_IMPORT_JSON_SKIP_H
#define TBP_IMPORT_JSON_SKIP_H

#include "core/base/swar.h"

static inline const char *tbp_json_skip_spaces(const char *at)
{
    while ((unsigned char)*at <= ' ' && (*at == ' ' || *at == '\n' || *at == '\r' || *at == '\t')) {
        uint64_t others = tbp_load_word(++at) ^ TBP_EACH_BYTE(' ');
        at += __builtin_ctzll(others | UINT64_C(1) << 63) / 8;
    }
    return at;
}

/* With the spaces around it. */
static inline const char *tbp_json_skip_colon(const char *at)
{
    if (memcmp(at, ": ", 2) == 0)
        return tbp_json_skip_spaces(at + 2);
    at = tbp_json_skip_spaces(at);
    return *at == ':' ? tbp_json_skip_spaces(at + 1) : NULL;
}

/* The next quote, backslash or control character. */
static inline const char *tbp_json_string_stop(const char *at)
{
    for (;; at += 8) {
        uint64_t word = tbp_load_word(at);
        /* Flipping one bit puts the quote next to the control characters. */
        uint64_t low = (word ^ TBP_EACH_BYTE(2)) - TBP_EACH_BYTE(' ' + 1);
        uint64_t backslashes = (word ^ TBP_EACH_BYTE('\\')) - TBP_EACH_BYTE(1);
        uint64_t stops = (low | backslashes) & ~word & TBP_EACH_BYTE(0x80);
        if (stops)
            return at + __builtin_ctzll(stops) / 8;
    }
}

static inline const char *tbp_json_skip_digits(const char *at)
{
    for (const char *start = at;; at += 8) {
        uint64_t word = tbp_load_word(at) ^ TBP_EACH_BYTE('0');
        uint64_t others = ((word + TBP_EACH_BYTE(0x80 - 10)) | word) & TBP_EACH_BYTE(0x80);
        if (others) {
            at += __builtin_ctzll(others) / 8;
            return at > start ? at : NULL;
        }
    }
}

static inline const char *tbp_json_skip_number(const char *at)
{
    at += *at == '-';
    at = *at == '0' ? at + 1 : tbp_json_skip_digits(at);
    if (at && *at == '.')
        at = tbp_json_skip_digits(at + 1);
    if (at && (*at == 'e' || *at == 'E'))
        at = tbp_json_skip_digits(at + 1 + (at[1] == '+' || at[1] == '-'));
    return at;
}

/* Gives NULL for one that is nested very deeply, too. */
const char *tbp_json_skip_value(const char *at);

#endif
