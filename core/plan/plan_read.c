/* People edit plans, so every value is checked before the projection relies on it. */
#include "core/plan/plan.h"

#include "core/io/json.h"
#include "core/io/path.h"

#include <inttypes.h>
#include <string.h>

/* Keeps the first failure; after it the getters give harmless values. */
typedef struct {
    const char *path;
    size_t slice; /* being read, or TBP_NONE */
    tbp_diag *diag;
    bool failed;
} reader;

static void demand(reader *in, bool condition, const char *key, const char *what)
{
    if (condition || in->failed)
        return;
    char place[TBP_SETTING_TEXT_MAX] = "";
    if (in->slice != TBP_NONE)
        snprintf(place, sizeof place, " slice %zu:", in->slice);
    tbp_set_error(in->diag, "%s:%s \"%s\" must %s; correct it, or run `tbpoint plan` again",
                  in->path, place, key, what);
    in->failed = true;
}

static bool is_absent(const json_t *value)
{
    return !value || json_is_null(value);
}

static uint64_t as_count(reader *in, const json_t *value, const char *key)
{
    if (json_is_integer(value) && json_integer_value(value) >= 0)
        return (uint64_t)json_integer_value(value);
    double real = json_real_value(value);
    bool whole = json_is_real(value) && real >= 0 && real < 0x1p63 && real == floor(real);
    demand(in, whole, key, "be a whole number of 0 or more");
    return whole ? (uint64_t)real : 0;
}

static uint64_t get_count(reader *in, const json_t *object, const char *key)
{
    return as_count(in, json_object_get(object, key), key);
}

static uint64_t get_optional(reader *in, const json_t *object, const char *key)
{
    return is_absent(json_object_get(object, key)) ? TBP_UNKNOWN : get_count(in, object, key);
}

static double get_real(reader *in, const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    double real = json_number_value(value);
    demand(in, json_is_number(value) && real >= 0 && real < 0x1p63, key,
           "be a number of 0 or more");
    return real;
}

static double get_real_or_zero(reader *in, const json_t *object, const char *key)
{
    return is_absent(json_object_get(object, key)) ? 0 : get_real(in, object, key);
}

static const char *as_text(reader *in, const json_t *value, const char *key)
{
    demand(in, json_is_string(value), key, "be text");
    return json_is_string(value) ? json_string_value(value) : "";
}

static const char *get_text(reader *in, const json_t *object, const char *key)
{
    return as_text(in, json_object_get(object, key), key);
}

/* Jansson takes an absent list for an empty one. */
static const json_t *get_list(reader *in, const json_t *object, const char *key)
{
    const json_t *list = json_object_get(object, key);
    demand(in, is_absent(list) || json_is_array(list), key, "be a list");
    return list;
}

static bool has_item(const reader *in, const json_t *list, size_t index)
{
    return !in->failed && index < json_array_size(list);
}

static tbp_range as_range(reader *in, const json_t *value, const char *key, uint64_t limit)
{
    demand(in, json_array_size(value) == 2, key, "be given as [first, last]");
    tbp_range range = {as_count(in, json_array_get(value, 0), key),
                       as_count(in, json_array_get(value, 1), key)};
    demand(in, range.first <= range.last && range.last < limit, key,
           "run upwards, over numbers that exist");
    return range;
}

static void get_texts(reader *in, const json_t *object, const char *key, tbp_pool *pool)
{
    const json_t *list = get_list(in, object, key);
    for (size_t i = 0, number; has_item(in, list, i); i++) {
        const char *text = as_text(in, json_array_get(list, i), key);
        in->failed = in->failed || !tbp_pool_add(pool, text, &number, in->diag);
    }
}

static char *copy_text(reader *in, const char *text)
{
    char *copy = in->failed ? NULL : tbp_format(in->diag, "%s", text);
    in->failed = !copy;
    return copy;
}

static void read_profile(reader *in, const json_t *object, tbp_plan *plan)
{
    char *end;
    demand(in, json_is_object(object), "profile", "be there");
    plan->profile_checksum = strtoull(get_text(in, object, "checksum"), &end, 16);
    demand(in, !*end, "checksum", "be hexadecimal");
    plan->profile_launches = get_count(in, object, "launches");
    if (!is_absent(json_object_get(object, "path")))
        plan->profile_hint = copy_text(in, get_text(in, object, "path"));
}

