/*
 * One library that stands in for both the driver and CUPTI, in tests only. It has two small GPUs,
 * and finishes each launch before it returns. It follows NVIDIA's headers and manuals, so it can
 * show that the collector does too, but not how a real driver behaves. The environment steers it:
 *
 *     STANDIN_PTX     the PTX to run in place of any fatbin or cubin
 *     STANDIN_COUNTS  a file to which the interpreter appends its own counts
 *     STANDIN_FAULT   stub, no-device, busy, drop, renumber, ignore-swap, refuse-twin,
 * hide-variables
 */
#ifndef TESTS_STANDIN_STANDIN_H
#define TESTS_STANDIN_STANDIN_H

#include "tests/standin/interpreter.h"

#include <cupti.h>

enum { DEVICES = 2, SMS = 2, REGISTERS_PER_SM = 65536, BLOCKS_PER_SM = 32 };

struct CUctx_st {
    CUdevice device;
    bool exists;
};

struct CUstream_st {
    CUcontext context;
    uint32_t number;
    CUgraph capture;
};

/* Functions and kernels both start with `is_kernel`, since a launch takes either. */
struct CUfunc_st {
    bool is_kernel;
    CUmodule module;
    const tbp_ptx_function *code;
    char *name;
    int dynamic_shared_max;
};

struct CUkern_st {
    bool is_kernel;
    CUlibrary library;
    const char *name;
};

struct CUmod_st {
    program loaded;
    CUcontext context; /* NULL once it is unloaded */
    struct CUfunc_st *functions;
};

struct CUlib_st {
    char *ptx;
    CUmodule modules[DEVICES];
};

bool has_fault(const char *name);
CUcontext current_context(void);
/* Zeroed, and never freed: stale handles stay readable, so that they can be refused. */
void *new_object(size_t size);
void unload_modules_of(CUcontext context);

/* A driver call in progress, as CUPTI's subscriber sees it. */
typedef struct {
    CUpti_CallbackId id;
    CUpti_CallbackData data;
    uint64_t scratch;
} api_call;

void enter_call(api_call *call, CUpti_CallbackId id, const void *parameters, const char *kernel);
CUresult leave_call(api_call *call, CUresult result);
void announce_context(CUpti_CallbackId id, CUcontext context);
void record_kernel(CUpti_ActivityKernel9 record);

#define ENTER(call, name, ...)                  \
    api_call call;                              \
    name##_params call##_given = {__VA_ARGS__}; \
    enter_call(&(call), CUPTI_DRIVER_TRACE_CBID_##name, &call##_given, NULL)

#endif
