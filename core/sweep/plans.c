#include "core/sweep/plans.h"

#include "core/export/export.h"
#include "core/io/output.h"
#include "core/io/path.h"
#include "core/plan/jobs.h"
#include "core/plan/recall.h"
#include "core/plan/stamp.h"
#include "core/sampling/method.h"
#include "core/trim/trim.h"

#include <fcntl.h>
#include <inttypes.h>
#include <lzma.h>
#include <string.h>
#include <unistd.h>

static tbp_plan *plan_again(const tbp_sweep_plans *plans, const tbp_gpu *gpu, tbp_diag *diag)
{
    TBP_AUTO(tbp_settings) settings = {0};
    bool ok = tbp_recall_settings(plans->first, plans->profile, &settings, diag);
    settings.gpu = *gpu;
    TBP_AUTOPTR(tbp_study) study =
        ok ? tbp_study_new(plans->profile, gpu, &settings.selection, diag) : NULL;
    TBP_AUTOPTR(tbp_sample) sample = study ? tbp_sample_new(study, &settings, diag) : NULL;
    return sample ? tbp_plan_new(sample, &settings, diag) : NULL;
}

/*
 * A trimmed plan has traces only of its own launches, so another GPU keeps those and cuts them
 * anew.
 */
static tbp_plan *trim_again(const tbp_sweep_plans *plans, const tbp_gpu *gpu, tbp_diag *diag)
{
    TBP_AUTOFREE char *next = NULL;
    tbp_plan *plan = tbp_plan_copy(plans->first, diag);
    tbp_trim_order order = {plans->tracing, gpu, .budget = plans->first->trim_budget,
                            .error = plans->first->trim_error};
    bool ok = plan && tbp_trim_plan(plan, plans->profile, &order, &next, diag);
    if (ok && next)
        ok = tbp_fail(diag, "traces that the plan needs are gone; trim it again");
    if (ok)
        return plan;

    tbp_plan_free(plan);
    return NULL;
}

/*
 * A default plan that was chosen by durations is the same for any GPU. It is reused, since only
 * its launches may have been traced.
 */
static bool suits_any_gpu(const tbp_plan *plan)
{
    return plan->work_unit == TBP_WORK_DURATION && strcmp(plan->method, TBP_DEFAULT_METHOD) == 0 &&
           plan->budget == 0 && plan->error == 0 && !tbp_plan_has_partial_slices(plan) &&
           !tbp_plan_cuts_loops(plan);
}

static tbp_plan *retarget(const tbp_sweep_plans *plans, const tbp_gpu *gpu, tbp_diag *diag)
{
    tbp_plan *plan = tbp_plan_copy(plans->first, diag);
    if (!plan)
        return NULL;

    plan->gpu = *gpu;
    for (tbp_slice *slice = plan->slices.items; slice < TBP_END(&plan->slices); slice++)
        tbp_slice_describe(slice, plans->profile, slice->launch, gpu);
    tbp_plan_share_jobs(plan, plans->profile->columns[TBP_FOOTPRINT]);
    return plan;
}

static tbp_plan *plan_for(const tbp_sweep_plans *plans, const tbp_gpu *gpu, tbp_diag *diag)
{
    if (tbp_plan_is_trimmed(plans->first))
        return trim_again(plans, gpu, diag);
    return suits_any_gpu(plans->first) ? retarget(plans, gpu, diag) : plan_again(plans, gpu, diag);
}

static bool is_for(const tbp_plan *plan, const tbp_gpu *gpu)
{
    return memcmp(plan->gpu.limits, gpu->limits, sizeof gpu->limits) == 0;
}

/* Whether plan_again() could have made it, in this release or another. */
static bool has_first_settings(const tbp_sweep_plans *plans, const tbp_plan *saved)
{
    if (saved->profile_checksum != plans->first->profile_checksum || tbp_plan_is_trimmed(saved))
        return false;

    TBP_AUTO(tbp_settings) first = {0};
    TBP_AUTO(tbp_settings) own = {0};
    tbp_diag quiet = {0};
    if (!tbp_recall_settings(plans->first, plans->profile, &first, &quiet) ||
        !tbp_recall_settings(saved, plans->profile, &own, &quiet))
        return false;

    first.gpu = own.gpu;
    return tbp_settings_equal(&first, &own);
}