static void read_settings(reader *in, const json_t *object, tbp_plan *plan)
{
    snprintf(plan->method, sizeof plan->method, "%s", get_text(in, object, "method"));
    for (int threshold = 0; threshold < TBP_THRESHOLD_COUNT; threshold++) {
        const char *key = tbp_threshold_key(threshold);
        plan->thresholds[threshold] =
            is_absent(json_object_get(object, key)) ? TBP_OFF : get_real(in, object, key);
    }

    plan->budget = get_real_or_zero(in, object, "budget");
    plan->error = get_real_or_zero(in, object, "error");
    plan->trim_budget = get_real_or_zero(in, object, "trim_budget");
    plan->trim_error = get_real_or_zero(in, object, "trim_error");
    plan->seed = get_count(in, object, "seed");
    if (!is_absent(json_object_get(object, "loops")))
        demand(in,
               tbp_parse_loops(get_text(in, object, "loops"), &plan->keeps_loops, &(tbp_diag){0}),
               "loops", "be auto or off");
    plan->launches =
        as_range(in, json_object_get(object, "launches"), "launches", plan->profile_launches);
    get_texts(in, object, "overrides", &plan->overrides);
}

static void read_gpu(reader *in, const json_t *object, tbp_gpu *gpu)
{
    *gpu = tbp_gpu_named(get_text(in, object, "name"));
    for (int limit = 0; limit < TBP_GPU_LIMIT_COUNT; limit++)
        gpu->limits[limit] = get_optional(in, object, tbp_gpu_limit_key(limit));
    in->failed = in->failed || !tbp_gpu_check(gpu, in->path, in->diag);
}

static void read_work(reader *in, const json_t *object, tbp_plan *plan)
{
    const char *unit = get_text(in, object, "unit");
    while (plan->work_unit < TBP_WORK_LAUNCHES &&
           strcmp(unit, tbp_work_unit_key(plan->work_unit)) != 0)
        plan->work_unit++;
    demand(in, strcmp(unit, tbp_work_unit_key(plan->work_unit)) == 0, "unit", "be a unit of work");
    plan->work = get_count(in, object, "covered");
    plan->left_out_work = get_count(in, object, "left_out");
}

static void read_communication(reader *in, const json_t *object, tbp_plan *plan)
{
    if (!is_absent(object))
        plan->communication =
            (tbp_communication){get_count(in, object, "launches"), get_count(in, object, "work"),
                                get_optional(in, object, "duration_ns")};
}

static void read_kernels(reader *in, const json_t *list, tbp_plan *plan)
{
    for (size_t i = 0; has_item(in, list, i); i++) {
        const json_t *object = json_array_get(list, i);
        tbp_plan_kernel kernel = {.launches = get_count(in, object, "launches")};
        kernel.mixed = json_is_true(json_object_get(object, "mixed"));
        kernel.thread_insts = get_optional(in, object, "thread_insts");
        kernel.warp_insts = get_optional(in, object, "warp_insts");
        kernel.name = copy_text(in, get_text(in, object, "name"));
        in->failed = in->failed || !TBP_PUSH(&plan->kernels, kernel, in->diag);
        if (in->failed)
            free(kernel.name);
    }
}

static void read_regions(reader *in, const json_t *list, tbp_slice *slice)
{
    for (size_t i = 0; has_item(in, list, i); i++) {
        const json_t *object = json_array_get(list, i);
        const json_t *measured = json_object_get(object, "measured");
        tbp_plan_region region = {.sampled = !is_absent(measured)};
        region.blocks =
            as_range(in, json_object_get(object, "blocks"), "regions", slice->launch_blocks);
        demand(in, !i || region.blocks.first > slice->regions.items[i - 1].blocks.last, "regions",
               "be in order and not overlap");
        if (region.sampled)
            region.measured = as_range(in, measured, "measured", slice->launch_blocks);
        in->failed = in->failed || !TBP_PUSH(&slice->regions, region, in->diag);
    }
}

static tbp_doubt read_doubt(reader *in, const json_t *owner, size_t like_count)
{
    const json_t *object = json_object_get(owner, "doubt");
    tbp_doubt doubt = {.deviation = get_real_or_zero(in, object, "deviation"),
                       .spread = get_real_or_zero(in, object, "spread")};
    if (doubt.spread > 0) {
        doubt.like = get_count(in, object, "like");
        doubt.ratio = get_real(in, object, "ratio");
        demand(in, doubt.like < like_count, "like", "number an entry of the same list");
    }
    return doubt;
}

