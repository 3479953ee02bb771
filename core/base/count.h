/* Counts that may be unknown. Unknown is never zero, and it spreads through arithmetic. */
#ifndef TBP_BASE_COUNT_H
#define TBP_BASE_COUNT_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

#define TBP_UNKNOWN UINT64_MAX

/* The largest count or total, so that each fits a JSON reader's signed integer. */
#define TBP_COUNT_MAX ((uint64_t)INT64_MAX)

static inline bool tbp_known(uint64_t count)
{
    return count != TBP_UNKNOWN;
}

static inline uint64_t tbp_known_or(uint64_t count, uint64_t fallback)
{
    return tbp_known(count) ? count : fallback;
}

/* Both give TBP_UNKNOWN for a result above TBP_COUNT_MAX, too. */
static inline uint64_t tbp_add(uint64_t a, uint64_t b)
{
    return a > TBP_COUNT_MAX || b > TBP_COUNT_MAX - a ? TBP_UNKNOWN : a + b;
}

static inline uint64_t tbp_multiply(uint64_t a, uint64_t b)
{
    return !tbp_known(a) || !tbp_known(b) || (a && b > TBP_COUNT_MAX / a) ? TBP_UNKNOWN : a * b;
}

static inline uint64_t tbp_divide_up(uint64_t a, uint64_t b)
{
    return a / b + (a % b != 0);
}

/* Among real numbers, unknown is NaN. */
static inline double tbp_real(uint64_t count)
{
    return tbp_known(count) ? (double)count : NAN;
}

/* Inclusive. */
typedef struct {
    uint64_t first, last;
} tbp_range;

static inline uint64_t tbp_range_size(tbp_range range)
{
    return range.last - range.first + 1;
}

static inline bool tbp_range_holds(tbp_range range, uint64_t value)
{
    return range.first <= value && value <= range.last;
}

#endif
