/* Distinct numbers, numbered in order of first appearance, as a pool's strings are. */
#ifndef TBP_BASE_KEYS_H
#define TBP_BASE_KEYS_H

#include "core/base/memory.h"

/* Zeroed, it is empty. */
typedef struct {
    TBP_VECTOR(uint64_t) all;
    uint32_t *slots; /* open addressing; a key's number plus one */
    size_t slot_count;
} tbp_keys;

bool tbp_keys_find(const tbp_keys *keys, uint64_t key, size_t *number);
bool tbp_keys_add(tbp_keys *keys, uint64_t key, size_t *number, tbp_diag *diag);
void tbp_keys_free(tbp_keys *keys);

#endif
