#include "collectors/import/vendor_tools.h"

#include "core/io/path.h"

#include <glob.h>
#include <string.h>
#include <unistd.h>

/* Where each may be installed: a variable's value, or a pattern. */
static const char *const variables[] = {"CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"};
static const char *const roots[] = {"/usr/local/cuda*", "/opt/cuda",
                                    "/opt/nvidia",      "/usr/local",
                                    "/usr/lib",         "/opt/nvidia/hpc_sdk/*/*/profilers"};

/* Below a root. Nsight Compute brings an nsys of its own. */
static const char folders[] = "{bin,[Nn]*[Ss]ight[-_][CcSs]*{,/*}{,/bin,/host/target-linux-*}}";

static bool is_program(const char *path)
{
    return access(path, X_OK) == 0 && !tbp_path_is_folder(path);
}

static char *newest_below(const char *root, const char *name)
{
    TBP_AUTOFREE char *pattern = tbp_format(&(tbp_diag){0}, "%s/%s/%s", root, folders, name);
    glob_t found = {0};
    const char *newest = NULL;
    if (pattern)
        glob(pattern, GLOB_BRACE | GLOB_NOSORT, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        if (is_program(found.gl_pathv[i]) && (!newest || strverscmp(found.gl_pathv[i], newest) > 0))
            newest = found.gl_pathv[i];

    char *copy = newest ? strdup(newest) : NULL;
    globfree(&found);
    return copy;
}

static char *on_path(const char *name)
{
    for (const char *at = getenv("PATH"); at && *at; at += *at == ':') {
        int length = (int)strcspn(at, ":");
        char *path = tbp_format(&(tbp_diag){0}, "%.*s%s/%s", length, at, length ? "" : ".", name);
        if (path && is_program(path))
            return path;
        free(path);
        at += length;
    }
    return NULL;
}

/* In the installation whose bin/ncu is on PATH. */
static char *beside_ncu(const char *name)
{
    TBP_AUTOFREE char *ncu = on_path("ncu");
    TBP_AUTOFREE char *bin = ncu ? tbp_path_folder(ncu, &(tbp_diag){0}) : NULL;
    TBP_AUTOFREE char *root = bin ? tbp_path_join(bin, "..", &(tbp_diag){0}) : NULL;
    return root ? newest_below(root, name) : NULL;
}

char *tbp_find_vendor_tool(const char *name)
{
    char *path = on_path(name);
    for (size_t i = 0; !path && i < TBP_COUNT_OF(variables); i++) {
        const char *root = getenv(variables[i]);
        path = root && *root ? newest_below(root, name) : NULL;
    }
    path = path ? path : beside_ncu(name);
    for (size_t i = 0; !path && i < TBP_COUNT_OF(roots); i++)
        path = newest_below(roots[i], name);
    return path;
}
