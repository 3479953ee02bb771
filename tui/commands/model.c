#include "core/base/parallel.h"
#include "core/io/number.h"
#include "core/plan/lookup.h"
#include "core/results/other_design.h"
#include "tui/commands/calibrating.h"
#include "tui/commands/modelled.h"

static tbp_model_mode mode_of(const invocation *call)
{
    return option_value(call, OPT_FAITHFUL) ? TBP_FAITHFUL : TBP_MODERN;
}

static bool review_truth(const invocation *call, const tbp_document *doc, tbp_diag *diag)
{
    const char *gpu = option_value(call, OPT_GPU);
    tbp_other_options other;
    if (!tbp_find_other_options(&doc->truth.options, gpu, NULL, &other, diag))
        return false;
    if (other.count)
        tbp_warn(diag, "the full run is not of %s, so the error is not the model's alone: %s", gpu,
                 other.first);
    return true;
}

/* *lessons stays NULL without --results. */
static bool prepare(const invocation *call, const tbp_analysis *state, tbp_parameters *parameters,
                    tbp_lesson **lessons, tbp_diag *diag)
{
    if (!parameters_as_asked(call, state, parameters, diag) ||
        !review_truth(call, state->doc, diag))
        return false;
    if (!option_value(call, OPT_RESULTS))
        return true;

    TBP_AUTOPTR(tbp_plan) plan =
        tbp_load_plan_as_run(option_value(call, OPT_PLAN), option_values(call, OPT_RESULTS), diag);
    return plan && tbp_plan_check_profile(plan, state->doc->profile, state->doc->title, diag) &&
           (*lessons =
                lessons_as_asked(call, (calibrating){state->doc, plan, parameters, false}, diag));
}

typedef struct {
    const tbp_document *doc;
    tbp_parameters parameters;
    tbp_lesson *lessons;
    tbp_model_mode mode;
    TBP_VECTOR(tbp_modelled_launch) made;
} forecasting;

static bool forecast_one(void *context, size_t index, tbp_diag *diag)
{
    forecasting *job = context;
    tbp_modelled_launch *one = &job->made.items[index];
    return tbp_model_launch(job->doc, one->launch, &job->parameters, job->mode, job->lessons, one,
                            diag);
}

static bool forecast_all(const tbp_analysis *state, forecasting *job, tbp_diag *diag)
{
    for (size_t launch = 0; launch < state->doc->profile->launch_count; launch++)
        if (tbp_is_in_question(state, launch) &&
            !TBP_PUSH(&job->made, ((tbp_modelled_launch){.launch = launch}), diag))
            return false;
    return (job->made.count || tbp_fail(diag, "every launch is left out")) &&
           tbp_parallel_for(job->made.count, forecast_one, job, diag);
}

/* Finds the prediction that rests on the least, and fails if there is none at all. */
static const tbp_prediction *review(const forecasting *job, unsigned *uses, tbp_diag *diag)
{
    const tbp_prediction *weakest = NULL;
    const tbp_modelled_launch *lacking = NULL;
    size_t lacking_count = 0;
    for (const tbp_modelled_launch *one = job->made.items; one < TBP_END(&job->made); one++) {
        if (one->model.missing) {
            lacking = lacking_count++ ? lacking : one;
            continue;
        }
        *uses |= tbp_use_of(&one->model, job->mode);
        weakest = !weakest || tbp_rests_on_less(&one->model, weakest) ? &one->model : weakest;
    }

    if (lacking && !weakest)
        tbp_set_error(diag, "%s: the profile has %s", job->doc->title, lacking->model.missing);
    else if (lacking)
        tbp_warn(diag, "%zu of the launches cannot be predicted; launch %zu has %s", lacking_count,
                 lacking->launch, lacking->model.missing);

    if (*uses & TBP_FOR_COUNTS && job->mode == TBP_MODERN &&
        tbp_expects_traces(job->doc->profile, &job->parameters))
        tbp_warn(diag, "traces are no longer where they were imported from, so counts stand in");
    return weakest;
}

static bool report_program(const invocation *call, const tbp_analysis *state, tbp_diag *diag)
{
    forecasting job = {state->doc, .mode = mode_of(call)};
    forecast_sums sums = {0};
    unsigned uses = 0;
    const tbp_prediction *weakest = NULL;
    bool ok = prepare(call, state, &job.parameters, &job.lessons, diag) &&
              forecast_all(state, &job, diag) && (weakest = review(&job, &uses, diag));
    forecasts launches = {state->doc, job.made.items, job.made.count};
    if (ok && (ok = sum_forecasts(&launches, &sums, diag))) {
        const section sections[] = {
            {forecasts_table(&launches), .is_on_request = true},
            {.source = kernel_forecasts_table(&sums)},
            {program_forecast_table(&sums), true, .remark = describe_evidence(weakest, job.mode)},
        };
        assumptions behind = assumptions_behind(&job.parameters, uses);
        ok = print_sections(call, sections, TBP_COUNT_OF(sections), &behind, diag);
    }

    free(sums.kernels.items);
    free(job.made.items);
    free(job.lessons);
    return ok;
}

