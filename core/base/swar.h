/* Eight characters at a time in one integer, the first in the lowest byte. */
#ifndef TBP_BASE_SWAR_H
#define TBP_BASE_SWAR_H

#include <endian.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define TBP_EACH_BYTE(value) (UINT64_C(0x0101010101010101) * (value))

static inline uint64_t tbp_load_word(const void *at)
{
    uint64_t word;
    memcpy(&word, at, sizeof word);
    return le64toh(word);
}

/* Both read eight bytes, of which the first `count`, 1 to 8, must be digits. */
static inline uint64_t tbp_decimal_word(const char *at, size_t count)
{
    uint64_t word = (tbp_load_word(at) & TBP_EACH_BYTE(0x0f)) << (64 - 8 * count);
    word = (word * (10 << 8 | 1) >> 8) & 0x00ff00ff00ff00ff;
    word = (word * (100 << 16 | 1) >> 16) & 0x0000ffff0000ffff;
    return word * (UINT64_C(10000) << 32 | 1) >> 32;
}

static inline uint64_t tbp_hex_word(const char *at, size_t count)
{
    uint64_t word = tbp_load_word(at) << (64 - 8 * count);
    word = (word & TBP_EACH_BYTE(0x0f)) + 9 * (word >> 6 & TBP_EACH_BYTE(1));
    word = (word << 4 | word >> 8) & 0x00ff00ff00ff00ff;
    word = (word << 8 | word >> 16) & 0x0000ffff0000ffff;
    return (word << 16 | word >> 32) & UINT32_MAX;
}

#endif
