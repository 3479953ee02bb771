/* SPDX-License-Identifier: BSD-2-Clause */
#include "collectors/cupti/twin.h"

#include "collectors/cupti/probes.h"

/* Newer than some headers. A driver that does not know it refuses to read it. */
enum { SHARED_MEMORY_MODE = 17 };

static bool load(const tbp_api *api, tbp_twin *twin, tbp_rewrite *rewrite, tbp_diag *diag)
{
    int cuda_version;
    if (api->cuDriverGetVersion(&cuda_version) == CUDA_SUCCESS)
        tbp_rewrite_suit_driver(rewrite, cuda_version);
    char log[512] = "";
    CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the driver takes numbers in place of pointers. */
    void *values[] = {log, (void *)(sizeof log - 1)};
    CUresult result = api->cuModuleLoadDataEx(&twin->module, rewrite->ptx, TBP_COUNT_OF(options),
                                              options, values);
    if (!tbp_driver_ok(api, result, "the driver refused its twin", diag)) {
        twin->module = NULL;
        log[strcspn(log, "\n")] = '\0';
        return *log && tbp_fail(diag, "%s (%s)", diag->error, log);
    }
    return tbp_driver_ok(api, api->cuModuleGetFunction(&twin->function, twin->module, twin->kernel),
                         "finding its twin", diag) &&
           tbp_driver_ok(api,
                         api->cuModuleGetGlobal(&twin->table, NULL, twin->module, TBP_TWIN_TABLE),
                         "finding its twin's table", diag);
}

static bool locate(const tbp_api *api, const tbp_function_source *origin,
                   const tbp_shared_variable *variable, CUdeviceptr *address, tbp_diag *diag)
{
    size_t size = 0;
    CUresult result;
    if (!origin->library)
        result = api->cuModuleGetGlobal(address, &size, origin->module, variable->name);
    else if (variable->managed)
        result = api->cuLibraryGetManaged(address, &size, origin->library, variable->name);
    else
        result = api->cuLibraryGetGlobal(address, &size, origin->library, variable->name);
    return (result == CUDA_SUCCESS && size >= variable->size) ||
           tbp_fail(diag, "the driver does not find its variable %s", variable->name);
}

static bool tie_variables(const tbp_api *api, tbp_twin *twin, const tbp_function_source *origin,
                          const tbp_rewrite *rewrite, tbp_diag *diag)
{
    CUdeviceptr address = 0;
    if (!TBP_PUSH(&twin->addresses, address, diag)) /* the place of the rows */
        return false;
    for (size_t i = 0; i < rewrite->globals.count; i++)
        if (!locate(api, origin, &rewrite->globals.items[i], &address, diag) ||
            !TBP_PUSH(&twin->addresses, address, diag))
            return false;
    for (size_t i = 0; i < rewrite->constants.count; i++) {
        const tbp_shared_variable *constant = &rewrite->constants.items[i];
        tbp_constant_copy copy = {.size = constant->size};
        if (!locate(api, origin, constant, &copy.from, diag) ||
            !locate(api, &(tbp_function_source){.module = twin->module}, constant, &copy.to,
                    diag) ||
            !TBP_PUSH(&twin->constants, copy, diag))
            return false;
    }
    return true;
}

tbp_twin *tbp_twin_build(const tbp_api *api, tbp_loaded *loaded, const tbp_function_source *origin,
                         const tbp_twin_order *order, tbp_diag *diag)
{
    tbp_twin *twin = tbp_alloc(1, sizeof *twin, diag);
    if (!twin)
        return NULL;
    *twin = (tbp_twin){.serial = origin->serial,
                       .kernel = tbp_format(diag, "%s", order->kernel),
                       .max_registers = order->max_registers};
    tbp_rewrite rewrite = {0};
    bool built =
        twin->kernel && tbp_loaded_rewrite(loaded, origin->serial, order, &rewrite, diag) &&
        load(api, twin, &rewrite, diag) && tie_variables(api, twin, origin, &rewrite, diag);
    twin->memory_incomplete = rewrite.memory_incomplete;
    tbp_rewrite_free(&rewrite);
    if (!built)
        twin->problem = strdup(diag->error);
    if (built || (twin->kernel && twin->problem))
        return twin;
    tbp_twin_free(twin);
    return NULL;
}

void tbp_twin_free(tbp_twin *twin)
{
    free(twin->kernel);
    free(twin->problem);
    free(twin->addresses.items);
    free(twin->constants.items);
    tbp_habits_free(&twin->habits);
    free(twin);
}

bool tbp_twin_mirror(const tbp_api *api, const tbp_twin *twin, CUfunction original, tbp_diag *diag)
{
    static const CUfunction_attribute settable[] = {
        (CUfunction_attribute)SHARED_MEMORY_MODE, /* first, as it limits the next */
        CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
        CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT,
        CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED,
        CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH,
        CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT,
        CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH,
        CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE,
    };
    for (size_t i = 0; i < TBP_COUNT_OF(settable); i++) {
        int wanted, has;
        /* One that is fixed in the PTX, or that this GPU lacks, may not be set even to itself. */
        if (api->cuFuncGetAttribute(&wanted, settable[i], original) ||
            (!api->cuFuncGetAttribute(&has, settable[i], twin->function) && has == wanted))
            continue;
        if (!tbp_driver_ok(api, api->cuFuncSetAttribute(twin->function, settable[i], wanted),
                           "giving its twin the same attributes", diag))
            return false;
    }
    return true;
}

bool tbp_twin_arm(const tbp_api *api, tbp_twin *twin, CUdeviceptr rows, size_t size, void *staging,
                  CUstream stream, tbp_diag *diag)
{
    twin->addresses.items[0] = rows;
    memcpy(staging, twin->addresses.items, tbp_twin_table_size(twin));
    CUresult result =
        api->cuMemcpyHtoDAsync(twin->table, staging, tbp_twin_table_size(twin), stream);
    for (size_t i = 0; !result && i < twin->constants.count; i++) {
        const tbp_constant_copy *copy = &twin->constants.items[i];
        result = api->cuMemcpyDtoDAsync(copy->to, copy->from, copy->size, stream);
    }
    if (!result)
        result = api->cuMemsetD8Async(rows, 0, size, stream);
    return tbp_driver_ok(api, result, "preparing its twin", diag);
}
