/*
 * Turns 64 characters into a word with a bit for each that lies in a range. There is a portable
 * form and one for AVX2. A scanner is written once, with the form as a constant argument, and
 * compiled twice: into a TBP_PORTABLE_CODE function and into a TBP_AVX2_CODE one.
 */
#ifndef TBP_BASE_SIMD_H
#define TBP_BASE_SIMD_H

#include "core/base/swar.h"

enum { TBP_SIMD_BYTES = 64 };

typedef enum { TBP_SIMD_PORTABLE, TBP_SIMD_AVX2 } tbp_simd;

#define TBP_INLINE static inline __attribute__((always_inline))
#define TBP_PORTABLE_CODE __attribute__((flatten))

/* The compiler picks the baseline's own vectors for these, such as SSE2 or NEON. */
typedef unsigned char tbp_sixteen __attribute__((vector_size(16)));

static inline uint64_t tbp_within_portable(const char *at, unsigned char low, unsigned char high)
{
    uint64_t bits = 0;
    for (size_t part = 0; part < TBP_SIMD_BYTES; part += sizeof(tbp_sixteen)) {
        tbp_sixteen text;
        memcpy(&text, at + part, sizeof text);
        tbp_sixteen hits = (tbp_sixteen)(text - low <= (unsigned char)(high - low));
        for (size_t half = 0; half < sizeof hits; half += 8) {
            uint64_t own_bits = tbp_load_word((char *)&hits + half) & 0x8040201008040201;
            bits |= own_bits * TBP_EACH_BYTE(1) >> 56 << (part + half);
        }
    }
    return bits;
}

#ifdef __x86_64__
#include <immintrin.h>

#define TBP_AVX2_TARGET __attribute__((target("avx2,bmi,bmi2,popcnt")))
#define TBP_AVX2_CODE TBP_AVX2_TARGET __attribute__((flatten))

static inline tbp_simd tbp_best_simd(void)
{
    bool has_all = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
                   __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("popcnt");
    return has_all ? TBP_SIMD_AVX2 : TBP_SIMD_PORTABLE;
}

TBP_AVX2_TARGET static inline uint64_t tbp_within_avx2(const char *at, unsigned char low,
                                                       unsigned char high)
{
    /* The comparison is signed, so the range is moved to start at -128. */
    __m256i shift = _mm256_set1_epi8((char)(128 - low));
    __m256i past = _mm256_set1_epi8((char)(high - low - 127));
    __m256i first = _mm256_add_epi8(_mm256_loadu_si256((const __m256i *)at), shift);
    __m256i second = _mm256_add_epi8(_mm256_loadu_si256((const __m256i *)at + 1), shift);
    return (uint32_t)_mm256_movemask_epi8(_mm256_cmpgt_epi8(past, first)) |
           (uint64_t)(uint32_t)_mm256_movemask_epi8(_mm256_cmpgt_epi8(past, second)) << 32;
}
#else
#define TBP_AVX2_CODE
#define tbp_within_avx2 tbp_within_portable

static inline tbp_simd tbp_best_simd(void)
{
    return TBP_SIMD_PORTABLE;
}
#endif

TBP_INLINE uint64_t tbp_within(tbp_simd simd, const char *at, unsigned char low, unsigned char high)
{
    return simd == TBP_SIMD_AVX2 ? tbp_within_avx2(at, low, high)
                                 : tbp_within_portable(at, low, high);
}

#endif
