#include "core/prime/primed_job.h"

#include "core/base/text.h"
#include "core/io/path.h"
#include "core/io/xz.h"
#include "core/plan/stamp.h"
#include "core/prime/kernels.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#define DRAIN_FILE "kernel-drain.traceg"
#define NEXT_FILE "replacement.next"
#define NO_PRIMER "By the cache model, a primer would change next to nothing in this job.\n"

/* So many sectors may wait for DRAM in each slice of L2; this share of a job's may go uncounted. */
static const double QUEUED_SECTORS = 256, NEGLIGIBLE_SHARE = 0.005;

static bool list_slices(const char *folder, const tbp_job *job, tbp_strings *files, tbp_diag *diag)
{
    TBP_AUTO(tbp_strings) all = {0};
    if (!tbp_job_list_traces(folder, job, &all, diag))
        return false;

    for (size_t i = 0; i < all.count; i++)
        if (tbp_stamp_find(all.items[i], &(tbp_stamp){0}) &&
            !tbp_strings_add(files, diag, "%s", all.items[i]))
            return false;
    return (files->count && files->count == job->slice_count) ||
           tbp_fail(diag,
                    "%s: the " TBP_JOB_LIST " of job %" PRIu64
                    " no longer has its slices; remove that file",
                    folder, job->number);
}

static bool write_list(FILE *file, const void *content, tbp_diag *diag)
{
    const tbp_strings *files = content;
    (void)diag;
    for (size_t i = 0; i < files->count; i++)
        fprintf(file, "%s\n", files->items[i]);
    return true;
}

/*
 * The old file may be a link that a sweep's other configurations share, so it is replaced and not
 * written through.
 */
static bool replace(const char *folder, const char *name, tbp_writer *write, const void *content,
                    tbp_diag *diag)
{
    TBP_AUTOFREE char *next = tbp_path_join(folder, NEXT_FILE, diag);
    TBP_AUTOFREE char *path = tbp_path_join(folder, name, diag);
    if (!next || !path ||
        !tbp_write_file(next, tbp_write_as_named, &(tbp_named_content){write, content, name}, diag))
        return false;
    return rename(next, path) == 0 ||
           tbp_fail(diag, "%s: cannot replace it: %s", path, strerror(errno));
}

bool tbp_rewrite_slice(const char *folder, const tbp_job *job, size_t slice,
                       tbp_shortener *shortener, tbp_diag *diag)
{
    TBP_AUTO(tbp_strings) files = {0};
    TBP_AUTOFREE char *own = tbp_job_path(folder, job, NULL, diag);
    if (!own || !list_slices(folder, job, &files, diag))
        return false;

    for (size_t i = 0; i < files.count; i++) {
        tbp_stamp stamp;
        if (tbp_stamp_find(files.items[i], &stamp) && stamp.slice == slice)
            return replace(own, files.items[i], tbp_write_shortened, shortener, diag);
    }
    return tbp_fail(diag, "%s: its " TBP_JOB_LIST " no longer has slice %zu", own, slice);
}

static bool model_slice(tbp_machine *machine, const char *path, const tbp_slice *slice,
                        tbp_slice_covariates *found, tbp_diag *diag)
{
    tbp_pace_meter meter = {.cuts = slice->loops};
    tbp_observer observer = {.pace = slice->loops ? &meter : NULL,
                             .epochs = &found->slice_epochs,
                             .epoch_blocks = slice->blocks.count ? slice->epoch_blocks : 0};
    if (!tbp_machine_run(machine, path, observer, &found->slice, diag))
        return false;
    if (slice->loops) {
        found->paces->slice = tbp_pace_of(&meter, found->slice.of[TBP_MODEL_CYCLES]);
        found->paces->unevenness = tbp_unevenness(found->paces, tbp_slice_block_share(slice));
    }
    return true;
}

/* On a machine with even traffic, once the slice has been modelled on the true one. */
static bool measure_crowding(tbp_machine *machine, const char *path, tbp_paces *paces,
                             tbp_diag *diag)
{
    tbp_pace_meter meter = {0};
    tbp_modelled run;
    if (!tbp_machine_run(machine, path, (tbp_observer){.pace = &meter}, &run, diag))
        return false;

    tbp_pace even = tbp_pace_of(&meter, run.of[TBP_MODEL_CYCLES]);
    if (paces)
        paces->crowding = tbp_crowding(&paces->slice, &even);
    return true;
}

