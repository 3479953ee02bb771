/*
 * Millions of structs in a few bytes each: every member is kept in a series of its own, and so must
 * be a uint64_t. A record is copied out to be read, or one member of it is looked up.
 */
#ifndef TBP_BASE_RECORDS_H
#define TBP_BASE_RECORDS_H

#include "core/base/order.h"

typedef struct {
    size_t count;
    TBP_VECTOR(tbp_series) members;
} tbp_records;

/* Zeroed, it is empty. `like` only carries the type. */
#define TBP_RECORDS(type)       \
    union {                     \
        tbp_records all;        \
        size_t count;           \
        __typeof__(type) *like; \
    }

#define TBP_PLACE_OF(records, member) \
    (offsetof(__typeof__(*(records)->like), member) / sizeof(uint64_t))

/* The records must not be empty for these. */
#define TBP_SERIES_OF(records, member) \
    (&(records)->all.members.items[TBP_PLACE_OF(records, member)])
#define TBP_MEMBER(records, index, member) tbp_series_at(TBP_SERIES_OF(records, member), index)
#define TBP_SET_MEMBER(records, index, member, value, diag) \
    tbp_series_set(TBP_SERIES_OF(records, member), index, value, diag)
#define TBP_RECORD(records, index)                                         \
    (*(__typeof__((records)->like))tbp_records_get(&(records)->all, index, \
                                                   &(__typeof__(*(records)->like)){0}))

/* Any that are passed over are unknown throughout. */
#define TBP_PUT_RECORD(records, index, record, diag)                        \
    tbp_records_put(&(records)->all, index, 1 ? (record) : (records)->like, \
                    sizeof *(records)->like, diag)
#define TBP_ADD_RECORD(records, record, diag) \
    TBP_PUT_RECORD(records, (records)->count, record, diag)

/* Gives `record`. */
void *tbp_records_get(const tbp_records *records, size_t index, void *record);
bool tbp_records_put(tbp_records *records, size_t index, const void *record, size_t size,
                     tbp_diag *diag);

/* Keeps only those that are listed, in that order. */
bool tbp_records_choose(tbp_records *records, const uint32_t *chosen, size_t count, tbp_diag *diag);

/* `compare` gets the records as its context. Ties stay in their order. */
bool tbp_records_sort(tbp_records *records, tbp_ordering *compare, tbp_diag *diag);

/* For a comparison. */
#define TBP_COMPARE_MEMBERS(records, a, b, member) \
    tbp_series_compare(TBP_SERIES_OF(records, member), a, b)

void tbp_records_pack(tbp_records *records);
void tbp_records_free(tbp_records *records);

#endif
