#include "tests/gpu/session.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { IN_WORDS = 1 << 16, IMAGE_MAX = 1 << 22 };

/* What code compiled with --default-stream per-thread calls. */
extern __typeof__(cuLaunchKernel) cuLaunchKernel_ptsz;

const char *image_path, *by_hand_path, *loading;

void check(CUresult result, const char *call)
{
    if (result == CUDA_SUCCESS)
        return;
    fprintf(stderr, "workload: %s gave error %d\n", call, result);
    exit(1);
}

static bool loads(const char *way)
{
    return strcmp(loading, way) == 0;
}

void load(session *s)
{
    FILE *file = fopen(image_path, "rb");
    char *image = calloc(IMAGE_MAX + 1, 1);
    CHECK(file && image && fread(image, 1, IMAGE_MAX, file) ? 0 : CUDA_ERROR_FILE_NOT_FOUND);
    fclose(file);
    struct {
        int magic, version;
        const void *data, *unused;
    } wrapper = {0x466243B1, 1, image, NULL};
    if (loads("file"))
        CHECK(cuModuleLoad(&s->module, image_path));
    else if (loads("fatbin"))
        CHECK(cuModuleLoadFatBinary(&s->module, image));
    else if (loads("library")) /* as the CUDA 13 runtime does */
        CHECK(cuLibraryLoadData(&s->library, &wrapper, NULL, NULL, 0, NULL, NULL, 0));
    else if (loads("library-module"))
        CHECK(cuLibraryLoadFromFile(&s->library, image_path, NULL, NULL, 0, NULL, NULL, 0));
    else
        CHECK(cuModuleLoadData(&s->module, image));
    if (loads("library-module"))
        CHECK(cuLibraryGetModule(&s->module, s->library));
    free(image);
}

session open_session(int ordinal)
{
    session s = {0};
    CUdevice device;
    CHECK(cuDeviceGet(&device, ordinal));
    CHECK(cuDevicePrimaryCtxRetain(&s.context, device));
    CHECK(cuCtxPushCurrent(s.context));
    CHECK(cuStreamCreate(&s.stream, CU_STREAM_DEFAULT));
    load(&s);
    CHECK(cuModuleLoad(&s.by_hand, by_hand_path));
    unsigned input[IN_WORDS];
    for (unsigned i = 0; i < IN_WORDS; i++)
        input[i] = i * 2654435761u;
    CHECK(cuMemAlloc(&s.out, OUT_WORDS * sizeof *input));
    CHECK(cuMemAlloc(&s.in, sizeof input));
    CHECK(cuMemcpyHtoD(s.in, input, sizeof input));
    return s;
}

static CUfunction function_named(const session *s, const char *name, unsigned shared_bytes)
{
    CUmodule module = strcmp(name, "by_hand") == 0 ? s->by_hand : s->module;
    CUfunction function;
    CUkernel kernel = NULL;
    if (module) {
        CHECK(cuModuleGetFunction(&function, module, name));
    } else {
        CHECK(cuLibraryGetKernel(&kernel, s->library, name));
        CHECK(cuKernelGetFunction(&function, kernel));
    }
    if (shared_bytes)
        CHECK(cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                 (int)shared_bytes));
    return module ? function : (CUfunction)kernel;
}

static CUdeviceptr variable_named(const session *s, const char *name)
{
    CUdeviceptr address;
    CHECK(s->module ? cuModuleGetGlobal(&address, NULL, s->module, name)
                    : cuLibraryGetGlobal(&address, NULL, s->library, name));
    return address;
}

CUresult launch_with(session *s, const step *what, unsigned threads, unsigned argument)
{
    CUfunction f = function_named(s, what->kernel, what->shared_bytes);
    unsigned x = what->grid[0], y = what->grid[1], z = what->grid[2], shared = what->shared_bytes;
    void *arguments[] = {&s->out, &s->in, &argument};
    CUlaunchConfig config = {x, y, z, threads, 1, 1, shared, s->stream, NULL, 0};
    switch (what->call) {
    case EXTENDED:
        return cuLaunchKernelEx(&config, f, arguments, NULL);
    case COOPERATIVE:
        return cuLaunchCooperativeKernel(f, x, y, z, threads, 1, 1, shared, s->stream, arguments);
    case PER_THREAD:
        return cuLaunchKernel_ptsz(f, x, y, z, threads, 1, 1, shared, NULL, arguments, NULL);
    default:
        return cuLaunchKernel(f, x, y, z, threads, 1, 1, shared, s->stream, arguments, NULL);
    }
}

CUresult launch(session *s, const step *what, unsigned threads)
{
    return launch_with(s, what, threads, what->grid[0]);
}

void run_step(session *s, const step *what)
{
    unsigned settings[4] = {what->grid[0], 20, 300 * what->grid[0], 4000}, out[OUT_WORDS], hash;
    CHECK(cuMemsetD8(s->out, 0, sizeof out));
    CHECK(cuMemcpyHtoD(variable_named(s, "offsets"), settings, sizeof settings));
    CHECK(cuMemcpyHtoD(variable_named(s, "factors"), settings, sizeof settings));
    CHECK(cuCtxSynchronize());
    CHECK(launch(s, what, strcmp(what->kernel, "by_hand") == 0 ? 44 : THREADS));
    CHECK(cuCtxSynchronize());
    CHECK(cuMemcpyDtoH(out, s->out, sizeof out));
    CHECK(cuMemcpyDtoH(&hash, variable_named(s, "visits"), sizeof hash));
    for (int i = 0; i < OUT_WORDS; i++)
        hash = 31 * hash + out[i];
    printf("%s %08x\n", what->kernel, hash);
    fflush(stdout);
}
