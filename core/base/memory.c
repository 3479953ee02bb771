/* SPDX-License-Identifier: BSD-2-Clause */
#include "core/base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void *checked(void *memory, tbp_diag *diag)
{
    if (!memory)
        tbp_set_error(diag, "out of memory; use a smaller input or raise the memory limit");
    return memory;
}

void *tbp_alloc(size_t count, size_t size, tbp_diag *diag)
{
    return checked(calloc(count ? count : 1, size), diag);
}

void *tbp_copy(const void *items, size_t count, size_t size, tbp_diag *diag)
{
    void *copy = tbp_alloc(count, size, diag);
    if (copy && count)
        memcpy(copy, items, count * size);
    return copy;
}

char *tbp_format(tbp_diag *diag, const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return checked(length < 0 ? NULL : text, diag);
}

void tbp_free_at(const void *address_of_pointer)
{
    void *pointer;
    memcpy(&pointer, address_of_pointer, sizeof pointer);
    free(pointer);
}

bool tbp_grow(void *address_of_items, size_t *capacity, size_t wanted, size_t size, tbp_diag *diag)
{
    if (wanted <= *capacity)
        return true;

    /* The first allocation is exact: of a million small vectors, most never grow again. */
    size_t larger = TBP_MAX(wanted, *capacity ? *capacity + *capacity / 2 + 8 : 0);
    void *items;
    memcpy(&items, address_of_items, sizeof items);
    items = checked(reallocarray(items, larger, size), diag);
    if (!items)
        return false;

    memcpy(address_of_items, &items, sizeof items);
    *capacity = larger;
    return true;
}

bool tbp_bytes_append(tbp_bytes *bytes, const void *data, size_t size, tbp_diag *diag)
{
    if (!size)
        return true;
    if (!TBP_RESERVE(bytes, bytes->count + size, diag))
        return false;
    memcpy(bytes->items + bytes->count, data, size);
    bytes->count += size;
    return true;
}

int tbp_compare_counts(const void *left, const void *right)
{
    return TBP_COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

bool tbp_bytes_equal(const tbp_bytes *a, const tbp_bytes *b)
{
    return a->count == b->count && (!a->count || memcmp(a->items, b->items, a->count) == 0);
}

void tbp_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *))
{
    const char *first = items;
    size_t sorted = 1;
    while (sorted < count && compare(first + (sorted - 1) * size, first + sorted * size) <= 0)
        sorted++;
    if (sorted < count)
        qsort(items, count, size, compare);
}
