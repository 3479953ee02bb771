#include "core/plan/plan.h"

#include "core/io/json.h"
#include "core/io/output.h"
#include "core/io/path.h"

#include <inttypes.h>

static json_t *profile_json(const tbp_plan *plan)
{
    return json_pack("{so so so}", "checksum", json_sprintf("%016" PRIx64, plan->profile_checksum),
                     "launches", tbp_json_count(plan->profile_launches), "path",
                     tbp_json_text(plan->profile_hint));
}

static json_t *threshold_json(const tbp_plan *plan, tbp_threshold threshold)
{
    double value = plan->thresholds[threshold];
    return value == TBP_OFF ? json_null() : json_real(value);
}

static json_t *with_aim(json_t *object, const char *key, double percent)
{
    return percent > 0 ? tbp_json_with(object, key, json_real(percent)) : object;
}

static json_t *settings_json(const tbp_plan *plan)
{
    json_t *object = json_pack(
        "{ss so so so so so so}", "method", plan->method, "inter", threshold_json(plan, TBP_INTER),
        "intra", threshold_json(plan, TBP_INTRA), "variation", threshold_json(plan, TBP_VARIATION),
        "seed", tbp_json_count(plan->seed), "launches", tbp_json_range(plan->launches), "overrides",
        tbp_json_texts(&plan->overrides));
    if (plan->keeps_loops)
        object = tbp_json_with(object, "loops", json_string("off"));
    object = with_aim(object, "budget", plan->budget);
    object = with_aim(object, "error", plan->error);
    object = with_aim(object, "trim_budget", plan->trim_budget);
    return with_aim(object, "trim_error", plan->trim_error);
}

/* An estimate of an error needs few digits. */
static json_t *rough_json(double value)
{
    return tbp_json_real(tbp_round_threshold(value, 6));
}

static json_t *doubt_json(tbp_doubt doubt)
{
    json_t *object = tbp_json_with(json_object(), "deviation", rough_json(doubt.deviation));
    if (doubt.spread == 0)
        return object;
    object = tbp_json_with(object, "like", tbp_json_count(doubt.like));
    object = tbp_json_with(object, "ratio", rough_json(doubt.ratio));
    return tbp_json_with(object, "spread", rough_json(doubt.spread));
}

static json_t *windows_json(const tbp_slice *slice)
{
    json_t *list = json_array();
    for (const tbp_window *window = slice->windows.items; window < TBP_END(&slice->windows);
         window++)
        list = tbp_json_append(
            list, json_pack("{so so so}", "blocks", tbp_json_range(window->blocks), "weight",
                            tbp_json_real(window->weight), "doubt", doubt_json(window->doubt)));
    return list;
}

static json_t *gpu_json(const tbp_gpu *gpu)
{
    json_t *object = tbp_json_with(json_object(), "name", tbp_json_text(gpu->name));
    for (int limit = 0; limit < TBP_GPU_LIMIT_COUNT; limit++)
        object =
            tbp_json_with(object, tbp_gpu_limit_key(limit), tbp_json_count(gpu->limits[limit]));
    return object;
}

static json_t *work_json(const tbp_plan *plan)
{
    json_t *object =
        tbp_json_with(json_object(), "unit", json_string(tbp_work_unit_key(plan->work_unit)));
    object = tbp_json_with(object, "covered", tbp_json_count(plan->work));
    object = tbp_json_with(object, "left_out", tbp_json_count(plan->left_out_work));
    return tbp_json_with(object, "sample_pct",
                         tbp_json_real(round(tbp_plan_sample_percent(plan) * 1e6) / 1e6));
}

static json_t *communication_json(tbp_communication left_out)
{
    return json_pack("{so so so}", "launches", tbp_json_count(left_out.launches), "work",
                     tbp_json_count(left_out.work), "duration_ns",
                     tbp_json_count(left_out.duration_ns));
}

