#include "tui/base/open.h"

#include "core/io/inputs.h"
#include "core/io/path.h"
#include "core/results/truth.h"
#include "tui/base/user_path.h"

#include <string.h>
#include <sys/stat.h>

bool names_demo(const char *path)
{
    return !path || (strcmp(path, DEMO_NAME) == 0 && !tbp_path_exists(path));
}

static tbp_document *import(const char *path, tbp_import_options options, tbp_diag *diag)
{
    TBP_AUTOFREE char *folder = user_path(CACHE_HOME, "imports", &(tbp_diag){0});
    options.cache_folder = folder;
    tbp_profile *profile = tbp_mark_input(path, diag) ? tbp_import(path, &options, diag) : NULL;
    return tbp_document_new(profile, strcmp(path, "-") == 0 ? NULL : path, "standard input", diag);
}

tbp_document *open_path(const char *path, tbp_import_options options, const char *truth,
                        tbp_diag *diag)
{
    tbp_document *doc = names_demo(path) ? open_demo(diag) : import(path, options, diag);
    if (doc)
        doc->gpu_file = demo_gpu; /* which a copy of the demo has too */
    if (!doc || !truth)
        return doc;

    tbp_timings_free(&doc->truth);
    if (tbp_truth_load(&doc->truth, truth, doc->profile, diag))
        return doc;
    tbp_document_free(doc);
    return NULL;
}

/* Only a regular file can be looked at twice. */
bool is_space_file(const char *path, tbp_column_choice columns)
{
    if (columns.responses.count || columns.parameters)
        return true;

    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    return tbp_space_table_detect(path) && !tbp_file_is_source(path);
}
