/* Opens what a user names: a profile in any form, with its full run, or the demo. */
#ifndef TUI_BASE_OPEN_H
#define TUI_BASE_OPEN_H

#include "collectors/import/import.h"
#include "core/session/document.h"
#include "core/space/space.h"

/* Stands for the compiled-in profile, unless a file has this name. */
#define DEMO_NAME "demo"

/* A NULL path does too. */
bool names_demo(const char *path);

/* `truth` may be NULL. */
tbp_document *open_path(const char *path, tbp_import_options options, const char *truth,
                        tbp_diag *diag);
tbp_document *open_demo(tbp_diag *diag);
bool is_demo(const tbp_document *doc);
extern const tbp_resource *const demo_gpu;

/* Whether it is a table of configurations rather than a profile. Naming its columns says so. */
bool is_space_file(const char *path, tbp_column_choice columns);

#endif
