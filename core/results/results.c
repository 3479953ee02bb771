#include "core/results/results.h"

#include "core/io/path.h"
#include "core/plan/target.h"
#include "core/profile/names.h"
#include "core/results/results_csv.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static bool check_counts(const tbp_logged_launch *logged, size_t slice, uint64_t blocks,
                         tbp_range thread_insts, tbp_diag *diag)
{
    const uint64_t *counted = logged->counters.values;
    if (counted[TBP_COUNTER_BLOCKS] == blocks &&
        tbp_range_holds(thread_insts, counted[TBP_COUNTER_THREAD_INSTS]))
        return true;

    char most[32] = "";
    if (thread_insts.last == TBP_COUNT_MAX)
        snprintf(most, sizeof most, " or more");
    else if (thread_insts.last > thread_insts.first)
        snprintf(most, sizeof most, " to %" PRIu64, thread_insts.last);

    bool has_more = counted[TBP_COUNTER_THREAD_INSTS] > thread_insts.last;
    return tbp_fail(diag,
                    "slice %zu ran %" PRIu64 " blocks and %" PRIu64
                    " thread instructions, not its %" PRIu64 " and %" PRIu64
                    "%s; simulate it again%s",
                    slice, counted[TBP_COUNTER_BLOCKS], counted[TBP_COUNTER_THREAD_INSTS], blocks,
                    thread_insts.first, most,
                    has_more ? ", into a new folder if release 1.0.0 exported this one" : "");
}

static bool check_stamped(const tbp_plan *plan, const tbp_logged_launch *logged, tbp_diag *diag)
{
    const tbp_stamp *stamp = &logged->stamp;
    if (stamp->slice >= plan->slices.count || stamp->key != tbp_slice_key(plan, stamp->slice))
        return tbp_fail(diag, "its slice %" PRIu64 " was exported from another plan", stamp->slice);

    const tbp_slice *slice = &plan->slices.items[stamp->slice];
    uint64_t blocks = slice->blocks.count && !logged->timing.is_widened
                          ? tbp_slice_block_count(slice)
                          : stamp->blocks;
    return check_counts(logged, stamp->slice, blocks, stamp->thread_insts, diag) &&
           (!slice->blocks.count || slice->warmup || logged->timing.blocks.count ||
            tbp_fail(diag,
                     "it lacks the block times of slice %" PRIu64
                     "; simulate with -trace_enabled 1 "
                     "-trace_components LIVENESS -trace_sampling_core -1",
                     stamp->slice));
}

/* The order of dispatch becomes the blocks' numbers in their launch. */
static void renumber_blocks(const tbp_slice *slice, tbp_timing *timing)
{
    size_t next = 0;
    for (size_t i = 0; !timing->is_widened && i < slice->blocks.count; i++)
        for (uint64_t block = slice->blocks.items[i].first;
             block <= slice->blocks.items[i].last && next < timing->blocks.count; block++)
            timing->blocks.items[next++].block = block;
}

static bool store(const tbp_plan *plan, tbp_timings *timings, size_t index,
                  tbp_logged_launch *logged, tbp_diag *diag)
{
    const tbp_slice *slice = &plan->slices.items[index];
    tbp_timing *stored = &timings->items[index];
    if (tbp_known(stored->end))
        return tbp_timing_cycles(stored) == logged->timing.end ||
               tbp_fail(diag,
                        "slice %zu has a different result elsewhere; keep one, or compare two "
                        "simulators with --versus",
                        index);

    renumber_blocks(slice, &logged->timing);
    tbp_timing_free(stored);
    *stored = logged->timing;
    logged->timing = (tbp_timing){0};
    timings->counters[index] = logged->counters;

    /* IPC is of the trace's instructions, however often the simulator has counted each LDGSTS. */
    if (logged->is_stamped && logged->stamp.thread_insts.last < TBP_COUNT_MAX)
        timings->counters[index].values[TBP_COUNTER_THREAD_INSTS] =
            logged->stamp.thread_insts.first;
    return true;
}

/* A launch that did not come through `export` is known by its id, or by its place in a full run. */
static size_t find_unstamped(const tbp_plan *plan, const tbp_timings *timings, const tbp_log *log,
                             size_t place)
{
    const tbp_logged_launch *logged = &log->launches.items[place];
    size_t found = TBP_NONE;
    for (size_t i = 0; i < plan->slices.count; i++) {
        const tbp_slice *slice = &plan->slices.items[i];
        bool is_same = log->launches.count == plan->profile_launches
                           ? slice->place == place
                           : logged->id == tbp_known_or(slice->source_id, slice->place + 1);
        if (is_same && (found == TBP_NONE || tbp_known(timings->items[found].end)))
            found = i;
    }
    return found;
}