static void read_windows(reader *in, const json_t *list, tbp_slice *slice)
{
    for (size_t i = 0; has_item(in, list, i); i++) {
        const json_t *object = json_array_get(list, i);
        tbp_window window = {.weight = get_real(in, object, "weight")};
        window.blocks =
            as_range(in, json_object_get(object, "blocks"), "windows", slice->launch_blocks);
        window.doubt = read_doubt(in, object, json_array_size(list));
        demand(in, !i || window.blocks.first > slice->windows.items[i - 1].blocks.last, "windows",
               "be in order and not overlap");
        in->failed = in->failed || !TBP_PUSH(&slice->windows, window, in->diag);
    }
}

enum { UNCOVERED, SIMULATED, PREDICTED };

static void check_measured(reader *in, const tbp_slice *slice, const unsigned char *states,
                           tbp_range measured, const char *key)
{
    demand(in,
           measured.first % slice->epoch_blocks == 0 &&
               tbp_range_size(measured) % slice->epoch_blocks == 0,
           key, "be whole epochs");
    for (uint64_t block = measured.first; block <= measured.last; block++)
        demand(in, states[block] == SIMULATED, "blocks", "include every measured block");
}

/* Every block must be simulated once, or else have windows or its region's measured epochs. */
static void check_coverage(reader *in, const tbp_slice *slice)
{
    TBP_AUTOFREE unsigned char *states = tbp_alloc(slice->launch_blocks, 1, in->diag);
    if (!states) {
        in->failed = true;
        return;
    }

    for (size_t i = 0; i < slice->blocks.count && !in->failed; i++) {
        tbp_range range = slice->blocks.items[i];
        demand(in, !memchr(states + range.first, SIMULATED, tbp_range_size(range)), "blocks",
               "not overlap");
        memset(states + range.first, SIMULATED, tbp_range_size(range));
    }

    for (size_t i = 0; i < slice->regions.count; i++) {
        const tbp_plan_region *region = &slice->regions.items[i];
        if (!region->sampled)
            continue;
        check_measured(in, slice, states, region->measured, "measured");
        for (uint64_t block = region->blocks.first; block <= region->blocks.last; block++)
            states[block] = states[block] == SIMULATED ? SIMULATED : PREDICTED;
    }

    for (size_t i = 0; i < slice->windows.count; i++)
        check_measured(in, slice, states, slice->windows.items[i].blocks, "windows");
    demand(in, slice->windows.count || !memchr(states, UNCOVERED, slice->launch_blocks), "blocks",
           "include every block outside the measured regions");
}

/* More than a profile may hold, since a plan lists only ranges of them. */
enum { LAUNCH_BLOCKS_MAX = 1 << 28 };

static void read_partial(reader *in, const json_t *object, tbp_slice *slice)
{
    const json_t *blocks = get_list(in, object, "blocks");
    const json_t *insts = get_list(in, object, "epoch_warp_insts");
    demand(in, json_array_size(blocks) > 0, "blocks", "not be empty");
    demand(in, slice->launch_blocks <= LAUNCH_BLOCKS_MAX, "launch_blocks", "be known and in range");
    demand(in, tbp_known_or(slice->epoch_blocks, 0) > 0, "epoch_blocks", "be 1 or more");
    for (size_t i = 0; has_item(in, blocks, i); i++) {
        tbp_range range = as_range(in, json_array_get(blocks, i), "blocks", slice->launch_blocks);
        in->failed = in->failed || !TBP_PUSH(&slice->blocks, range, in->diag);
    }

    for (size_t i = 0; has_item(in, insts, i); i++) {
        uint64_t count = as_count(in, json_array_get(insts, i), "epoch_warp_insts");
        in->failed = in->failed || !TBP_PUSH(&slice->epoch_insts, count, in->diag);
    }

    read_windows(in, get_list(in, object, "windows"), slice);
    if (in->failed || slice->warmup)
        return;

    demand(in, slice->epoch_insts.count == tbp_divide_up(slice->launch_blocks, slice->epoch_blocks),
           "epoch_warp_insts", "have a number for each epoch");
    if (!in->failed)
        check_coverage(in, slice);
}

static uint64_t get_pc(reader *in, const json_t *object, const char *key)
{
    uint64_t pc;
    demand(in, tbp_parse_pc(get_text(in, object, key), &pc), key, "be a PC, as in \"0x1a0\"");
    return pc;
}

