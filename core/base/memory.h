/* SPDX-License-Identifier: BSD-2-Clause */
/* Allocation that reports failure, and growing arrays. Everything here is released with free(). */
#ifndef TBP_BASE_MEMORY_H
#define TBP_BASE_MEMORY_H

#include "core/base/diag.h"

#include <stddef.h>
#include <stdlib.h>

#define TBP_COUNT_OF(array) (sizeof(array) / sizeof(array)[0])

/* Zeroed. Never NULL on success, even for a count of 0. */
void *tbp_alloc(size_t count, size_t size, tbp_diag *diag);
void *tbp_copy(const void *items, size_t count, size_t size, tbp_diag *diag);
char *tbp_format(tbp_diag *diag, const char *format, ...) TBP_PRINTF(2, 3);

/*
 * Locals that are released when they go out of scope, as with GLib's g_auto family, so that a
 * function can return at its first failure. Each must be initialised where it is declared.
 *
 *     TBP_AUTOFREE char *path = ...;          free(); for a TBP_VECTOR, of its items
 *     TBP_AUTO(tbp_pool) names = {0};         tbp_pool_free(&names)
 *     TBP_AUTOPTR(tbp_plan) plan = ...;       what the type's TBP_DEFINE_AUTOPTR names
 */
#define TBP_AUTOFREE __attribute__((cleanup(tbp_free_at)))
#define TBP_AUTO(type) __attribute__((cleanup(type##_free))) type
// NOLINTBEGIN(bugprone-macro-parentheses): a type cannot stand in parentheses
#define TBP_AUTOPTR(type) __attribute__((cleanup(type##_release))) type *
#define TBP_DEFINE_AUTOPTR(type, release)              \
    static inline void type##_release(type *const *at) \
    {                                                  \
        release(*at);                                  \
    }
// NOLINTEND(bugprone-macro-parentheses)

void tbp_free_at(const void *address_of_pointer);

/* A growing array; zeroed, it is empty. The macros evaluate `vector` more than once. */
#define TBP_VECTOR(type)        \
    struct {                    \
        type *items;            \
        size_t count, capacity; \
    }

/* Past the last item. C allows no arithmetic on the NULL of an empty vector. */
#define TBP_END(vector) ((vector)->count ? (vector)->items + (vector)->count : (vector)->items)

#define TBP_RESERVE(vector, wanted, diag) \
    tbp_grow(&(vector)->items, &(vector)->capacity, wanted, sizeof *(vector)->items, diag)

#define TBP_PUSH(vector, item, diag)                                                             \
    (((vector)->count < (vector)->capacity || TBP_RESERVE(vector, (vector)->count + 1, diag)) && \
     ((vector)->items[(vector)->count++] = (item), true))

bool tbp_grow(void *address_of_items, size_t *capacity, size_t wanted, size_t size, tbp_diag *diag);

typedef TBP_VECTOR(unsigned char) tbp_bytes;

bool tbp_bytes_append(tbp_bytes *bytes, const void *data, size_t size, tbp_diag *diag);
bool tbp_bytes_equal(const tbp_bytes *a, const tbp_bytes *b);

/* qsort that accepts the NULL of an empty vector, and is quick on what is in order already. */
void tbp_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));
/* For uint64_t, or a struct that starts with one. */
int tbp_compare_counts(const void *left, const void *right);
/* bsearch in a vector of those, which may be empty. */
#define TBP_FIND(vector, key)                                                      \
    ((vector)->count ? bsearch(&(uint64_t){key}, (vector)->items, (vector)->count, \
                               sizeof *(vector)->items, tbp_compare_counts)        \
                     : NULL)

#define TBP_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
#define TBP_MIN(a, b) ((a) < (b) ? (a) : (b))
#define TBP_MAX(a, b) ((a) > (b) ? (a) : (b))

#endif
