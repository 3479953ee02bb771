/* What a run folder says that its logs must have come from: the options, and the simulator's build.
 */
#ifndef TBP_RESULTS_PROVENANCE_H
#define TBP_RESULTS_PROVENANCE_H

#include "core/gpu/option_values.h"
#include "core/results/log.h"

#define TBP_OPTIONS_FILE "simulator-options.txt"
#define TBP_BUILDS_FILE "simulator-build.txt"
#define TBP_INPUTS_FOLDER "simulator-inputs"

/* Zeroed, it accepts any log. */
typedef struct {
    char *folder;
    tbp_option_values options;
    tbp_pool builds;
} tbp_provenance;

/* A folder that keeps no copies of its inputs says nothing. Free it even after a failure. */
bool tbp_provenance_load(tbp_provenance *provenance, const char *folder, tbp_diag *diag);
void tbp_provenance_free(tbp_provenance *provenance);

bool tbp_provenance_check(const tbp_provenance *provenance, const tbp_log *log, tbp_diag *diag);

/* Adds a line to the folder's accepted builds. */
bool tbp_accept_build(const char *folder, const char *build, tbp_diag *diag);

/* The text of the folder's TBP_OPTIONS_FILE. False if it has none that can be read. */
bool tbp_recorded_options(const char *folder, tbp_bytes *options);

/* A log shows what the simulator made of a value: a number as its type holds it, a file's copy. */
bool tbp_could_be_logged_as(const char *given, const char *logged);

#endif
