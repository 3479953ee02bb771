#include "tui/commands/collector_path.h"

#include "collectors/cupti/protocol.h"
#include "config.h"
#include "core/io/path.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define COLLECTOR "libtbpoint-cupti.so"
#define CUDA_INJECTION "CUDA_INJECTION64_PATH"
#define NVTX_INJECTION "NVTX_INJECTION64_PATH"

char *find_collector(tbp_diag *diag)
{
    const char *named = getenv("TBPOINT_COLLECTOR");
    TBP_AUTOFREE char *self = realpath("/proc/self/exe", NULL);
    TBP_AUTOFREE char *folder = self ? tbp_path_folder(self, diag) : NULL;
    TBP_AUTOFREE char *built = folder ? tbp_path_join(folder, LT_OBJDIR COLLECTOR, diag) : NULL;
    const char *path = named && *named                   ? named
                       : built && tbp_path_exists(built) ? built
                                                         : TBP_PKGLIBDIR "/" COLLECTOR;
    char *found = realpath(path, NULL);
    if (!found && (path == named || TBP_HAVE_CUDA))
        tbp_set_error(diag, "%s: the collector is missing: %s", path, strerror(errno));
    else if (!found)
        tbp_set_error(diag, "this tbpoint was built without CUDA, so it has no collector; install "
                            "the CUDA Toolkit with CUPTI and configure --with-cuda=FOLDER");
    return found;
}

bool set_variable(const char *name, const char *value, tbp_diag *diag)
{
    return (value ? setenv(name, value, 1) : unsetenv(name)) == 0 ||
           tbp_fail(diag, "cannot set %s: %s", name, strerror(errno));
}

bool inject_collector(const char *collector, const char *spool_folder, tbp_diag *diag)
{
    return set_variable(TBP_ENV_FOLDER, spool_folder, diag) &&
           set_variable(CUDA_INJECTION, collector, diag) &&
           set_variable(NVTX_INJECTION, collector, diag);
}

void withdraw_collector(void)
{
    unsetenv(CUDA_INJECTION);
    unsetenv(NVTX_INJECTION);
}