static bool check_unstamped(const tbp_plan *plan, size_t index, const tbp_logged_launch *logged,
                            tbp_diag *diag)
{
    const tbp_slice *slice = &plan->slices.items[index];
    const uint64_t *counted = logged->counters.values;
    if (!tbp_slice_is_whole(slice))
        return tbp_fail(diag,
                        "slice %zu is part of launch %" PRIu64 ", but this run of it did not come "
                        "from `tbpoint export`; a full run's log belongs after --truth",
                        index, slice->launch);
    if (!slice->warmup && !tbp_same_kernel(logged->kernel, plan->kernels.items[slice->kernel].name))
        return tbp_fail(diag, "it ran %.300s as launch %" PRIu64 "; is it another program's log?",
                        logged->kernel, slice->launch);

    tbp_range any = {0, TBP_COUNT_MAX};
    return check_counts(logged, index,
                        tbp_known_or(slice->launch_blocks, counted[TBP_COUNTER_BLOCKS]),
                        tbp_known(slice->thread_insts) ? slice->reported_insts : any, diag);
}

static bool is_primer(const tbp_logged_launch *logged)
{
    return !logged->is_stamped && strcmp(logged->kernel, TBP_PRIMER_KERNEL) == 0;
}

static bool is_drain(const tbp_logged_launch *logged)
{
    return !logged->is_stamped && strcmp(logged->kernel, TBP_DRAIN_KERNEL) == 0;
}

/* A count that falls, or that the simulator is known to reset, is no running total. */
static void store_statistics(tbp_statistics *statistics, tbp_timings *timings, size_t index,
                             const tbp_log *log, size_t place)
{
    size_t count = statistics->count;
    for (size_t i = 0; i < count; i++) {
        double printed = log->statistics.items[place * count + i];
        double before = place ? log->statistics.items[(place - 1) * count + i] : 0;
        statistics->items[i].is_per_launch |= printed < before;
        timings->statistics[index * count + i] =
            (tbp_statistic_value){printed, printed - (isnan(before) ? 0 : before)};
    }
}

static bool take_launches(tbp_results *results, tbp_timings *timings, tbp_log *log, tbp_diag *diag)
{
    const tbp_plan *plan = results->plan;
    bool is_primed = is_primer(log->launches.items);
    size_t end =
        log->launches.count - (log->launches.count > 1 && is_drain(TBP_END(&log->launches) - 1));
    if (end < log->launches.count)
        log->launches.items[end - 1].timing.drained_writes =
            tbp_known_or(log->launches.items[end].counters.values[TBP_COUNTER_DRAM_WRITES], 0);

    size_t taken = 0, guessed = 0;
    for (size_t place = is_primed; place < end; place++) {
        tbp_logged_launch *logged = &log->launches.items[place];
        logged->timing.is_primed = is_primed;
        size_t index =
            logged->is_stamped ? logged->stamp.slice : find_unstamped(plan, timings, log, place);
        if (!logged->is_stamped && index == TBP_NONE)
            continue;
        if (!(logged->is_stamped ? check_stamped(plan, logged, diag)
                                 : check_unstamped(plan, index, logged, diag)))
            return false;

        if (is_primed && !taken && !tbp_known(timings->items[index].end))
            timings->priming_insts +=
                tbp_known_or(log->launches.items[0].counters.values[TBP_COUNTER_WARP_INSTS], 0);
        if (!store(plan, timings, index, logged, diag))
            return false;
        store_statistics(&results->statistics, timings, index, log, place);
        taken++;
        guessed += !logged->is_stamped && !tbp_known(plan->slices.items[index].source_id);
    }

    if (guessed && log->launches.count != plan->profile_launches)
        tbp_warn(diag,
                 "%s: it did not come from `tbpoint export`, so %zu launches are matched as if the "
                 "profile began at the program's first launch",
                 log->name, guessed);
    return taken || tbp_fail(diag, "it holds none of the plan's slices");
}

