/* File names and folders. Returned strings are the caller's to free. */
#ifndef TBP_IO_PATH_H
#define TBP_IO_PATH_H

#include "core/base/strings.h"

bool tbp_path_exists(const char *path);
bool tbp_path_is_folder(const char *path);
bool tbp_path_is_same(const char *a, const char *b);

/* The part after the last slash, inside `path`. */
const char *tbp_path_name(const char *path);
char *tbp_path_folder(const char *path, tbp_diag *diag);

/* An absolute `name` is returned as it is. */
char *tbp_path_join(const char *folder, const char *name, tbp_diag *diag);

/* How to reach `target` from `folder`; both must exist. */
char *tbp_path_relative(const char *folder, const char *target, tbp_diag *diag);

/* Finds `name` in `folder`, plain or with a compression suffix. Leaves NULL if it is absent. */
bool tbp_path_find(const char *folder, const char *name, char **found, tbp_diag *diag);

/* Adds the paths of the entries that a shell `pattern` matches, with job-9 before job-10. As in a
 * shell, * passes over hidden files. It may have groups, as in *.@(a|b). */
bool tbp_list_folder(const char *folder, const char *pattern, tbp_strings *paths, tbp_diag *diag);

/* Like ln -sf. */
bool tbp_replace_link(const char *target, const char *link, tbp_diag *diag);

/* In $TMPDIR; for the caller to remove, and its path to free. */
char *tbp_make_temporary_folder(tbp_diag *diag);

/* Like mkdir -p. */
bool tbp_make_folders(const char *path, tbp_diag *diag);

#endif
