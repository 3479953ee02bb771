/*
 * A long list of counts, any of which may be unknown, in a few bits each. Neighbours are mostly
 * close, or few and repeated, so each page keeps offsets from its least value, or places in a list
 * of its distinct ones. Any value is read in constant time, and threads may read at once.
 */
#ifndef TBP_BASE_SERIES_H
#define TBP_BASE_SERIES_H

#include "core/base/count.h"
#include "core/base/memory.h"

#include <endian.h>
#include <string.h>

enum { TBP_SERIES_PAGE = 4096, TBP_OPEN_BITS = 64 };

typedef struct {
    uint64_t least;
    uint64_t *words;   /* the fields, end to end */
    uint64_t *choices; /* what the fields number; NULL if they are offsets */
    uint32_t bits;     /* of a field: 0 if all values are `least`, TBP_OPEN_BITS if not packed */
    uint32_t room;     /* for values, if not packed */
} tbp_series_page;

/* Zeroed, it is empty. Past its end, every value is unknown. */
typedef struct {
    size_t count;
    TBP_VECTOR(tbp_series_page) pages;
} tbp_series;

static inline uint64_t tbp_series_at(const tbp_series *series, size_t index)
{
    if (index >= series->count)
        return TBP_UNKNOWN;

    const tbp_series_page *page = &series->pages.items[index / TBP_SERIES_PAGE];
    if (!page->bits)
        return page->least;
    if (page->bits == TBP_OPEN_BITS)
        return page->words[index % TBP_SERIES_PAGE];

    size_t bit = index % TBP_SERIES_PAGE * page->bits;
    uint64_t field, full = (UINT64_C(1) << page->bits) - 1;
    memcpy(&field, (const char *)page->words + bit / 8, sizeof field);
    field = le64toh(field) >> bit % 8 & full;
    if (page->choices)
        return page->choices[field];
    return field == full ? TBP_UNKNOWN : page->least + field;
}

/* Writing past a page packs it. A change to an earlier page unpacks that until tbp_series_pack. */
bool tbp_series_set(tbp_series *series, size_t index, uint64_t value, tbp_diag *diag);
void tbp_series_pack(tbp_series *series);
void tbp_series_free(tbp_series *series);

/* A series may hold real numbers instead. An unknown count has the bits of a NaN. */
static inline double tbp_series_real(const tbp_series *series, size_t index)
{
    uint64_t bits = tbp_series_at(series, index);
    double value;
    memcpy(&value, &bits, sizeof value);
    return tbp_known(bits) ? value : NAN;
}

static inline bool tbp_series_set_real(tbp_series *series, size_t index, double value,
                                       tbp_diag *diag)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return tbp_series_set(series, index, isnan(value) ? TBP_UNKNOWN : bits, diag);
}

#endif
