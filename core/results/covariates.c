#include "core/results/covariates.h"

#include "core/io/json.h"
#include "core/io/output.h"
#include "core/io/path.h"
#include "core/plan/stamp.h"

#include <string.h>

#define FORMAT "tbpoint-cache-model"
enum { VERSION = 1 };

static const char *const figure_keys[TBP_MODELLED_COUNT] = {
    "l1_accesses", "l1_misses", "l2_accesses", "l2_misses", "dram_reads", "dram_writes", "cycles"};

bool tbp_covariates_init(tbp_covariates *covariates, const tbp_plan *plan, tbp_diag *diag)
{
    *covariates = (tbp_covariates){
        .slices = tbp_alloc(plan->slices.count, sizeof *covariates->slices, diag),
        .slice_count = plan->slices.count,
        .kernels = tbp_alloc(plan->kernels.count, sizeof *covariates->kernels, diag)};
    return covariates->slices && covariates->kernels;
}

void tbp_covariates_free(tbp_covariates *covariates)
{
    for (size_t i = 0; covariates->slices && i < covariates->slice_count; i++) {
        free(covariates->slices[i].launch_epochs.items);
        free(covariates->slices[i].slice_epochs.items);
        free(covariates->slices[i].paces);
    }
    free(covariates->slices);
    free(covariates->kernels);
    *covariates = (tbp_covariates){0};
}

static void add_figures(tbp_modelled *sum, const tbp_modelled *more, double times)
{
    for (int figure = 0; figure < TBP_MODELLED_COUNT; figure++)
        sum->of[figure] += times * more->of[figure];
}

tbp_modelled tbp_covariates_total(const tbp_covariates *covariates, const tbp_plan *plan)
{
    /* A cluster of several kernels stands for all of them, so it takes every total or none. */
    bool is_mixed = false, lacks_any = false;
    for (size_t i = 0; i < plan->kernels.count; i++) {
        is_mixed |= plan->kernels.items[i].mixed;
        lacks_any |= isnan(covariates->kernels[i].of[0]);
    }
    bool uses_totals = !(is_mixed && lacks_any);

    tbp_modelled sum = {0};
    for (size_t i = 0; uses_totals && i < plan->kernels.count; i++)
        if (!isnan(covariates->kernels[i].of[0]))
            add_figures(&sum, &covariates->kernels[i], 1);

    for (size_t i = 0; i < plan->slices.count; i++) {
        const tbp_slice *slice = &plan->slices.items[i];
        if (!slice->warmup && (!uses_totals || isnan(covariates->kernels[slice->kernel].of[0])))
            add_figures(&sum, &covariates->slices[i].launch, slice->weight);
    }
    return sum;
}

static json_t *figures_json(const tbp_modelled *figures)
{
    if (isnan(figures->of[0]))
        return json_null();

    json_t *object = json_object();
    for (int figure = 0; figure < TBP_MODELLED_COUNT; figure++)
        object = tbp_json_with(object, figure_keys[figure],
                               tbp_json_count((uint64_t)figures->of[figure]));
    return object;
}

static json_t *epochs_json(const tbp_modelled_epochs *epochs)
{
    json_t *array = json_array();
    for (size_t i = 0; i < epochs->count; i++)
        array = tbp_json_append(array, tbp_json_count((uint64_t)epochs->items[i]));
    return array;
}

static json_t *pace_json(const tbp_pace *pace)
{
    json_t *array = json_array();
    for (const tbp_stage_work *stage = pace->stages; stage < pace->stages + TBP_STAGES; stage++)
        array = tbp_json_append(
            array, json_pack("[II]", (json_int_t)stage->insts, (json_int_t)stage->skipped));
    return array;
}

