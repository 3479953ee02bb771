#include "core/session/document.h"

#include "core/io/path.h"
#include "core/profile/names.h"

static bool name_kernels(tbp_document *doc, tbp_diag *diag)
{
    const tbp_pool *kernels = &doc->profile->kernels;
    doc->names = tbp_alloc(kernels->strings.count, sizeof *doc->names, diag);
    bool ok = doc->names != NULL;
    for (size_t i = 0; ok && i < kernels->strings.count; i++) {
        doc->names[i] = (tbp_kernel_name){tbp_short_name(kernels->strings.items[i], diag),
                                          tbp_demangle(kernels->strings.items[i], diag)};
        ok = doc->names[i].shortened && doc->names[i].demangled;
    }
    return ok;
}

tbp_document *tbp_document_new(tbp_profile *profile, const char *path, const char *title,
                               tbp_diag *diag)
{
    tbp_document *doc = profile ? tbp_alloc(1, sizeof *doc, diag) : NULL;
    if (!doc) {
        tbp_profile_free(profile);
        return NULL;
    }

    doc->profile = profile;
    doc->path = path ? realpath(path, NULL) : NULL;
    doc->title = tbp_format(diag, "%s", doc->path ? tbp_path_name(doc->path) : title);
    if (doc->title && name_kernels(doc, diag))
        return doc;

    tbp_document_free(doc);
    return NULL;
}

void tbp_document_free(tbp_document *doc)
{
    if (!doc)
        return;

    for (size_t i = 0; doc->names && i < doc->profile->kernels.strings.count; i++) {
        free(doc->names[i].shortened);
        free(doc->names[i].demangled);
    }

    free(doc->names);
    tbp_timings_free(&doc->truth);
    tbp_profile_free(doc->profile);
    free(doc->path);
    free(doc->title);
    free(doc);
}
