/* Writes a file so that it appears whole or not at all. */
#ifndef TBP_IO_OUTPUT_H
#define TBP_IO_OUTPUT_H

#include "core/base/diag.h"

#include <stdio.h>

/* Need not check its own writes: the file's error state is checked afterwards. */
typedef bool tbp_writer(FILE *file, const void *content, tbp_diag *diag);

/*
 * Writes to a temporary name beside `path`, then renames. A link is followed and an old file's
 * permissions are kept. Devices and pipes are written directly. An input is never replaced.
 */
bool tbp_write_file(const char *path, tbp_writer *write, const void *content, tbp_diag *diag);

/* For a file that was opened in order to be changed. */
bool tbp_update_file(const char *path, tbp_writer *write, const void *content, tbp_diag *diag);

/* As the first, for FOLDER/NAME; makes the folder if need be. */
bool tbp_write_file_in(const char *folder, const char *name, tbp_writer *write, const void *content,
                       tbp_diag *diag);

/* Directly and without waiting for the disk, for a folder that is itself renamed
 * once it is whole. */
bool tbp_write_draft_in(const char *folder, const char *name, tbp_writer *write,
                        const void *content, tbp_diag *diag);

/* Writers for a string and for a tbp_bytes. */
tbp_writer tbp_write_text, tbp_write_bytes;

#endif
