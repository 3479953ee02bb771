#include "core/plan/plan.h"

#include "core/base/order.h"
#include "core/io/path.h"
#include "core/plan/overlap.h"
#include "core/profile/calls.h"
#include "core/sampling/settings_file.h"
#include "core/trace/instruction.h"

#include <inttypes.h>
#include <string.h>

/* A minute or two of simulation. */
enum { SHARED_JOB_INSTS = 1000000 };

enum { PROGRESS_SLICES = 4096 };

static bool list_regions(tbp_slice *slice, const tbp_layout *layout, tbp_diag *diag)
{
    for (size_t i = 0; i < layout->regions.count; i++) {
        const tbp_region *region = &layout->regions.items[i];
        tbp_plan_region row = {tbp_blocks_of_epochs(layout->epochs, region->epochs),
                               region->sampled,
                               tbp_blocks_of_epochs(layout->epochs, region->measured)};
        if (!TBP_PUSH(&slice->regions, row, diag))
            return false;
    }
    return true;
}

static bool list_kept_blocks(tbp_slice *slice, const tbp_layout *layout, tbp_diag *diag)
{
    if (!layout->epochs || !layout->skipped_blocks)
        return true;

    for (size_t epoch = 0; epoch < layout->epochs->count; epoch++) {
        tbp_range blocks = tbp_blocks_of_epochs(layout->epochs, (tbp_range){epoch, epoch});
        if (!TBP_PUSH(&slice->epoch_insts, layout->epochs->items[epoch].warp_insts, diag))
            return false;
        if (layout->roles[epoch] == TBP_ROLE_SKIPPED)
            continue;
        if (slice->blocks.count && layout->roles[epoch - 1] != TBP_ROLE_SKIPPED)
            slice->blocks.items[slice->blocks.count - 1].last = blocks.last;
        else if (!TBP_PUSH(&slice->blocks, blocks, diag))
            return false;
    }

    for (size_t i = 0; i < layout->windows.count; i++)
        if (!TBP_PUSH(&slice->windows, layout->windows.items[i], diag))
            return false;
    return true;
}

/* `listed` maps a profile's kernel to its place in the plan, plus one. */
static tbp_plan_kernel *list_kernel(tbp_plan *plan, const tbp_profile *profile, size_t kernel,
                                    size_t *listed, tbp_diag *diag)
{
    if (!listed[kernel]) {
        tbp_plan_kernel added = {
            .name = tbp_format(diag, "%s", profile->kernels.strings.items[kernel])};
        if (!added.name || !TBP_PUSH(&plan->kernels, added, diag)) {
            free(added.name);
            return NULL;
        }
        listed[kernel] = plan->kernels.count;
    }
    return &plan->kernels.items[listed[kernel] - 1];
}

static bool list_kernels(tbp_plan *plan, const tbp_profile *profile, const tbp_cluster *cluster,
                         size_t *listed, tbp_diag *diag)
{
    if (!cluster->mixed)
        return list_kernel(plan, profile, cluster->kernel, listed, diag) != NULL;

    for (size_t i = 0; i < cluster->count; i++) {
        size_t number = tbp_value(profile, cluster->members[i], TBP_KERNEL);
        tbp_plan_kernel *kernel = list_kernel(plan, profile, number, listed, diag);
        if (!kernel)
            return false;
        kernel->mixed = true;
    }
    return true;
}

/* In program order, which for a million launches is several times quicker than by cluster. */
static void total_kernels(tbp_plan *plan, const tbp_sample *sample, const size_t *listed)
{
    const tbp_profile *profile = sample->study->profile;
    for (size_t launch = 0; launch < profile->launch_count; launch++) {
        if (sample->cluster_of[launch] == TBP_NO_CLUSTER)
            continue;
        tbp_plan_kernel *kernel =
            &plan->kernels.items[listed[tbp_value(profile, launch, TBP_KERNEL)] - 1];
        kernel->launches++;
        kernel->thread_insts =
            tbp_add(kernel->thread_insts, tbp_value(profile, launch, TBP_THREAD_INSTS));
        kernel->warp_insts =
            tbp_add(kernel->warp_insts, tbp_value(profile, launch, TBP_WARP_INSTS));
    }
}

