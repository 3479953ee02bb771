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

/*
 * Finds `name` in `folder`, in any letter case, plain or with a compression suffix, and marks it as
 * an input. Leaves NULL if it is absent. The second keeps to the case, and so never lists the
 * folder.
 */
bool tbp_path_find(const char *folder, const char *name, char **found, tbp_diag *diag);
bool tbp_path_find_exactly(const char *folder, const char *name, char **found, tbp_diag *diag);

/* Adds the paths of the entries that a shell `pattern` matches in any case, with job-9 before
 * job-10. As in a shell, * passes over hidden files. It may have groups, as in *.@(a|b). */
bool tbp_list_folder(const char *folder, const char *pattern, tbp_strings *paths, tbp_diag *diag);

/* Like ln -sf. */
bool tbp_replace_link(const char *target, const char *link, tbp_diag *diag);

/* Like mkdir -p. */
bool tbp_make_folders(const char *path, tbp_diag *diag);

#endif
