/* SPDX-License-Identifier: BSD-2-Clause */
/* The library's entry and lifetime. The driver loads it through CUDA_INJECTION64_PATH. */
#include "collectors/cupti/activity.h"
#include "collectors/cupti/hooks.h"
#include "collectors/cupti/protocol.h"

#include <errno.h>
#include <inttypes.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <time.h>

enum {
    /* Modest, since CUPTI withholds a buffer while any kernel in it is unfinished. */
    BUFFER_SIZE = 1 << 20,
    FLUSH_PERIOD_S = 1,
    /* The last CUPTI whose kernel records are known to start as activity.c reads them. */
    NEWEST_KNOWN_CUPTI = 130299,
};

/* CUPTI's buffer callbacks take no argument of ours, so there is one collector a process. */
static struct {
    tbp_api api;
    tbp_spool *spool;
    tbp_counting counting;
    bool counts;
    atomic_bool in_forked_child, has_context, has_described_devices, is_exiting;
    bool has_flusher;
    pthread_t flusher;
    sem_t wake_flusher;
} collector = {.counting = {.loaded.lock = PTHREAD_MUTEX_INITIALIZER,
                            .contexts.lock = PTHREAD_MUTEX_INITIALIZER}};

static void describe_devices_once(void)
{
    if (collector.has_context && !atomic_exchange(&collector.has_described_devices, true))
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
    if (!collector.in_forked_child) {
        tbp_activity_read(&collector.api, collector.spool, buffer, used);
        tbp_activity_count_dropped(&collector.api, collector.spool, context, stream);
    }
    free(buffer);
}

/* A context takes its unflushed records with it, and resource callbacks may not flush. */
static const CUpti_CallbackId context_endings[] = {
    CUPTI_DRIVER_TRACE_CBID_cuCtxDestroy_v2,
    CUPTI_DRIVER_TRACE_CBID_cuDevicePrimaryCtxRelease_v2,
    CUPTI_DRIVER_TRACE_CBID_cuDevicePrimaryCtxReset,
    CUPTI_DRIVER_TRACE_CBID_cuDevicePrimaryCtxReset_v2,
};

static void on_driver_call(CUpti_CallbackId id, const CUpti_CallbackData *call)
{
    static _Thread_local bool is_ours;
    if (is_ours)
        return;
    is_ours = true;
    for (size_t i = 0; i < TBP_COUNT_OF(context_endings); i++)
        if (id == context_endings[i] && call->callbackSite == CUPTI_API_ENTER)
            collector.api.cuptiActivityFlushAll(0);
    if (collector.counts) {
        describe_devices_once();
        tbp_hooks_call(&collector.counting, id, call);
    }
    is_ours = false;
}

static void on_resource(CUpti_CallbackId id, const CUpti_ResourceData *resource)
{
    if (id == CUPTI_CBID_RESOURCE_CONTEXT_CREATED) {
        collector.has_context = true;
        sem_post(&collector.wake_flusher);
    } else if (id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING) {
        tbp_context_forget(&collector.counting.contexts, resource->context);
        tbp_loaded_remove_context(&collector.counting.loaded, resource->context);
    }
}

static void CUPTIAPI on_callback(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                                 const void *data)
{
    (void)unused;
    int programs_errno = errno;
    if (collector.in_forked_child)
        return;
    if (domain == CUPTI_CB_DOMAIN_DRIVER_API)
        on_driver_call(id, data);
    else if (domain == CUPTI_CB_DOMAIN_RESOURCE)
        on_resource(id, data);
    errno = programs_errno;
}

/* CUPTI's own periodic flush skips buffers that are not full, which a crash would then lose. */
static void *flush_regularly(void *unused)
{
    while (!collector.is_exiting) {
        struct timespec deadline;
        clock_gettime(CLOCK_REALTIME, &deadline);
        deadline.tv_sec += FLUSH_PERIOD_S;
        bool is_due = sem_timedwait(&collector.wake_flusher, &deadline) != 0;
        describe_devices_once();
        if (is_due && collector.has_context)
            collector.api.cuptiActivityFlushAll(0);
    }
    return unused;
}

/* With every signal blocked, so that the program's own threads go on receiving them. */
static void start_flusher(void)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    collector.has_flusher = pthread_create(&collector.flusher, NULL, flush_regularly, NULL) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static void finish(void)
{
    if (collector.in_forked_child)
        return;
    collector.is_exiting = true;
    sem_post(&collector.wake_flusher);
    if (collector.has_flusher)
        pthread_join(collector.flusher, NULL);
    describe_devices_once();
    CUptiResult result = collector.api.cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    tbp_activity_count_dropped(&collector.api, collector.spool, NULL, 0);
    if (result != CUPTI_SUCCESS && collector.has_context)
        tbp_spool_line(collector.spool, "unreadable");
    tbp_spool_line(collector.spool, "end");
}

/* A forked child cannot use CUDA, and must leave its parent's spool alone. */
static void stand_down(void)
{
    collector.in_forked_child = true;
}

static bool subscribe(const tbp_api *api, tbp_diag *diag)
{
    CUpti_SubscriberHandle subscriber;
    CUptiResult result = api->cuptiSubscribe(&subscriber, on_callback, NULL);
    for (size_t i = 0; !result && i < TBP_COUNT_OF(context_endings); i++)
        result =
            api->cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, context_endings[i]);
    if (!result)
        result = api->cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE,
                                          CUPTI_CBID_RESOURCE_CONTEXT_CREATED);
    if (!result)
        result = api->cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE,
                                          CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING);
    return tbp_cupti_ok(api, result, "subscribing to CUPTI", diag) &&
           (!collector.counts || tbp_hooks_enable(api, subscriber, diag));
}

static bool enable_activity(const tbp_api *api, tbp_diag *diag)
{
    uint32_t version = 0;
    if (api->cuptiGetVersion(&version) == CUPTI_SUCCESS && version > NEWEST_KNOWN_CUPTI)
        tbp_spool_line(collector.spool,
                       "note CUPTI %u is newer than this tbpoint knows; check the launches' sizes",
                       version);
    CUptiResult result = api->cuptiActivityRegisterCallbacks(give_buffer, take_buffer);
    /* Correlation numbers, which give the program's order, are promised only with API records. */
    if (!result)
        result = api->cuptiActivityEnable(CUPTI_ACTIVITY_KIND_DRIVER);
    if (!result)
        result = api->cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
    return tbp_cupti_ok(api, result, "asking CUPTI for kernel records", diag);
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
    if (!folder) {
        fputs("tbpoint: not recording, since " TBP_ENV_FOLDER " is not set\n", stderr);
        return;
    }
    collector.counts = !mode || strcmp(mode, "time") != 0;
    collector.spool = tbp_spool_create(folder, collector.counts ? "count" : "time", &diag);
    if (!collector.spool) {
        fprintf(stderr, "tbpoint: not recording: %s\n", diag.error);
        return;
    }
    if (collector.counts)
        tbp_image_prepare();
    collector.counting.api = &collector.api;
    collector.counting.spool = collector.spool;
    sem_init(&collector.wake_flusher, 0, 0);
    pthread_atfork(NULL, NULL, stand_down);
    if (!read_filters(&collector.counting.filters, &diag) || !tbp_api_load(&collector.api, &diag) ||
        !subscribe(&collector.api, &diag) || !enable_activity(&collector.api, &diag)) {
        tbp_spool_line(collector.spool, "failed %s", diag.error);
        return;
    }
    start_flusher();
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