/* Logs list their options in one order. Sets the error to the first that differs. */
static bool same_options(const tbp_result_set *set, const tbp_pool *options, const char *name,
                         tbp_diag *diag)
{
    const tbp_pool *a = &set->timings.options, *b = options;
    for (size_t i = 0; set->first_log && i < TBP_MAX(a->strings.count, b->strings.count); i++) {
        const char *first = i < a->strings.count ? a->strings.items[i] : "nothing";
        const char *second = i < b->strings.count ? b->strings.items[i] : "nothing";
        if (strcmp(first, second) != 0)
            return tbp_fail(diag, "%s has \"%.200s\" where %s has \"%.200s\"", name, second,
                            set->first_log, first);
    }
    return true;
}

static bool adopt_options(const tbp_results *results, tbp_result_set *set, tbp_log *log,
                          tbp_diag *diag)
{
    tbp_timings *timings = &set->timings;
    if (set->first_log)
        return true;

    set->first_log = tbp_format(diag, "%s", log->name);
    timings->counters = tbp_alloc(timings->count, sizeof *timings->counters, diag);
    timings->statistics =
        tbp_alloc(timings->count * results->statistics.count, sizeof *timings->statistics, diag);
    if (!set->first_log || !timings->counters || !timings->statistics)
        return false;

    for (size_t i = 0; i < timings->count; i++)
        timings->counters[i] = tbp_unknown_counters();
    timings->statistic_count = results->statistics.count;
    timings->l2_bytes = (log->has_gpu ? log->gpu : results->plan->gpu).limits[TBP_GPU_L2_BYTES];
    timings->latency = log->latency;
    timings->options = log->options;
    log->options = (tbp_pool){0};
    set->geometry_key = log->geometry_key;
    return true;
}

static tbp_result_set *set_at(tbp_results *results, size_t which, tbp_diag *diag)
{
    while (results->sets.count <= which)
        if (!TBP_PUSH(&results->sets, (tbp_result_set){0}, diag) ||
            !tbp_timings_init(&TBP_END(&results->sets)[-1].timings, results->plan->slices.count,
                              diag))
            return NULL;
    return &results->sets.items[which];
}

/* A job's log lies one folder below them. */
static bool find_covariates(const tbp_plan *plan, tbp_result_set *set, const char *log,
                            tbp_diag *diag)
{
    if (set->covariates.slices)
        return true;

    TBP_AUTOFREE char *job = tbp_path_folder(log, diag);
    TBP_AUTOFREE char *folder = job ? tbp_path_join(job, "..", diag) : NULL;
    return folder && tbp_covariates_load(&set->covariates, plan, folder, diag);
}

static bool note_build(tbp_result_set *set, const tbp_log *log, tbp_diag *diag)
{
    size_t known = set->builds.strings.count, number = 0;
    if (log->build && !tbp_pool_add(&set->builds, log->build, &number, diag))
        return false;
    if (known && number == known)
        tbp_warn(diag, "%s: it is from the simulator's build %s, but %s is from %s", log->name,
                 log->build, set->first_log, set->builds.strings.items[0]);
    return true;
}

static bool add_log(tbp_results *results, tbp_log *log, size_t which, tbp_diag *diag)
{
    tbp_diag difference = {0};
    while (which < results->sets.count &&
           !same_options(&results->sets.items[which], &log->options, log->name, diag))
        which++;
    tbp_result_set *set = set_at(results, which, diag);
    if (!set)
        return false;
    if (!set->first_log &&
        !same_options(results->sets.items, &log->options, log->name, &difference))
        memcpy(set->difference, difference.error, sizeof set->difference);

    /* Whole launches mean the same on any GPU, and a variant is there to differ. */
    bool may_differ =
        results->any_gpu || (which != TBP_BASELINE && !tbp_plan_has_partial_slices(results->plan));
    if (!log->has_gpu)
        tbp_warn(diag, "%s: it does not list its options, so its GPU cannot be checked", log->name);
    else if (!may_differ && !tbp_check_target(results->plan, &log->gpu, log->name, diag))
        return false;

    if (!adopt_options(results, set, log, diag) || !note_build(set, log, diag))
        return false;
    if (!take_launches(results, &set->timings, log, diag))
        return tbp_fail(diag, "%s: %s", log->name, diag->error);
    return find_covariates(results->plan, set, log->name, diag);
}

