/* An open table of configurations, and what the options of explore and carve ask of it. */
#ifndef TUI_SPACE_DOCUMENT_H
#define TUI_SPACE_DOCUMENT_H

#include "core/space/carving.h"
#include "core/space/exploration.h"
#include "tui/commands/options.h"

#define COLUMN_OPTIONS (OPTION(OPT_RESPONSE) | OPTION(OPT_PARAMETERS) | OPTION(OPT_MAXIMIZE))

typedef struct {
    tbp_space_table *table, *test_table;
    tbp_design_space *space, *test; /* the second is NULL without --test */
    tbp_gpu gpu;
    tbp_carving *carving; /* NULL until it is carved */
} space_document;

/* Whether a path is to be browsed as such a table rather than as a profile. */
bool is_space_file(const invocation *call, const char *path);

space_document *open_space(const invocation *call, const char *path, bool needs_response,
                           tbp_diag *diag);
void space_document_free(space_document *doc);

/* For the first response. */
tbp_exploration_request exploration_as_asked(const invocation *call, const space_document *doc);
bool carve_as_asked(const invocation *call, space_document *doc, tbp_diag *diag);

#endif