static tbp_loop_cut read_loop_cut(reader *in, const json_t *object)
{
    tbp_loop_cut cut = {.head = get_pc(in, object, "head")};
    cut.branch = get_pc(in, object, "branch");
    demand(in, cut.branch >= cut.head, "branch", "not come before the head");
    cut.trips = get_count(in, object, "trips");
    cut.kept = as_range(in, json_object_get(object, "kept"), "kept", cut.trips);
    demand(in,
           cut.kept.first > 0 && cut.kept.last + 1 < cut.trips &&
               tbp_cut_iterations(&cut) < cut.trips,
           "kept", "be some of the iterations between the first and the last");
    return cut;
}

static void read_loops(reader *in, const json_t *object, tbp_slice *slice)
{
    const json_t *list = get_list(in, object, "loops");
    if (!has_item(in, list, 0))
        return;
    tbp_loop_cuts *cuts = slice->loops = tbp_loop_cuts_new(json_array_size(list), in->diag);
    in->failed = !cuts;

    for (size_t i = 0; cuts && has_item(in, list, i); i++) {
        cuts->items[i] = read_loop_cut(in, json_array_get(list, i));
        demand(in, !i || cuts->items[i].head > cuts->items[i - 1].branch, "loops",
               "be in order, and none inside another");
    }
    if (in->failed)
        return;

    cuts->share = get_real(in, object, "loop_share");
    demand(in, cuts->share > 0x1p-63 && cuts->share <= 1, "loop_share", "be above 0 and at most 1");
    demand(in, tbp_known_or(slice->warp_insts, 0) > 0, "warp_insts", "be known if loops are cut");
}

/* The file gives the lists' paths relative to the plan. */
static void read_trace_lists(reader *in, const json_t *list, tbp_plan *plan)
{
    TBP_AUTOFREE char *folder = tbp_path_folder(in->path, in->diag);
    in->failed |= !folder;
    for (size_t i = 0, number = 0; has_item(in, list, i); i++) {
        TBP_AUTOFREE char *path =
            tbp_path_join(folder, as_text(in, json_array_get(list, i), "traces"), in->diag);
        in->failed |= !path || !tbp_pool_add(&plan->trace_lists, path, &number, in->diag);
        demand(in, number == i, "traces", "name each list once");
    }
}

static void read_trace(reader *in, const json_t *object, tbp_plan *plan, tbp_slice *slice)
{
    if (is_absent(object))
        return;

    uint64_t list = get_count(in, object, "list");
    demand(in, list < plan->trace_lists.strings.count, "list", "number an entry of \"traces\"");
    const char *file = get_text(in, object, "file");
    in->failed =
        in->failed ||
        !tbp_slice_set_trace(slice, plan, plan->trace_lists.strings.items[list], file, in->diag);
}

static void read_slice(reader *in, const json_t *object, tbp_plan *plan, tbp_slice *slice)
{
    const json_t *warmup = json_object_get(object, "warmup");
    slice->launch = get_count(in, object, "launch");
    demand(in, slice->launch < plan->profile_launches, "launch", "be a launch of the profile");
    slice->job = get_count(in, object, "job");
    demand(in, is_absent(warmup) || json_is_boolean(warmup), "warmup", "be true or false");
    slice->warmup = json_is_true(warmup);
    slice->source_id = get_optional(in, object, "source_id");
    slice->thread_insts = get_optional(in, object, "thread_insts");
    slice->place = tbp_known_or(get_optional(in, object, "place"), slice->launch);
    slice->reported_insts = (tbp_range){slice->thread_insts, slice->thread_insts};

    const json_t *reported = json_object_get(object, "reported_insts");
    if (!is_absent(reported))
        slice->reported_insts = as_range(in, reported, "reported_insts", TBP_UNKNOWN);
    slice->warp_insts = get_optional(in, object, "warp_insts");
    slice->launch_blocks = get_optional(in, object, "launch_blocks");
    slice->epoch_blocks = get_optional(in, object, "epoch_blocks");

    /* A warm-up slice added by hand needs nothing more. */
    if (!slice->warmup || json_object_get(object, "weight")) {
        slice->weight = get_real(in, object, "weight");
        slice->kernel = get_count(in, object, "kernel");
        slice->cluster = get_count(in, object, "cluster");
        slice->cluster_launches = get_count(in, object, "cluster_launches");
        slice->work = get_real(in, object, "work");
    }

    demand(in, slice->kernel < plan->kernels.count, "kernel", "number an entry of \"kernels\"");
    read_trace(in, json_object_get(object, "trace"), plan, slice);
    slice->cold_start = get_real_or_zero(in, object, "cold_start");
    read_regions(in, get_list(in, object, "regions"), slice);
    if (!is_absent(json_object_get(object, "blocks")))
        read_partial(in, object, slice);
    read_loops(in, object, slice);
}

