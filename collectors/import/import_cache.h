/*
 * Keeps the profiles of large sources as .tbp files, so that the second opening is immediate. A
 * file's name holds hashes of its source's path, of the source's identity and of its own bytes, so
 * a stale or damaged one is never used. The cache is only a help: nothing here reports a failure.
 */
#ifndef TBP_IMPORT_CACHE_H
#define TBP_IMPORT_CACHE_H

#include "core/profile/profile.h"

typedef struct {
    const char *folder;
    uint64_t place, identity;
} tbp_cache_key;

/* NULL unless there is a sound one. */
tbp_profile *tbp_cached_import(const tbp_cache_key *key);

/* Removes the source's older profiles, and the least recently used beyond `most_bytes` in all. */
void tbp_cache_import(const tbp_cache_key *key, const tbp_profile *profile, uint64_t most_bytes);

#endif
