/* SPDX-License-Identifier: BSD-2-Clause */
#include "collectors/cupti/nvtx.h"

#if __has_include(<nvtx3/nvToolsExt.h>)

#include "core/base/memory.h"

#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

#include <iconv.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>
#include <wchar.h>

enum { PATH_SIZE = 1024 };

typedef struct {
    const void *domain;
    pid_t thread;     /* that pushed it; 0 if it was started, and so holds every thread */
    nvtxRangeId_t id; /* if it was started */
    char *name;
} open_range;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static TBP_VECTOR(open_range) ranges; /* of all threads, as they were opened */
static _Atomic uint64_t changes;

static pid_t this_thread(void)
{
    static _Thread_local pid_t id;
    return id ? id : (id = gettid());
}

static int depth_of(const void *domain, pid_t thread)
{
    int depth = 0;
    for (size_t i = 0; i < ranges.count; i++)
        depth += ranges.items[i].thread == thread && ranges.items[i].domain == domain;
    return depth;
}

/* Takes the name. Gives the id of a range that is started, and the depth of one that is pushed. */
static uint64_t begin(const void *domain, pid_t thread, char *name)
{
    pthread_mutex_lock(&lock);
    open_range added = {domain, thread, ++changes, name};
    uint64_t answer = thread ? (uint64_t)depth_of(domain, thread) : added.id;
    if (!TBP_PUSH(&ranges, added, &(tbp_diag){0}))
        free(name);
    pthread_mutex_unlock(&lock);
    return answer;
}

/* Gives its depth, or -1 if there is none. */
static int end(const void *domain, pid_t thread, nvtxRangeId_t id)
{
    int depth = -1;
    pthread_mutex_lock(&lock);
    for (size_t i = ranges.count; depth < 0 && i--;) {
        open_range *range = &ranges.items[i];
        if (range->thread != thread || (thread ? range->domain != domain : range->id != id))
            continue;
        free(range->name);
        memmove(range, range + 1, (--ranges.count - i) * sizeof *range);
        depth = depth_of(domain, thread);
        changes++;
    }
    pthread_mutex_unlock(&lock);
    return depth;
}

static char *from_ascii(const char *text)
{
    return text ? strndup(text, PATH_SIZE) : NULL;
}

static char *from_wide(const wchar_t *text)
{
    char name[PATH_SIZE] = "", *in = (char *)text, *out = name;
    size_t in_left = text ? wcslen(text) * sizeof *text : 0, out_left = sizeof name - 1;
    iconv_t converter = iconv_open("UTF-8", "WCHAR_T");
    if ((intptr_t)converter != -1) {
        iconv(converter, &in, &in_left, &out, &out_left);
        iconv_close(converter);
    }
    return strdup(name);
}

static char *from_attributes(const nvtxEventAttributes_t *event)
{
    switch (event ? event->messageType : NVTX_MESSAGE_UNKNOWN) {
    case NVTX_MESSAGE_TYPE_ASCII:
        return from_ascii(event->message.ascii);
    case NVTX_MESSAGE_TYPE_UNICODE:
        return from_wide(event->message.unicode);
    case NVTX_MESSAGE_TYPE_REGISTERED:
        return from_ascii((const char *)event->message.registered);
    default:
        return NULL;
    }
}

/* A handle, of a domain or of a registered string, is the text itself. */
static const char *keep_ascii(const char *text)
{
    const tbp_kept_text *kept = tbp_keep_text(text);
    return kept ? kept->text : "";
}

static const char *keep_wide(const wchar_t *text)
{
    char *name = from_wide(text);
    const char *kept = keep_ascii(name);
    free(name);
    return kept;
}

static const char *register_ascii(const void *domain, const char *text)
{
    (void)domain;
    return keep_ascii(text);
}

static const char *register_wide(const void *domain, const wchar_t *text)
{
    (void)domain;
    return keep_wide(text);
}

static int push_ascii(const char *text)
{
    return (int)begin(NULL, this_thread(), from_ascii(text));
}

static int push_wide(const wchar_t *text)
{
    return (int)begin(NULL, this_thread(), from_wide(text));
}

static int push_in(const void *domain, const nvtxEventAttributes_t *event)
{
    return (int)begin(domain, this_thread(), from_attributes(event));
}

static int push(const nvtxEventAttributes_t *event)
{
    return push_in(NULL, event);
}

static int pop_in(const void *domain)
{
    return end(domain, this_thread(), 0);
}

static int pop(void)
{
    return pop_in(NULL);
}

static nvtxRangeId_t start_ascii(const char *text)
{
    return begin(NULL, 0, from_ascii(text));
}