/* In the file, `like` does not count warm-up slices, so that one can be put in by hand. */
static void find_like_slices(reader *in, tbp_plan *plan)
{
    size_t count = 0, *projected = tbp_alloc(plan->slices.count, sizeof *projected, in->diag);
    in->failed = in->failed || !projected;
    for (size_t i = 0; !in->failed && i < plan->slices.count; i++)
        if (!plan->slices.items[i].warmup)
            projected[count++] = i;
    for (in->slice = 0; !in->failed && in->slice < plan->slices.count; in->slice++) {
        tbp_doubt *doubt = &plan->slices.items[in->slice].doubt;
        demand(in, doubt->like < count, "like", "number one of the slices that are not warm-ups");
        doubt->like = projected[doubt->like];
    }
    free(projected);
}

static void read_slices(reader *in, const json_t *list, tbp_plan *plan)
{
    uint64_t represented = 0, covered = 0;
    for (in->slice = 0; has_item(in, list, in->slice); in->slice++) {
        in->failed = !TBP_PUSH(&plan->slices, (tbp_slice){0}, in->diag);
        if (in->failed)
            return;
        tbp_slice *slice = &plan->slices.items[in->slice];
        read_slice(in, json_array_get(list, in->slice), plan, slice);
        slice->doubt = read_doubt(in, json_array_get(list, in->slice), json_array_size(list));
        represented = tbp_add(represented, slice->warmup ? 0 : slice->cluster_launches);
    }

    in->slice = TBP_NONE;
    for (size_t i = 0; i < plan->kernels.count; i++)
        covered = tbp_add(covered, plan->kernels.items[i].launches);
    demand(in, represented && represented == covered, "slices",
           "stand for exactly the launches under \"kernels\"");
    find_like_slices(in, plan);
}

static bool read_plan(const json_t *root, const char *path, tbp_plan *plan, tbp_diag *diag)
{
    reader in = {path, TBP_NONE, diag, false};
    const char *format = json_string_value(json_object_get(root, "format"));
    if (!format || strcmp(format, TBP_PLAN_FORMAT) != 0)
        return tbp_fail(diag, "%s: not a plan; make one with `tbpoint plan`", path);

    uint64_t version = get_count(&in, root, "version");
    if (version > TBP_PLAN_VERSION)
        return tbp_fail(
            diag, "%s: its version %" PRIu64 " is newer than this program's %d; upgrade tbpoint",
            path, version, TBP_PLAN_VERSION);

    read_profile(&in, json_object_get(root, "profile"), plan);
    read_settings(&in, json_object_get(root, "settings"), plan);
    read_gpu(&in, json_object_get(root, "gpu"), &plan->gpu);
    read_work(&in, json_object_get(root, "work"), plan);
    read_communication(&in, json_object_get(root, "communication"), plan);
    bool is_predicted = !is_absent(json_object_get(root, "predicted_half_width_pct"));
    plan->has_interval = is_predicted && !json_is_false(json_object_get(root, "interval"));
    plan->predicted_width =
        is_predicted ? get_real_or_zero(&in, root, "predicted_half_width_pct") : NAN;
    get_texts(&in, root, "warnings", &plan->warnings);
    read_trace_lists(&in, get_list(&in, root, "traces"), plan);
    read_kernels(&in, get_list(&in, root, "kernels"), plan);
    read_slices(&in, get_list(&in, root, "slices"), plan);
    return !in.failed;
}

tbp_plan *tbp_plan_load(const char *path, tbp_diag *diag)
{
    json_t *root = tbp_json_load(path, diag);
    if (!root && tbp_path_exists(path))
        tbp_set_error(diag, "%s; a plan is the file that `tbpoint plan` writes", diag->error);
    tbp_plan *plan = root ? tbp_alloc(1, sizeof *plan, diag) : NULL;
    bool ok = plan && read_plan(root, path, plan, diag);
    json_decref(root);
    if (ok)
        return plan;
    tbp_plan_free(plan);
    return NULL;
}
