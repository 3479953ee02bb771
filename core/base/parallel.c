#include "core/base/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <string.h>
#include <unistd.h>

enum { USUAL_ITEMS_A_THREAD = 2, TASKS_A_THREAD = 32 };

typedef struct crew crew;

/* An item on its way, with what its steps have had to say. */
typedef struct {
    crew *owner;
    void *item;
    tbp_diag diag;
    tbp_bytes warnings; /* each ended by a NUL */
    bool is_ready, is_sound;
} slot;

struct crew {
    const tbp_pipeline *steps;
    void *context;
    tbp_diag *caller;
    slot *slots; /* a ring */
    size_t slot_count;
    pthread_mutex_t caller_lock;

    pthread_mutex_t lock; /* for all below */
    pthread_cond_t changed;
    size_t taken, committed;
    bool is_taking, is_committing, has_taken_all;
    const slot *failure;
    pthread_t helpers[TBP_THREADS_MAX];
    unsigned helper_count, helpers_allowed, idle;
};

unsigned tbp_core_count(void)
{
    cpu_set_t allowed;
    long count = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                     ? CPU_COUNT(&allowed)
                     : sysconf(_SC_NPROCESSORS_ONLN);
    return (unsigned)TBP_MIN(TBP_MAX(count, 1), TBP_THREADS_MAX);
}

static void hold_warning(void *listener, const char *message)
{
    slot *from = listener;
    tbp_bytes_append(&from->warnings, message, strlen(message) + 1, &(tbp_diag){0});
}

static void pass_warnings(slot *from)
{
    const char *all = (const char *)from->warnings.items;
    for (size_t at = 0; at < from->warnings.count; at += strlen(all + at) + 1) {
        pthread_mutex_lock(&from->owner->caller_lock);
        tbp_warn(from->owner->caller, "%s", all + at);
        pthread_mutex_unlock(&from->owner->caller_lock);
    }
    from->warnings.count = 0;
}

/* Also how the items after a failed one learn that they need not go on. */
static bool pass_progress(void *listener, const char *stage, uint64_t done, uint64_t total)
{
    crew *all = ((slot *)listener)->owner;
    pthread_mutex_lock(&all->lock);
    bool go_on = !all->failure;
    pthread_mutex_unlock(&all->lock);
    pthread_mutex_lock(&all->caller_lock);
    go_on = go_on && tbp_progress(all->caller, stage, done, total);
    pthread_mutex_unlock(&all->caller_lock);
    return go_on;
}

static void *serve(void *context);

/* Threads start only once there is work for them. If one cannot, the others do its share. */
static void offer_work(crew *all)
{
    if (all->idle)
        pthread_cond_broadcast(&all->changed);
    else if (all->helper_count < all->helpers_allowed && !all->has_taken_all && !all->failure)
        all->helper_count +=
            pthread_create(&all->helpers[all->helper_count], NULL, serve, all) == 0;
}

/* This and the next are entered and left with the lock held. */
static void take_and_work(crew *all)
{
    slot *next = &all->slots[all->taken % all->slot_count];
    all->is_taking = true;
    pthread_mutex_unlock(&all->lock);
    next->diag.threads = 1;
    tbp_read read = all->steps->take(all->context, next->item, &next->diag);
    pthread_mutex_lock(&all->lock);
    all->is_taking = false;
    all->has_taken_all |= read != TBP_READ_OK;
    all->taken += read != TBP_READ_END;
    offer_work(all);
    if (read == TBP_READ_END)
        return;
    pthread_mutex_unlock(&all->lock);
    next->is_sound = read == TBP_READ_OK && all->steps->work(all->context, next->item, &next->diag);
    pthread_mutex_lock(&all->lock);
    next->is_ready = true;
    all->has_taken_all |= !next->is_sound;
}

