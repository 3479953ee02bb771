#include "core/plan/jobs.h"

#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/io/number.h"
#include "core/io/output.h"
#include "core/io/path.h"
#include "core/io/temporary.h"
#include "core/plan/stamp.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define JOB_PREFIX "job-"
#define DRAFTS ".unfinished-job"
#define LABEL_FILE "slices.txt"
#define LOCK_FILE ".lock"

enum { LABEL_MAX = 1 << 28 };

/* A look at a folder holds its lock for a moment, and so do simulators that are being killed. */
enum { LOCK_ATTEMPTS = 25, LOCK_PAUSE_NS = 20000000 };

/* Each job at work holds a batch of lines in memory. */
enum { JOBS_AT_ONCE = 8, JOBS_A_THREAD = 16 };

static int compare_by_job(const void *left, const void *right, void *slices)
{
    size_t a = *(const size_t *)left, b = *(const size_t *)right;
    int order = TBP_COMPARE(((tbp_slice *)slices)[a].job, ((tbp_slice *)slices)[b].job);
    return order ? order : TBP_COMPARE(a, b);
}

bool tbp_jobs_init(tbp_jobs *jobs, const tbp_plan *plan, tbp_diag *diag)
{
    size_t count = plan->slices.count;
    *jobs = (tbp_jobs){.plan = plan,
                       .items = tbp_alloc(count, sizeof *jobs->items, diag),
                       .slices = tbp_alloc(count, sizeof *jobs->slices, diag)};
    if (!jobs->items || !jobs->slices)
        return false;

    for (size_t i = 0; i < count; i++)
        jobs->slices[i] = i;
    qsort_r(jobs->slices, count, sizeof *jobs->slices, compare_by_job, plan->slices.items);
    for (size_t i = 0; i < count; i++) {
        const tbp_slice *slice = &plan->slices.items[jobs->slices[i]];
        if (!i || jobs->items[jobs->count - 1].number != slice->job)
            jobs->items[jobs->count++] =
                (tbp_job){.number = slice->job, .slices = &jobs->slices[i]};
        tbp_job *job = &jobs->items[jobs->count - 1];
        job->slice_count++;
        job->work += slice->work;
        job->is_needed |= !slice->warmup;
    }
    return true;
}

void tbp_jobs_free(tbp_jobs *jobs)
{
    free(jobs->items);
    free(jobs->slices);
    *jobs = (tbp_jobs){0};
}

char *tbp_job_path(const char *folder, const tbp_job *job, const char *name, tbp_diag *diag)
{
    return tbp_format(diag, "%s%s" JOB_PREFIX "%" PRIu64 "%s%s", folder,
                      tbp_ends_with(folder, "/") ? "" : "/", job->number, name ? "/" : "",
                      name ? name : "");
}

bool tbp_job_is_exported(const char *folder, const tbp_job *job)
{
    TBP_AUTOFREE char *path = tbp_job_path(folder, job, LABEL_FILE, &(tbp_diag){0});
    return path && tbp_path_exists(path);
}

bool tbp_job_list_traces(const char *folder, const tbp_job *job, tbp_strings *names, tbp_diag *diag)
{
    TBP_AUTOFREE char *path = tbp_job_path(folder, job, TBP_JOB_LIST, diag);
    TBP_AUTOPTR(tbp_stream) stream = path ? tbp_stream_open(path, diag) : NULL;
    tbp_read read = TBP_READ_FAILED;
    for (tbp_span line; stream && (read = tbp_stream_line(stream, &line, diag)) == TBP_READ_OK;)
        if (tbp_starts_with(line.data, "kernel") && !tbp_strings_add(names, diag, "%s", line.data))
            return false;
    return read == TBP_READ_END;
}

bool tbp_job_can_run(const char *folder, const tbp_job *job)
{
    tbp_diag ignored = {0};
    TBP_AUTO(tbp_strings) names = {0};
    if (!tbp_job_is_exported(folder, job) || !tbp_job_list_traces(folder, job, &names, &ignored))
        return false;

    for (size_t i = 0; i < names.count; i++) {
        struct stat status;
        TBP_AUTOFREE char *path = tbp_job_path(folder, job, names.items[i], &ignored);
        if (!path || stat(path, &status) != 0 || !status.st_size)
            return false;
    }
    return names.count >= job->slice_count;
}

