/*
 * Runs kernels.cu and by_hand.ptx through the driver API, real or stand-in, and prints a checksum
 * of each result.
 *
 *     workload IMAGE BY_HAND.ptx [SCENARIO [WAY_OF_LOADING]]
 */
#include "tests/gpu/session.h"

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#endif

#define COUNT_OF(array) (sizeof(array) / sizeof(array)[0])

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

static const step communication = {"nccl_like", {2, 1, 1}, PLAIN, 0};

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

/* `first` and `second` are captured in turn, so many times. */
static CUgraphExec capture(session *s, const step *first, const step *second, int pairs)
{
    CUgraph graph;
    CUgraphExec ready;
    CHECK(cuStreamBeginCapture(s->stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    for (int i = 0; i < pairs; i++) {
        CHECK(launch(s, first, THREADS));
        CHECK(launch(s, second, THREADS));
    }
    CHECK(cuStreamEndCapture(s->stream, &graph));
    CHECK(cuGraphInstantiate(&ready, graph, 0));
    return ready;
}

/* One launch, a graph of two that is launched twice, and one more. */
static void run_graph(session *s)
{
    run_step(s, &steps[0]);
    CUgraphExec ready = capture(s, &steps[5], &steps[6], 1);
    CHECK(cuGraphLaunch(ready, s->stream));
    CHECK(cuGraphLaunch(ready, s->stream));
    run_step(s, &steps[4]);
}

static void run_large_graph(session *s)
{
    run_step(s, &steps[0]);
    CHECK(cuGraphLaunch(capture(s, &steps[0], &steps[9], 400), s->stream));
    run_step(s, &steps[4]);
}

/* Between others: a kernel with NCCL in its name, a graph with one, and a graph without. */
static void run_communication(session *s)
{
    run_step(s, &steps[0]);
    run_step(s, &communication);
    CHECK(cuGraphLaunch(capture(s, &steps[5], &communication, 1), s->stream));
    CHECK(cuGraphLaunch(capture(s, &steps[5], &steps[6], 1), s->stream));
    run_step(s, &steps[4]);
}

/* One kernel at several sizes in two streams. The program exits without waiting for any. */
static void run_unawaited(session *s)
{
    CUstream streams[2] = {s->stream};
    CHECK(cuStreamCreate(&streams[1], CU_STREAM_NON_BLOCKING));
    for (unsigned i = 0; i < 6; i++) {
        s->stream = streams[i % 2];
        CHECK(launch(s, &(step){"irregular", {3 + i, 1, 1}, PLAIN, 0}, THREADS));
    }
}

static void run_unawaited_then_reset(session *s)
{
    run_unawaited(s);
    CHECK(cuDevicePrimaryCtxReset(0));
}

/* More launches than the collector has room for, each unlike those near it, and no wait between. */
static void run_burst(session *s)
{
    for (unsigned i = 0; i < 1500; i++)
        CHECK(launch(s, &(step){"predicated", {1 + i % 19, 1, 1}, PLAIN, 0}, THREADS));
    CHECK(cuCtxSynchronize());
}

/* 1,200 launches alike, and then 40 in which more lanes store. */
static void run_habit(session *s)
{
    for (unsigned i = 0; i < 1240; i++) {
        CHECK(
            launch_with(s, &(step){"predicated", {1, 1, 1}, PLAIN, 0}, THREADS, i < 1200 ? 1 : 32));
        CHECK(cuCtxSynchronize());
    }
}

static void run_unplayed_graph(session *s)
{
    run_step(s, &steps[0]);
    capture(s, &steps[5], &steps[6], 1);
    run_step(s, &steps[4]);
}

static void run_around_release(session *s)
{
    for (int i = 0; i < 3; i++) {
        run_step(s, &steps[0]);
        CHECK(cuDevicePrimaryCtxRetain(&s->context, 0));
        CHECK(cuDevicePrimaryCtxRelease(0));
    }
}

static session *late_session;

static void launch_late(void)
{
    if (late_session)
        run_step(late_session, &steps[0]);
}

static void run_until_exit(session *s)
{
    static session kept;
    run_three(s);
    kept = *s;
    late_session = &kept;
}

/* Its function's library is known only from this listing. */
static void run_enumerated(session *s)
{
    CUkernel kernel;
    CUfunction function;
    unsigned stride = 1;
    CHECK(cuLibraryEnumerateKernels(&kernel, 1, s->library));
    CHECK(cuKernelGetFunction(&function, kernel));
    CHECK(cuLaunchKernel(function, 1, 1, 1, THREADS, 1, 1, 0, NULL,
                         (void *[]){&s->out, &s->in, &stride}, NULL));
}

#ifdef NVTX_VERSION
static void *run_as_named_thread(void *own)
{
    static int started;
    session *s = own;
    prctl(PR_SET_NAME, started++ ? "loader" : "pt_autograd_0");
    CHECK(cuCtxPushCurrent(s->context));
    nvtxRangePushA("own");
    run_step(s, &steps[0]);
    nvtxRangePop();
    return NULL;
}

static void run_in_ranges(session *s)
{
    nvtxDomainHandle_t domain = nvtxDomainCreateA("library");
    nvtxEventAttributes_t event = {.version = NVTX_VERSION,
                                   .size = sizeof event,
                                   .messageType = NVTX_MESSAGE_TYPE_REGISTERED,
                                   .message.registered = nvtxDomainRegisterStringA(domain, "call")};
    run_step(s, &steps[0]);
    nvtxRangeId_t epoch = nvtxRangeStartA("epoch");
    nvtxRangePushW(L"caf\u00e9");
    nvtxDomainRangePushEx(domain, &event);
    run_step(s, &steps[0]);
    nvtxRangePop();
    run_step(s, &steps[0]);
    nvtxDomainRangePop(domain);

    nvtxRangePushA("backward");
    for (int i = 0; i < 2; i++) {
        pthread_t thread;
        CHECK(pthread_create(&thread, NULL, run_as_named_thread, s) ? CUDA_ERROR_UNKNOWN : 0);
        pthread_join(thread, NULL);
    }
    nvtxRangePop();
    nvtxRangeEnd(epoch);

    CUgraph graph;
    CUgraphExec ready;
    nvtxRangePushA("warm-up");
    CHECK(cuStreamBeginCapture(s->stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    nvtxRangePushA("layer");
    CHECK(launch(s, &steps[0], THREADS));
    nvtxRangePop();
    CHECK(cuStreamEndCapture(s->stream, &graph));
    nvtxRangePop();
    nvtxRangePushA("replay");
    for (int i = 0; i < 2; i++) {
        CHECK(cuGraphInstantiate(&ready, graph, 0));
        CHECK(cuGraphLaunch(ready, s->stream));
    }
    nvtxRangePop();
    CHECK(cuCtxSynchronize());
}
#endif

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

/* The collector knows PyTorch by this library's name. */
static void run_with_torch(session *s)
{
    dlopen("./libtorch_cuda.so", RTLD_NOW);
    run_all(s);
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
    CHECK(cuCtxSynchronize());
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

static double microseconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e6 * (double)now.tv_sec + 1e-3 * (double)now.tv_nsec;
}

/* Prints the microseconds a launch, once warm and until all are done, without any rests between. */
static void time_launches(session *s, unsigned blocks, int count, unsigned rest_us)
{
    const step timed = {"irregular", {blocks, 1, 1}, PLAIN, 0};
    size_t size = (blocks + 8) * sizeof(unsigned) * THREADS;
    CHECK(cuMemAlloc(&s->out, size));
    CHECK(cuMemAlloc(&s->in, size));
    CHECK(launch(s, &timed, THREADS));
    CHECK(cuCtxSynchronize());

    double start = microseconds_now();
    for (int i = 0; i < count; i++) {
        CHECK(launch(s, &timed, THREADS));
        if (rest_us) {
            start -= microseconds_now();
            usleep(rest_us);
            start += microseconds_now();
        }
    }
    CHECK(cuCtxSynchronize());
    printf("%f\n", (microseconds_now() - start) / count);
}

static void run_heavy(session *s)
{
    time_launches(s, 1 << 16, 200, 0);
}

static void run_many_small(session *s)
{
    time_launches(s, 1, 100000, 0);
}

static void run_many_large(session *s)
{
    time_launches(s, 10000, 5000, 0);
}

static void run_many_large_at_a_pace(session *s)
{
    time_launches(s, 10000, 5000, 100);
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
    {"many-small", run_many_small},
    {"many-large", run_many_large},
    {"many-large-paced", run_many_large_at_a_pace},
    {"large-graph", run_large_graph},
    {"communication", run_communication},
    {"unawaited", run_unawaited},
    {"unawaited-reset", run_unawaited_then_reset},
    {"burst", run_burst},
    {"habit", run_habit},
    {"unplayed-graph", run_unplayed_graph},
    {"release", run_around_release},
    {"late", run_until_exit},
    {"with-torch", run_with_torch},
    {"enumerated", run_enumerated},
#ifdef NVTX_VERSION
    {"ranges", run_in_ranges},
#endif
};

int main(int argc, char **argv)
{
    for (size_t i = 0; argc > 2 && i < COUNT_OF(scenarios); i++) {
        if (strcmp(argc > 3 ? argv[3] : "all", scenarios[i].name) != 0)
            continue;
        image_path = argv[1];
        by_hand_path = argv[2];
        loading = argc > 4 ? argv[4] : "memory";
        atexit(launch_late); /* before the collector's, so it runs after */
        CHECK(cuInit(0));
        session s = open_session(0);
        scenarios[i].run(&s);
        return 0;
    }
    fputs("usage: workload IMAGE BY_HAND.ptx [SCENARIO [WAY_OF_LOADING]]\n", stderr);
    return 2;
}