static json_t *slice_json(const tbp_covariates *covariates, const tbp_plan *plan, size_t index)
{
    const tbp_slice_covariates *slice = &covariates->slices[index];
    if (!slice->is_modelled)
        return json_null();

    json_t *object = json_pack(
        "{sI sb sf sI sI so so so so}", "key", (json_int_t)tbp_slice_key(plan, index), "primed",
        slice->is_primed, "unknown_l2", slice->unknown_l2, "narrow_misses",
        (json_int_t)slice->narrow_misses, "narrow_reads", (json_int_t)slice->narrow_reads, "launch",
        figures_json(&slice->launch), "slice", figures_json(&slice->slice), "launch_epochs",
        epochs_json(&slice->launch_epochs), "slice_epochs", epochs_json(&slice->slice_epochs));
    if (!slice->paces)
        return object;
    object = tbp_json_with(object, "launch_pace", pace_json(&slice->paces->launch));
    object = tbp_json_with(object, "slice_pace", pace_json(&slice->paces->slice));
    object =
        tbp_json_with(object, "crowding", json_real(round(slice->paces->crowding * 1e4) / 1e4));
    return tbp_json_with(object, "unevenness",
                         json_real(round(slice->paces->unevenness * 1e4) / 1e4));
}

static bool write_root(FILE *file, const void *root, tbp_diag *diag)
{
    return tbp_json_write(file, json_incref((json_t *)root), diag);
}

bool tbp_covariates_save(const tbp_covariates *covariates, const tbp_plan *plan, const char *folder,
                         tbp_diag *diag)
{
    json_t *kernels = json_array(), *slices = json_array();
    for (size_t i = 0; i < plan->kernels.count; i++)
        kernels = tbp_json_append(
            kernels, json_pack("{sI so}", "launches", (json_int_t)plan->kernels.items[i].launches,
                               "total", figures_json(&covariates->kernels[i])));
    for (size_t i = 0; i < plan->slices.count; i++)
        slices = tbp_json_append(slices, slice_json(covariates, plan, i));

    TBP_AUTOPTR(json_t) root = json_pack("{ss si sI sI sb so so}", "format", FORMAT, "version",
                                         VERSION, "options", (json_int_t)covariates->options_key,
                                         "geometry", (json_int_t)covariates->geometry_key, "lru",
                                         covariates->is_lru, "kernels", kernels, "slices", slices);
    return tbp_write_file_in(folder, TBP_COVARIATES_FILE, write_root, root, diag);
}

static bool read_figures(const json_t *object, tbp_modelled *figures)
{
    for (int figure = 0; figure < TBP_MODELLED_COUNT; figure++) {
        const json_t *value = json_object_get(object, figure_keys[figure]);
        figures->of[figure] = json_is_integer(value) ? (double)json_integer_value(value) : NAN;
        if (!json_is_null(object) && !(figures->of[figure] >= 0))
            return false;
    }
    return true;
}

static bool read_epochs(const json_t *array, tbp_modelled_epochs *epochs, tbp_diag *diag)
{
    for (size_t i = 0; i < json_array_size(array); i++) {
        json_int_t cycles = json_integer_value(json_array_get(array, i));
        if (cycles <= 0 || !TBP_PUSH(epochs, (double)cycles, diag))
            return false;
    }
    return json_is_array(array);
}

static bool read_pace(const json_t *array, const tbp_modelled *run, tbp_pace *pace)
{
    pace->cycles = run->of[TBP_MODEL_CYCLES];
    double insts = 0;
    for (size_t i = 0; i < TBP_STAGES; i++) {
        tbp_stage_work *stage = &pace->stages[i];
        if (json_unpack(json_array_get(array, i), "[FF]", &stage->insts, &stage->skipped) != 0 ||
            fmin(stage->insts, stage->skipped) < 0 || fmax(stage->insts, stage->skipped) > 0x1p63)
            return false;
        insts += stage->insts;
    }
    return insts > 0 && pace->cycles > 0;
}

static bool read_paces(json_t *object, tbp_slice_covariates *slice, tbp_diag *diag)
{
    tbp_paces *paces = slice->paces = tbp_alloc(1, sizeof *paces, diag);
    return paces &&
           json_unpack(object, "{sF sF}", "crowding", &paces->crowding, "unevenness",
                       &paces->unevenness) == 0 &&
           paces->crowding >= 0 && fmax(paces->crowding, fabs(paces->unevenness)) < log(0x1p63) &&
           read_pace(json_object_get(object, "launch_pace"), &slice->launch, &paces->launch) &&
           read_pace(json_object_get(object, "slice_pace"), &slice->slice, &paces->slice);
}

