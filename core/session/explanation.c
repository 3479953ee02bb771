#include "core/session/explanation.h"

#include "core/model/metrics.h"

bool tbp_parameters_for(const tbp_analysis *state, const char *description,
                        tbp_parameters *parameters, tbp_diag *diag)
{
    const tbp_gpu *target = &state->settings.gpu;
    tbp_gpu described;
    if (description && !tbp_gpu_load(description, &described, diag))
        return false;
    if (description && tbp_gpu_equal(&described, target))
        return tbp_parameters_load(description, parameters, diag);

    const tbp_resource *file = state->doc->gpu_file;
    if (file && tbp_gpu_load_resource(file, &described, diag) && tbp_gpu_equal(&described, target))
        return tbp_parameters_load_resource(file, parameters, diag);

    const tbp_profile *profile = state->doc->profile;
    if (!tbp_parameters_of_gpu(target, parameters, diag))
        return false;
    if (!description && (!profile->has_device || tbp_gpu_equal(&profile->device, target)))
        tbp_adopt_measured_gpu(profile, parameters);
    return true;
}

bool tbp_assume(tbp_parameters *parameters, tbp_texts assumptions, tbp_diag *diag)
{
    for (size_t i = 0; i < assumptions.count; i++)
        if (!tbp_parameters_assign(parameters, assumptions.items[i], diag))
            return false;
    return true;
}

bool tbp_is_in_question(const tbp_analysis *state, size_t launch)
{
    return tbp_is_studied(state->study, launch) &&
           !tbp_override_find(&state->settings, TBP_EXCLUDE,
                              tbp_value(state->doc->profile, launch, TBP_KERNEL));
}

static double simulated_cycles(const tbp_document *doc, size_t launch)
{
    return launch < doc->truth.count && tbp_known(doc->truth.items[launch].end)
               ? (double)tbp_timing_cycles(&doc->truth.items[launch])
               : NAN;
}

static double measured_cycles(const tbp_document *doc, size_t launch,
                              const tbp_parameters *parameters)
{
    return doc->truth.count ? simulated_cycles(doc, launch)
                            : tbp_measured_cycles(doc->profile, launch, parameters);
}

static const tbp_lesson *lesson_of(const tbp_document *doc, size_t launch,
                                   const tbp_lesson *lessons)
{
    return lessons ? &lessons[tbp_value(doc->profile, launch, TBP_KERNEL)] : NULL;
}

bool tbp_model_launch(const tbp_document *doc, size_t launch, const tbp_parameters *parameters,
                      tbp_model_mode mode, const tbp_lesson *lessons, tbp_modelled_launch *made,
                      tbp_diag *diag)
{
    *made = (tbp_modelled_launch){launch, .measured = measured_cycles(doc, launch, parameters)};
    return tbp_predict_launch(doc->profile, launch, parameters, mode,
                              lesson_of(doc, launch, lessons), &made->model, diag);
}

bool tbp_explain_launch(const tbp_document *doc, size_t launch, const tbp_parameters *parameters,
                        tbp_model_mode mode, const tbp_lesson *lessons,
                        const tbp_explanation *earlier, tbp_explanation *made, tbp_diag *diag)
{
    tbp_workload *work = &made->outlook.cases[TBP_LIKELY];
    *made = (tbp_explanation){.parameters = *parameters, .mode = mode};
    if (earlier && earlier->modelled.launch == launch && earlier->mode == mode &&
        earlier->outlook.cases[TBP_LIKELY].evidence == TBP_FROM_TRACE &&
        tbp_parameters_agree(&earlier->parameters, parameters, TBP_FOR_REPLAY)) {
        made->outlook = earlier->outlook;
        work->waves.capacity = work->waves.count;
        work->waves.items = tbp_copy(work->waves.items, work->waves.count, sizeof(tbp_wave), diag);
        if (!work->waves.items)
            return false;
    } else if (!tbp_outlook_of(doc->profile, launch, parameters, mode,
                               lesson_of(doc, launch, lessons), &made->outlook, diag)) {
        return false;
    }
    made->modelled = (tbp_modelled_launch){
        launch, tbp_foresee(&made->outlook, parameters, mode, tbp_resident_warps(work)),
        measured_cycles(doc, launch, parameters)};
    made->threads = tbp_advise_threads(&made->outlook, parameters, mode);
    return true;
}

unsigned tbp_use_of(const tbp_prediction *prediction, tbp_model_mode mode)
{
    if (mode == TBP_FAITHFUL)
        return TBP_FOR_FAITHFUL;
    return prediction->evidence == TBP_FROM_TRACE ? TBP_FOR_TRACES : TBP_FOR_COUNTS;
}

