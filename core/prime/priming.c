#include "core/prime/priming.h"

#include "core/base/order.h"
#include "core/base/text.h"
#include "core/io/path.h"
#include "core/plan/jobs.h"
#include "core/prime/primed_job.h"
#include "core/prime/renaming.h"
#include "core/trim/located.h"

#include <lzma.h>
#include <stdio.h>

typedef struct {
    const tbp_job *job;
    tbp_primer *primer; /* from its first launch to its last */
    size_t slices_left;
} job_progress;

/* A slice of the launch that is being modelled. */
typedef struct {
    size_t index;
    job_progress *owner;
    bool *has_block; /* NULL for a whole launch */
    double narrow_misses, narrow_reads;
    tbp_renaming renaming; /* if its loops are cut */
} open_slice;

typedef struct {
    const tbp_export_request *exported;
    const tbp_bytes *options;
    tbp_located found;
    tbp_jobs jobs;
    job_progress *progress; /* by job */
    job_progress **owners;  /* by slice; NULL if its job is not in the folder */
    size_t *kernel_of;      /* by trace: the plan's kernel that covers its launch, or TBP_NONE */
    size_t trace_count;     /* up to the last that matters */

    tbp_machine machine;
    size_t copies_done;
    uint64_t last_id;
    double misses_since_gap; /* in L2; infinite while no launch has lacked a trace */
    TBP_VECTOR(open_slice) open;
    tbp_modelled_epochs epochs; /* of their launch, if any of them is partial */
    tbp_pace_meter pace;        /* the same, if any has its loops cut */
    tbp_covariates covariates;
    tbp_diag renaming_failure; /* its error is empty until there is one */
} priming;

static uint64_t key_of(const tbp_bytes *options)
{
    return lzma_crc32(options->items, options->count, 0);
}

/* Should the covariates have been removed, the jobs still tell. */
bool tbp_has_been_primed(const char *folder)
{
    TBP_AUTO(tbp_strings) found = {0};
    tbp_list_folder(folder, "@(job-*|" TBP_COVARIATES_FILE ")", &found, &(tbp_diag){0});
    for (size_t i = 0; i < found.count; i++) {
        TBP_AUTO(tbp_strings) marks = {0};
        tbp_list_folder(found.items[i], "@(" TBP_PRIMER_FILE "*|" TBP_NO_PRIMER_FILE ")", &marks,
                        &(tbp_diag){0});
        if (marks.count || tbp_ends_with(found.items[i], TBP_COVARIATES_FILE))
            return true;
    }
    return false;
}

bool tbp_job_is_primed(const char *folder, const tbp_job *job)
{
    tbp_diag ignored = {0};
    TBP_AUTO(tbp_strings) files = {0};
    TBP_AUTOFREE char *note = tbp_job_path(folder, job, TBP_NO_PRIMER_FILE, &ignored);
    return (note && tbp_path_exists(note)) ||
           (tbp_job_list_traces(folder, job, &files, &ignored) && files.count &&
            tbp_starts_with(files.items[0], TBP_PRIMER_FILE));
}

bool tbp_is_primed(const tbp_plan *plan, const char *folder, const tbp_bytes *options)
{
    TBP_AUTO(tbp_covariates) kept = {0};
    if (!tbp_covariates_load(&kept, plan, folder, &(tbp_diag){0}) || !kept.slices ||
        kept.options_key != key_of(options))
        return false;

    for (size_t i = 0; i < plan->slices.count; i++)
        if (!plan->slices.items[i].warmup && !kept.slices[i].is_modelled)
            return false;
    return true;
}

static bool find_owners(priming *in, tbp_diag *diag)
{
    const tbp_plan *plan = in->exported->plan;
    in->progress = tbp_alloc(in->jobs.count, sizeof *in->progress, diag);
    in->owners = (job_progress **)tbp_alloc(plan->slices.count, sizeof *in->owners, diag);
    if (!in->progress || !in->owners)
        return false;

    for (size_t number = 0; number < in->jobs.count; number++) {
        const tbp_job *job = &in->jobs.items[number];
        in->progress[number] = (job_progress){job, NULL, job->slice_count};
        if (!tbp_job_can_run(in->exported->folder, job))
            continue;

        for (const size_t *slice = job->slices; slice < job->slices + job->slice_count; slice++) {
            if (in->found.traces[*slice] == TBP_NONE)
                return tbp_fail(diag, "the trace of slice %zu is no longer there", *slice);
            in->owners[*slice] = &in->progress[number];
            in->trace_count = TBP_MAX(in->trace_count, in->found.traces[*slice] + 1);
        }
    }
    return true;
}