bool tbp_slice_lay_out(tbp_slice *slice, const tbp_layout *layout, tbp_diag *diag)
{
    slice->blocks.count = slice->regions.count = slice->epoch_insts.count = slice->windows.count =
        0;
    if (layout->epochs)
        slice->launch_blocks = layout->epochs->block_count;
    free(slice->loops);
    return tbp_loop_cuts_copy(&slice->loops, layout->loops, diag) &&
           list_regions(slice, layout, diag) && list_kept_blocks(slice, layout, diag);
}

bool tbp_slice_set_trace(tbp_slice *slice, tbp_plan *plan, const char *list, const char *file,
                         tbp_diag *diag)
{
    size_t list_number, file_number;
    if (!tbp_pool_add(&plan->trace_lists, list, &list_number, diag) ||
        !tbp_pool_add(&plan->trace_files, file, &file_number, diag))
        return false;

    slice->has_trace = true;
    slice->trace_list = (uint32_t)list_number;
    slice->trace_file = (uint32_t)file_number;
    return true;
}

void tbp_slice_describe(tbp_slice *slice, const tbp_profile *profile, size_t launch,
                        const tbp_gpu *gpu)
{
    bool knows_number = tbp_counts_from_start(profile);
    slice->launch = launch;
    slice->place = knows_number ? launch : tbp_call_of(profile, launch);
    slice->source_id = knows_number ? tbp_call_of(profile, launch) + 1 : TBP_UNKNOWN;
    slice->launch_blocks = tbp_value(profile, launch, TBP_BLOCKS);
    slice->epoch_blocks = tbp_launch_occupancy(profile, launch, gpu).epoch_blocks;
    slice->thread_insts = tbp_value(profile, launch, TBP_THREAD_INSTS);
    slice->warp_insts = tbp_value(profile, launch, TBP_WARP_INSTS);
    slice->reported_insts = tbp_reported_insts(profile, launch);
}

static bool add_slice(tbp_plan *plan, const tbp_profile *profile, const tbp_cluster *cluster,
                      size_t kernel, tbp_diag *diag)
{
    tbp_slice added = {
        .kernel = kernel,
        .cluster = cluster->members[0],
        .cluster_launches = cluster->count,
        .weight = cluster->weight,
        .work = cluster->simulated_work,
        .doubt = cluster->doubt,
        .cold_start = cluster->cold_start,
    };
    tbp_slice_describe(&added, profile, cluster->representative, &plan->gpu);
    return TBP_PUSH(&plan->slices, added, diag) &&
           tbp_slice_lay_out(TBP_END(&plan->slices) - 1, &cluster->layout, diag);
}

static bool data_survives(const tbp_plan *plan, const tbp_series *footprints, tbp_range launches)
{
    if (launches.first > launches.last)
        return false;

    uint64_t sectors = 0;
    for (size_t launch = launches.first; launch <= launches.last && tbp_known(sectors); launch++)
        sectors = tbp_add(sectors, tbp_series_at(footprints, launch));
    return sectors <= plan->gpu.limits[TBP_GPU_L2_BYTES] / TBP_SECTOR_BYTES;
}

/*
 * A short launch that starts alone finds L2 empty, where in the program it finds its predecessors'
 * data. So it joins the job before it if L2 holds all that is touched from that launch to this one.
 * That costs no work but some parallelism, hence the limit on such a job.
 */
void tbp_plan_share_jobs(tbp_plan *plan, const tbp_series *footprints)
{
    double job_insts = 0;
    uint64_t job_sectors = 0; /* one primer must hold what they all find in L2 */
    for (size_t i = 0; i < plan->slices.count; i++) {
        tbp_slice *slice = &plan->slices.items[i];
        double insts = tbp_real(slice->warp_insts) * tbp_slice_share(slice);
        uint64_t sectors = tbp_series_at(footprints, slice->launch);
        bool joins = i &&
                     tbp_add(job_sectors, sectors) <=
                         plan->gpu.limits[TBP_GPU_L2_BYTES] / TBP_SECTOR_BYTES &&
                     tbp_slice_is_whole(slice) && tbp_slice_is_whole(slice - 1) &&
                     job_insts + insts <= SHARED_JOB_INSTS &&
                     data_survives(plan, footprints, (tbp_range){slice[-1].launch, slice->launch});
        slice->job = i ? slice[-1].job + !joins : 0;
        job_insts = insts + (joins ? job_insts : 0);
        job_sectors = tbp_add(sectors, joins ? job_sectors : 0);
    }
}

