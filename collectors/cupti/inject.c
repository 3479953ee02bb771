/* SPDX-License-Identifier: BSD-2-Clause */
/* The library's entry and lifetime. The driver loads it through CUDA_INJECTION64_PATH. */
#include "collectors/cupti/activity.h"
#include "collectors/cupti/hooks.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <time.h>

enum {
    /* Modest, since CUPTI withholds a buffer while any kernel in it is unfinished. */
    BUFFER_SIZE = 1 << 20,
    WRITE_PERIOD_MS = 50,
    WRITES_A_FLUSH = 20,
};

/* The call by which the collector asks, at the end, whether CUPTI still answers to it. */
#define PROBE CUPTI_DRIVER_TRACE_CBID_cuCtxSynchronize

/* CUPTI's buffer callbacks take no argument of ours, so there is one collector a process. */
static tbp_collector collector = {
    .loaded.lock = PTHREAD_MUTEX_INITIALIZER,
    .contexts = {.api = &collector.api, .lock = PTHREAD_MUTEX_INITIALIZER},
    .graphs = {.api = &collector.api, .lock = PTHREAD_MUTEX_INITIALIZER},
};

static atomic_bool in_forked_child, has_described_devices, is_exiting, has_heard_probe,
    has_missed_launches;
static bool has_writer;
static pthread_t writer;
static _Thread_local bool is_ours; /* this thread is in the collector */

static void describe_devices_once(void)
{
    if (collector.contexts.first && !atomic_exchange(&has_described_devices, true))
        tbp_describe_devices(&collector.api, collector.spool);
}

/* If there is no memory, CUPTI drops records and counts them. */
static void CUPTIAPI give_buffer(uint8_t **buffer, size_t *size, size_t *max_records)
{
    *buffer = malloc(BUFFER_SIZE);
    *size = *buffer ? BUFFER_SIZE : 0;
    *max_records = 0;
}

static void CUPTIAPI take_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                                 size_t used)
{
    (void)size;
    if (!in_forked_child) {
        tbp_activity_read(&collector.api, collector.spool, buffer, used);
        tbp_activity_count_dropped(&collector.api, collector.spool, context, stream);
    }
    free(buffer);
}

static void end_profiling(void)
{
    if (in_forked_child || is_ours)
        return;

    is_ours = true;
    collector.why_no_profiler = tbp_keep_text("the program was exiting");
    tbp_collector_pause(&collector, true);
    is_ours = false;
}

/*
 * CUPTI loads its library of metrics late, and that adds exit handlers as it is first used. The
 * last batch must be read before those run, so ours is added again after the early batches.
 */
static void keep_ahead_of_exit_handlers(void)
{
    static _Atomic int64_t next = 1;
    int64_t batches = tbp_profiler_batches();
    if (batches >= next) {
        next = 2 * batches;
        atexit(end_profiling);
    }
}

static void on_driver_call(CUpti_CallbackId id, const CUpti_CallbackData *call)
{
    if (is_exiting && id == PROBE)
        has_heard_probe = true;
    if (is_exiting && call->callbackSite == CUPTI_API_ENTER && tbp_is_launch(id) &&
        !atomic_exchange(&has_missed_launches, true))
        tbp_spool_line(collector.spool, "late");

    /* A launch that began before the exit must be left, or its context would stay locked. */
    if (is_ours || (is_exiting && (call->callbackSite == CUPTI_API_ENTER || id == PROBE)))
        return;

    is_ours = true;
    if (collector.mode == TBP_MODE_COUNT)
        describe_devices_once();
    tbp_on_driver_call(&collector, id, call);
    keep_ahead_of_exit_handlers();
    is_ours = false;
}

static void CUPTIAPI on_callback(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                                 const void *data)
{
    (void)unused;
    int programs_errno = errno;
    if (in_forked_child)
        return;
    if (domain == CUPTI_CB_DOMAIN_DRIVER_API)
        on_driver_call(id, data);
    else if (domain == CUPTI_CB_DOMAIN_RESOURCE && !is_exiting)
        tbp_on_resource(&collector, id, data);
    errno = programs_errno;
}

static bool wait_for_work(void)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    long nanoseconds = deadline.tv_nsec + WRITE_PERIOD_MS * 1000000L;
    deadline =
        (struct timespec){deadline.tv_sec + nanoseconds / 1000000000, nanoseconds % 1000000000};
    return sem_timedwait(&collector.wake_writer, &deadline) == 0;
}

/* CUPTI's own periodic flush skips buffers that are not full, which a crash would then lose. */
static void *write_regularly(void *unused)
{
    bool is_relaxed = false;
    is_ours = true;
    for (unsigned idle_turns = 0; !is_exiting;) {
        bool is_due = !wait_for_work() && ++idle_turns % WRITES_A_FLUSH == 0;
        if (!collector.contexts.first)
            continue;

        /* Otherwise asking after an event would spoil the program's captures. */
        is_relaxed = is_relaxed || !collector.api.cuThreadExchangeStreamCaptureMode(
                                       &(CUstreamCaptureMode){CU_STREAM_CAPTURE_MODE_RELAXED});
        describe_devices_once();
        tbp_collector_drain(&collector);
        if (is_due)
            collector.api.cuptiActivityFlushAll(0);
    }
    return unused;
}

