#include "core/run/scheduler_state.h"

#include "core/base/clock.h"
#include "core/io/path.h"

#include <string.h>

/* Slurm's default MaxArraySize allows no more. A site's own is found by trying. */
enum { ARRAY_MAX = 1000 };
enum { POLL_NS = 20000000 };

static const double FULL_QUEUE_PAUSE = 10, TIME_LIMIT_MAX = 365 * 86400;

tbp_scheduler *tbp_scheduler_new(const char *folder, const tbp_placement *placement, tbp_diag *diag)
{
    tbp_scheduler *scheduler = tbp_alloc(1, sizeof *scheduler, diag);
    if (!scheduler)
        return NULL;

    *scheduler =
        (tbp_scheduler){tbp_format(diag, "%s", folder), *placement, .array_max = ARRAY_MAX};
    if (!scheduler->folder ||
        !tbp_strings_add_all(&scheduler->sbatch_options, placement->sbatch_options, diag)) {
        tbp_scheduler_free(scheduler);
        return NULL;
    }
    scheduler->placement.sbatch_options = scheduler->sbatch_options.items;
    return scheduler;
}

void tbp_scheduler_free(tbp_scheduler *scheduler)
{
    if (!scheduler)
        return;

    free(scheduler->folder);
    tbp_strings_free(&scheduler->sbatch_options);
    tbp_lifeline_close(&scheduler->lifeline);
    tbp_queue_free(&scheduler->queue);
    free((void *)scheduler->backlog.items);
    tbp_pool_free(&scheduler->earlier_arrays);
    tbp_strings_free(&scheduler->lanes);
    free(scheduler);
}

bool tbp_scheduler_has_room(const tbp_scheduler *scheduler)
{
    return scheduler->running < TBP_MAX(scheduler->placement.most_at_once, 1);
}

bool tbp_scheduler_check_submitted(const tbp_scheduler *scheduler, tbp_diag *diag)
{
    return !scheduler->backlog.count ||
           tbp_fail(diag,
                    "Slurm's limit on submitted jobs leaves no room for %zu more; run the same "
                    "command once some have ended, or add --wait",
                    scheduler->backlog.count);
}

void tbp_pause_between_polls(void)
{
    nanosleep(&(struct timespec){.tv_nsec = POLL_NS}, NULL);
}

void tbp_scheduler_withdraw(tbp_scheduler *scheduler, const tbp_workplace *place)
{
    size_t kept = 0;
    for (size_t i = 0; i < scheduler->backlog.count; i++)
        if (scheduler->backlog.items[i]->place != place)
            scheduler->backlog.items[kept++] = scheduler->backlog.items[i];
    scheduler->backlog.count = kept;
}

/* Until an array is accepted, their size may still shrink, and the lanes grow in number. */
static bool lay_lanes(tbp_scheduler *scheduler, tbp_diag *diag)
{
    TBP_AUTOFREE tbp_bytes earlier = {0};
    for (size_t i = 0; i < scheduler->earlier_arrays.strings.count; i++) {
        const char *id = scheduler->earlier_arrays.strings.items[i];
        if (!tbp_bytes_append(&earlier, ":", 1, diag) ||
            !tbp_bytes_append(&earlier, id, strlen(id), diag))
            return false;
    }

    uint64_t count = tbp_divide_up(scheduler->placement.most_at_once, scheduler->array_max);
    bool ok = tbp_bytes_append(&earlier, "", 1, diag);
    while (ok && scheduler->lanes.count < count)
        ok = tbp_strings_add(&scheduler->lanes, diag, "%s", (const char *)earlier.items);
    return ok;
}

static bool list_jobs(const tbp_scheduler *scheduler, size_t count, tbp_strings *folders,
                      tbp_diag *diag)
{
    for (size_t i = 0; i < count; i++) {
        const tbp_tracked_job *job = scheduler->backlog.items[i];
        TBP_AUTOFREE char *path = tbp_job_path(job->place->folder, job->status.job, NULL, diag);
        TBP_AUTOFREE char *relative =
            path ? tbp_path_relative(scheduler->folder, path, diag) : NULL;
        if (!relative || !tbp_strings_add(folders, diag, "%s", relative))
            return false;
    }
    return true;
}

