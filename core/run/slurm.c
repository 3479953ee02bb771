#include "core/run/slurm.h"

#include "core/base/text.h"
#include "core/io/output.h"
#include "core/plan/jobs.h"
#include "core/trace/scan.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#define JOB_SCRIPT "run-job.sh"
#define TASK_SCRIPT "slurm-task.sh"

/* Slurm's controller is shared, so it is asked less and less often. */
enum { PAUSE_MAX = 30, CANCELLED_AT_ONCE = 1000 };

bool tbp_slurm_id_parse(const char *text, tbp_slurm_id *id)
{
    int end = 0;
    *id = (tbp_slurm_id){0};
    sscanf(text, "%63[0-9_]%n;%63[A-Za-z0-9_.-]%n", id->id, &end, id->cluster, &end);
    return end && (!text[end] || text[end] == '\n');
}

static bool write_job_script(FILE *file, const void *content, tbp_diag *diag)
{
    const tbp_strings *command = content;
    (void)diag;
    fputs("#!/bin/sh\n# To be run in a job's folder.\nexec", file);
    for (size_t i = 0; i < command->count; i++) {
        fputc(' ', file);
        tbp_print_shell_word(file, command->items[i]);
    }
    fputs(" >" TBP_JOB_LOG " 2>&1\n", file);
    return true;
}

bool tbp_slurm_write_job_script(const char *folder, const tbp_strings *command, tbp_diag *diag)
{
    return tbp_write_file_in(folder, JOB_SCRIPT, write_job_script, command, diag);
}

static bool write_task_script(FILE *file, const void *folder, tbp_diag *diag)
{
    TBP_AUTOFREE char *absolute = realpath(folder, NULL);
    if (!absolute)
        return tbp_fail(diag, "%s: %s", (const char *)folder, strerror(errno));

    fputs("#!/bin/sh\n"
          "# The arguments are job folders, of which each task of the array takes one.\n"
          "shift \"$SLURM_ARRAY_TASK_ID\"\ncd ",
          file);
    tbp_print_shell_word(file, absolute);
    fputs("/\"$1\" && exec sh ../" JOB_SCRIPT "\n", file);
    return true;
}

static void tbp_slurm_call_free(tbp_slurm_call *call)
{
    if (call->process)
        tbp_processes_stop(&call->process, 1);
    if (call->output)
        fclose(call->output);
    tbp_strings_free(&call->rows);
    *call = (tbp_slurm_call){0};
}

/* A user's standing filters would hide tasks from squeue, and spare them from scancel. */
static bool start_call(tbp_slurm_call *call, const tbp_strings *words, const char *folder,
                       tbp_diag *diag)
{
    tbp_slurm_call_free(call);
    if (!(call->output = tmpfile()))
        return tbp_fail(diag, "cannot make a temporary file: %s", strerror(errno));

    const char *filters = strcmp(words->items[0], "scancel") == 0 ? "SCANCEL_" : "SQUEUE_";
    tbp_process_order order = {words->items, folder, fileno(call->output), -1, .hidden = filters};
    pid_t process = tbp_process_start(&order, diag);
    call->process = TBP_MAX(process, 0);
    return process > 0;
}

/* While it runs on, `process` stays set. */
static bool finish_call(tbp_slurm_call *call, const char *name, bool blocks, tbp_diag *diag)
{
    int status;
    if (!tbp_process_reap(call->process, blocks, &status))
        return true;

    call->process = 0;
    rewind(call->output);
    TBP_AUTOFREE char *line = NULL;
    bool ok = true;
    for (size_t capacity = 0; ok && getline(&line, &capacity, call->output) > 0;)
        ok = tbp_strings_add(&call->rows, diag, "%s", tbp_trim(line));
    if (ok && status) {
        tbp_set_error(diag, "%s failed:", name);
        for (size_t i = 0; i < call->rows.count; i++)
            tbp_set_error(diag, "%s %s", diag->error, call->rows.items[i]);
    }
    return ok && !status;
}

static bool make_call(tbp_slurm_call *call, const tbp_strings *words, const char *folder,
                      tbp_diag *diag)
{
    return start_call(call, words, folder, diag) && finish_call(call, words->items[0], true, diag);
}

/* The user's options come after ours, and so override them; but the array is ours to shape. */
static bool compose_sbatch(const tbp_array_order *order, tbp_strings *words, tbp_diag *diag)
{
    char limit[TBP_SLURM_NAME_MAX] = "";
    if (order->most_at_once)
        snprintf(limit, sizeof limit, "%%%zu", order->most_at_once);

    bool ok =
        tbp_strings_add_words(words, "sbatch --parsable --job-name=tbpoint", diag) &&
        tbp_strings_add_all(words, order->options, diag) &&
        (order->time_limit == 0 ||
         tbp_strings_add(words, diag, "--time=%.0f", ceil(order->time_limit / 60))) &&
        (!*order->after || tbp_strings_add(words, diag, "--dependency=afterany%s", order->after)) &&
        tbp_strings_add(words, diag, "--array=0-%zu%s", order->job_count - 1, limit) &&
        tbp_strings_add(words, diag, "./" TASK_SCRIPT);
    for (size_t i = 0; ok && i < order->job_count; i++)
        ok = tbp_strings_add(words, diag, "%s", order->jobs[i]);
    return ok;
}

