/* SPDX-License-Identifier: BSD-2-Clause */
#include "collectors/cupti/spool.h"

#include "collectors/cupti/rows.h"
#include "core/base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { BUFFER_SIZE = 1 << 16, NAME_ATTEMPTS = 1000 };

typedef struct posted_call {
    tbp_call call;
    struct posted_call *next;
} posted_call;

struct tbp_spool {
    pthread_mutex_t lock;
    sigset_t holders_mask; /* of the thread that has the lock, as it was before */
    int fd;
    bool broken;
    posted_call *_Atomic posted; /* the latest first */
    atomic_bool lacks_memory;
    int64_t text_count, counted;
    uint64_t calls, runs;
    size_t used;
    char buffer[BUFFER_SIZE];
};

static void give_up(tbp_spool *spool)
{
    if (!spool->broken)
        fprintf(stderr, "tbpoint: recording stops, since the spool cannot be written: %s\n",
                strerror(errno));
    spool->broken = true;
}

static void drain(tbp_spool *spool)
{
    for (size_t done = 0; done < spool->used && !spool->broken;) {
        ssize_t written = write(spool->fd, spool->buffer + done, spool->used - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno != EINTR)
            give_up(spool);
    }
    spool->used = 0;
}

static void put_character(tbp_spool *spool, char c)
{
    if (spool->used == BUFFER_SIZE)
        drain(spool);
    spool->buffer[spool->used++] = c;
}

static void put_text(tbp_spool *spool, const char *text)
{
    for (; *text; text++)
        put_character(spool, (char)(*text == '\n' || *text == '\r' ? ' ' : *text));
}

static void put_number(tbp_spool *spool, uint64_t number)
{
    char digits[20];
    int count = 0;
    do
        digits[count++] = (char)('0' + number % 10);
    while (number /= 10);
    put_character(spool, ' ');
    while (count)
        put_character(spool, digits[--count]);
}

static void put_optional(tbp_spool *spool, int64_t number)
{
    if (number < 0)
        put_text(spool, " -");
    else
        put_number(spool, (uint64_t)number);
}

/* Names are long and come again, so each is written once and then known by its number. */
static int64_t number_text(tbp_spool *spool, tbp_kept_text *kept)
{
    if (kept && kept->number < 0) {
        kept->number = spool->text_count++;
        put_text(spool, "text ");
        put_text(spool, kept->text);
        put_character(spool, '\n');
    }
    return kept ? kept->number : -1;
}

static void put_facts(tbp_spool *spool, const char *keyword, const tbp_launch_facts *facts)
{
    int64_t name = number_text(spool, facts->kernel);
    put_text(spool, keyword);
    put_number(spool, facts->correlation);
    put_optional(spool, name);
    for (int i = 0; i < 3; i++)
        put_number(spool, facts->grid[i]);
    for (int i = 0; i < 3; i++)
        put_number(spool, facts->block[i]);
    put_optional(spool, facts->registers);
    put_optional(spool, facts->shared_bytes);
    put_optional(spool, facts->device);
}

static void put_call(tbp_spool *spool, const tbp_call *call, unsigned more_flags)
{
    int64_t remark = number_text(spool, call->remark), range = number_text(spool, call->range);
    put_facts(spool, call->is_graph ? "replay" : "call", &call->facts);
    put_number(spool, call->flags | more_flags);
    put_optional(spool, remark);
    put_number(spool, call->facts.context);
    put_optional(spool, range);
    put_optional(spool, call->batch);
    put_optional(spool, call->like);
    put_character(spool, '\n');
    spool->calls += !call->is_graph;
}

static void put_posted(tbp_spool *spool)
{
    posted_call *earliest = NULL, *next;
    for (posted_call *one = atomic_exchange(&spool->posted, NULL); one; one = next) {
        next = one->next;
        one->next = earliest;
        earliest = one;
    }
    for (posted_call *one = earliest; one; one = next) {
        next = one->next;
        put_call(spool, &one->call, 0);
        free(one);
    }

    if (spool->lacks_memory) {
        errno = ENOMEM;
        give_up(spool);
    }
}

static void put_rows(tbp_spool *spool, const tbp_counter_row *rows, size_t count)
{
    for (size_t done = 0; done < count;) {
        if (BUFFER_SIZE - spool->used < sizeof "rows " + TBP_ROWS_TEXT_MAX)
            drain(spool);
        put_text(spool, "rows ");
        done += tbp_encode_rows(rows + done, count - done, spool->buffer + spool->used);
        spool->used += strlen(spool->buffer + spool->used);
        put_character(spool, '\n');
    }
}

/* Signals wait: a handler that calls exit() would ask for the lock that its own thread holds. */
static void begin_batch(tbp_spool *spool)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_mutex_lock(&spool->lock);
    spool->holders_mask = before;
    put_posted(spool);
}