static bool print_launch(const invocation *call, const tbp_analysis *state,
                         const tbp_explanation *about, const tbp_region_spreads *spreads,
                         tbp_diag *diag)
{
    const tbp_prediction *model = &about->modelled.model;
    char threads[ADVICE_MAX], caches[ADVICE_MAX], advice[3 * ADVICE_MAX];
    describe_threads(about, threads);
    describe_cache_gain(about, caches);
    snprintf(advice, sizeof advice,
             "%s Each row has the fewest blocks that reach that, or all that fit. %s", threads,
             caches);
    forecasts launch = {state->doc, &about->modelled, 1};
    const section sections[] = {
        {forecasts_table(&launch), true, .remark = describe_evidence(model, about->mode)},
        {saturation_table(about), true, .is_on_request = true},
        {block_sizes_table(&about->threads), .remark = advice},
        {warp_curve_table(&about->threads), .is_on_request = true},
        {spreads_table(spreads),
         .remark = describe_spreads(state, about->modelled.launch, spreads)},
    };
    assumptions behind = assumptions_behind(
        &about->parameters, tbp_use_of(model, about->mode) | (spreads->count ? TBP_FOR_MARKOV : 0));
    return print_sections(call, sections, TBP_COUNT_OF(sections), &behind, diag);
}

static bool report_launch(const invocation *call, const tbp_analysis *state, tbp_diag *diag)
{
    const char *text = call->arguments.items[1];
    uint64_t launch;
    if (!tbp_parse_count(text, &launch) || launch >= state->doc->profile->launch_count)
        return tbp_fail(diag, "there is no launch \"%s\"; they run from 0 to %zu", text,
                        state->doc->profile->launch_count - 1);
    if (!tbp_is_studied(state->study, launch))
        return tbp_fail(diag, "launch %s is not among those selected", text);

    tbp_parameters parameters;
    tbp_explanation about = {0};
    TBP_AUTOFREE tbp_lesson *lessons = NULL;
    TBP_AUTOFREE tbp_region_spreads spreads = {0};
    bool ok = prepare(call, state, &parameters, &lessons, diag) &&
              tbp_explain_launch(state->doc, launch, &parameters, mode_of(call), lessons, NULL,
                                 &about, diag) &&
              (!about.modelled.model.missing ||
               tbp_fail(diag, "launch %s has %s", text, about.modelled.model.missing)) &&
              tbp_find_spreads(state, launch, &parameters, &spreads, diag) &&
              print_launch(call, state, &about, &spreads, diag);
    tbp_outlook_free(&about.outlook);
    return ok;
}

static bool check_calibrating(const invocation *call, tbp_diag *diag)
{
    bool has_results = option_value(call, OPT_RESULTS);
    if (has_results != (option_value(call, OPT_PLAN) != NULL) ||
        (!has_results && option_value(call, OPT_RAN_ON)))
        return tbp_fail(diag, "to calibrate the model, give both --plan and --results");
    return !has_results || mode_of(call) == TBP_MODERN ||
           tbp_fail(diag, "--faithful takes no results");
}

static int run(const invocation *call, tbp_diag *diag)
{
    bool is_of_launch = call->arguments.count > 1;
    if (!check_shown(call,
                     is_of_launch ? "launches, saturation, threads, curve, regions"
                                  : "launches, kernels, program",
                     diag))
        return EXIT_USAGE;
    if (!check_calibrating(call, diag))
        return EXIT_USAGE;
    return report_on_study(call, is_of_launch ? report_launch : report_program, diag);
}

const command model_command = {
    .name = "model",
    .usage = "PROFILE [LAUNCH]",
    .summary = "predict cycles, with a range; for one launch, advise on threads too",
    .example = "model traces/ 8 --gpu gpgpusim.config --set dram_gbps=900",
    .options = MODELLING_OPTIONS | OPTION(OPT_GPU) | OPTION(OPT_TRUTH) | OPTION(OPT_FAITHFUL) |
               OPTION(OPT_INTRA) | OPTION(OPT_VARIATION) | OPTION(OPT_SEED) | OPTION(OPT_PLAN) |
               CALIBRATING_OPTIONS,
    .least_arguments = 1,
    .most_arguments = 2,
    .run = run,
};
