/* Folds numbers into one key, for telling tuples apart. It is the same on every machine. */
#ifndef TBP_BASE_HASH_H
#define TBP_BASE_HASH_H

#include <endian.h>
#include <lzma.h>
#include <string.h>

static inline uint64_t tbp_mix(uint64_t hash, uint64_t value)
{
    uint64_t portable = htole64(value);
    return lzma_crc64((const uint8_t *)&portable, sizeof portable, hash);
}

static inline uint64_t tbp_hash_text(const char *text)
{
    return lzma_crc64((const uint8_t *)text, strlen(text), 0);
}

/* The finaliser of splitmix64: random-looking bits that depend on `value` alone. */
static inline uint64_t tbp_scramble(uint64_t value)
{
    value += 0x9e3779b97f4a7c15;
    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
    value = (value ^ value >> 27) * 0x94d049bb133111eb;
    return value ^ value >> 31;
}

/* Quicker than tbp_mix, for keys whose own order and value matter to no result. */
static inline uint64_t tbp_hash_of(const uint64_t *values, size_t count)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < count; i++)
        hash = tbp_scramble(hash ^ values[i]);
    return hash;
}

#define TBP_HASH(...)                            \
    tbp_hash_of((const uint64_t[]){__VA_ARGS__}, \
                sizeof((const uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t))

#endif
