/* Files and folders that must not outlast the process, even if a signal ends it. */
#ifndef TBP_IO_TEMPORARY_H
#define TBP_IO_TEMPORARY_H

#include "core/base/diag.h"

/* Zeroed, it is of nothing. */
typedef struct {
    char *path;
    int slot; /* plus one, in the list that a signal's handler goes through */
} tbp_temporary;

/* Takes over a path, which may be NULL after a failure, before anything is made there. */
bool tbp_temporary_at(tbp_temporary *temporary, char *path, tbp_diag *diag);

/* A new folder in $TMPDIR. */
bool tbp_temporary_folder(tbp_temporary *temporary, tbp_diag *diag);

/* Removes whatever is still there. */
void tbp_temporary_free(tbp_temporary *temporary);

/* Like rm -rf. */
void tbp_remove_tree(const char *path);

/* For a process that is about to die, and safe in a handler. */
void tbp_remove_temporaries(void);

#endif
