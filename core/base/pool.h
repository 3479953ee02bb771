/* Distinct strings, numbered in order of first appearance. A zeroed pool is empty. */
#ifndef TBP_BASE_POOL_H
#define TBP_BASE_POOL_H

#include "core/base/memory.h"

typedef struct {
    TBP_VECTOR(char *) strings;
    size_t *slots; /* open addressing; a string's number plus one */
    size_t slot_count;
} tbp_pool;

bool tbp_pool_find(const tbp_pool *pool, const char *text, size_t *number);
bool tbp_pool_add(tbp_pool *pool, const char *text, size_t *number, tbp_diag *diag);
bool tbp_pool_add_all(tbp_pool *pool, const tbp_pool *other, tbp_diag *diag);
/* Appends each string, and a line end after it. */
bool tbp_pool_lines(const tbp_pool *pool, tbp_bytes *text, tbp_diag *diag);
void tbp_pool_free(tbp_pool *pool);

#endif