static char **next_lane(const tbp_scheduler *scheduler)
{
    size_t count = scheduler->lanes.count;
    return count ? &scheduler->lanes.items[scheduler->arrays_submitted % count] : NULL;
}

static bool try_array(tbp_scheduler *scheduler, size_t count, tbp_slurm_id *array, tbp_diag *diag)
{
    TBP_AUTO(tbp_strings) folders = {0};
    if ((!scheduler->arrays_submitted && !lay_lanes(scheduler, diag)) ||
        !list_jobs(scheduler, count, &folders, diag))
        return false;

    const tbp_placement *placement = &scheduler->placement;
    tbp_array_order order = {
        scheduler->folder,        folders.items, count, 0, placement->time_limit, "",
        placement->sbatch_options};
    char **lane = next_lane(scheduler);
    if (lane) {
        size_t lanes = scheduler->lanes.count, number = (size_t)(lane - scheduler->lanes.items);
        order.most_at_once = (placement->most_at_once + number) / lanes;
        order.after = *lane;
    }
    return tbp_slurm_submit(&order, array, diag);
}

static bool record_array(tbp_scheduler *scheduler, size_t count, const tbp_slurm_id *array,
                         tbp_diag *diag)
{
    tbp_tracked_job **jobs = scheduler->backlog.items;
    for (size_t i = 0; i < count; i++)
        if (!tbp_job_save_task(jobs[i], array, i, scheduler->folder, diag))
            return tbp_fail(diag, "%s; stop the array with `scancel %s`", diag->error, array->id);

    scheduler->backlog.count -= count;
    memmove((void *)jobs, (void *)(jobs + count), scheduler->backlog.count * sizeof *jobs);
    tbp_queue_forget(&scheduler->queue);

    char **lane = next_lane(scheduler), *after = lane ? tbp_format(diag, ":%s", array->id) : NULL;
    if (after) {
        free(*lane);
        *lane = after;
    }
    scheduler->arrays_submitted++;
    return (after || !lane) && tbp_queue_watch(&scheduler->queue, array->cluster, diag);
}

static size_t power_of_two_below(size_t count)
{
    size_t power = 1;
    while (2 * power < count)
        power *= 2;
    return power;
}

/* Slurm names its refusals only in words. */
bool tbp_scheduler_submit(tbp_scheduler *scheduler, tbp_diag *diag)
{
    size_t most = scheduler->array_max;
    while (scheduler->backlog.count && tbp_seconds_now() >= scheduler->next_submission) {
        tbp_slurm_id array;
        size_t count = TBP_MIN(scheduler->backlog.count, most);
        if (try_array(scheduler, count, &array, diag)) {
            if (!record_array(scheduler, count, &array, diag))
                return false;
            continue;
        }

        char **lane = next_lane(scheduler);
        bool is_full =
            strstr(diag->error, "SubmitJob") ||
            (strstr(diag->error, "job submit limit") && (count > 1 || scheduler->arrays_submitted));
        if (lane && **lane && strstr(diag->error, "dependency problem"))
            **lane = '\0'; /* that array ended so long ago that Slurm has forgotten it */
        else if (count > 1 && strstr(diag->error, "job array specification"))
            most = scheduler->array_max = power_of_two_below(count);
        else if (count > 1 && is_full)
            most = power_of_two_below(count);
        else if (is_full)
            scheduler->next_submission = tbp_seconds_now() + FULL_QUEUE_PAUSE;
        else
            return false;
    }
    return true;
}

bool tbp_parse_time_limit(const char *text, double *seconds, tbp_diag *diag)
{
    static const char units[] = "smhd";
    static const double sizes[] = {1, 60, 3600, 86400};
    char *end;
    *seconds = strtod(text, &end);
    int colons = 0;
    for (; *end == ':'; colons++)
        *seconds = 60 * *seconds + (double)strtoul(end + 1, &end, 10);

    end += strspn(end, " ");
    const char *unit = !colons && *end && !end[1] ? strchr(units, *end) : NULL;
    *seconds *= unit ? sizes[unit - units] : 1;
    return ((unit || (colons == 2 && !*end)) && *seconds > 0 && *seconds <= TIME_LIMIT_MAX) ||
           tbp_fail(diag, "\"%s\" is no time limit; write 90s, 30m, 12h, 2d or 1:30:00", text);
}