static int compare_launch_to_slice(const void *launch, const void *slice)
{
    return TBP_COMPARE(*(const uint64_t *)launch, ((const tbp_slice *)slice)->launch);
}

/* A sample's doubts name launches, and a plan's name slices. */
static void number_doubts(tbp_plan *plan)
{
    for (tbp_slice *slice = plan->slices.items; slice < TBP_END(&plan->slices); slice++) {
        const tbp_slice *like = bsearch(&slice->doubt.like, plan->slices.items, plan->slices.count,
                                        sizeof *slice, compare_launch_to_slice);
        slice->doubt.like = like ? (uint64_t)(like - plan->slices.items) : 0;
    }
}

static bool add_slices(tbp_plan *plan, const tbp_sample *sample, tbp_diag *diag)
{
    const tbp_profile *profile = sample->study->profile;
    size_t count = sample->clusters.count;
    TBP_AUTOFREE size_t *listed = tbp_alloc(profile->kernels.strings.count, sizeof *listed, diag);
    TBP_AUTOFREE tbp_keyed *order = tbp_alloc(count, sizeof *order, diag);
    if (!listed || !order || !TBP_RESERVE(&plan->slices, count, diag))
        return false;

    for (size_t i = 0; i < count; i++)
        order[i] = (tbp_keyed){sample->clusters.items[i].representative, i};
    tbp_order(order, count);

    for (size_t i = 0; i < count; i++) {
        const tbp_cluster *cluster = &sample->clusters.items[order[i].item];
        if (i % PROGRESS_SLICES == 0 && !tbp_progress(diag, "listing slices", i, count))
            return false;
        if (!list_kernels(plan, profile, cluster, listed, diag) ||
            !add_slice(plan, profile, cluster, listed[cluster->kernel] - 1, diag))
            return false;
    }

    total_kernels(plan, sample, listed);
    tbp_plan_share_jobs(plan, &profile->columns[TBP_FOOTPRINT]);
    number_doubts(plan);
    return true;
}

static bool check_simulable(const tbp_sample *sample, tbp_diag *diag)
{
    const tbp_cluster *example = NULL;
    size_t count = 0;
    uint64_t work = 0;
    for (size_t i = sample->clusters.count; i--;) {
        if (sample->clusters.items[i].unsimulable) {
            example = &sample->clusters.items[i];
            count++;
            work += example->work;
        }
    }
    if (!sample->clusters.count && sample->communication.launches)
        return tbp_fail(diag,
                        "only communication is left to simulate; --keep-communication plans it");
    if (!example)
        return sample->clusters.count ||
               tbp_fail(diag, "no launch is left to simulate; exclude fewer kernels or launches");

    const char *remark = tbp_text(sample->study->profile, example->members[0], TBP_REMARK);
    return tbp_fail(diag,
                    "the simulator would abort on every launch of %zu clusters, %.1f%% of the work "
                    "(launch %zu: %s); leave them out with --skip-unsimulable or --exclude KERNEL",
                    count, 100 * (double)work / (double)TBP_MAX(sample->work, 1),
                    (size_t)example->members[0], remark ? remark : "its trace is unsound");
}

typedef struct {
    tbp_pool *warnings;
    tbp_diag *diag;
    bool failed;
} collector;

static void collect(void *listener, const char *message)
{
    collector *into = listener;
    size_t number;
    into->failed = into->failed || !tbp_pool_add(into->warnings, message, &number, into->diag);
}

static bool record_choices(tbp_plan *plan, const tbp_sample *sample, const tbp_settings *settings,
                           tbp_diag *diag)
{
    const tbp_study *study = sample->study;
    plan->profile_checksum = study->profile->checksum;
    plan->profile_launches = study->profile->launch_count;
    memcpy(plan->method, settings->method, sizeof plan->method);
    memcpy(plan->thresholds, settings->thresholds, sizeof plan->thresholds);
    plan->budget = settings->budget;
    plan->error = settings->error;
    plan->seed = settings->seed;
    plan->keeps_loops = settings->keeps_loops;
    plan->has_interval = sample->has_interval;
    plan->predicted_width = sample->predicted_width;
    plan->launches = study->selection.launches;
    plan->gpu = study->gpu;
    plan->work_unit = study->work_unit;
    plan->work = sample->work;
    plan->left_out_work = sample->left_out_work;
    plan->communication = sample->communication;

    for (size_t i = 0, number; i < settings->overrides.count; i++) {
        char text[TBP_SETTING_TEXT_MAX];
        tbp_override_text(&settings->overrides.items[i], text);
        if (!tbp_pool_add(&plan->overrides, text, &number, diag))
            return false;
    }

    for (size_t criterion = 0, number; criterion < TBP_CRITERION_COUNT; criterion++) {
        char text[TBP_SETTING_TEXT_MAX];
        if (tbp_criterion_text(&settings->selection, criterion, text) &&
            !tbp_pool_add(&plan->overrides, text, &number, diag))
            return false;
    }

    collector warnings = {&plan->warnings, diag, false};
    if (study->profile->incomplete)
        collect(&warnings,
                "the profile is incomplete, so the plan covers only part of the program");

    tbp_diag collecting = {.warn = collect, .listener = &warnings};
    tbp_sample_review(sample, &collecting);
    if (!tbp_review_overlap(sample, &collecting))
        return tbp_fail(diag, "%s", collecting.error);
    return !warnings.failed;
}