typedef struct {
    const tbp_primed_job *primed;
    const char *folder;
    const tbp_strings *files;
    const tbp_bytes *options;
    tbp_covariates *covariates;
} job_model;

static bool model_job(const job_model *job, bool is_even, tbp_diag *diag)
{
    TBP_AUTO(tbp_machine) machine = {0};
    size_t primers = job->files->count - job->primed->job->slice_count;
    bool ok = tbp_machine_init(&machine, job->options, diag);
    machine.l2.is_even = is_even;

    for (size_t i = 0; ok && i < job->files->count; i++) {
        TBP_AUTOFREE char *path = tbp_path_join(job->folder, job->files->items[i], diag);
        if (!path)
            return false;
        if (i < primers) {
            ok = tbp_machine_run(&machine, path, (tbp_observer){0}, &(tbp_modelled){0}, diag);
            continue;
        }

        size_t index = job->primed->job->slices[i - primers];
        tbp_slice_covariates *found = &job->covariates->slices[index];
        ok = is_even ? measure_crowding(&machine, path, found->paces, diag)
                     : model_slice(&machine, path, &job->primed->plan->slices.items[index], found,
                                   diag);
    }
    return ok;
}

static bool needs_drain(const tbp_primed_job *primed, const tbp_covariates *covariates)
{
    const tbp_job *job = primed->job;
    double writes = 0;
    for (size_t i = 0; i < job->slice_count; i++)
        writes += covariates->slices[job->slices[i]].slice.of[TBP_DRAM_WRITES];

    double slices = (double)(primed->geometry->channels * primed->geometry->slices_per_channel);
    return writes > 0 && NEGLIGIBLE_SHARE * writes < QUEUED_SECTORS * slices;
}

bool tbp_prime_job(const tbp_primed_job *primed, const tbp_bytes *options,
                   tbp_covariates *covariates, tbp_diag *diag)
{
    const tbp_job *job = primed->job;
    bool pays = tbp_primer_pays(primed->primer);
    bool cuts_loops = false;
    for (size_t i = 0; i < job->slice_count; i++) {
        covariates->slices[job->slices[i]].is_primed = pays;
        cuts_loops |= primed->plan->slices.items[job->slices[i]].loops != NULL;
    }

    TBP_AUTO(tbp_strings) slices = {0}, files = {0};
    TBP_AUTOFREE char *folder = tbp_job_path(primed->folder, job, NULL, diag);
    if (!folder || !list_slices(primed->folder, job, &slices, diag))
        return false;

    const char *suffix = tbp_packing_suffix(primed->packing, slices.items[0]);
    if (pays && (!tbp_strings_add(&files, diag, TBP_PRIMER_FILE "%s", suffix) ||
                 !replace(folder, files.items[0], tbp_primer_write, primed->primer, diag)))
        return false;
    if (!tbp_strings_add_all(&files, slices.items, diag))
        return false;

    /* One whole launch meets what it met in the full run, so it need not be modelled again. */
    bool is_one_launch =
        job->slice_count == 1 && tbp_slice_is_whole(&primed->plan->slices.items[job->slices[0]]);
    job_model model = {primed, folder, &files, options, covariates};
    if ((!is_one_launch && !model_job(&model, false, diag)) ||
        (cuts_loops && !model_job(&model, true, diag)))
        return false;

    if (needs_drain(primed, covariates) &&
        (!tbp_write_file_in(folder, DRAIN_FILE, tbp_drain_write, NULL, diag) ||
         !tbp_strings_add(&files, diag, DRAIN_FILE)))
        return false;

    /* The copies go, since the model has made them. */
    return replace(folder, TBP_JOB_LIST, write_list, &files, diag) &&
           (pays || tbp_write_file_in(folder, TBP_NO_PRIMER_FILE, tbp_write_text, NO_PRIMER, diag));
}