static void finish(void)
{
    if (in_forked_child)
        return;

    /* A signal's handler has called exit() from inside a callback, whose locks are still held. */
    is_exiting = true;
    if (is_ours) {
        tbp_spool_flush(collector.spool);
        return;
    }

    is_ours = true;
    sem_post(&collector.wake_writer);
    if (has_writer)
        pthread_join(writer, NULL);
    describe_devices_once();
    if (tbp_contexts_settle(&collector.contexts) && !has_heard_probe)
        tbp_spool_line(collector.spool, "displaced");

    tbp_collector_drain(&collector);
    for (const tbp_context *context = collector.contexts.first; context; context = context->next)
        tbp_context_forget(&collector.contexts, context->handle);
    CUptiResult result = collector.api.cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    tbp_activity_count_dropped(&collector.api, collector.spool, NULL, 0);
    if (result != CUPTI_SUCCESS && collector.contexts.first)
        tbp_spool_line(collector.spool, "unreadable");
    tbp_describe_clients(collector.spool);
    tbp_spool_line(collector.spool, "end");
}

/* A forked child cannot use CUDA, and must leave its parent's spool alone. */
static void stand_down(void)
{
    in_forked_child = true;
}

static bool subscribe(const tbp_api *api, tbp_diag *diag)
{
    CUpti_SubscriberHandle subscriber;
    CUptiResult result = api->cuptiSubscribe(&subscriber, on_callback, NULL);
    if (!result)
        result = api->cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, PROBE);
    return tbp_cupti_ok(api, result, "subscribing to CUPTI", diag) &&
           tbp_hooks_enable(&collector, subscriber, diag);
}

static bool enable_activity(const tbp_api *api, tbp_diag *diag)
{
    collector.runs_kernels_alone = collector.mode == TBP_MODE_LAUNCHES;
    CUpti_ActivityKind kernels = collector.runs_kernels_alone
                                     ? CUPTI_ACTIVITY_KIND_KERNEL
                                     : CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;
    CUptiResult result = api->cuptiActivityRegisterCallbacks(give_buffer, take_buffer);
    /* Correlation numbers, which give the program's order, are promised only with API records. */
    if (!result)
        result = api->cuptiActivityEnable(CUPTI_ACTIVITY_KIND_DRIVER);
    if (!result)
        result = api->cuptiActivityEnable(kernels);
    if (!result)
        api->cuptiActivityEnable(CUPTI_ACTIVITY_KIND_DEVICE); /* without it, numbers must do */
    return tbp_cupti_ok(api, result, "asking CUPTI for kernel records", diag);
}

static bool load_api(tbp_diag *diag)
{
    if (!tbp_api_load(&collector.api, diag))
        return false;
    if (collector.mode == TBP_MODE_LAUNCHES && !tbp_api_load_profiler(&collector.api, diag)) {
        collector.why_no_profiler = tbp_keep_text(diag->error);
        tbp_spool_line(collector.spool, "note launches have durations but no counters: %s",
                       diag->error);
        return collector.why_no_profiler != NULL;
    }
    return true;
}

/* The importer leaves out the launches that are not wanted, so it is told which those are. */
static bool read_filters(tbp_filters *filters, tbp_diag *diag)
{
    if (!tbp_filters_from_environment(filters, diag))
        return false;
    for (size_t i = 0; i < filters->only.count; i++)
        tbp_spool_line(collector.spool, "only %s", filters->only.items[i]);
    for (size_t i = 0; i < filters->except.count; i++)
        tbp_spool_line(collector.spool, "except %s", filters->except.items[i]);
    tbp_spool_line(collector.spool, "range %" PRIu64 " %" PRIu64, filters->first, filters->last);
    return true;
}

static void start(void)
{
    tbp_diag diag = {0};
    const char *folder = getenv(TBP_ENV_FOLDER), *mode = getenv(TBP_ENV_MODE);
    collector.mode = mode ? tbp_mode_named(mode) : TBP_MODE_COUNT;
    collector.counts_all = getenv(TBP_ENV_COUNT_ALL);
    if (!folder || collector.mode == TBP_MODES) {
        fputs("tbpoint: not recording, since " TBP_ENV_FOLDER " is not set or " TBP_ENV_MODE
              " is no mode\n",
              stderr);
        return;
    }

    collector.spool = tbp_spool_create(folder, collector.mode, &diag);
    if (!collector.spool) {
        fprintf(stderr, "tbpoint: not recording: %s\n", diag.error);
        return;
    }
    if (collector.mode == TBP_MODE_COUNT)
        tbp_image_prepare();
    collector.contexts.spool = collector.graphs.spool = collector.spool;
    sem_init(&collector.wake_writer, 0, 0);
    pthread_atfork(NULL, NULL, stand_down);
    if (!read_filters(&collector.filters, &diag) || !load_api(&diag) ||
        !subscribe(&collector.api, &diag) || !enable_activity(&collector.api, &diag)) {
        tbp_spool_line(collector.spool, "failed %s", diag.error);
        is_exiting = true;
        return;
    }
    has_writer = tbp_start_thread(&writer, write_regularly, NULL);
    atexit(finish);
}

__attribute__((visibility("default"))) int InitializeInjection(void);

/* Called from inside cuInit(). It always reports success, so that the program runs regardless. */
int InitializeInjection(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    return 1;
}