static void commit(crew *all, slot *oldest)
{
    all->is_committing = true;
    pthread_mutex_unlock(&all->lock);
    bool ok = oldest->is_sound && (!all->steps->commit ||
                                   all->steps->commit(all->context, oldest->item, &oldest->diag));
    pass_warnings(oldest);
    pthread_mutex_lock(&all->lock);
    all->is_committing = oldest->is_ready = false;
    all->committed++;
    all->failure = ok ? NULL : oldest;
    pthread_cond_broadcast(&all->changed);
}

static void *serve(void *context)
{
    crew *all = context;
    pthread_mutex_lock(&all->lock);
    while (!all->failure && (!all->has_taken_all || all->committed < all->taken)) {
        slot *oldest = &all->slots[all->committed % all->slot_count];
        if (oldest->is_ready && !all->is_committing) {
            commit(all, oldest);
        } else if (!all->has_taken_all && !all->is_taking &&
                   all->taken - all->committed < all->slot_count) {
            take_and_work(all);
        } else {
            all->idle++;
            pthread_cond_wait(&all->changed, &all->lock);
            all->idle--;
        }
    }
    pthread_mutex_unlock(&all->lock);
    return NULL;
}

static bool run_crew(crew *all)
{
    serve(all);
    /* The caller leaves only when no further helper can start. */
    for (unsigned i = 0; i < all->helper_count; i++)
        pthread_join(all->helpers[i], NULL);
    return !all->failure || tbp_fail(all->caller, "%s", all->failure->diag.error);
}

bool tbp_pipeline_run(const tbp_pipeline *steps, void *context, tbp_diag *diag)
{
    unsigned most = steps->most_threads ? steps->most_threads : TBP_THREADS_MAX;
    unsigned threads = TBP_MIN(TBP_MAX(diag->threads, 1U), TBP_MIN(most, TBP_THREADS_MAX));
    size_t ahead = steps->items_a_thread ? steps->items_a_thread : USUAL_ITEMS_A_THREAD;
    crew all = {.steps = steps,
                .context = context,
                .caller = diag,
                .slot_count = threads == 1 ? 1 : threads * ahead,
                .caller_lock = PTHREAD_MUTEX_INITIALIZER,
                .lock = PTHREAD_MUTEX_INITIALIZER,
                .changed = PTHREAD_COND_INITIALIZER,
                .helpers_allowed = threads - 1};
    bool ok = (all.slots = tbp_alloc(all.slot_count, sizeof *all.slots, diag)) != NULL;
    for (size_t i = 0; ok && i < all.slot_count; i++) {
        slot *fresh = &all.slots[i];
        fresh->owner = &all;
        fresh->diag =
            (tbp_diag){.warn = hold_warning, .progress = pass_progress, .listener = fresh};
        ok = (fresh->item = tbp_alloc(1, steps->item_size, diag)) != NULL;
    }
    ok = ok && run_crew(&all);
    for (size_t i = 0; all.slots && i < all.slot_count; i++) {
        if (all.slots[i].item && steps->release)
            steps->release(all.slots[i].item);
        free(all.slots[i].item);
        free(all.slots[i].warnings.items);
    }
    free(all.slots);
    return ok;
}

typedef struct {
    size_t next, count;
    tbp_task *task;
    void *context;
} loop;

static tbp_read take_index(void *context, void *item, tbp_diag *diag)
{
    (void)diag;
    loop *in = context;
    *(size_t *)item = in->next;
    return in->next++ < in->count ? TBP_READ_OK : TBP_READ_END;
}

static bool run_task(void *context, void *item, tbp_diag *diag)
{
    const loop *in = context;
    return in->task(in->context, *(size_t *)item, diag);
}

bool tbp_parallel_for(size_t count, tbp_task *task, void *context, tbp_diag *diag)
{
    static const tbp_pipeline steps = {sizeof(size_t), take_index, run_task,
                                       .items_a_thread = TASKS_A_THREAD};
    if (count == 1) /* it may then use all the threads itself */
        return task(context, 0, diag);
    return tbp_pipeline_run(&steps, &(loop){0, count, task, context}, diag);
}