static json_t *kernel_json(const tbp_plan_kernel *kernel)
{
    json_t *object = tbp_json_with(json_object(), "name", tbp_json_text(kernel->name));
    object = tbp_json_with(object, "launches", tbp_json_count(kernel->launches));
    if (kernel->mixed)
        object = tbp_json_with(object, "mixed", json_true());
    object = tbp_json_with(object, "thread_insts", tbp_json_count(kernel->thread_insts));
    return tbp_json_with(object, "warp_insts", tbp_json_count(kernel->warp_insts));
}

static json_t *regions_json(const tbp_slice *slice)
{
    json_t *list = json_array();
    for (size_t i = 0; i < slice->regions.count; i++) {
        const tbp_plan_region *region = &slice->regions.items[i];
        json_t *object = tbp_json_with(json_object(), "blocks", tbp_json_range(region->blocks));
        if (region->sampled)
            object = tbp_json_with(object, "measured", tbp_json_range(region->measured));
        list = tbp_json_append(list, object);
    }
    return list;
}

static json_t *blocks_json(const tbp_slice *slice)
{
    json_t *list = json_array();
    for (size_t i = 0; i < slice->blocks.count; i++)
        list = tbp_json_append(list, tbp_json_range(slice->blocks.items[i]));
    return list;
}

static json_t *loops_json(const tbp_loop_cuts *cuts)
{
    json_t *list = json_array();
    for (const tbp_loop_cut *cut = cuts->items; cut < cuts->items + cuts->count; cut++)
        list = tbp_json_append(
            list, json_pack("{so so so so}", "head", json_sprintf(TBP_PC, cut->head), "branch",
                            json_sprintf(TBP_PC, cut->branch), "trips", tbp_json_count(cut->trips),
                            "kept", tbp_json_range(cut->kept)));
    return list;
}

static json_t *epoch_insts_json(const tbp_slice *slice)
{
    json_t *list = json_array();
    for (size_t i = 0; i < slice->epoch_insts.count; i++)
        list = tbp_json_append(list, tbp_json_count(slice->epoch_insts.items[i]));
    return list;
}

static json_t *slice_json(const tbp_plan *plan, const tbp_slice *slice, const size_t *numbers)
{
    tbp_doubt doubt = slice->doubt;
    doubt.like = numbers[doubt.like];
    json_t *object = tbp_json_with(json_object(), "launch", tbp_json_count(slice->launch));
    object = tbp_json_with(object, "job", tbp_json_count(slice->job));
    if (slice->warmup)
        object = tbp_json_with(object, "warmup", json_true());
    if (slice->blocks.count)
        object = tbp_json_with(object, "blocks", blocks_json(slice));
    if (slice->loops) {
        object = tbp_json_with(object, "loops", loops_json(slice->loops));
        object = tbp_json_with(object, "loop_share", rough_json(slice->loops->share));
    }
    object = tbp_json_with(object, "weight", tbp_json_real(slice->weight));
    object = tbp_json_with(object, "kernel", tbp_json_count(slice->kernel));
    object = tbp_json_with(object, "cluster", tbp_json_count(slice->cluster));
    object = tbp_json_with(object, "cluster_launches", tbp_json_count(slice->cluster_launches));
    object = tbp_json_with(object, "work", tbp_json_real(round(slice->work * 1e3) / 1e3));
    object = tbp_json_with(object, "source_id", tbp_json_count(slice->source_id));
    if (slice->place != slice->launch)
        object = tbp_json_with(object, "place", tbp_json_count(slice->place));
    object = tbp_json_with(object, "thread_insts", tbp_json_count(slice->thread_insts));
    if (slice->reported_insts.first < slice->reported_insts.last)
        object = tbp_json_with(object, "reported_insts", tbp_json_range(slice->reported_insts));
    object = tbp_json_with(object, "warp_insts", tbp_json_count(slice->warp_insts));
    object = tbp_json_with(object, "launch_blocks", tbp_json_count(slice->launch_blocks));
    object = tbp_json_with(object, "epoch_blocks", tbp_json_count(slice->epoch_blocks));
    if (slice->has_trace)
        object = tbp_json_with(
            object, "trace",
            json_pack("{so so}", "list", tbp_json_count(slice->trace_list), "file",
                      tbp_json_text(plan->trace_files.strings.items[slice->trace_file])));

    if (slice->regions.count)
        object = tbp_json_with(object, "regions", regions_json(slice));
    if (slice->epoch_insts.count)
        object = tbp_json_with(object, "epoch_warp_insts", epoch_insts_json(slice));
    if (slice->windows.count)
        object = tbp_json_with(object, "windows", windows_json(slice));
    if (doubt.deviation > 0)
        object = tbp_json_with(object, "doubt", doubt_json(doubt));
    if (slice->cold_start > 0)
        object = tbp_json_with(object, "cold_start", rough_json(slice->cold_start));
    return object;
}