static bool is_possible(const tbp_slice_covariates *slice)
{
    if (slice->launch_epochs.count && slice->launch.of[TBP_MODEL_CYCLES] == 0)
        return false;
    return slice->unknown_l2 >= 0 && slice->unknown_l2 <= 1 && slice->narrow_reads >= 0 &&
           slice->narrow_misses >= slice->narrow_reads;
}

static bool read_slice(json_t *object, tbp_covariates *covariates, const tbp_plan *plan,
                       size_t index, tbp_diag *diag)
{
    tbp_slice_covariates *slice = &covariates->slices[index];
    json_t *launch, *simulated, *launch_epochs, *slice_epochs;
    json_int_t key;
    int is_primed;
    if (!object || json_is_null(object))
        return true;
    if (json_unpack(object, "{sI sb sF sF sF so so so so}", "key", &key, "primed", &is_primed,
                    "unknown_l2", &slice->unknown_l2, "narrow_misses", &slice->narrow_misses,
                    "narrow_reads", &slice->narrow_reads, "launch", &launch, "slice", &simulated,
                    "launch_epochs", &launch_epochs, "slice_epochs", &slice_epochs) != 0)
        return false;
    if (key != tbp_slice_key(plan, index))
        return true;

    slice->is_modelled = true;
    slice->is_primed = is_primed;
    if (!json_is_object(launch) || !read_figures(launch, &slice->launch) ||
        !json_is_object(simulated) || !read_figures(simulated, &slice->slice))
        return false;
    if (plan->slices.items[index].loops && !read_paces(object, slice, diag))
        return false;

    return read_epochs(launch_epochs, &slice->launch_epochs, diag) &&
           read_epochs(slice_epochs, &slice->slice_epochs, diag) && is_possible(slice);
}

/* A total is of no use to a plan that covers other launches. */
static bool read_kernel(json_t *object, const tbp_plan_kernel *kernel, tbp_modelled *total)
{
    bool is_same =
        json_integer_value(json_object_get(object, "launches")) == (json_int_t)kernel->launches;
    return read_figures(is_same ? json_object_get(object, "total") : json_null(), total);
}

static bool read_root(json_t *root, tbp_covariates *covariates, const tbp_plan *plan,
                      tbp_diag *diag)
{
    const char *format;
    json_t *kernels, *slices;
    json_int_t version, options, geometry;
    int is_lru;
    if (json_unpack(root, "{ss sI sI sI sb so so}", "format", &format, "version", &version,
                    "options", &options, "geometry", &geometry, "lru", &is_lru, "kernels", &kernels,
                    "slices", &slices) != 0 ||
        strcmp(format, FORMAT) != 0 || version != VERSION)
        return false;

    covariates->options_key = (uint64_t)options;
    covariates->geometry_key = (uint64_t)geometry;
    covariates->is_lru = is_lru;

    bool ok = true;
    for (size_t i = 0; ok && i < plan->kernels.count; i++)
        ok = read_kernel(json_array_get(kernels, i), &plan->kernels.items[i],
                         &covariates->kernels[i]);
    for (size_t i = 0; ok && i < plan->slices.count; i++)
        ok = read_slice(json_array_get(slices, i), covariates, plan, i, diag);
    return ok;
}

bool tbp_covariates_load(tbp_covariates *covariates, const tbp_plan *plan, const char *folder,
                         tbp_diag *diag)
{
    *covariates = (tbp_covariates){0};
    TBP_AUTOFREE char *path = tbp_path_join(folder, TBP_COVARIATES_FILE, diag);
    if (!path || !tbp_path_exists(path))
        return path != NULL;

    TBP_AUTOPTR(json_t) root = tbp_json_load(path, diag);
    if (root && !tbp_covariates_init(covariates, plan, diag))
        return false;
    return (root && read_root(root, covariates, plan, diag)) ||
           tbp_fail(diag,
                    "%s: it is damaged, or from a later release; remove it and run `tbpoint "
                    "simulate` again, which rewrites it and simulates nothing twice",
                    path);
}
