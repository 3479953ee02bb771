/* Tells, without reading them, whether a source's files are still what they were. */
#ifndef TBP_IMPORT_IDENTITY_H
#define TBP_IMPORT_IDENTITY_H

#include "core/base/diag.h"

#include <stddef.h>
#include <time.h>

/* Zeroed, it is that of nothing. */
typedef struct {
    uint64_t hash;
    uint64_t bytes;
    struct timespec changed; /* the latest of any file */
} tbp_identity;

void tbp_identity_add(tbp_identity *identity, const void *data, size_t size);
void tbp_identity_add_text(tbp_identity *identity, const char *text);

/* Its inode, size and times, or that it is absent. False for a pipe and the like. */
bool tbp_identity_add_file(tbp_identity *identity, const char *folder, const char *name);

/* A file with the log that SQLite may keep beside it, or all the files in a folder. */
bool tbp_identity_add_path(tbp_identity *identity, const char *path);

/*
 * Whether any change from now on will show. A file system's clock ticks coarsely, so a file that
 * has just been written may change again unseen; this waits if the tick is short.
 */
bool tbp_identity_settle(const tbp_identity *identity);

#endif