static tbp_plan *hold(tbp_sweep_plans *plans, tbp_plan *plan, tbp_diag *diag)
{
    if (plan && TBP_PUSH(&plans->others, plan, diag))
        return plan;
    tbp_plan_free(plan);
    return NULL;
}

tbp_plan *tbp_plan_for_gpu(tbp_sweep_plans *plans, const tbp_gpu *gpu, const char *saved_path,
                           tbp_diag *diag)
{
    if (is_for(plans->first, gpu))
        return plans->first;

    bool is_from_settings = !tbp_plan_is_trimmed(plans->first) && !suits_any_gpu(plans->first);
    tbp_plan *saved = is_from_settings ? tbp_plan_load(saved_path, &(tbp_diag){0}) : NULL;
    if (saved && is_for(saved, gpu) && has_first_settings(plans, saved))
        return hold(plans, saved, diag);
    tbp_plan_free(saved);

    for (size_t i = 0; i < plans->others.count; i++)
        if (is_for(plans->others.items[i], gpu))
            return plans->others.items[i];
    return hold(plans, plan_for(plans, gpu, diag), diag);
}

void tbp_sweep_plans_free(tbp_sweep_plans *plans)
{
    for (size_t i = 0; i < plans->others.count; i++)
        tbp_plan_free(plans->others.items[i]);
    free(plans->others.items);
}

static char *store_for(const tbp_sweep_plans *plans, const tbp_plan *plan, tbp_diag *diag)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < plan->slices.count; i++) {
        const uint64_t facts[] = {tbp_slice_key(plan, i), plan->slices.items[i].job};
        hash = lzma_crc64((const uint8_t *)facts, sizeof facts, hash);
    }
    return tbp_format(diag, "%s/traces-%016" PRIx64, plans->folder, hash);
}

/* A hard link where the file system has them, so that the folder can be moved. */
static bool link_file(const char *source, const char *into, tbp_diag *diag)
{
    TBP_AUTOFREE char *target = tbp_path_join(into, tbp_path_name(source), diag);
    if (!target)
        return false;
    return linkat(AT_FDCWD, source, AT_FDCWD, target, 0) == 0 ||
           tbp_export_link(source, into, tbp_path_name(source), diag);
}

static bool link_job(const tbp_job *job, const char *into, void *store, tbp_diag *diag)
{
    TBP_AUTOFREE char *from = tbp_job_path(store, job, NULL, diag);
    TBP_AUTO(tbp_strings) files = {0};

    /* The list and the traces. */
    bool ok = from && tbp_list_folder(from, "kernel*", &files, diag);
    for (size_t i = 0; ok && i < files.count; i++)
        ok = link_file(files.items[i], into, diag);
    return ok;
}

static bool has_all(const char *store, const tbp_jobs *jobs)
{
    for (size_t i = 0; i < jobs->count; i++)
        if (jobs->items[i].is_needed && !tbp_job_is_exported(store, &jobs->items[i]))
            return false;
    return true;
}

bool tbp_export_shared(const tbp_sweep_plans *plans, const tbp_plan *plan, const char *folder,
                       tbp_diag *diag)
{
    TBP_AUTO(tbp_jobs) jobs = {0};
    TBP_AUTOFREE char *store = store_for(plans, plan, diag);
    tbp_export_request request = {
        .plan = plan, .profile = plans->profile, .folder = store, .tracing = plans->tracing};
    return tbp_jobs_init(&jobs, plan, diag) && store &&
           (has_all(store, &jobs) || tbp_export(&tbp_accel_sim_exporter, &request, diag)) &&
           tbp_jobs_write(&jobs, folder, tbp_accel_sim_exporter.name, link_job, store, diag);
}
