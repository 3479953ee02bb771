/*
 * One library that stands in for both the driver and CUPTI, in tests only. It has two small GPUs,
 * which put work off for as long as they may. It follows NVIDIA's headers and manuals, so it can
 * show that the collector does too, but not how a real driver behaves. The environment steers it:
 *
 *     STANDIN_PTX     the PTX to run in place of any fatbin or cubin
 *     STANDIN_COUNTS  a file to which the interpreter appends its own counts
 *     STANDIN_FAULT   one of those that has_fault is asked about
 */
#ifndef TESTS_STANDIN_STANDIN_H
#define TESTS_STANDIN_STANDIN_H

#include "tests/standin/interpreter.h"

#include "collectors/cupti/api.h"

enum { DEVICES = 2, SMS = 2, REGISTERS_PER_SM = 65536, BLOCKS_PER_SM = 32 };

struct CUctx_st {
    CUdevice device;
    uint32_t number; /* 0 if it does not exist */
    CUstream default_stream;
};

struct CUstream_st {
    CUcontext context;
    uint32_t number;
    CUgraph capture;
    struct work *first, *last;
    CUstream next; /* of all */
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

/* streams.c. The stream takes the item, and frees it once it has run. */
typedef struct work {
    void (*run)(struct work *item);
    void *to;
    const void *from;
    size_t size;
    CUevent awaited;
    uint64_t recording; /* of that event; or a value */
    double queued_at;
    struct work *next;
} work;

CUstream stream_of(CUstream handle);
void enqueue(CUstream handle, work item);
void finish_all_work(void);
void finish_old_work(void);
void drop_work_of(CUcontext context);
bool is_any_stream_capturing(void);
/* For the benchmark: nothing runs, and a copy to the host gives made-up rows. */
bool is_instant(void);

/* profiler.c. `sums` has the interpreter's five counts. */
bool is_profiled(CUcontext context);
void add_range(CUcontext context, const char *kernel, uint64_t blocks, const uint64_t sums[5],
               uint64_t ns);

/* A driver call in progress, as CUPTI's subscriber sees it. */
typedef struct {
    CUpti_CallbackId id;
    CUpti_CallbackData data;
    uint64_t scratch;
    bool is_watched;
} api_call;

void enter_call(api_call *call, CUpti_CallbackId id, const void *parameters, const char *kernel);
CUresult leave_call(api_call *call, CUresult result);
void announce_context(CUpti_CallbackId id, CUcontext context);
void announce_node(CUpti_CallbackId id, CUgraphNode node, CUgraphNode original);
/* The copy that it gives is finished by setting its times. */
CUpti_ActivityKernel9 *record_kernel(CUpti_ActivityKernel9 record);
void finish_record(CUpti_ActivityKernel9 *record, uint64_t start, uint64_t end);
uint32_t cupti_device_number(CUdevice device);

struct CUgraphNode_st {
    uint64_t id;
};

#define ENTER(call, name, ...)                  \
    api_call call;                              \
    name##_params call##_given = {__VA_ARGS__}; \
    enter_call(&(call), CUPTI_DRIVER_TRACE_CBID_##name, &call##_given, NULL)

#endif