/* What a job folder holds, in words by which it is recognised again. */
static bool make_label(const tbp_plan *plan, const tbp_job *job, const char *format,
                       tbp_bytes *label, tbp_diag *diag)
{
    bool ok = true;
    for (const size_t *slice = job->slices; ok && slice < job->slices + job->slice_count; slice++) {
        TBP_AUTOFREE char *line =
            tbp_format(diag, "%s: slice %zu, launch %" PRIu64 ", key %08" PRIx32 "\n", format,
                       *slice, plan->slices.items[*slice].launch, tbp_slice_key(plan, *slice));
        ok = line && tbp_bytes_append(label, line, strlen(line), diag);
    }
    return ok;
}

static bool has_label(const tbp_plan *plan, const char *folder, const tbp_job *job,
                      const char *format)
{
    tbp_diag ignored = {0};
    TBP_AUTOFREE tbp_bytes expected = {0}, found = {0};
    TBP_AUTOFREE char *path = tbp_job_path(folder, job, LABEL_FILE, &ignored);
    TBP_AUTOPTR(tbp_stream) stream = path ? tbp_stream_open(path, &ignored) : NULL;
    return stream && tbp_stream_read_all(stream, LABEL_MAX, &found, &ignored) &&
           make_label(plan, job, format, &expected, &ignored) && tbp_bytes_equal(&found, &expected);
}

bool tbp_jobs_check_folder(const tbp_jobs *jobs, const char *folder, const char *format,
                           tbp_diag *diag)
{
    TBP_AUTO(tbp_strings) paths = {0};
    if (access(folder, F_OK) != 0 && errno == ENOENT)
        return true;
    if (!tbp_list_folder(folder, JOB_PREFIX "*", &paths, diag))
        return false;

    for (size_t i = 0; i < paths.count; i++) {
        const char *name = tbp_path_name(paths.items[i]);
        uint64_t number;
        if (!tbp_parse_count(name + strlen(JOB_PREFIX), &number))
            continue;

        const tbp_job *job =
            bsearch(&number, jobs->items, jobs->count, sizeof *job, tbp_compare_counts);
        if (!job || !has_label(jobs->plan, folder, job, format))
            return tbp_fail(diag, "%s: %s is not one of this plan's %s jobs; choose another folder",
                            folder, name, format);
    }
    return true;
}

/* Does not follow links, which lead into the user's traces. */
static bool write_label(const tbp_plan *plan, const tbp_job *job, const char *format,
                        const char *into, tbp_diag *diag)
{
    TBP_AUTOFREE tbp_bytes label = {0};
    return make_label(plan, job, format, &label, diag) &&
           tbp_write_draft_in(into, LABEL_FILE, tbp_write_bytes, &label, diag);
}

typedef struct {
    const tbp_jobs *jobs;
    const char *folder, *format;
    tbp_job_writer *write;
    void *context;
    size_t next;
    unsigned threads_a_job;
    atomic_size_t done;
} writing;

/* A job is written beside others under a name of its own, and gets its real name in its turn. */
typedef struct {
    writing *all;
    const tbp_job *job;
    char *path;
    tbp_diag *caller;
} draft;

static bool is_due(const writing *out, const tbp_job *job)
{
    bool lists_traces = strcmp(out->format, TBP_ACCEL_SIM) == 0;
    return job->is_needed &&
           !(lists_traces ? tbp_job_can_run : tbp_job_is_exported)(out->folder, job);
}

static tbp_read take_job(void *context, void *item, tbp_diag *diag)
{
    writing *out = context;
    for (; out->next < out->jobs->count; out->done++) {
        const tbp_job *job = &out->jobs->items[out->next++];
        if (!is_due(out, job))
            continue;
        char *path = tbp_format(diag, "%s/" DRAFTS "/%zu", out->folder, out->next);
        *(draft *)item = (draft){out, job, path, diag};
        return path ? TBP_READ_OK : TBP_READ_FAILED;
    }
    return TBP_READ_END;
}

static bool report_jobs(void *listener, const char *stage, uint64_t done, uint64_t total)
{
    const draft *one = listener;
    (void)stage, (void)done, (void)total;
    return tbp_progress(one->caller, "exporting jobs", one->all->done, one->all->jobs->count);
}

static void pass_warning(void *listener, const char *message)
{
    tbp_warn(((draft *)listener)->caller, "%s", message);
}

static bool write_draft(void *context, void *item, tbp_diag *diag)
{
    const writing *out = context;
    draft *one = item;
    tbp_diag inner = {.warn = pass_warning,
                      .progress = report_jobs,
                      .listener = one,
                      .threads = out->threads_a_job};
    return (tbp_progress(&inner, "", 0, 0) && tbp_make_folders(one->path, &inner) &&
            out->write(one->job, one->path, out->context, &inner) &&
            write_label(out->jobs->plan, one->job, out->format, one->path, &inner)) ||
           tbp_fail(diag, "%s", inner.error);
}

