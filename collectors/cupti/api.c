/* SPDX-License-Identifier: BSD-2-Clause */
#include "collectors/cupti/api.h"

#include "core/base/memory.h"

#include <dlfcn.h>
#include <stdio.h>

#define QUOTED(name) #name
#define SYMBOL(name) {QUOTED(name), offsetof(tbp_api, name)},

typedef struct {
    const char *name;
    size_t offset;
} symbol;

static const symbol driver_symbols[] = {TBP_DRIVER_FUNCTIONS(SYMBOL)};
static const symbol cupti_symbols[] = {TBP_CUPTI_FUNCTIONS(SYMBOL)};

/* Returns the first name that the library lacks. */
static const char *bind_all(tbp_api *api, void *library, const symbol *symbols, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        void *address = dlsym(library, symbols[i].name);
        if (!address)
            return symbols[i].name;
        memcpy((char *)api + symbols[i].offset, &address, sizeof address);
    }
    return NULL;
}

/* The program's own copy, then one on the library path,
 * then that of the toolkit we were built on. */
static void *open_cupti(tbp_diag *diag)
{
    enum { MAJOR = CUDA_VERSION / 1000, OLDEST = 12 };
    char name[32], path[sizeof TBP_CUPTI_FOLDER + sizeof name];
    void *library = NULL;
    for (int major = MAJOR + 1; !library && major >= OLDEST; major--) {
        snprintf(name, sizeof name, "libcupti.so.%d", major);
        library = dlopen(name, RTLD_NOW | RTLD_NOLOAD);
    }
    snprintf(name, sizeof name, "libcupti.so.%d", MAJOR);
    snprintf(path, sizeof path, "%s/%s", TBP_CUPTI_FOLDER, name);
    if (!library && !(library = dlopen(name, RTLD_NOW)) && !(library = dlopen(path, RTLD_NOW)))
        tbp_set_error(diag, "%s; add the folder that holds %s to LD_LIBRARY_PATH", dlerror(), name);
    return library;
}

bool tbp_api_load(tbp_api *api, tbp_diag *diag)
{
    void *driver = dlopen("libcuda.so.1", RTLD_NOW);
    if (!driver)
        return tbp_fail(diag, "%s", dlerror());
    const char *missing = bind_all(api, driver, driver_symbols, TBP_COUNT_OF(driver_symbols));
    if (missing)
        return tbp_fail(diag, "the driver lacks %s; it must support CUDA 12.5 or later", missing);
    api->cupti = open_cupti(diag);
    if (!api->cupti)
        return false;
    missing = bind_all(api, api->cupti, cupti_symbols, TBP_COUNT_OF(cupti_symbols));
    return !missing || tbp_fail(diag, "CUPTI lacks %s; use that of CUDA 12.5 or later", missing);
}

bool tbp_api_load_profiler(tbp_api *api, tbp_diag *diag)
{
    static const symbol symbols[] = {TBP_PROFILER_FUNCTIONS(SYMBOL){0}};
    if (!TBP_HAVE_RANGE_PROFILER)
        return tbp_fail(diag, "tbpoint was built with a CUPTI that has no Range Profiler; rebuild "
                              "it with CUDA 12.6 or later");

    const char *missing = bind_all(api, api->cupti, symbols, TBP_COUNT_OF(symbols) - 1);
    return !missing || tbp_fail(diag, "CUPTI lacks %s; use that of CUDA 12.6 or later", missing);
}

bool tbp_driver_ok(const tbp_api *api, CUresult result, const char *doing, tbp_diag *diag)
{
    const char *name = NULL;
    if (result == CUDA_SUCCESS)
        return true;
    api->cuGetErrorName(result, &name);
    return tbp_fail(diag, "%s: %s", doing, name ? name : "unknown error");
}

static const struct {
    CUptiResult result;
    const char *advice;
} known_errors[] = {
    {CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED,
     "another tool is using CUPTI; run without Nsight or torch.profiler"},
    {CUPTI_ERROR_INSUFFICIENT_PRIVILEGES,
     "the driver keeps counters for administrators; run as root, give a container CAP_SYS_ADMIN, "
     "or "
     "have the module nvidia loaded with NVreg_RestrictProfilingToAdminUsers=0"},
    {CUPTI_ERROR_VIRTUALIZED_DEVICE_INSUFFICIENT_PRIVILEGES,
     "the hypervisor withholds counters; have profiling enabled for this virtual GPU"},
    {CUPTI_ERROR_HARDWARE_BUSY,
     "another client holds the counters; pause DCGM, and end any other profiler on this GPU"},
};

bool tbp_cupti_ok(const tbp_api *api, CUptiResult result, const char *doing, tbp_diag *diag)
{
    const char *name = NULL;
    if (result == CUPTI_SUCCESS)
        return true;
    for (size_t i = 0; i < TBP_COUNT_OF(known_errors); i++)
        if (result == known_errors[i].result)
            return tbp_fail(diag, "%s", known_errors[i].advice);
    api->cuptiGetResultString(result, &name);
    return tbp_fail(diag, "%s: %s; check that this CUPTI supports the driver and the GPU", doing,
                    name ? name : "unknown error");
}