static nvtxRangeId_t start_wide(const wchar_t *text)
{
    return begin(NULL, 0, from_wide(text));
}

static nvtxRangeId_t start_in(const void *domain, const nvtxEventAttributes_t *event)
{
    return begin(domain, 0, from_attributes(event));
}

static nvtxRangeId_t start(const nvtxEventAttributes_t *event)
{
    return start_in(NULL, event);
}

static void stop_in(const void *domain, nvtxRangeId_t id)
{
    end(domain, 0, id);
}

static void stop(nvtxRangeId_t id)
{
    stop_in(NULL, id);
}

/* PyTorch's main thread waits while such a one runs the backward pass. */
static bool runs_backward_pass(void)
{
    static const char prefix[] = "pt_autograd";
    char name[16] = "";
    prctl(PR_GET_NAME, name);
    return strncmp(name, prefix, strlen(prefix)) == 0;
}

/* Inner ranges that would make it too long are left out. */
static void write_path(char path[PATH_SIZE], pid_t also)
{
    size_t length = 0;
    *path = '\0';
    for (const open_range *range = ranges.items; range < TBP_END(&ranges); range++) {
        if (!range->name || !*range->name ||
            (range->thread && range->thread != this_thread() && range->thread != also))
            continue;

        const char *gap = length ? TBP_NVTX_SEPARATOR : "";
        if (length + strlen(gap) + strlen(range->name) >= PATH_SIZE)
            return;
        length = (size_t)(stpcpy(stpcpy(path + length, gap), range->name) - path);
    }
}

tbp_kept_text *tbp_current_range(void)
{
    static _Thread_local uint64_t seen;
    static _Thread_local tbp_kept_text *current;
    static _Thread_local pid_t also;
    if (seen == changes)
        return current;
    if (!seen && runs_backward_pass())
        also = getpid();

    char path[PATH_SIZE];
    pthread_mutex_lock(&lock);
    seen = changes;
    write_path(path, also);
    pthread_mutex_unlock(&lock);
    return current = tbp_keep_text(path);
}

static void hold(void)
{
    pthread_mutex_lock(&lock);
}

static void let_go(void)
{
    pthread_mutex_unlock(&lock);
}

/* A forked child goes on using NVTX, so it must not inherit a lock that is held. */
static void guard_forks(void)
{
    pthread_atfork(hold, let_go, let_go);
    tbp_texts_guard_forks();
}

#define CORE(id, function)                                                        \
    {                                                                             \
        NVTX_CB_MODULE_CORE, NVTX_CBID_CORE_##id, (NvtxFunctionPointer)(function) \
    }
#define CORE2(id, function)                                                         \
    {                                                                               \
        NVTX_CB_MODULE_CORE2, NVTX_CBID_CORE2_##id, (NvtxFunctionPointer)(function) \
    }

static const struct {
    NvtxCallbackModule module;
    unsigned id;
    NvtxFunctionPointer function;
} entries[] = {
    CORE(RangePushA, push_ascii),
    CORE(RangePushW, push_wide),
    CORE(RangePushEx, push),
    CORE(RangePop, pop),
    CORE(RangeStartA, start_ascii),
    CORE(RangeStartW, start_wide),
    CORE(RangeStartEx, start),
    CORE(RangeEnd, stop),
    CORE2(DomainRangePushEx, push_in),
    CORE2(DomainRangePop, pop_in),
    CORE2(DomainRangeStartEx, start_in),
    CORE2(DomainRangeEnd, stop_in),
    CORE2(DomainRegisterStringA, register_ascii),
    CORE2(DomainRegisterStringW, register_wide),
    CORE2(DomainCreateA, keep_ascii),
    CORE2(DomainCreateW, keep_wide),
};

__attribute__((visibility("default"))) int
InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_table);

/* Called once by each of the program's libraries that uses NVTX, perhaps before CUDA starts. */
int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_table)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, guard_forks);

    const NvtxExportTableCallbacks *callbacks = get_table(NVTX_ETID_CALLBACKS);
    for (size_t i = 0; callbacks && i < TBP_COUNT_OF(entries); i++) {
        NvtxFunctionTable table = NULL;
        unsigned size = 0;
        if (callbacks->GetModuleFunctionTable(entries[i].module, &table, &size) &&
            entries[i].id < size && table[entries[i].id])
            *table[entries[i].id] = entries[i].function;
    }
    return callbacks != NULL;
}

#else

#include <stddef.h>

tbp_kept_text *tbp_current_range(void)
{
    return NULL;
}

#endif
