/*
 * Runs kernels.cu and by_hand.ptx through the driver API, real or stand-in, and prints a checksum
 * of each result.
 *
 *     workload IMAGE BY_HAND.ptx [SCENARIO [WAY_OF_LOADING]]
 */
#include <cuda.h>

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define CHECK(call) check(call, #call)
#define COUNT_OF(array) (sizeof(array) / sizeof(array)[0])

enum { THREADS = 64, OUT_WORDS = 1 << 12, IN_WORDS = 1 << 16, IMAGE_MAX = 1 << 22 };

/* What code compiled with --default-stream per-thread calls. */
extern __typeof__(cuLaunchKernel) cuLaunchKernel_ptsz;

typedef enum { PLAIN, EXTENDED, COOPERATIVE, PER_THREAD } launch_call;

typedef struct {
    const char *kernel;
    unsigned grid[3];
    launch_call call;
    unsigned shared_bytes;
} step;

static const step steps[] = {
    {"strided", {1, 1, 1}, PLAIN, 0},        {"strided", {2, 3, 2}, EXTENDED, 0},
    {"strided", {32, 1, 1}, PER_THREAD, 0},  {"divergent", {32, 1, 1}, PLAIN, 0},
    {"irregular", {7, 1, 1}, EXTENDED, 0},   {"triangle", {2, 1, 1}, PLAIN, 0},
    {"calls", {2, 1, 1}, PLAIN, 0},          {"local_array", {3, 1, 1}, PLAIN, 0},
    {"atomics", {60, 1, 1}, COOPERATIVE, 0}, {"vectors", {2, 1, 1}, PLAIN, 0},
    {"reverse", {2, 1, 1}, PLAIN, 60 << 10}, {"variables", {2, 1, 1}, PLAIN, 0},
    {"variables", {3, 1, 1}, PLAIN, 0},      {"predicated", {9, 1, 1}, PLAIN, 0},
    {"cub_sum", {3, 1, 1}, PLAIN, 0},        {"by_hand", {2, 3, 2}, PLAIN, 0},
};

typedef struct {
    CUcontext context;
    CUstream stream;
    CUmodule module, by_hand;
    CUlibrary library;
    CUdeviceptr out, in;
} session;

static const char *image_path, *by_hand_path, *loading;

static void check(CUresult result, const char *call)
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

static void load(session *s)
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

static session open_session(int ordinal)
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

static CUresult launch(session *s, const step *what, unsigned threads)
{
    CUfunction f = function_named(s, what->kernel, what->shared_bytes);
    unsigned x = what->grid[0], y = what->grid[1], z = what->grid[2], shared = what->shared_bytes;
    void *arguments[] = {&s->out, &s->in, &x};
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

static void run_step(session *s, const step *what)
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

static void run_all(session *s)
{
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        run_step(s, &steps[i]);
}

static void run_three(session *s)
{
    for (size_t i = 4; i < 7; i++)
        run_step(s, &steps[i]);
}

static void *work_on_device(void *ordinal)
{
    session s = open_session(*(int *)ordinal);
    run_three(&s);
    run_three(&s);
    return NULL;
}

/* Four streams, on up to two GPUs. */
static void run_threads(session *s)
{
    pthread_t threads[4];
    int ordinals[COUNT_OF(threads)], devices;
    (void)s;
    CHECK(cuDeviceGetCount(&devices));
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        ordinals[i] = devices > 1 ? (int)i % 2 : 0;
        CHECK(pthread_create(&threads[i], NULL, work_on_device, &ordinals[i]) ? CUDA_ERROR_UNKNOWN
                                                                              : 0);
    }
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        pthread_join(threads[i], NULL);
}

static void run_around_fork(session *s)
{
    run_three(s);
    if (fork() == 0)
        exit(0);
    wait(NULL);
    run_three(s);
}

/* One launch, a graph of two that is launched twice, and one more. */
static void run_graph(session *s)
{
    CUgraph graph;
    CUgraphExec ready;
    run_step(s, &steps[0]);
    CHECK(cuStreamBeginCapture(s->stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    CHECK(launch(s, &steps[5], THREADS));
    CHECK(launch(s, &steps[6], THREADS));
    CHECK(cuStreamEndCapture(s->stream, &graph));
    CHECK(cuGraphInstantiate(&ready, graph, 0));
    CHECK(cuGraphLaunch(ready, s->stream));
    CHECK(cuGraphLaunch(ready, s->stream));
    run_step(s, &steps[4]);
}

/* A twin must outlive neither its module, whose variables it uses, nor its context. */
static void run_with_reloads(session *s)
{
    run_step(s, &steps[11]);
    CHECK(s->library ? cuLibraryUnload(s->library) : cuModuleUnload(s->module));
    load(s);
    run_step(s, &steps[11]);
    CHECK(cuCtxPopCurrent(&s->context));
    CHECK(cuDevicePrimaryCtxReset(0));
    *s = open_session(0);
    run_step(s, &steps[11]);
}

static void run_refused_launch(session *s)
{
    printf("refused with %d\n", launch(s, &steps[0], 4096));
    run_step(s, &steps[0]);
}

static void run_then_quit(session *s)
{
    run_three(s);
    _exit(3);
}

static void run_then_die(session *s)
{
    run_three(s);
    raise(SIGKILL);
}

static void exit_at_once(int number)
{
    (void)number;
    exit(0); /* NOLINT(bugprone-signal-handler,cert-msc54-cpp,cert-sig30-c): many programs do */
}

/* The size limit makes the signal arrive just as the collector writes the fourth launch. */
static void run_then_exit_in_handler(session *s)
{
    run_three(s);
    signal(SIGXFSZ, exit_at_once);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){0});
    CHECK(launch(s, &steps[0], THREADS));
}

static void run_then_wait(session *s)
{
    run_three(s);
    puts("waiting");
    fflush(stdout);
    sleep(60);
}

static void run_nothing(session *s)
{
    (void)s;
}

/* For a real GPU: prints the seconds that 200 launches of 65,536 blocks take, once warm. */
static void run_heavy(session *s)
{
    static const step heavy = {"irregular", {1 << 16, 1, 1}, PLAIN, 0};
    size_t size = (heavy.grid[0] + 8) * sizeof(unsigned) * THREADS;
    struct timespec start, end;
    CHECK(cuMemAlloc(&s->out, size));
    CHECK(cuMemAlloc(&s->in, size));
    CHECK(launch(s, &heavy, THREADS));
    CHECK(cuCtxSynchronize());
    clock_gettime(CLOCK_MONOTONIC, &start);
    for (int i = 0; i < 200; i++)
        CHECK(launch(s, &heavy, THREADS));
    CHECK(cuCtxSynchronize());
    clock_gettime(CLOCK_MONOTONIC, &end);
    printf("%f\n",
           (double)(end.tv_sec - start.tv_sec) + 1e-9 * (double)(end.tv_nsec - start.tv_nsec));
}

static const struct {
    const char *name;
    void (*run)(session *s);
} scenarios[] = {
    {"all", run_all},
    {"three", run_three},
    {"threads", run_threads},
    {"fork", run_around_fork},
    {"graph", run_graph},
    {"reload", run_with_reloads},
    {"refused", run_refused_launch},
    {"quit", run_then_quit},
    {"die", run_then_die},
    {"handler", run_then_exit_in_handler},
    {"wait", run_then_wait},
    {"nothing", run_nothing},
    {"heavy", run_heavy},
};

int main(int argc, char **argv)
{
    for (size_t i = 0; argc > 2 && i < COUNT_OF(scenarios); i++) {
        if (strcmp(argc > 3 ? argv[3] : "all", scenarios[i].name) != 0)
            continue;
        image_path = argv[1];
        by_hand_path = argv[2];
        loading = argc > 4 ? argv[4] : "memory";
        CHECK(cuInit(0));
        session s = open_session(0);
        scenarios[i].run(&s);
        return 0;
    }
    fputs("usage: workload IMAGE BY_HAND.ptx [SCENARIO [WAY_OF_LOADING]]\n", stderr);
    return 2;
}
