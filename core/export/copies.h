/*
 * The host-to-device copies that a job lists, since the simulator fills L2 from them. Listing every
 * earlier one would grow with jobs times launches, so a job starts with the latest distinct ones.
 */
#ifndef TBP_EXPORT_COPIES_H
#define TBP_EXPORT_COPIES_H

#include "core/tracer/shelf.h"

typedef struct {
    const tbp_shelf *shelf;
    size_t **repeats; /* by list and copy: where the same line next stands, or SIZE_MAX */
} tbp_copies;

/* Free them even after a failure. */
bool tbp_copies_init(tbp_copies *copies, const tbp_shelf *shelf, tbp_diag *diag);
void tbp_copies_free(tbp_copies *copies);

/*
 * Appends the lines for the copies from number *done up to the trace's launch, and advances *done.
 * Every tracer run lists all of the program's copies, so they are numbered alike in any run.
 */
bool tbp_list_copies(const tbp_copies *copies, size_t trace, size_t *done, tbp_bytes *lines,
                     tbp_diag *diag);

#endif
