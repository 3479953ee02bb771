/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The driver and CUPTI, loaded at run time. Linking CUPTI would bring a second copy into programs
 * that carry their own, as PyTorch does.
 */
#ifndef TBP_CUPTI_API_H
#define TBP_CUPTI_API_H

#include "core/base/diag.h"

#include <cupti.h>

/* cuda.h renames some of these, as cuMemAlloc to cuMemAlloc_v2; field and symbol both follow it. */
#define TBP_DRIVER_FUNCTIONS(X)                    \
    X(cuCtxGetCurrent)                             \
    X(cuCtxGetDevice)                              \
    X(cuCtxPopCurrent)                             \
    X(cuCtxPushCurrent)                            \
    X(cuDeviceGet)                                 \
    X(cuDeviceGetAttribute)                        \
    X(cuDeviceGetCount)                            \
    X(cuDeviceGetName)                             \
    X(cuDriverGetVersion)                          \
    X(cuFuncGetAttribute)                          \
    X(cuFuncGetModule)                             \
    X(cuFuncGetName)                               \
    X(cuFuncSetAttribute)                          \
    X(cuGetErrorName)                              \
    X(cuKernelGetFunction)                         \
    X(cuKernelGetLibrary)                          \
    X(cuLibraryGetGlobal)                          \
    X(cuLibraryGetManaged)                         \
    X(cuLibraryGetModule)                          \
    X(cuMemAlloc)                                  \
    X(cuMemFree)                                   \
    X(cuMemcpyDtoDAsync)                           \
    X(cuMemcpyDtoHAsync)                           \
    X(cuMemcpyHtoDAsync)                           \
    X(cuMemsetD8Async)                             \
    X(cuModuleGetFunction)                         \
    X(cuModuleGetGlobal)                           \
    X(cuModuleLoadDataEx)                          \
    X(cuModuleUnload)                              \
    X(cuOccupancyMaxActiveBlocksPerMultiprocessor) \
    X(cuStreamGetCtx)                              \
    X(cuStreamIsCapturing)                         \
    X(cuStreamSynchronize)                         \
    X(cuThreadExchangeStreamCaptureMode)

#define TBP_CUPTI_FUNCTIONS(X)           \
    X(cuptiActivityEnable)               \
    X(cuptiActivityFlushAll)             \
    X(cuptiActivityGetNextRecord)        \
    X(cuptiActivityGetNumDroppedRecords) \
    X(cuptiActivityRegisterCallbacks)    \
    X(cuptiEnableCallback)               \
    X(cuptiGetResultString)              \
    X(cuptiGetVersion)                   \
    X(cuptiSubscribe)

#define TBP_API_FIELD(name) __typeof__(name) *(name);

typedef struct {
    TBP_DRIVER_FUNCTIONS(TBP_API_FIELD)
    TBP_CUPTI_FUNCTIONS(TBP_API_FIELD)
} tbp_api;

bool tbp_api_load(tbp_api *api, tbp_diag *diag);

/* Both fail with "DOING: THE ERROR'S NAME" unless the result is success. */
bool tbp_driver_ok(const tbp_api *api, CUresult result, const char *doing, tbp_diag *diag);
bool tbp_cupti_ok(const tbp_api *api, CUptiResult result, const char *doing, tbp_diag *diag);

#endif