static size_t trace_of_launch(const priming *in, size_t launch, size_t near)
{
    if (in->found.matching.traces)
        return in->found.matching.traces[launch];
    const char *file = tbp_text(in->exported->profile, launch, TBP_FILE);
    return file && !in->exported->tracing.traces.count
               ? tbp_shelf_find(&in->found.shelf, file, near)
               : TBP_NONE;
}

/* Counts, by the plan's kernels, the launches in its range that have a trace. */
static bool assign_traces(priming *in, uint64_t *counts, tbp_diag *diag)
{
    const tbp_plan *plan = in->exported->plan;
    TBP_AUTO(tbp_pool) names = {0};
    for (size_t i = 0; i < plan->kernels.count; i++)
        if (!tbp_pool_add(&names, plan->kernels.items[i].name, &(size_t){0}, diag))
            return false;

    size_t near = 0, kernel;
    for (size_t launch = plan->launches.first; launch <= plan->launches.last; launch++) {
        size_t trace = trace_of_launch(in, launch, near);
        near = trace == TBP_NONE ? near : trace + 1;
        if (trace != TBP_NONE &&
            tbp_pool_find(&names, tbp_text(in->exported->profile, launch, TBP_KERNEL), &kernel)) {
            in->kernel_of[trace] = kernel;
            counts[kernel]++;
        }
    }
    return true;
}

static void forget_total(priming *in, size_t kernel)
{
    for (int figure = 0; kernel != TBP_NONE && figure < TBP_MODELLED_COUNT; figure++)
        in->covariates.kernels[kernel].of[figure] = NAN;
}

/* A kernel has a total only if exactly the launches that the plan covers have traces. */
static bool find_kernels(priming *in, tbp_diag *diag)
{
    const tbp_plan *plan = in->exported->plan;
    size_t traces = in->found.shelf.traces.count;
    TBP_AUTOFREE uint64_t *counts = tbp_alloc(plan->kernels.count, sizeof *counts, diag);
    in->kernel_of = tbp_alloc(traces, sizeof *in->kernel_of, diag);
    if (!counts || !in->kernel_of)
        return false;

    for (size_t trace = 0; trace < traces; trace++)
        in->kernel_of[trace] = TBP_NONE;
    if (in->exported->profile && !assign_traces(in, counts, diag))
        return false;

    for (size_t kernel = 0; kernel < plan->kernels.count; kernel++)
        if (counts[kernel] != plan->kernels.items[kernel].launches)
            forget_total(in, kernel);
    for (size_t trace = 0; trace < traces; trace++)
        if (in->kernel_of[trace] != TBP_NONE)
            in->trace_count = TBP_MAX(in->trace_count, trace + 1);
    return true;
}

static void note_request(void *context, const tbp_access *access, const tbp_l2_outcome *outcome)
{
    priming *in = context;
    for (open_slice *one = in->open.items; one < TBP_END(&in->open); one++) {
        uint64_t blocks = in->exported->plan->slices.items[one->index].launch_blocks;
        if (one->has_block && (access->block >= blocks || !one->has_block[access->block]))
            continue;

        tbp_request request = access->request;
        if (one->renaming.shortener &&
            (!tbp_rename(&one->renaming, access, outcome, &request.line, &in->renaming_failure) ||
             !tbp_known(request.line)))
            continue;

        tbp_primer_note(one->owner->primer, &request, outcome);
        if (outcome && outcome->is_narrow_miss) {
            one->narrow_misses += tbp_sector_count(outcome->missed);
            one->narrow_reads += tbp_sector_count(outcome->fetched);
        }
    }
}

static bool start_renaming(priming *in, open_slice *opened, tbp_diag *diag)
{
    const tbp_slice *slice = &in->exported->plan->slices.items[opened->index];
    TBP_AUTOFREE char *path =
        tbp_shelf_path(&in->found.shelf, in->found.traces[opened->index], diag);
    tbp_cut_order order = {slice->blocks.items, slice->blocks.count, in->exported->folder, 0};
    tbp_shortener *shortener = path ? tbp_shortener_new(path, &order, slice->loops, diag) : NULL;
    opened->renaming = (tbp_renaming){shortener, .geometry = &in->machine.l2.geometry};
    return shortener && tbp_write_shortened(NULL, shortener, diag);
}