/* The paper's SM issues one instruction a cycle, so the model is of one scheduler. */
static bool add_spread(const tbp_analysis *state, const tbp_layout *layout, size_t region,
                       double warps_per_sm, const tbp_parameters *parameters,
                       tbp_region_spreads *spreads, tbp_diag *diag)
{
    const double *values = parameters->values;
    tbp_range epochs = layout->regions.items[region].epochs;
    tbp_region_spread made = {
        region, tbp_blocks_of_epochs(layout->epochs, epochs),
        .setting = {.stall_cycles = values[TBP_STALL_CYCLES],
                    .warps = (size_t)ceil(warps_per_sm / values[TBP_SCHEDULERS]),
                    .draws = (size_t)values[TBP_DRAWS],
                    .seed = state->settings.seed}};
    if (isnan(made.setting.stall_cycles))
        made.setting.stall_cycles = tbp_load_latency(parameters, TBP_IN_DRAM);
    for (size_t epoch = epochs.first; epoch <= epochs.last; epoch++)
        made.setting.stall_probability +=
            layout->epochs->items[epoch].stall / (double)tbp_range_size(epochs);
    return tbp_progress(diag, "drawing stall lengths", region, layout->regions.count) &&
           tbp_markov_spread(&made.setting, &made.ipc, diag) && TBP_PUSH(spreads, made, diag);
}

bool tbp_find_spreads(const tbp_analysis *state, size_t launch, const tbp_parameters *parameters,
                      tbp_region_spreads *spreads, tbp_diag *diag)
{
    const tbp_profile *profile = state->doc->profile;
    tbp_workload totals = tbp_workload_totals(profile, launch, parameters);
    if (!tbp_has_blocks(profile, launch) || totals.missing)
        return true;

    TBP_AUTO(tbp_layout) layout = {0};
    bool ok = tbp_lay_out(state->study, &state->settings, launch, &layout, diag) &&
              (layout.epochs || tbp_lay_out_whole(state->study, launch, &layout, diag));
    for (size_t region = 0; ok && region < layout.regions.count; region++)
        ok = add_spread(state, &layout, region, tbp_resident_warps(&totals), parameters, spreads,
                        diag);
    return ok;
}

typedef enum { BY_DURATION, BY_CYCLES, BY_WORK } ranking;

static double cost_of(const tbp_analysis *state, size_t launch, ranking by)
{
    if (by == BY_DURATION)
        return tbp_real(tbp_value(state->doc->profile, launch, TBP_DURATION_NS));
    return by == BY_CYCLES ? simulated_cycles(state->doc, launch)
                           : (double)tbp_work(state->study, launch);
}

static double total_cost(const tbp_analysis *state, ranking by)
{
    double total = 0;
    for (size_t launch = 0; launch < state->doc->profile->launch_count; launch++)
        total += tbp_is_in_question(state, launch) ? cost_of(state, launch, by) : 0;
    return total;
}

bool tbp_kernel_hotspots(const tbp_analysis *state, tbp_hotspots *hotspots, tbp_diag *diag)
{
    static const char *const missing[] = {
        [BY_CYCLES] = "no durations, so shares are of the full run's cycles; set total_seconds",
        [BY_WORK] = "no durations, so shares are of work, not time; collect them with `tbpoint "
                    "record --mode both` or nsys"};
    const tbp_profile *profile = state->doc->profile;
    ranking by = BY_DURATION;
    double total;
    while (!((total = total_cost(state, by)) > 0) && by < BY_WORK)
        by++;
    *hotspots =
        (tbp_hotspots){.seconds = by == BY_DURATION ? total / 1e9 : NAN, .missing = missing[by]};
    if (by == BY_WORK && state->study->work_unit == TBP_WORK_DURATION)
        hotspots->missing =
            "a few launches have no duration, and count as their kernel's mean; set total_seconds";
    for (size_t kernel = 0; kernel < profile->kernels.strings.count; kernel++)
        if (!TBP_PUSH(&hotspots->items, ((tbp_hotspot){.name = kernel}), diag))
            return false;

    tbp_hotspot *items = hotspots->items.items;
    for (size_t launch = 0; items && launch < profile->launch_count; launch++) {
        if (!tbp_is_in_question(state, launch))
            continue;
        tbp_hotspot *kernel = &items[tbp_value(profile, launch, TBP_KERNEL)];
        kernel->share += total > 0 ? 100 * cost_of(state, launch, by) / total : 0;
        kernel->calls++;
    }

    size_t kept = 0;
    for (size_t i = 0; items && i < hotspots->items.count; i++)
        if (items[i].calls)
            items[kept++] = items[i];
    hotspots->items.count = kept;
    tbp_hotspots_rank(hotspots);
    return true;
}
