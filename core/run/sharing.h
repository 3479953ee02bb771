/* Keeps the traces of run folders once, through hard links, so that the folders can be moved. */
#ifndef TBP_RUN_SHARING_H
#define TBP_RUN_SHARING_H

#include "core/run/runner.h"

/* Exports once into the store, for all runs of the same slices, and links this one to that. */
bool tbp_export_through(const tbp_run_order *order, const tbp_export_request *request,
                        tbp_diag *diag);

/* Has that export's links to the user's traces become files, if there is one. */
bool tbp_copy_export_links(const tbp_run_order *order, const tbp_plan *plan, tbp_diag *diag);

/*
 * With a `store`, each of the folder's traces and inputs becomes one file with any there that is
 * the same. With `copies_links`, links to the user's traces become files.
 */
bool tbp_share_files(const char *folder, const char *store, bool copies_links, tbp_diag *diag);

#endif
