/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The driver and CUPTI, loaded at run time. Linking CUPTI would bring a second copy into programs
 * that carry their own, as PyTorch does.
 */
#ifndef TBP_CUPTI_API_H
#define TBP_CUPTI_API_H

#include "core/base/diag.h"

#include <cupti.h>

/* From CUDA 12.6 on. */
#if __has_include(<cupti_range_profiler.h>)
#define TBP_HAVE_RANGE_PROFILER 1
#include <cupti_profiler_host.h>
#include <cupti_range_profiler.h>
#include <cupti_target.h>
#else
#define TBP_HAVE_RANGE_PROFILER 0
#endif

/* The start of the parameters of one of the profiler's calls. */
#define TBP_PARAMETERS(type, ...) \
    ((type##_Params){.structSize = type##_Params_STRUCT_SIZE, __VA_ARGS__})

/* cuda.h renames some of these, as cuMemAlloc to cuMemAlloc_v2; field and symbol both follow it. */
#define TBP_DRIVER_FUNCTIONS(X)                    \
    X(cuCtxGetCurrent)                             \
    X(cuCtxGetDevice)                              \
    X(cuCtxPopCurrent)                             \
    X(cuCtxPushCurrent)                            \
    X(cuCtxSynchronize)                            \
    X(cuDeviceGet)                                 \
    X(cuDeviceGetAttribute)                        \
    X(cuDeviceGetCount)                            \
    X(cuDeviceGetName)                             \
    X(cuDeviceGetUuid)                             \
    X(cuDriverGetVersion)                          \
    X(cuEventCreate)                               \
    X(cuEventQuery)                                \
    X(cuEventRecord)                               \
    X(cuEventSynchronize)                          \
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
    X(cuMemFreeHost)                               \
    X(cuMemHostAlloc)                              \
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
    X(cuStreamWaitEvent)                           \
    X(cuThreadExchangeStreamCaptureMode)

#define TBP_CUPTI_FUNCTIONS(X)           \
    X(cuptiActivityDisable)              \
    X(cuptiActivityEnable)               \
    X(cuptiActivityFlushAll)             \
    X(cuptiActivityGetNextRecord)        \
    X(cuptiActivityGetNumDroppedRecords) \
    X(cuptiActivityRegisterCallbacks)    \
    X(cuptiEnableCallback)               \
    X(cuptiGetDeviceId)                  \
    X(cuptiGetGraphNodeId)               \
    X(cuptiGetResultString)              \
    X(cuptiGetVersion)                   \
    X(cuptiSubscribe)

#if TBP_HAVE_RANGE_PROFILER
#define TBP_PROFILER_FUNCTIONS(X)                   \
    X(cuptiDeviceGetChipName)                       \
    X(cuptiProfilerDeviceSupported)                 \
    X(cuptiProfilerGetCounterAvailability)          \
    X(cuptiProfilerHostConfigAddMetrics)            \
    X(cuptiProfilerHostDeinitialize)                \
    X(cuptiProfilerHostEvaluateToGpuValues)         \
    X(cuptiProfilerHostGetConfigImage)              \
    X(cuptiProfilerHostGetConfigImageSize)          \
    X(cuptiProfilerHostGetNumOfPasses)              \
    X(cuptiProfilerHostInitialize)                  \
    X(cuptiProfilerInitialize)                      \
    X(cuptiRangeProfilerCounterDataImageInitialize) \
    X(cuptiRangeProfilerDecodeData)                 \
    X(cuptiRangeProfilerDisable)                    \
    X(cuptiRangeProfilerEnable)                     \
    X(cuptiRangeProfilerGetCounterDataInfo)         \
    X(cuptiRangeProfilerGetCounterDataSize)         \
    X(cuptiRangeProfilerSetConfig)                  \
    X(cuptiRangeProfilerStart)                      \
    X(cuptiRangeProfilerStop)
#else
#define TBP_PROFILER_FUNCTIONS(X)
#endif

#define TBP_API_FIELD(name) __typeof__(name) *(name);

typedef struct {
    TBP_DRIVER_FUNCTIONS(TBP_API_FIELD)
    TBP_CUPTI_FUNCTIONS(TBP_API_FIELD)
    TBP_PROFILER_FUNCTIONS(TBP_API_FIELD)
    void *cupti;
} tbp_api;

bool tbp_api_load(tbp_api *api, tbp_diag *diag);
/* Adds the Range Profiler's, from the library `cupti`. */
bool tbp_api_load_profiler(tbp_api *api, tbp_diag *diag);

/* Both fail with "DOING: THE ERROR'S NAME" unless the result is success. */
bool tbp_driver_ok(const tbp_api *api, CUresult result, const char *doing, tbp_diag *diag);
bool tbp_cupti_ok(const tbp_api *api, CUptiResult result, const char *doing, tbp_diag *diag);

#endif
