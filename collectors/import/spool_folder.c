#include "collectors/import/spool.h"

#include "collectors/import/spool_file.h"
#include "core/io/inputs.h"
#include "core/io/path.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* A kept spool may have been compressed since. */
#define SPOOLS "*" TBP_SPOOL_SUFFIX "?(.*)"

bool tbp_folder_has_spools(const char *folder)
{
    TBP_AUTO(tbp_strings) paths = {0};
    return tbp_list_folder(folder, SPOOLS, &paths, &(tbp_diag){0}) && paths.count;
}

uint64_t tbp_recording_progress(const char *folder)
{
    TBP_AUTO(tbp_strings) paths = {0};
    tbp_list_folder(folder, SPOOLS, &paths, &(tbp_diag){0});

    uint64_t launches = 0;
    for (size_t i = 0; i < paths.count; i++) {
        char digits[TBP_SPOOL_PROGRESS_DIGITS + 1] = "";
        int fd = open(paths.items[i], O_RDONLY | O_CLOEXEC);
        if (fd < 0)
            continue;
        if (pread(fd, digits, TBP_SPOOL_PROGRESS_DIGITS, strlen(TBP_SPOOL_HEAD)) > 0)
            launches += strtoull(digits, NULL, 10);
        close(fd);
    }
    return launches;
}

void tbp_recording_remove(const char *folder)
{
    TBP_AUTO(tbp_strings) paths = {0};
    tbp_list_folder(folder, SPOOLS, &paths, &(tbp_diag){0});
    for (size_t i = 0; i < paths.count; i++)
        unlink(paths.items[i]);
    rmdir(folder);
}

typedef struct {
    const char *path;
    uint64_t rank, pid;
    tbp_mode mode;
} found_spool;

typedef TBP_VECTOR(found_spool) found_spools;

static bool look_into(const char *path, tbp_recording *recording, found_spools *found,
                      tbp_diag *diag)
{
    TBP_AUTO(tbp_pool) texts = {0};
    TBP_AUTO(tbp_spool_file) spool = {0};
    TBP_AUTOPTR(tbp_stream) stream = tbp_stream_open(path, diag);
    recording->spool_count++;
    if (!tbp_mark_input(path, diag))
        return false;
    if (!stream || !tbp_spool_file_read(stream, TBP_SPOOL_TO_FIRST_LAUNCH, &texts, &spool, diag))
        return tbp_pool_add(&recording->damage, diag->error, &(size_t){0}, diag);

    recording->driver_version = TBP_MAX(recording->driver_version, spool.driver_version);
    recording->cupti_version = TBP_MAX(recording->cupti_version, spool.cupti_version);
    if (spool.failure)
        return tbp_pool_add(&recording->failures, spool.failure, &(size_t){0}, diag);
    if (!spool.calls.count && !spool.runs.count)
        return true;
    return TBP_PUSH(found, ((found_spool){path, spool.rank, spool.pid, spool.mode}), diag);
}

/* Process numbers follow the order in which a program starts its workers, run after run. */
static int by_rank_then_pid(const void *left, const void *right)
{
    const found_spool *a = left, *b = right;
    if (a->rank != b->rank)
        return TBP_COMPARE(a->rank, b->rank);
    return a->pid != b->pid ? TBP_COMPARE(a->pid, b->pid) : strcmp(a->path, b->path);
}

/* Gives the spool to the first process of its rank that has none of its mode. */
static bool assign(tbp_recording *recording, const found_spool *spool, tbp_diag *diag)
{
    size_t at = 0, sibling = 0;
    for (; at < recording->processes.count; at++) {
        tbp_recorded_process *process = &recording->processes.items[at];
        if (process->rank == spool->rank && !process->paths[spool->mode])
            break;
        sibling += process->rank == spool->rank;
    }

    tbp_recorded_process fresh = {.rank = spool->rank, .sibling = sibling};
    if (at == recording->processes.count && !TBP_PUSH(&recording->processes, fresh, diag))
        return false;

    char **place = &recording->processes.items[at].paths[spool->mode];
    *place = tbp_format(diag, "%s", spool->path);
    return *place != NULL;
}

bool tbp_recording_scan(const char *folder, tbp_recording *recording, tbp_diag *diag)
{
    TBP_AUTO(tbp_strings) paths = {0};
    TBP_AUTOFREE found_spools found = {0};
    *recording = (tbp_recording){0};

    bool ok = tbp_list_folder(folder, SPOOLS, &paths, diag);
    for (size_t i = 0; ok && i < paths.count; i++)
        ok = look_into(paths.items[i], recording, &found, diag);

    tbp_sort(found.items, found.count, sizeof *found.items, by_rank_then_pid);
    for (size_t i = 0; ok && i < found.count; i++)
        ok = assign(recording, &found.items[i], diag);
    return ok;
}

void tbp_recording_free(tbp_recording *recording)
{
    for (size_t i = 0; i < recording->processes.count; i++)
        for (tbp_mode mode = 0; mode < TBP_MODES; mode++)
            free(recording->processes.items[i].paths[mode]);
    free(recording->processes.items);
    tbp_pool_free(&recording->failures);
    tbp_pool_free(&recording->damage);
    *recording = (tbp_recording){0};
}
