#include "core/run/job_state.h"

#include "core/base/text.h"
#include "core/export/room.h"
#include "core/io/output.h"
#include "core/io/path.h"
#include "core/results/results.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define TASK_FILE "slurm-task"
#define CLUSTER_FILE "slurm-cluster"
#define END_FILE "end.txt" /* ours, or a link to Slurm's output */

static const double NEARLY_NO_ROOM = 1e6;

enum { READ_SIZE = 64 << 10, READS_PER_LOOK = 64 };

static void set_state(tbp_job_status *status, tbp_job_state state, const char *problem)
{
    free(status->problem);
    status->problem = problem ? strdup(problem) : NULL;
    status->state = state;
    status->progress = state == TBP_JOB_DONE;
}

static char *path_of(const tbp_tracked_job *tracked, const char *name, tbp_diag *diag)
{
    return tbp_job_path(tracked->place->folder, tracked->status.job, name, diag);
}

static bool check_log(const tbp_tracked_job *tracked, const char *path, tbp_diag *diag)
{
    tbp_workplace *place = tracked->place;
    TBP_AUTO(tbp_log) log = {0};
    TBP_AUTOPTR(tbp_stream) stream = tbp_stream_open(path, diag);
    return stream && tbp_log_read(stream, NULL, &log, diag) &&
           tbp_check_job_log(place->plan, tracked->status.job, &log, place->any_gpu, diag) &&
           tbp_provenance_check(&place->provenance, &log, diag) &&
           (!log.build || tbp_pool_add(&place->builds, log.build, &(size_t){0}, diag));
}

/* A log only shows that it is cut off. The cause, if one is known, goes before that. */
static void add_cause(const tbp_tracked_job *tracked, tbp_diag *why)
{
    tbp_diag ignored = {0};
    TBP_AUTOFREE char *path = path_of(tracked, END_FILE, &ignored), *cause = NULL;
    TBP_AUTOPTR(tbp_stream) stream = path ? tbp_stream_open(path, &ignored) : NULL;
    for (tbp_span line; stream && tbp_stream_line(stream, &line, &ignored) == TBP_READ_OK;)
        if (*tbp_trim(line.data) && !(cause && strcasestr(cause, "time limit"))) {
            free(cause);
            cause = tbp_format(&ignored, "%.300s", tbp_trim(line.data));
        }

    if (cause && strcasestr(cause, "time limit"))
        tbp_set_error(why, "%s: %s; run the same command with a longer --time-limit", path, cause);
    else if (tbp_free_bytes(tracked->place->folder) < NEARLY_NO_ROOM)
        tbp_set_error(why, "the disk is full; make room, and run the same command (%s)",
                      why->error);
    else if (cause)
        tbp_set_error(why, "%s (%s: %s)", why->error, path, cause);
}

void tbp_job_judge(tbp_tracked_job *tracked)
{
    tbp_job_status *status = &tracked->status;
    tbp_diag why = {.error = "it left Slurm's queue without having run"};
    TBP_AUTOFREE char *plain = path_of(tracked, TBP_JOB_LOG, &why), *log = NULL;
    if (plain && tbp_path_find_exactly("", plain, &log, &why) && !log && !status->slurm_task) {
        set_state(status, TBP_JOB_NOT_RUN, NULL);
    } else if (log && check_log(tracked, log, &why)) {
        set_state(status, TBP_JOB_DONE, NULL);
    } else {
        add_cause(tracked, &why);
        set_state(status, TBP_JOB_FAILED, why.error);
    }
}

void tbp_job_note_end(const tbp_tracked_job *tracked, const char *cause)
{
    tbp_diag ignored = {0};
    TBP_AUTOFREE char *path = path_of(tracked, END_FILE, &ignored);
    if (path)
        tbp_write_file(path, tbp_write_text, cause, &ignored);
}

/* Stops after the last whole line, which the next look starts from. */
static bool count_finished_blocks(tbp_tracked_job *tracked, int log)
{
    static const char sign[] = "Finished CTA #";
    char text[READ_SIZE];
    ssize_t size = pread(log, text, sizeof text, tracked->log_read);
    const char *end = size > 0 ? memrchr(text, '\n', (size_t)size) : NULL;
    for (const char *at = text; end && (at = memmem(at, (size_t)(end - at), sign, strlen(sign)));
         at++)
        tracked->blocks_done++;
    if (end || size == READ_SIZE)
        tracked->log_read += end ? end + 1 - text : size;
    return size == READ_SIZE;
}

