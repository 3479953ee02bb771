/* An open profile, with what the program keeps beside it. It does not change once it is open. */
#ifndef TBP_SESSION_DOCUMENT_H
#define TBP_SESSION_DOCUMENT_H

#include "core/profile/profile.h"
#include "core/results/timings.h"

typedef struct {
    char *shortened, *demangled;
} tbp_kernel_name;

typedef struct {
    tbp_profile *profile;
    char *path; /* NULL if it is in no file */
    char *title;
    tbp_kernel_name *names;
    tbp_timings truth; /* empty without a full run */
    const tbp_resource
        *gpu_file; /* describes one GPU in full, in case it is the target; may be NULL */
} tbp_document;

/* Takes over the profile, even if it fails, and passes a NULL one on. `path` may be NULL. */
tbp_document *tbp_document_new(tbp_profile *profile, const char *path, const char *title,
                               tbp_diag *diag);
void tbp_document_free(tbp_document *doc);
TBP_DEFINE_AUTOPTR(tbp_document, tbp_document_free)

#endif
