/*
 * A piece of a trace with a bit per character for each class of characters, so that words are
 * measured, checked and skipped without a loop over their characters. Private to digest.c.
 */
#ifndef TBP_TRACE_MARKS_H
#define TBP_TRACE_MARKS_H

#include "core/base/simd.h"

/* How many bits of one look are valid, and how many zero bytes must follow the text. */
enum { TBP_MARKS_SEEN = 56, TBP_MARKS_PADDING = 512 };

typedef enum {
    TBP_MARK_BLANK, /* a space or control character */
    TBP_MARK_STOP,  /* a control character, or the second of two spaces */
    TBP_MARK_NOT_DIGIT,
    TBP_MARK_NOT_HEX,
    TBP_MARK_COUNT,
} tbp_mark;

typedef struct {
    const char *text;
    unsigned char *maps[TBP_MARK_COUNT];
} tbp_marks;

/* The bytes of one map. */
static inline size_t tbp_marks_size(size_t text_size)
{
    return (text_size + TBP_MARKS_PADDING) / TBP_SIMD_BYTES * sizeof(uint64_t);
}

TBP_INLINE void tbp_marks_set(tbp_marks marks, size_t text_size, tbp_simd simd)
{
    uint64_t earlier_spaces = 0;
    for (size_t offset = 0; offset < tbp_marks_size(text_size); offset += sizeof(uint64_t)) {
        const char *at = marks.text + 8 * offset;
        uint64_t controls = tbp_within(simd, at, 0, ' ' - 1), blanks = tbp_within(simd, at, 0, ' ');
        uint64_t digits = tbp_within(simd, at, '0', '9'), letters = tbp_within(simd, at, 'a', 'f');
        uint64_t spaces = blanks ^ controls,
                 doubled = spaces & (spaces << 1 | earlier_spaces >> 63);
        uint64_t words[] = {htole64(blanks), htole64(controls | doubled), htole64(~digits),
                            htole64(~(digits | letters))};
#pragma GCC unroll 4
        for (int mark = 0; mark < TBP_MARK_COUNT; mark++)
            memcpy(marks.maps[mark] + offset, &words[mark], sizeof(uint64_t));
        earlier_spaces = spaces;
    }
}

TBP_INLINE uint64_t tbp_marks_at(const tbp_marks *marks, tbp_mark mark, size_t at)
{
    return tbp_load_word(marks->maps[mark] + at / 8) >> at % 8;
}

/* At most TBP_MARKS_SEEN. */
TBP_INLINE size_t tbp_marks_first(uint64_t bits)
{
    return (size_t)__builtin_ctzll(bits | UINT64_C(1) << TBP_MARKS_SEEN);
}

TBP_INLINE size_t tbp_marks_distance(const tbp_marks *marks, tbp_mark mark, size_t at)
{
    return tbp_marks_first(tbp_marks_at(marks, mark, at));
}

TBP_INLINE size_t tbp_marks_next(const tbp_marks *marks, tbp_mark mark, size_t at)
{
    uint64_t bits;
    while (!(bits = tbp_marks_at(marks, mark, at)))
        at += TBP_MARKS_SEEN;
    return at + (size_t)__builtin_ctzll(bits);
}

/* The functions below are those of scan.h for tidy words. Each steps past the blank after one. */

TBP_INLINE bool tbp_marks_step(const tbp_marks *marks, size_t *at, size_t length)
{
    *at += length + 1;
    return !((unsigned char)marks->text[*at - 1] > ' ');
}

TBP_INLINE bool tbp_marks_skip(const tbp_marks *marks, size_t *at, size_t words)
{
    uint64_t blanks = tbp_marks_at(marks, TBP_MARK_BLANK, *at);
    while (--words)
        blanks &= blanks - 1;
    return tbp_marks_step(marks, at, tbp_marks_first(blanks)) && blanks << (64 - TBP_MARKS_SEEN);
}

TBP_INLINE bool tbp_marks_decimal(const tbp_marks *marks, size_t *at, uint64_t *value)
{
    const char *digits = marks->text + *at;
    size_t count = tbp_marks_distance(marks, TBP_MARK_NOT_DIGIT, *at);
    if (count - 1 < 8)
        *value = tbp_decimal_word(digits, count);
    else if (count - 1 < 16)
        *value = tbp_decimal_word(digits, count - 8) * 100000000 +
                 tbp_decimal_word(digits + count - 8, 8);
    else
        return false;
    return tbp_marks_step(marks, at, count);
}

TBP_INLINE bool tbp_marks_signed(const tbp_marks *marks, size_t *at, uint64_t *value)
{
    uint64_t negative = marks->text[*at] == '-';
    *at += negative;
    if (!tbp_marks_decimal(marks, at, value))
        return false;
    *value = (*value ^ (0 - negative)) + negative;
    return true;
}

TBP_INLINE bool tbp_marks_address(const tbp_marks *marks, size_t *at, uint64_t *value)
{
    if (memcmp(marks->text + *at, "0x", 2) != 0)
        return false;
    *at += 2;
    const char *digits = marks->text + *at;
    size_t count = tbp_marks_distance(marks, TBP_MARK_NOT_HEX, *at);
    if (count - 1 < 8)
        *value = tbp_hex_word(digits, count);
    else if (count - 1 < 16)
        *value = tbp_hex_word(digits, count - 8) << 32 | tbp_hex_word(digits + count - 8, 8);
    else
        return false;
    return tbp_marks_step(marks, at, count);
}

#endif