/* A job's log has its folder's provenance, and any other file NULL. */
static bool add_file(tbp_results *results, const char *path, size_t which,
                     const tbp_provenance *provenance, tbp_diag *diag)
{
    bool is_log = provenance != NULL;
    TBP_AUTO(tbp_log) log = {0};
    TBP_AUTOPTR(tbp_stream) stream = tbp_stream_open(path, diag);
    if (!stream || (!is_log && !tbp_log_detect(stream, &is_log, diag)))
        return false;
    if (is_log)
        return tbp_log_read(stream, &results->statistics, &log, diag) &&
               (!provenance || tbp_provenance_check(provenance, &log, diag)) &&
               add_log(results, &log, which, diag);

    tbp_result_set *set = set_at(results, which, diag);
    return set && tbp_results_read_csv(results->plan, &set->timings, stream, diag);
}

/* Names every log that is refused: the last in the error, and the others in warnings. */
static bool add_job_logs(tbp_results *results, const tbp_jobs *jobs, const char *folder,
                         size_t which, tbp_diag *diag)
{
    TBP_AUTO(tbp_provenance) provenance = {0};
    if (!tbp_provenance_load(&provenance, folder, diag))
        return false;

    char refusal[TBP_MESSAGE_MAX] = "";
    size_t logs = 0;
    for (const tbp_job *job = jobs->items; job < TBP_END(jobs); job++) {
        char *plain = tbp_job_path(folder, job, TBP_JOB_LOG, diag), *path = NULL;
        bool ok = plain && tbp_path_find_exactly("", plain, &path, diag) &&
                  tbp_progress(diag, "reading logs", (uint64_t)(job - jobs->items), jobs->count);
        logs += path != NULL;
        if (ok && path && job->is_needed && !add_file(results, path, which, &provenance, diag)) {
            if (*refusal)
                tbp_warn(diag, "%s", refusal);
            memcpy(refusal, diag->error, sizeof refusal);
        }

        free(plain);
        free(path);
        if (!ok)
            return false;
    }
    if (*refusal)
        return tbp_fail(diag, "%s", refusal);
    return logs ||
           tbp_fail(diag, "%s: it holds no job-N/" TBP_JOB_LOG "; run `tbpoint simulate`", folder);
}

bool tbp_results_add(tbp_results *results, const char *path, size_t first, tbp_diag *diag)
{
    if (!tbp_path_is_folder(path))
        return add_file(results, path, first, NULL, diag);

    TBP_AUTO(tbp_jobs) jobs = {0};
    return tbp_jobs_init(&jobs, results->plan, diag) &&
           add_job_logs(results, &jobs, path, first, diag);
}

bool tbp_results_init(tbp_results *results, const tbp_plan *plan, bool any_gpu, tbp_diag *diag)
{
    *results = (tbp_results){.plan = plan, .any_gpu = any_gpu};
    return set_at(results, TBP_BASELINE, diag) != NULL;
}

void tbp_results_free(tbp_results *results)
{
    for (tbp_result_set *set = results->sets.items; set < TBP_END(&results->sets); set++) {
        tbp_timings_free(&set->timings);
        tbp_pool_free(&set->builds);
        tbp_covariates_free(&set->covariates);
        free(set->first_log);
    }
    free(results->sets.items);
    tbp_statistics_free(&results->statistics);
}

static bool finish_statistic(const tbp_results *results, tbp_result_set *set, size_t index,
                             tbp_diag *diag)
{
    tbp_statistic *statistic = &results->statistics.items[index];
    if (!set->first_log)
        return tbp_fail(diag, "%s can only be read from the simulator's logs", statistic->name);

    bool is_found = false;
    for (size_t slice = 0; slice < set->timings.count; slice++) {
        tbp_statistic_value *value =
            &set->timings.statistics[slice * results->statistics.count + index];
        is_found |= tbp_known(set->timings.items[slice].end) && !isnan(value->printed);

        /* GPGPU-Sim leaves out many counts while they are 0. */
        if (isnan(value->printed))
            value->own = 0;
        else if (statistic->is_per_launch)
            value->own = value->printed;
    }
    if (is_found)
        return true;

    tbp_set_error(diag, "no line of the logs matches the expression for %s; compare it with %s",
                  statistic->name, set->first_log);
    if (results->allows_absence)
        tbp_warn(diag, "%s", diag->error);
    return statistic->is_absent = results->allows_absence;
}

bool tbp_results_finish(tbp_results *results, tbp_diag *diag)
{
    for (tbp_result_set *set = results->sets.items; set < TBP_END(&results->sets); set++) {
        tbp_timings_sort(&set->timings);
        for (size_t index = 0; index < results->statistics.count; index++)
            if (!finish_statistic(results, set, index, diag))
                return false;
    }
    return true;
}

