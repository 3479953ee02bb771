/*
 * The driver: streams and events. Work runs only when someone waits for it, or asks after it once
 * it is old. Streams then take turns, one item each, so that a missing wait shows.
 */
#include "tests/standin/standin.h"

#include <pthread.h>
#include <stdatomic.h>
#include <time.h>

enum { DEFAULT_STREAM_NUMBER = 7 };
static const double OLD_S = 0.2;

struct CUevent_st {
    _Atomic uint64_t recorded, reached;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static CUstream streams;

bool is_instant(void)
{
    static atomic_int known; /* 1 for no, 2 for yes */
    if (!known)
        known = 1 + (has_fault("instant") || has_fault("instant-alike"));
    return known == 2;
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* With the lock held. */
static CUstream new_stream(uint32_t number)
{
    CUstream made = new_object(sizeof *made);
    *made = (struct CUstream_st){.context = current_context(), .number = number, .next = streams};
    return streams = made;
}

CUresult cuStreamCreate(CUstream *phStream, unsigned Flags)
{
    static uint32_t last_number = 10;
    (void)Flags;
    pthread_mutex_lock(&lock);
    *phStream = new_stream(++last_number);
    pthread_mutex_unlock(&lock);
    return CUDA_SUCCESS;
}

CUstream stream_of(CUstream handle)
{
    if ((uintptr_t)handle > 2) /* not NULL, the legacy stream or the thread's own */
        return handle;

    CUcontext context = current_context();
    pthread_mutex_lock(&lock);
    if (!context->default_stream)
        context->default_stream = new_stream(DEFAULT_STREAM_NUMBER);
    pthread_mutex_unlock(&lock);
    return context->default_stream;
}

void enqueue(CUstream handle, work item)
{
    CUstream stream = stream_of(handle);
    if (stream->capture)
        give_up("a capture is spoilt", tbp_ptx_text_of(__func__));
    if (is_instant()) {
        if (item.run)
            item.run(&item);
        return;
    }

    item.queued_at = now();
    work *added = tbp_copy(&item, 1, sizeof item, &(tbp_diag){0});
    pthread_mutex_lock(&lock);
    *(stream->first ? &stream->last->next : &stream->first) = added;
    stream->last = added;
    pthread_mutex_unlock(&lock);
}

static bool take_turns(double queued_before)
{
    bool has_run = false;
    for (CUstream stream = streams; stream; stream = stream->next) {
        work *item = stream->first;
        if (!item || item->queued_at > queued_before ||
            (item->awaited && item->awaited->reached < item->recording))
            continue;

        if (item->run)
            item->run(item);
        stream->first = item->next;
        free(item);
        has_run = true;
    }
    return has_run;
}

/* Until the event is reached, or with NULL until nothing is left. */
static void run_work(CUevent event, double queued_before)
{
    pthread_mutex_lock(&lock);
    while ((!event || event->reached < event->recorded) && take_turns(queued_before))
        continue;
    pthread_mutex_unlock(&lock);
}

void finish_all_work(void)
{
    run_work(NULL, now());
}

void finish_old_work(void)
{
    run_work(NULL, now() - OLD_S);
}

void drop_work_of(CUcontext context)
{
    pthread_mutex_lock(&lock);
    for (CUstream stream = streams; stream; stream = stream->next) {
        for (work *item; stream->context == context && (item = stream->first); free(item))
            stream->first = item->next;
    }
    pthread_mutex_unlock(&lock);
}

bool is_any_stream_capturing(void)
{
    bool is_any = false;
    pthread_mutex_lock(&lock);
    for (CUstream stream = streams; stream; stream = stream->next)
        is_any |= stream->capture != NULL;
    pthread_mutex_unlock(&lock);
    return is_any;
}

CUresult cuCtxSynchronize(void)
{
    api_call call;
    enter_call(&call, CUPTI_DRIVER_TRACE_CBID_cuCtxSynchronize, NULL, NULL);
    finish_all_work();
    return leave_call(&call, CUDA_SUCCESS);
}

CUresult cuStreamSynchronize(CUstream hStream)
{
    if (stream_of(hStream)->capture || has_fault("never-wait"))
        give_up("a stream is waited for", tbp_ptx_text_of(__func__));
    finish_all_work();
    return CUDA_SUCCESS;
}

CUresult cuStreamGetCtx(CUstream hStream, CUcontext *pctx)
{
    *pctx = stream_of(hStream)->context;
    return CUDA_SUCCESS;
}

CUresult cuStreamIsCapturing(CUstream hStream, CUstreamCaptureStatus *captureStatus)
{
    *captureStatus = stream_of(hStream)->capture ? CU_STREAM_CAPTURE_STATUS_ACTIVE
                                                 : CU_STREAM_CAPTURE_STATUS_NONE;
    return CUDA_SUCCESS;
}

CUresult cuEventCreate(CUevent *phEvent, unsigned Flags)
{
    (void)Flags;
    *phEvent = new_object(sizeof **phEvent);
    return CUDA_SUCCESS;
}

static void reach(work *item)
{
    ((CUevent)item->to)->reached = item->recording;
}

CUresult cuEventRecord(CUevent hEvent, CUstream hStream)
{
    enqueue(hStream, (work){.run = reach, .to = hEvent, .recording = ++hEvent->recorded});
    return CUDA_SUCCESS;
}

CUresult cuStreamWaitEvent(CUstream hStream, CUevent hEvent, unsigned Flags)
{
    (void)Flags;
    enqueue(hStream, (work){.awaited = hEvent, .recording = hEvent->recorded});
    return CUDA_SUCCESS;
}

CUresult cuEventQuery(CUevent hEvent)
{
    run_work(hEvent, now() - OLD_S);
    return hEvent->reached == hEvent->recorded ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY;
}

CUresult cuEventSynchronize(CUevent hEvent)
{
    if (has_fault("never-wait"))
        give_up("an event is waited for", tbp_ptx_text_of(__func__));
    run_work(hEvent, now());
    return CUDA_SUCCESS;
}