tbp_plan *tbp_plan_new(const tbp_sample *sample, const tbp_settings *settings, tbp_diag *diag)
{
    tbp_plan *plan = check_simulable(sample, diag) ? tbp_alloc(1, sizeof *plan, diag) : NULL;
    if (plan && record_choices(plan, sample, settings, diag) && add_slices(plan, sample, diag))
        return plan;
    tbp_plan_free(plan);
    return NULL;
}

#define COPY_VECTOR(vector, diag)          \
    ((vector)->capacity = (vector)->count, \
     ((vector)->items =                    \
          tbp_copy((vector)->items, (vector)->count, sizeof *(vector)->items, diag)))

bool tbp_slice_copy(tbp_slice *copy, const tbp_slice *slice, tbp_diag *diag)
{
    *copy = *slice;
    /* No short cut: whatever fails, none of them may still point at the original's. */
    bool ok = COPY_VECTOR(&copy->blocks, diag) != NULL;
    ok &= COPY_VECTOR(&copy->regions, diag) != NULL;
    ok &= COPY_VECTOR(&copy->epoch_insts, diag) != NULL;
    ok &= COPY_VECTOR(&copy->windows, diag) != NULL;
    ok &= tbp_loop_cuts_copy(&copy->loops, slice->loops, diag);
    return ok;
}

static bool copy_lists(tbp_plan *copy, const tbp_plan *plan, tbp_diag *diag)
{
    if (!TBP_RESERVE(&copy->kernels, plan->kernels.count, diag) ||
        !TBP_RESERVE(&copy->slices, plan->slices.count, diag))
        return false;

    for (size_t i = 0; i < plan->kernels.count; i++) {
        tbp_plan_kernel *kernel = &copy->kernels.items[copy->kernels.count++];
        *kernel = plan->kernels.items[i];
        if (!(kernel->name = tbp_format(diag, "%s", kernel->name)))
            return false;
    }

    for (size_t i = 0; i < plan->slices.count; i++)
        if (!tbp_slice_copy(&copy->slices.items[copy->slices.count++], &plan->slices.items[i],
                            diag))
            return false;

    return tbp_pool_add_all(&copy->overrides, &plan->overrides, diag) &&
           tbp_pool_add_all(&copy->warnings, &plan->warnings, diag) &&
           tbp_pool_add_all(&copy->trace_lists, &plan->trace_lists, diag) &&
           tbp_pool_add_all(&copy->trace_files, &plan->trace_files, diag);
}

tbp_plan *tbp_plan_copy(const tbp_plan *plan, tbp_diag *diag)
{
    tbp_plan *copy = tbp_copy(plan, 1, sizeof *plan, diag);
    if (!copy)
        return NULL;

    copy->profile_hint = NULL;
    copy->overrides = copy->warnings = copy->trace_lists = copy->trace_files = (tbp_pool){0};
    memset(&copy->kernels, 0, sizeof copy->kernels);
    memset(&copy->slices, 0, sizeof copy->slices);
    if (copy_lists(copy, plan, diag))
        return copy;

    tbp_plan_free(copy);
    return NULL;
}

void tbp_slice_free(tbp_slice *slice)
{
    free(slice->blocks.items);
    free(slice->regions.items);
    free(slice->epoch_insts.items);
    free(slice->windows.items);
    free(slice->loops);
}

