/* The disk that an export will take. */
#ifndef TBP_EXPORT_ROOM_H
#define TBP_EXPORT_ROOM_H

#include "core/trace/trace.h"

/* A file or folder takes whole blocks. */
double tbp_size_on_disk(double bytes);

/*
 * Of a slice of an unread trace, judged from the first lines. `insts` is its warp instructions; if
 * that is unknown, the slice is the whole trace, whose file has `file_size` bytes.
 */
double tbp_estimate_slice(tbp_trace *trace, double insts, uint64_t file_size, bool is_compressed);

/* Infinite if the file system does not tell. */
double tbp_free_bytes(const char *folder);

#endif