/* A list that is itself a link names traces beside the link, so only its folder is resolved. */
static json_t *trace_list_json(const char *list, const char *from)
{
    tbp_diag ignored = {0};
    TBP_AUTOFREE char *folder = tbp_path_folder(list, &ignored);
    TBP_AUTOFREE char *route = folder ? tbp_path_relative(from, folder, &ignored) : NULL;
    TBP_AUTOFREE char *path = route ? tbp_path_join(route, tbp_path_name(list), &ignored) : NULL;
    return tbp_json_text(path ? path : list);
}

static json_t *trace_lists_json(const tbp_pool *lists, const char *from)
{
    json_t *all = json_array();
    for (size_t i = 0; i < lists->strings.count; i++)
        all = tbp_json_append(all, trace_list_json(lists->strings.items[i], from));
    return all;
}

typedef struct {
    const tbp_plan *plan;
    const char *folder;
    const size_t *numbers; /* the slices' in the file, which do not count warm-ups */
} placed_plan;

static json_t *slice_item(const void *context, size_t index)
{
    const placed_plan *placed = context;
    return slice_json(placed->plan, &placed->plan->slices.items[index], placed->numbers);
}

static bool write_plan(FILE *file, const void *content, tbp_diag *diag)
{
    const placed_plan *placed = content;
    const tbp_plan *plan = placed->plan;

    json_t *kernels = json_array();
    for (size_t i = 0; i < plan->kernels.count; i++)
        kernels = tbp_json_append(kernels, kernel_json(&plan->kernels.items[i]));

    json_t *root = tbp_json_with(json_object(), "format", json_string(TBP_PLAN_FORMAT));
    root = tbp_json_with(root, "version",
                         json_integer(tbp_plan_cuts_loops(plan) ? TBP_PLAN_VERSION : 1));
    root = tbp_json_with(root, "profile", profile_json(plan));
    root = tbp_json_with(root, "settings", settings_json(plan));
    root = tbp_json_with(root, "gpu", gpu_json(&plan->gpu));
    root = tbp_json_with(root, "work", work_json(plan));
    if (plan->communication.launches)
        root = tbp_json_with(root, "communication", communication_json(plan->communication));
    if (!isnan(plan->predicted_width))
        root = tbp_json_with(root, "predicted_half_width_pct", rough_json(plan->predicted_width));
    if (!isnan(plan->predicted_width) && !plan->has_interval)
        root = tbp_json_with(root, "interval", json_false());
    root = tbp_json_with(root, "warnings", tbp_json_texts(&plan->warnings));
    if (plan->trace_lists.strings.count)
        root = tbp_json_with(root, "traces", trace_lists_json(&plan->trace_lists, placed->folder));
    root = tbp_json_with(root, "kernels", kernels);
    tbp_json_list slices = {"slices", plan->slices.count, slice_item, placed};
    return tbp_json_write_with_lists(file, root, &slices, 1, diag);
}

bool tbp_plan_save(const tbp_plan *plan, const char *path, tbp_diag *diag)
{
    TBP_AUTOFREE char *folder = tbp_path_folder(path, diag);
    TBP_AUTOFREE size_t *numbers = tbp_alloc(plan->slices.count, sizeof *numbers, diag);
    if (!folder || !numbers)
        return false;

    for (size_t i = 1; i < plan->slices.count; i++)
        numbers[i] = numbers[i - 1] + !plan->slices.items[i - 1].warmup;
    return tbp_write_file(path, write_plan, &(placed_plan){plan, folder, numbers}, diag);
}
