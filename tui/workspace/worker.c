#include "tui/workspace/worker.h"

#include "core/io/path.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

bool worker_init(worker *helper, tbp_diag *diag)
{
    int ends[2];
    *helper = (worker){.done_fd = -1, .signal_fd = -1, .lock = PTHREAD_MUTEX_INITIALIZER};
    if (pipe2(ends, O_CLOEXEC) != 0)
        return tbp_fail(diag, "cannot make a pipe: %s", strerror(errno));
    helper->done_fd = ends[0];
    helper->signal_fd = ends[1];
    return true;
}

void worker_free(worker *helper)
{
    if (helper->done_fd >= 0) {
        close(helper->done_fd);
        close(helper->signal_fd);
    }
    tbp_pool_free(&helper->warnings);
}

static void keep_warning(void *listener, const char *message)
{
    tbp_diag ignored = {0};
    size_t number;
    tbp_pool_add(&((worker *)listener)->warnings, message, &number, &ignored);
}

static bool note_progress(void *listener, const char *stage, uint64_t done, uint64_t total)
{
    worker *helper = listener;
    pthread_mutex_lock(&helper->lock);
    helper->progress.stage = format_short("%s", tbp_path_name(stage));
    helper->progress.fraction = total ? (double)done / (double)total : NAN;
    pace_observe(&helper->progress.pace, stage, done, total, tbp_seconds_now());
    bool go_on = !helper->cancelled;
    pthread_mutex_unlock(&helper->lock);
    return go_on;
}

static void *run(void *context)
{
    worker *helper = context;
    helper->ok = helper->function(helper->data, &helper->diag);
    if (write(helper->signal_fd, "", 1) != 1)
        abort(); /* an empty pipe of our own takes a byte */
    return NULL;
}

bool worker_start(worker *helper, work_function *function, void *data, tbp_diag *diag)
{
    tbp_pool_free(&helper->warnings);
    helper->diag = (tbp_diag){.warn = keep_warning,
                              .inform = keep_warning,
                              .progress = note_progress,
                              .listener = helper,
                              .threads = diag->threads};
    helper->function = function;
    helper->data = data;
    helper->cancelled = false;
    helper->progress = (work_progress){.fraction = NAN};

    /* The terminal's signals are for the drawing thread. */
    static const int signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGCONT, SIGWINCH};
    sigset_t blocked, before;
    sigemptyset(&blocked);
    for (size_t i = 0; i < TBP_COUNT_OF(signals); i++)
        sigaddset(&blocked, signals[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);

    int error = pthread_create(&helper->thread, NULL, run, helper);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    helper->running = !error;
    return !error || tbp_fail(diag, "cannot start a thread: %s", strerror(error));
}

bool worker_wait(const worker *helper, int milliseconds)
{
    struct pollfd done = {.fd = helper->done_fd, .events = POLLIN};
    return TEMP_FAILURE_RETRY(poll(&done, 1, milliseconds)) > 0;
}

void worker_cancel(worker *helper)
{
    pthread_mutex_lock(&helper->lock);
    helper->cancelled = true;
    pthread_mutex_unlock(&helper->lock);
}

bool worker_join(worker *helper)
{
    char byte;
    pthread_join(helper->thread, NULL);
    helper->running = false;
    return read(helper->done_fd, &byte, 1) == 1 && helper->ok;
}

work_progress worker_progress(worker *helper)
{
    pthread_mutex_lock(&helper->lock);
    work_progress progress = helper->progress;
    pthread_mutex_unlock(&helper->lock);
    return progress;
}
