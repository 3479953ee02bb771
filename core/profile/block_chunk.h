/* One launch's block counts, packed the same way in memory and in a .tbp file. */
#ifndef TBP_PROFILE_BLOCK_CHUNK_H
#define TBP_PROFILE_BLOCK_CHUNK_H

#include "core/profile/profile.h"

/*
 * Appends a whole chunk. What it adds to the profile's checksum is the chunk as version 1 wrote it,
 * so that plans made from either version fit both.
 */
bool tbp_block_chunk_pack(tbp_bytes *bytes, size_t launch, const tbp_blocks *blocks,
                          uint64_t *checksum, tbp_diag *diag);
bool tbp_block_chunk_unpack(const tbp_store *store, uint64_t offset, size_t launch,
                            tbp_blocks *blocks, tbp_diag *diag);

#endif