void tbp_plan_free(tbp_plan *plan)
{
    if (!plan)
        return;

    for (size_t i = 0; i < plan->kernels.count; i++)
        free(plan->kernels.items[i].name);
    for (size_t i = 0; i < plan->slices.count; i++)
        tbp_slice_free(&plan->slices.items[i]);
    free(plan->kernels.items);
    free(plan->slices.items);
    tbp_pool_free(&plan->overrides);
    tbp_pool_free(&plan->warnings);
    tbp_pool_free(&plan->trace_lists);
    tbp_pool_free(&plan->trace_files);
    free(plan->profile_hint);
    free(plan);
}

double tbp_plan_sample_percent(const tbp_plan *plan)
{
    double simulated = 0;
    for (size_t i = 0; i < plan->slices.count; i++)
        simulated += plan->slices.items[i].work;
    return plan->work ? 100 * simulated / (double)plan->work : 100;
}

uint64_t tbp_slice_block_count(const tbp_slice *slice)
{
    uint64_t count = 0;
    for (size_t i = 0; i < slice->blocks.count; i++)
        count += tbp_range_size(slice->blocks.items[i]);
    return slice->blocks.count ? count : slice->launch_blocks;
}

bool tbp_plan_has_partial_slices(const tbp_plan *plan)
{
    for (size_t i = 0; i < plan->slices.count; i++)
        if (plan->slices.items[i].blocks.count && !plan->slices.items[i].warmup)
            return true;
    return false;
}

bool tbp_plan_cuts_loops(const tbp_plan *plan)
{
    for (size_t i = 0; i < plan->slices.count; i++)
        if (plan->slices.items[i].loops)
            return true;
    return false;
}

bool tbp_plan_is_trimmed(const tbp_plan *plan)
{
    for (size_t i = 0; i < plan->slices.count; i++)
        if (!plan->slices.items[i].has_trace)
            return false;
    return true;
}

double tbp_slice_share(const tbp_slice *slice)
{
    return tbp_slice_block_share(slice) * tbp_loop_share(slice->loops);
}

double tbp_slice_block_share(const tbp_slice *slice)
{
    double kept = 0, all = 0;
    for (size_t i = 0; i < slice->epoch_insts.count; i++)
        all += (double)slice->epoch_insts.items[i];
    for (size_t i = 0; all > 0 && i < slice->blocks.count; i++)
        kept += tbp_slice_insts_of(slice, slice->blocks.items[i]);
    return kept > 0 ? kept / all : 1;
}

double tbp_slice_insts_of(const tbp_slice *slice, tbp_range blocks)
{
    double insts = 0;
    uint64_t size = slice->epoch_blocks;
    for (uint64_t epoch = blocks.first / size;
         epoch <= blocks.last / size && epoch < slice->epoch_insts.count; epoch++) {
        tbp_range whole = {epoch * size, TBP_MIN((epoch + 1) * size, slice->launch_blocks) - 1};
        tbp_range part = {TBP_MAX(whole.first, blocks.first), TBP_MIN(whole.last, blocks.last)};
        insts += (double)slice->epoch_insts.items[epoch] * (double)tbp_range_size(part) /
                 (double)tbp_range_size(whole);
    }
    return insts;
}

size_t tbp_join_ranges(tbp_range *ranges, size_t count)
{
    size_t left = 0;
    tbp_sort(ranges, count, sizeof *ranges, tbp_compare_counts);
    for (size_t i = 0; i < count; i++)
        if (left && ranges[i].first <= ranges[left - 1].last + 1)
            ranges[left - 1].last = TBP_MAX(ranges[left - 1].last, ranges[i].last);
        else
            ranges[left++] = ranges[i];
    return left;
}

bool tbp_plan_point_to_profile(tbp_plan *plan, const char *folder, const char *profile_path,
                               tbp_diag *diag)
{
    free(plan->profile_hint);
    plan->profile_hint = profile_path ? tbp_path_relative(folder, profile_path, diag) : NULL;
    return !profile_path || plan->profile_hint;
}

bool tbp_plan_check_profile(const tbp_plan *plan, const tbp_profile *profile, const char *name,
                            tbp_diag *diag)
{
    return (profile->checksum == plan->profile_checksum &&
            profile->launch_count == plan->profile_launches) ||
           tbp_fail(diag,
                    "%s: not the profile that the plan was made from (checksum %016" PRIx64
                    ", not %016" PRIx64 "); name that one with --profile, or plan again",
                    name, profile->checksum, plan->profile_checksum);
}