void tbp_job_follow(tbp_tracked_job *tracked)
{
    const tbp_job *job = tracked->status.job;
    TBP_AUTOFREE char *path = path_of(tracked, TBP_JOB_LOG, &(tbp_diag){0});
    int log = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    for (int i = 0; log >= 0 && i < READS_PER_LOOK && count_finished_blocks(tracked, log); i++)
        continue;
    if (log >= 0)
        close(log);

    double blocks = 0;
    for (size_t i = 0; i < job->slice_count; i++)
        blocks +=
            tbp_real(tbp_slice_block_count(&tracked->place->plan->slices.items[job->slices[i]]));
    tracked->status.progress = blocks > 0 ? fmin((double)tracked->blocks_done / blocks, 1) : NAN;
}

bool tbp_job_reset(tbp_tracked_job *tracked, tbp_diag *diag)
{
    free(tracked->status.slurm_task);
    tracked->status.slurm_task = NULL;
    tracked->log_read = 0;
    tracked->blocks_done = 0;
    set_state(&tracked->status, TBP_JOB_WAITING, NULL);

    static const char *const notes[] = {TASK_FILE, CLUSTER_FILE, END_FILE};
    for (size_t i = 0; i < TBP_COUNT_OF(notes); i++) {
        TBP_AUTOFREE char *path = path_of(tracked, notes[i], diag);
        if (!path || (unlink(path) != 0 && errno != ENOENT))
            return path && tbp_fail(diag, "%s: cannot remove it: %s", path, strerror(errno));
    }

    TBP_AUTOFREE char *log = path_of(tracked, TBP_JOB_LOG, diag),
                      *old = path_of(tracked, TBP_JOB_LOG ".old", diag);
    return log && old &&
           (rename(log, old) == 0 || errno == ENOENT ||
            tbp_fail(diag, "%s: cannot set it aside: %s", log, strerror(errno)));
}

static void read_name(const tbp_tracked_job *tracked, const char *file_name,
                      char name[TBP_SLURM_NAME_MAX])
{
    TBP_AUTOFREE char *path = path_of(tracked, file_name, &(tbp_diag){0});
    FILE *file = path ? fopen(path, "re") : NULL;
    if (!file || fscanf(file, "%63s", name) != 1)
        *name = '\0';
    if (file)
        fclose(file);
}

bool tbp_job_load_task(tbp_tracked_job *tracked, tbp_diag *diag)
{
    tbp_slurm_id read;
    read_name(tracked, TASK_FILE, read.id);
    read_name(tracked, CLUSTER_FILE, read.cluster);
    TBP_AUTOFREE char *text =
        tbp_format(diag, "%s%s%s", read.id, *read.cluster ? ";" : "", read.cluster);
    return text &&
           (!tbp_slurm_id_parse(text, &tracked->task) ||
            (tracked->status.slurm_task = tbp_format(diag, "%s", tracked->task.id)) != NULL);
}

bool tbp_job_save_task(tbp_tracked_job *tracked, const tbp_slurm_id *array, size_t index,
                       const char *submitted_from, tbp_diag *diag)
{
    TBP_AUTOFREE char *folder = path_of(tracked, NULL, diag),
                      *end = path_of(tracked, END_FILE, diag),
                      *task = tbp_format(diag, "%s_%zu", array->id, index);
    TBP_AUTOFREE char *up = folder ? tbp_path_relative(folder, submitted_from, diag) : NULL;
    TBP_AUTOFREE char *output = up && task ? tbp_format(diag, "%s/slurm-%s.out", up, task) : NULL;
    return end && output &&
           (!*array->cluster ||
            tbp_write_file_in(folder, CLUSTER_FILE, tbp_write_text, array->cluster, diag)) &&
           tbp_write_file_in(folder, TASK_FILE, tbp_write_text, task, diag) &&
           tbp_job_load_task(tracked, diag) && tbp_replace_link(output, end, diag);
}