static bool open_slice_of(priming *in, size_t index, tbp_diag *diag)
{
    const tbp_slice *slice = &in->exported->plan->slices.items[index];
    if (!TBP_PUSH(&in->open, ((open_slice){index, .owner = in->owners[index]}), diag))
        return false;

    open_slice *opened = TBP_END(&in->open) - 1;
    if (slice->blocks.count &&
        !(opened->has_block = tbp_alloc(slice->launch_blocks, sizeof(bool), diag)))
        return false;
    for (const tbp_range *range = slice->blocks.items; range < TBP_END(&slice->blocks); range++)
        for (uint64_t block = range->first; block <= range->last; block++)
            opened->has_block[block] = true;

    if (slice->loops && !start_renaming(in, opened, diag))
        return false;

    tbp_gpu gpu = tbp_parameters_gpu(&in->machine.parameters);
    if (!opened->owner->primer)
        opened->owner->primer =
            tbp_primer_new(&in->machine.l2, &gpu, slice->launch, slice->loops != NULL, diag);
    return opened->owner->primer != NULL;
}

static bool close_slices(priming *in, const tbp_modelled *launch, double unknown_l2, tbp_diag *diag)
{
    while (in->open.count) {
        open_slice one = in->open.items[--in->open.count];
        TBP_AUTO(tbp_renaming) renaming = one.renaming;
        free(one.has_block);
        if (renaming.shortener && !tbp_rewrite_slice(in->exported->folder, one.owner->job,
                                                     one.index, renaming.shortener, diag))
            return false;

        tbp_slice_covariates *found = &in->covariates.slices[one.index];
        *found = (tbp_slice_covariates){true,
                                        false,
                                        *launch,
                                        *launch,
                                        .unknown_l2 = unknown_l2,
                                        .narrow_misses = one.narrow_misses,
                                        .narrow_reads = one.narrow_reads};
        if (renaming.shortener) {
            tbp_paces paces = {.launch = tbp_pace_of(&in->pace, launch->of[TBP_MODEL_CYCLES])};
            if (!(found->paces = tbp_copy(&paces, 1, sizeof paces, diag)))
                return false;
        }

        size_t epochs = in->exported->plan->slices.items[one.index].epoch_insts.count;
        for (size_t i = 0; epochs == in->epochs.count && i < epochs; i++)
            if (!TBP_PUSH(&found->launch_epochs, in->epochs.items[i], diag))
                return false;
        if (--one.owner->slices_left)
            continue;

        tbp_primed_job job = {in->exported->plan, one.owner->job,           in->exported->folder,
                              one.owner->primer,  &in->machine.l2.geometry, in->exported->packing};
        if (!tbp_prime_job(&job, in->options, &in->covariates, diag))
            return false;
        tbp_primer_free(one.owner->primer);
        one.owner->primer = NULL;
    }
    return true;
}

/* Across a gap L2 is kept as it is, since programs come back to their data. */
static bool look_for_gap(priming *in, const char *path, tbp_diag *diag)
{
    if (in->found.shelf.traces.count >= in->exported->plan->profile_launches)
        return true;

    TBP_AUTOPTR(tbp_trace) trace = tbp_trace_open(path, diag);
    if (!trace)
        return false;

    uint64_t id = tbp_trace_header_of(trace)->id;
    if (id != in->last_id + 1)
        in->misses_since_gap = 0;
    in->last_id = id;
    return true;
}

/* Another run of the tracer has other addresses. */
static bool start_list(priming *in, tbp_diag *diag)
{
    in->copies_done = in->last_id = 0;
    tbp_machine_free(&in->machine);
    return tbp_machine_init(&in->machine, in->options, diag);
}

static void make_copies(priming *in, size_t trace)
{
    const tbp_trace_list *list = tbp_shelf_list(&in->found.shelf, trace);
    for (; in->copies_done < tbp_shelf_entry(&in->found.shelf, trace)->copies_before;
         in->copies_done++) {
        tbp_copied_bytes copy = tbp_trace_list_copy(list, in->copies_done);
        tbp_l2_copy(&in->machine.l2, copy.address, copy.size);
    }
}

static tbp_observer observer_for_open_slices(priming *in)
{
    tbp_observer observer = {in->open.count ? note_request : NULL, in, .epochs = &in->epochs};
    in->epochs.count = 0;
    for (const open_slice *one = in->open.items; one < TBP_END(&in->open); one++) {
        if (one->has_block)
            observer.epoch_blocks = in->exported->plan->slices.items[one->index].epoch_blocks;
        if (one->renaming.shortener) {
            in->pace = (tbp_pace_meter){0};
            observer.pace = &in->pace;
        }
    }
    return observer;
}

