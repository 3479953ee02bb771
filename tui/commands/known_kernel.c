#include "tui/commands/known_kernel.h"

#include "core/base/memory.h"

#include <dlfcn.h>
#include <string.h>

static const char ptx[] =
    ".version 7.0\n"
    ".target sm_70\n"
    ".address_size 64\n"
    ".visible .entry add(.param .u64 to, .param .u64 from, .param .u32 amount)\n"
    "{\n"
    "    .reg .b64 out, in, offset;\n"
    "    .reg .b32 block, size, thread, value, more;\n"
    "    ld.param.u64 out, [to];\n"
    "    ld.param.u64 in, [from];\n"
    "    ld.param.u32 more, [amount];\n"
    "    mov.u32 block, %ctaid.x;\n"
    "    mov.u32 size, %ntid.x;\n"
    "    mov.u32 thread, %tid.x;\n"
    "    mad.lo.u32 thread, block, size, thread;\n"
    "    mul.wide.u32 offset, thread, 4;\n"
    "    add.u64 in, in, offset;\n"
    "    add.u64 out, out, offset;\n"
    "    ld.global.u32 value, [in];\n"
    "    add.u32 value, value, more;\n"
    "    add.u32 value, value, thread;\n"
    "    st.global.u32 [out], value;\n"
    "    ret;\n"
    "}\n";

/* tbpoint builds without cuda.h, so the few calls are declared here. A handle is a pointer. */
#define CALLS(X)                                                                          \
    X(cuInit, unsigned)                                                                   \
    X(cuDeviceGet, int *, int)                                                            \
    X(cuDevicePrimaryCtxRetain, void **, int)                                             \
    X(cuCtxPushCurrent_v2, void *)                                                        \
    X(cuCtxSynchronize, void)                                                             \
    X(cuModuleLoadData, void **, const void *)                                            \
    X(cuModuleGetFunction, void **, void *, const char *)                                 \
    X(cuMemAlloc_v2, uint64_t *, size_t)                                                  \
    X(cuMemsetD8_v2, uint64_t, unsigned char, size_t)                                     \
    X(cuMemcpyDtoH_v2, void *, uint64_t, size_t)                                          \
    X(cuStreamCreate, void **, unsigned)                                                  \
    X(cuLaunchKernel, void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, \
      unsigned, void *, void **, void **)                                                 \
    X(cuStreamBeginCapture_v2, void *, int)                                               \
    X(cuStreamEndCapture, void *, void **)                                                \
    X(cuGraphInstantiateWithFlags, void **, void *, unsigned long long)                   \
    X(cuGraphLaunch, void *, void *)

#define FIELD(name, ...) int (*(name))(__VA_ARGS__);
#define NAME(name, ...) #name,

typedef struct {
    CALLS(FIELD)
} driver;

#define TRY(name, ...) succeeds(cuda->name(__VA_ARGS__), #name, diag)

enum { MOST_WORDS = 12 * KNOWN_THREADS };

typedef struct {
    void *function, *stream;
    uint64_t words;
} program;

static bool succeeds(int result, const char *call, tbp_diag *diag)
{
    return !result || tbp_fail(diag, "%s gave CUDA's error %d", call, result);
}

static bool load_driver(driver *cuda, tbp_diag *diag)
{
    static const char *const names[] = {CALLS(NAME)};
    void *library = dlopen("libcuda.so.1", RTLD_NOW), *addresses[TBP_COUNT_OF(names)];
    for (size_t i = 0; i < TBP_COUNT_OF(names); i++)
        if (!library || !(addresses[i] = dlsym(library, names[i])))
            return tbp_fail(diag, "%s", dlerror());
    memcpy(cuda, addresses, sizeof *cuda);
    return true;
}

static bool set_up(const driver *cuda, program *own, tbp_diag *diag)
{
    int device;
    void *context, *module;
    return TRY(cuInit, 0) && TRY(cuDeviceGet, &device, 0) &&
           TRY(cuDevicePrimaryCtxRetain, &context, device) && TRY(cuCtxPushCurrent_v2, context) &&
           TRY(cuModuleLoadData, &module, ptx) &&
           TRY(cuModuleGetFunction, &own->function, module, "add") &&
           TRY(cuStreamCreate, &own->stream, 0) &&
           TRY(cuMemAlloc_v2, &own->words, MOST_WORDS * sizeof(uint32_t)) &&
           TRY(cuMemsetD8_v2, own->words, 0, MOST_WORDS * sizeof(uint32_t)) &&
           TRY(cuCtxSynchronize, );
}

static bool launch(const driver *cuda, program *own, unsigned blocks, tbp_diag *diag)
{
    void *arguments[] = {&own->words, &own->words, &blocks};
    return TRY(cuLaunchKernel, own->function, blocks, 1, 1, KNOWN_THREADS, 1, 1, 0, own->stream,
               arguments, NULL);
}

static bool check_results(const uint32_t *words, tbp_diag *diag)
{
    for (uint32_t thread = 0; thread < MOST_WORDS; thread++) {
        uint32_t sum = 0;
        for (int i = 0; i < KNOWN_LAUNCHES; i++)
            sum += thread < known_grids[i] * KNOWN_THREADS ? known_grids[i] + thread : 0;
        if (words[thread] != sum)
            return tbp_fail(diag, "the kernel's results are wrong");
    }
    return true;
}

bool run_known_kernel(tbp_diag *diag)
{
    driver loaded, *cuda = &loaded;
    program own;
    void *graph, *instance;
    uint32_t words[MOST_WORDS];
    return load_driver(cuda, diag) && set_up(cuda, &own, diag) &&
           launch(cuda, &own, known_grids[0], diag) && launch(cuda, &own, known_grids[1], diag) &&
           TRY(cuStreamBeginCapture_v2, own.stream, 0) &&
           launch(cuda, &own, known_grids[2], diag) &&
           TRY(cuStreamEndCapture, own.stream, &graph) &&
           TRY(cuGraphInstantiateWithFlags, &instance, graph, 0) &&
           TRY(cuGraphLaunch, instance, own.stream) && TRY(cuCtxSynchronize, ) &&
           TRY(cuMemcpyDtoH_v2, words, own.words, sizeof words) && check_results(words, diag);
}