bool tbp_slurm_submit(const tbp_array_order *order, tbp_slurm_id *array, tbp_diag *diag)
{
    TBP_AUTO(tbp_strings) words = {0};
    TBP_AUTO(tbp_slurm_call) call = {0};
    if (!tbp_write_file_in(order->folder, TASK_SCRIPT, write_task_script, order->folder, diag) ||
        !compose_sbatch(order, &words, diag) || !make_call(&call, &words, order->folder, diag))
        return false;

    /* The id stands among whatever else the site makes sbatch say. */
    for (size_t i = call.rows.count; i--;)
        if (tbp_slurm_id_parse(call.rows.items[i], array))
            return true;
    return tbp_fail(diag, "sbatch gave no job id: %s", call.rows.count ? call.rows.items[0] : "");
}

static bool add_cluster(tbp_strings *words, const char *cluster, tbp_diag *diag)
{
    return !*cluster || tbp_strings_add(words, diag, "--clusters=%s", cluster);
}

bool tbp_slurm_cancel(const tbp_slurm_id *tasks, size_t count, tbp_diag *diag)
{
    for (size_t next = 0; next < count;) {
        TBP_AUTO(tbp_strings) words = {0};
        TBP_AUTO(tbp_slurm_call) call = {0};
        const char *cluster = tasks[next].cluster;
        bool ok = tbp_strings_add(&words, diag, "scancel") && add_cluster(&words, cluster, diag);
        while (ok && next < count && words.count < CANCELLED_AT_ONCE &&
               strcmp(tasks[next].cluster, cluster) == 0)
            ok = tbp_strings_add(&words, diag, "%s", tasks[next++].id);
        if (!ok || !make_call(&call, &words, NULL, diag))
            return false;
    }
    return true;
}

/* A row is a task's id, a space and its state. */
static int compare_tasks(const void *left, const void *right)
{
    const char *a = *(char *const *)left, *b = *(char *const *)right;
    size_t a_size = strcspn(a, " "), b_size = strcspn(b, " ");
    return a_size != b_size ? TBP_COMPARE(a_size, b_size) : memcmp(a, b, a_size);
}

static tbp_cluster_queue *find_cluster(const tbp_queue *queue, const char *name)
{
    for (tbp_cluster_queue *one = queue->clusters.items; one < TBP_END(&queue->clusters); one++)
        if (strcmp(one->cluster, name) == 0)
            return one;
    return NULL;
}

bool tbp_queue_watch(tbp_queue *queue, const char *cluster, tbp_diag *diag)
{
    tbp_cluster_queue added = {0};
    snprintf(added.cluster, sizeof added.cluster, "%s", cluster);
    return find_cluster(queue, cluster) || TBP_PUSH(&queue->clusters, added, diag);
}

static bool ask(tbp_cluster_queue *one, tbp_diag *diag)
{
    TBP_AUTO(tbp_strings) words = {0};
    return tbp_strings_add_words(&words, "squeue --noheader --all --array '--format=%i %t'",
                                 diag) &&
           tbp_strings_add(&words, diag, "--user=%u", (unsigned)getuid()) &&
           add_cluster(&words, one->cluster, diag) &&
           (start_call(&one->asking, &words, NULL, diag) || errno == ENOENT);
}

static bool update_cluster(tbp_queue *queue, tbp_cluster_queue *one, bool blocks, tbp_diag *diag)
{
    tbp_slurm_call *call = &one->asking;
    if ((!call->process && !ask(one, diag)) ||
        (call->process && !finish_call(call, "squeue", blocks, diag)))
        return false;
    if (call->process)
        return true;

    tbp_strings_free(&one->rows);
    one->rows = call->rows;
    call->rows = (tbp_strings){0};
    tbp_sort((void *)one->rows.items, one->rows.count, sizeof(char *), compare_tasks);
    one->is_known = true;
    queue->answers++;
    return true;
}

bool tbp_queue_update(tbp_queue *queue, bool blocks, tbp_diag *diag)
{
    bool is_due = !blocks && time(NULL) >= queue->next_look;
    if (is_due) {
        queue->pause = TBP_MIN(queue->pause + 1, PAUSE_MAX);
        queue->next_look = time(NULL) + queue->pause;
    }

    for (tbp_cluster_queue *one = queue->clusters.items; one < TBP_END(&queue->clusters); one++)
        if ((blocks ? !one->is_known : is_due || one->asking.process) &&
            !update_cluster(queue, one, blocks, diag))
            return false;
    return true;
}

void tbp_queue_forget(tbp_queue *queue)
{
    for (tbp_cluster_queue *one = queue->clusters.items; one < TBP_END(&queue->clusters); one++) {
        tbp_slurm_call_free(&one->asking);
        tbp_strings_free(&one->rows);
        one->is_known = false;
    }
    queue->pause = queue->next_look = 0;
}

void tbp_queue_free(tbp_queue *queue)
{
    tbp_queue_forget(queue);
    free(queue->clusters.items);
}

tbp_task_state tbp_queue_state(const tbp_queue *queue, const tbp_slurm_id *task)
{
    const tbp_cluster_queue *one = find_cluster(queue, task->cluster);
    if (!one || !one->is_known)
        return TBP_TASK_UNKNOWN;

    const char *id = task->id;
    char *const *row =
        one->rows.count ? (char *const *)bsearch((const void *)&id, (const void *)one->rows.items,
                                                 one->rows.count, sizeof(char *), compare_tasks)
                        : NULL;
    if (!row)
        return TBP_TASK_GONE;
    return strcmp(tbp_scan_blanks(*row + strlen(id)), "PD") == 0 ? TBP_TASK_PENDING
                                                                 : TBP_TASK_RUNNING;
}