static bool model_trace(priming *in, size_t trace, tbp_diag *diag)
{
    TBP_AUTOFREE char *path = tbp_shelf_path(&in->found.shelf, trace, diag);
    tbp_observer observer = observer_for_open_slices(in);
    tbp_stage stage = {diag, "modelling the caches", trace, in->trace_count, false};
    tbp_diag inner = tbp_diag_within(&stage);
    inner.threads = diag->threads;
    tbp_modelled launch;
    if (!path || !tbp_progress(diag, stage.name, stage.done, stage.total))
        return false;

    make_copies(in, trace);
    if (!look_for_gap(in, path, &inner) ||
        !tbp_machine_run(&in->machine, path, observer, &launch, &inner)) {
        if (in->open.count || stage.is_cancelled)
            return tbp_fail(diag, "%s", inner.error);

        tbp_warn(diag, "%s; the cache model goes on without that launch", inner.error);
        forget_total(in, in->kernel_of[trace]);
        in->misses_since_gap = 0;
        return true;
    }

    if (*in->renaming_failure.error)
        return tbp_fail(diag, "%s", in->renaming_failure.error);

    double capacity =
        (double)(in->machine.l2.tags.sets * in->machine.l2.tags.ways * TBP_LINE_SECTORS);
    double unknown_l2 =
        in->machine.l2.geometry.is_lru ? fmax(1 - in->misses_since_gap / capacity, 0) : 1;
    in->misses_since_gap += launch.of[TBP_L2_MISSES];
    for (int figure = 0; in->kernel_of[trace] != TBP_NONE && figure < TBP_MODELLED_COUNT; figure++)
        in->covariates.kernels[in->kernel_of[trace]].of[figure] += launch.of[figure];
    return close_slices(in, &launch, unknown_l2, diag);
}

static bool model_traces(priming *in, tbp_diag *diag)
{
    size_t count = in->exported->plan->slices.count;
    TBP_AUTOFREE tbp_keyed *by_trace = tbp_alloc(count, sizeof *by_trace, diag);
    if (!by_trace)
        return false;
    for (size_t i = 0; i < count; i++)
        by_trace[i] = (tbp_keyed){in->owners[i] ? in->found.traces[i] : TBP_NONE, i};
    tbp_order(by_trace, count);

    const tbp_shelved *traces = in->found.shelf.traces.items;
    for (size_t trace = 0, next = 0; trace < in->trace_count; trace++) {
        if ((!trace || traces[trace].list != traces[trace - 1].list) && !start_list(in, diag))
            return false;
        for (; next < count && by_trace[next].key == trace; next++)
            if (!open_slice_of(in, by_trace[next].item, diag))
                return false;
        if (!model_trace(in, trace, diag))
            return false;
    }
    return true;
}

static void priming_free(priming *in)
{
    for (size_t i = 0; i < in->open.count; i++) {
        free(in->open.items[i].has_block);
        tbp_renaming_free(&in->open.items[i].renaming);
    }
    for (size_t i = 0; in->progress && i < in->jobs.count; i++)
        tbp_primer_free(in->progress[i].primer);

    free(in->open.items);
    free(in->epochs.items);
    free(in->progress);
    free((void *)in->owners);
    free(in->kernel_of);
    tbp_located_free(&in->found);
    tbp_jobs_free(&in->jobs);
    tbp_machine_free(&in->machine);
    tbp_covariates_free(&in->covariates);
}

bool tbp_prime(const tbp_export_request *exported, const tbp_bytes *options, tbp_diag *diag)
{
    const tbp_plan *plan = exported->plan;
    TBP_AUTO(priming) in = {exported, options, .misses_since_gap = INFINITY};
    if (!tbp_jobs_init(&in.jobs, plan, diag) || !tbp_covariates_init(&in.covariates, plan, diag))
        return false;

    /* The export has said what there is to say about matching. */
    tbp_diag quiet = {.threads = diag->threads};
    if (!tbp_locate_traces(plan, exported->profile, &exported->tracing, false, &in.found, &quiet))
        return tbp_fail(diag, "%s", quiet.error);
    if (!find_owners(&in, diag) || !find_kernels(&in, diag) || !model_traces(&in, diag))
        return false;

    in.covariates.is_lru = in.machine.l2.geometry.is_lru;
    in.covariates.options_key = key_of(options);
    in.covariates.geometry_key = tbp_geometry_key(&in.machine.l2.geometry);
    return tbp_covariates_save(&in.covariates, plan, exported->folder, diag);
}