static bool has_primers(const tbp_result_set *set)
{
    return set->timings.priming_insts > 0;
}

const tbp_covariates *tbp_results_covariates(const tbp_results *results, size_t configuration,
                                             tbp_diag *diag)
{
    const tbp_result_set *set = &results->sets.items[configuration];
    const tbp_covariates *model = &set->covariates;
    if (!model->slices && has_primers(set))
        tbp_warn(diag,
                 "%s: it was primed, but the " TBP_COVARIATES_FILE
                 " of its `simulate` folder is not there, so the counters are rough; project that "
                 "folder, or let `tbpoint simulate` write the file again",
                 set->first_log);
    if (!model->slices)
        return NULL;

    bool applies = model->geometry_key == set->geometry_key;
    for (size_t i = 0; i < set->timings.count; i++)
        applies &= results->plan->slices.items[i].warmup ||
                   (model->slices[i].is_modelled &&
                    model->slices[i].is_primed == set->timings.items[i].is_primed);
    if (!applies)
        tbp_warn(diag,
                 "%s: the " TBP_COVARIATES_FILE
                 " of its folder is for other caches or other jobs, so the slices count as cold; "
                 "simulate into a new folder, with the whole configuration "
                 "in the command",
                 set->first_log);
    return applies ? model : NULL;
}

static bool started_cold(const tbp_result_set *set)
{
    return !set->covariates.slices && !has_primers(set);
}

static void review_variant(const tbp_result_set *baseline, const tbp_result_set *variant,
                           tbp_diag *diag)
{
    if (!baseline->first_log || !variant->first_log)
        return;

    if (started_cold(baseline) != started_cold(variant))
        tbp_warn(diag,
                 "%s started cold and %s was primed, which alone makes them differ; simulate the "
                 "first again, into a new folder",
                 (started_cold(baseline) ? baseline : variant)->first_log,
                 (started_cold(baseline) ? variant : baseline)->first_log);
    else if (started_cold(baseline) && baseline->timings.l2_bytes != variant->timings.l2_bytes)
        tbp_warn(diag, "the configurations differ in L2, but their slices started cold, so the "
                       "speed-up and its interval miss what L2 keeps from one launch to the next; "
                       "let `tbpoint simulate` prime them");
}

void tbp_results_review(const tbp_results *results, const tbp_timings *truth, const char *name,
                        tbp_diag *diag)
{
    const tbp_result_set *baseline = &results->sets.items[TBP_BASELINE];
    for (const tbp_result_set *set = baseline + 1; set < TBP_END(&results->sets); set++)
        review_variant(baseline, set, diag);
    if (results->statistics.count && started_cold(baseline))
        tbp_warn(diag, "the slices started cold, and the interval of a statistic does not allow "
                       "for that unless it equals a counter");

    tbp_diag difference = {0};
    if (truth->options.strings.count && baseline->timings.options.strings.count &&
        !same_options(baseline, &truth->options, name, &difference))
        tbp_warn(
            diag,
            "the full run is of another configuration, so the error is not the sample's alone: %s",
            difference.error);
}

static bool holds_job(const tbp_plan *plan, const tbp_job *job, const tbp_log *log, tbp_diag *diag)
{
    size_t primers = is_primer(log->launches.items);
    size_t launches = log->launches.count - primers - is_drain(TBP_END(&log->launches) - 1);
    if (launches != job->slice_count)
        return tbp_fail(diag, "it has %zu launches, but the job has %zu", launches,
                        job->slice_count);

    for (size_t i = 0; i < job->slice_count; i++) {
        const tbp_logged_launch *logged = &log->launches.items[primers + i];
        if (!logged->is_stamped || logged->stamp.slice != job->slices[i])
            return tbp_fail(diag, "it is not a run of slice %zu", job->slices[i]);
        if (!check_stamped(plan, logged, diag))
            return false;
    }
    return true;
}

bool tbp_check_job_log(const tbp_plan *plan, const tbp_job *job, const tbp_log *log, bool any_gpu,
                       tbp_diag *diag)
{
    return (any_gpu || !log->has_gpu || tbp_check_target(plan, &log->gpu, log->name, diag)) &&
           (holds_job(plan, job, log, diag) || tbp_fail(diag, "%s: %s", log->name, diag->error));
}