static void release_draft(void *item)
{
    draft *one = item;
    free(one->path);
    one->path = NULL;
}

static bool move(const char *from, const char *to, tbp_diag *diag)
{
    return rename(from, to) == 0 || tbp_fail(diag, "%s: cannot make it: %s", to, strerror(errno));
}

/* The list sorts after the traces, so it comes last, and a job that is half renewed cannot run. */
static bool renew(const draft *one, const char *folder, tbp_diag *diag)
{
    TBP_AUTO(tbp_strings) old = {0}, new = {0};
    if (!tbp_list_folder(folder, "@(kernel*|" TBP_NO_PRIMER_FILE ")", &old, diag) ||
        !tbp_list_folder(one->path, "kernel*", &new, diag))
        return false;

    for (size_t i = 0; i < old.count; i++)
        unlink(old.items[i]);
    for (size_t i = 0; i < new.count; i++) {
        TBP_AUTOFREE char *to = tbp_path_join(folder, tbp_path_name(new.items[i]), diag);
        if (!to || !move(new.items[i], to, diag))
            return false;
    }
    return true;
}

static bool publish_draft(void *context, void *item, tbp_diag *diag)
{
    writing *out = context;
    draft *one = item;
    char *path = tbp_job_path(out->folder, one->job, NULL, diag);
    bool ok =
        path && (tbp_path_exists(path) ? renew(one, path, diag) : move(one->path, path, diag));
    free(path);
    release_draft(one);
    out->done++;
    return ok;
}

static bool write_due(writing *out, tbp_diag *diag)
{
    unsigned threads = diag->threads, at_once = 0;
    for (size_t i = 0; i < out->jobs->count && at_once < TBP_MIN(threads, JOBS_AT_ONCE); i++)
        at_once += is_due(out, &out->jobs->items[i]);
    TBP_AUTO(tbp_temporary) drafts = {0};
    if (!tbp_temporary_at(&drafts, tbp_path_join(out->folder, DRAFTS, diag), diag))
        return false;

    tbp_remove_tree(drafts.path);
    out->threads_a_job = threads / TBP_MAX(at_once, 1);
    tbp_pipeline steps = {sizeof(draft), take_job,      write_draft, publish_draft,
                          release_draft, JOBS_A_THREAD, at_once};
    return tbp_pipeline_run(&steps, out, diag);
}

bool tbp_jobs_write(const tbp_jobs *jobs, const char *folder, const char *format,
                    tbp_job_writer *write, void *context, tbp_diag *diag)
{
    writing out = {jobs, folder, format, write, .context = context};
    int lock = tbp_make_folders(folder, diag) ? tbp_lock_folder(folder, diag) : -1;
    if (lock < 0)
        return false;
    bool ok = tbp_jobs_check_folder(jobs, folder, format, diag) && write_due(&out, diag);
    close(lock);
    return ok;
}

/* Where the file system has no locks, as on some clusters, the folder counts as free. */
static bool is_held(int lock, int kind)
{
    return flock(lock, kind | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

static int open_lock(const char *folder, int flags, tbp_diag *diag)
{
    TBP_AUTOFREE char *path = tbp_path_join(folder, LOCK_FILE, diag);
    int lock = path ? open(path, flags | O_CLOEXEC, DEFFILEMODE) : -1;
    if (path && lock < 0)
        tbp_set_error(diag, "%s: cannot write there: %s", folder, strerror(errno));
    return lock;
}

int tbp_lock_folder(const char *folder, tbp_diag *diag)
{
    int lock = open_lock(folder, O_RDWR | O_CREAT, diag);
    for (int attempt = 0; attempt < LOCK_ATTEMPTS; attempt++) {
        if (lock < 0 || !is_held(lock, LOCK_EX))
            return lock;
        nanosleep(&(struct timespec){.tv_nsec = LOCK_PAUSE_NS}, NULL);
    }
    close(lock);
    tbp_set_error(diag, "%s: another tbpoint, or a simulator that it started, is at work there",
                  folder);
    return -1;
}

bool tbp_folder_is_locked(const char *folder)
{
    int lock = open_lock(folder, O_RDONLY, &(tbp_diag){0});
    bool is_locked = lock >= 0 && is_held(lock, LOCK_SH);
    if (lock >= 0)
        close(lock);
    return is_locked;
}