static void end_batch(tbp_spool *spool)
{
    char digits[32];
    drain(spool);
    snprintf(digits, sizeof digits, "%0*" PRIu64, TBP_SPOOL_PROGRESS_DIGITS,
             TBP_MAX(spool->calls, spool->runs));
    if (!spool->broken &&
        pwrite(spool->fd, digits, TBP_SPOOL_PROGRESS_DIGITS, strlen(TBP_SPOOL_HEAD)) < 0)
        give_up(spool);
    sigset_t before = spool->holders_mask;
    pthread_mutex_unlock(&spool->lock);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void tbp_spool_line(tbp_spool *spool, const char *format, ...)
{
    char *line;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&line, format, arguments);
    va_end(arguments);
    begin_batch(spool);
    if (length < 0) {
        give_up(spool);
    } else {
        put_text(spool, line);
        put_character(spool, '\n');
        free(line);
    }
    end_batch(spool);
}

void tbp_spool_post(tbp_spool *spool, const tbp_call *call)
{
    posted_call *added = malloc(sizeof *added);
    if (!added) {
        spool->lacks_memory = true;
        return;
    }

    *added = (posted_call){*call, spool->posted};
    while (!atomic_compare_exchange_weak(&spool->posted, &added->next, added))
        continue;
}

void tbp_spool_flush(tbp_spool *spool)
{
    if (spool->posted) {
        begin_batch(spool);
        end_batch(spool);
    }
}

int64_t tbp_spool_counted(tbp_spool *spool, const tbp_call *call, const tbp_counter_row *rows)
{
    begin_batch(spool);
    int64_t number = spool->counted++;
    put_call(spool, call, TBP_CALL_HAS_ROWS);
    put_rows(spool, rows, tbp_volume(call->facts.grid));
    end_batch(spool);
    return number;
}

void tbp_spool_batch(tbp_spool *spool, int64_t batch, const tbp_hardware_counts *ranges,
                     size_t count, size_t dropped)
{
    begin_batch(spool);
    put_text(spool, "batch");
    put_optional(spool, batch);
    put_number(spool, dropped);
    put_character(spool, '\n');
    for (const tbp_hardware_counts *range = ranges; range < ranges + count; range++) {
        put_text(spool, "counters");
        for (int i = 0; i < TBP_HARDWARE_COUNT; i++)
            put_optional(spool, range->values[i]);
        put_character(spool, '\n');
    }
    end_batch(spool);
}

void tbp_spool_runs(tbp_spool *spool, const tbp_kernel_run *runs, unsigned count)
{
    begin_batch(spool);
    for (const tbp_kernel_run *run = runs; run < runs + count; run++) {
        put_facts(spool, "run", &run->facts);
        put_number(spool, run->stream);
        put_optional(spool, (int64_t)run->start_ns);
        put_optional(spool, (int64_t)run->end_ns);
        put_optional(spool, run->graph_node ? (int64_t)(run->graph_node & INT64_MAX) : -1);
        put_number(spool, run->facts.context);
        put_number(spool, run->is_from_gpu);
        put_character(spool, '\n');
    }
    spool->runs += count;
    end_batch(spool);
}

/* Inner launchers come first: torchrun may itself run under mpirun or srun. */
static int64_t find_rank(void)
{
    static const char *const names[] = {"RANK", "OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK",
                                        "SLURM_PROCID"};
    for (size_t i = 0; i < TBP_COUNT_OF(names); i++) {
        const char *text = getenv(names[i]);
        if (text && *text && strlen(text) < 10 && !text[strspn(text, "0123456789")])
            return strtol(text, NULL, 10);
    }
    return -1;
}

/* A process that calls exec() keeps its number, so the name may be taken. */
static int create_file(const char *folder, const char *mode)
{
    char host[HOST_NAME_MAX + 1] = "", *path;
    int fd = -1;
    gethostname(host, HOST_NAME_MAX);
    for (int attempt = 0; attempt < NAME_ATTEMPTS; attempt++) {
        if (asprintf(&path, "%s/%s-%s-%ld-%d" TBP_SPOOL_SUFFIX, folder, mode, host, (long)getpid(),
                     attempt) < 0)
            break;
        fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        free(path);
        if (fd >= 0 || errno != EEXIST)
            break;
    }
    return fd;
}

tbp_spool *tbp_spool_create(const char *folder, tbp_mode mode, tbp_diag *diag)
{
    tbp_spool *spool = tbp_alloc(1, sizeof *spool, diag);
    if (!spool)
        return NULL;
    spool->fd = create_file(folder, tbp_mode_name(mode));
    if (spool->fd < 0) {
        tbp_set_error(diag, "%s: %s; record to a folder that every node can write", folder,
                      strerror(errno));
        free(spool);
        return NULL;
    }
    pthread_mutex_init(&spool->lock, NULL);
    spool->used = (size_t)snprintf(spool->buffer, BUFFER_SIZE, TBP_SPOOL_HEAD "%0*d\nprocess",
                                   TBP_SPOOL_PROGRESS_DIGITS, 0);
    put_optional(spool, find_rank());
    put_number(spool, (uint64_t)getpid());
    put_character(spool, ' ');
    put_text(spool, tbp_mode_name(mode));
    put_character(spool, '\n');
    drain(spool);
    return spool;
}
