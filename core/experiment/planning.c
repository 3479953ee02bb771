#include "core/experiment/planning.h"

#include "core/estimate/rounds.h"
#include "core/io/path.h"
#include "core/model/parameters.h"
#include "core/sampling/method.h"
#include "core/session/choices.h"
#include "core/trim/located.h"

#include <string.h>

enum { HEAD_SIZE = 64 << 10 };

void tbp_planner_free(tbp_planner *planner)
{
    for (size_t i = 0; planner->profile_paths && i < planner->grid->experiment->benchmarks.count;
         i++)
        free(planner->profile_paths[i]);
    free((void *)planner->profile_paths);
    tbp_document_free(planner->doc);
}

static const tbp_benchmark *benchmark_at(const tbp_planner *planner, size_t benchmark)
{
    return &planner->grid->experiment->benchmarks.items[benchmark];
}

static bool has_profile(const tbp_planner *planner, size_t benchmark)
{
    return planner->profile_paths[benchmark] && tbp_path_exists(planner->profile_paths[benchmark]);
}

static tbp_document *open_profile(tbp_planner *planner, size_t benchmark, tbp_diag *diag)
{
    const char *path = planner->profile_paths[benchmark];
    if (planner->open_benchmark != benchmark || !(planner->doc || *planner->refusal)) {
        tbp_document_free(planner->doc);
        planner->open_benchmark = benchmark;
        planner->doc =
            has_profile(planner, benchmark) ? planner->open(planner->context, path, diag) : NULL;
        if (!has_profile(planner, benchmark))
            tbp_set_error(diag, "%s is not there; %s", path ? path : "the plan's profile",
                          planner->grid->experiment->text.count
                              ? "mend its path under [benchmarks] or, for a plan, name its traces "
                                "under [traces]"
                              : "name it with --profile");
        snprintf(planner->refusal, sizeof planner->refusal, "%s", planner->doc ? "" : diag->error);
    }
    if (!planner->doc)
        tbp_set_error(diag, "%s", planner->refusal);
    return planner->doc;
}

bool tbp_planner_profile(tbp_planner *planner, size_t benchmark, const tbp_plan *plan,
                         const tbp_profile **profile, tbp_diag *diag)
{
    *profile = NULL;
    if (tbp_plan_is_trimmed(plan) && !has_profile(planner, benchmark))
        return true;

    const tbp_document *doc = open_profile(planner, benchmark, diag);
    *profile = doc ? doc->profile : NULL;
    return doc &&
           tbp_plan_check_profile(plan, doc->profile, planner->profile_paths[benchmark], diag);
}

static bool is_plan_file(const char *path)
{
    static const char sign[] = "\"" TBP_PLAN_FORMAT "\"";
    tbp_diag ignored = {0};
    tbp_span head;
    TBP_AUTOPTR(tbp_stream) stream =
        tbp_path_is_folder(path) ? NULL : tbp_stream_open_text(path, &ignored);
    return stream && tbp_stream_peek(stream, HEAD_SIZE, &head, &ignored) &&
           memmem(head.data, head.size, sign, strlen(sign));
}

/* A profile that was a folder of traces has moved with them. */
static bool find_profile(const tbp_benchmark *benchmark, const tbp_plan *plan, char **path,
                         tbp_diag *diag)
{
    TBP_AUTOFREE char *hinted = NULL;
    if (!tbp_hinted_profile(plan, benchmark->source, &hinted, diag))
        return false;

    const char *found = benchmark->profile ? benchmark->profile : hinted;
    if (!benchmark->profile && !(hinted && tbp_path_exists(hinted)) && !tbp_plan_is_trimmed(plan) &&
        benchmark->tracing.traces.count)
        found = benchmark->tracing.traces.items[0];
    return !found || (*path = tbp_format(diag, "%s", found)) != NULL;
}

static tbp_plan *plan_profile(tbp_planner *planner, size_t benchmark, const tbp_gpu *gpu,
                              tbp_diag *diag)
{
    const tbp_experiment *asked = planner->grid->experiment;
    bool aims_at_error =
        asked->budget == 0 && (!asked->method || strcmp(asked->method, TBP_DEFAULT_METHOD) == 0);
    tbp_choices choices = {.target = gpu,
                           .gpu = gpu ? NULL : asked->gpu,
                           .expects_gpu = !gpu,
                           .method = asked->method,
                           .loops = asked->loops,
                           .has_seed = asked->has_seed,
                           .seed = asked->seed,
                           .budget = asked->budget,
                           .error = aims_at_error ? asked->error : 0};
    const tbp_document *doc = open_profile(planner, benchmark, diag);
    TBP_AUTOPTR(tbp_analysis) state = doc ? tbp_analyse(doc, &choices, diag) : NULL;
    if (state && !state->plan)
        tbp_set_error(diag, "%s", state->obstacle);
    if (!state || !state->plan)
        return NULL;

    tbp_sample_review(state->sample, diag);
    return tbp_plan_copy(state->plan, diag);
}

/* The error is left out, since asking for less of it only adds rounds. */
static bool is_as_asked(const tbp_plan *plan, const tbp_experiment *asked)
{
    bool keeps_loops = false;
    if (asked->loops)
        tbp_parse_loops(asked->loops, &keeps_loops, &(tbp_diag){0});
    return plan->budget == asked->budget && plan->keeps_loops == keeps_loops &&
           plan->seed == (asked->has_seed ? asked->seed : 1) &&
           strcmp(plan->method, asked->method ? asked->method : TBP_DEFAULT_METHOD) == 0;
}

bool tbp_check_runs_stem_from(const tbp_grid *grid, size_t benchmark, const tbp_plan *first,
                              tbp_diag *diag)
{
    for (size_t i = 0; i < grid->experiment->configs.count; i++) {
        const tbp_run *run = tbp_grid_run(grid, benchmark, i);
        if (run->has_begun && !tbp_plan_stems_from(run->plan, first))
            return tbp_fail(diag,
                            "%s was begun with another plan, profile or [sampling] than %s now "
                            "gives; go back to that, or choose another folder",
                            run->folder, run->benchmark->source);
    }
    return true;
}

/* An earlier plan is kept where it can be, since another release may choose otherwise. */
static tbp_plan *first_plan(tbp_planner *planner, size_t benchmark, const tbp_gpu *gpu,
                            tbp_diag *diag)
{
    const tbp_benchmark *asked = benchmark_at(planner, benchmark);
    const tbp_plans *held = &planner->grid->plans[benchmark];
    const tbp_plan *earlier = held->count ? held->items[0] : NULL;
    char **path = &planner->profile_paths[benchmark];
    if (is_plan_file(asked->source)) {
        tbp_plan *given = tbp_plan_load(asked->source, diag);
        if (given && find_profile(asked, given, path, diag))
            return given;
        tbp_plan_free(given);
        return NULL;
    }

    if (!(*path = tbp_format(diag, "%s", asked->source)))
        return NULL;
    if (earlier && !has_profile(planner, benchmark))
        return tbp_plan_copy(earlier, diag);

    const tbp_document *doc = open_profile(planner, benchmark, diag);
    if (doc && earlier && is_as_asked(earlier, planner->grid->experiment) &&
        tbp_plan_check_profile(earlier, doc->profile, *path, diag))
        return tbp_plan_copy(earlier, diag);
    return doc ? plan_profile(planner, benchmark, gpu, diag) : NULL;
}

/* A wrapper script's command may not reveal its GPU; that is then the plan's, with the changes. */
static bool presume_gpu(const tbp_plan *first, const tbp_config *config, tbp_gpu *gpu,
                        tbp_diag *diag)
{
    tbp_parameters changed;
    char *const *words = config->options.items;
    bool ok = tbp_parameters_of_gpu(&first->gpu, &changed, diag);
    for (size_t i = 1; ok && i < config->options.count; i++)
        if (words[i - 1][0] == '-' && tbp_model_reads_option(words[i - 1] + 1))
            ok = tbp_parameters_set(&changed, words[i - 1] + 1, words[i], diag);
    if (ok)
        *gpu = tbp_parameters_gpu(&changed);
    return ok;
}

static bool plan_run(tbp_planner *planner, size_t benchmark, const tbp_plan *first,
                     const tbp_gpu *revealed, tbp_run *run, tbp_diag *diag)
{
    tbp_plans *plans = &planner->grid->plans[benchmark];
    tbp_gpu gpu = revealed ? *revealed : first->gpu;
    if (run->has_begun)
        return true;

    run->plan = NULL;
    if ((!revealed && !presume_gpu(first, run->config, &gpu, diag)) ||
        !tbp_gpu_check(&gpu, run->config->name, diag))
        return false;

    for (tbp_plan **held = plans->items; held < TBP_END(plans); held++)
        if (tbp_plan_fits(*held, &gpu) && tbp_plan_stems_from(*held, first) &&
            (!run->plan || *held == first))
            run->plan = *held;
    if (run->plan)
        return true;

    const tbp_document *doc = open_profile(planner, benchmark, diag);
    memcpy(gpu.name, first->gpu.name, sizeof gpu.name);
    if (doc && tbp_plan_check_profile(first, doc->profile, planner->profile_paths[benchmark], diag))
        run->plan = tbp_plans_hold(
            plans, tbp_plan_for_gpu(first, doc->profile, &run->benchmark->tracing, &gpu, diag),
            diag);
    return run->plan != NULL;
}

bool tbp_plan_benchmark(tbp_planner *planner, size_t benchmark, tbp_gpu *const *gpus,
                        tbp_diag *diag)
{
    const tbp_grid *grid = planner->grid;
    if (!planner->profile_paths && !(planner->profile_paths = (char **)tbp_alloc(
                                         grid->experiment->benchmarks.count, sizeof(char *), diag)))
        return false;

    tbp_plan *first = first_plan(planner, benchmark, gpus[0], diag);
    if (first && !tbp_check_runs_stem_from(grid, benchmark, first, diag)) {
        tbp_plan_free(first);
        return false;
    }
    size_t given = first ? first->slices.count : 0;
    if (!(first = tbp_plans_hold(&grid->plans[benchmark], first, diag)))
        return false;
    if (first->slices.count > given)
        tbp_inform(diag,
                   "rounds have refined its plan, and they go on from that, not from its file");

    /* A configuration that cannot be planned for fails alone. */
    for (size_t i = 0; i < grid->experiment->configs.count; i++)
        if (!plan_run(planner, benchmark, first, gpus[i], tbp_grid_run(grid, benchmark, i), diag))
            tbp_run_fail(tbp_grid_run(grid, benchmark, i), diag->error);
    return true;
}

bool tbp_save_run_plan(const tbp_planner *planner, size_t benchmark, const tbp_run *run,
                       tbp_diag *diag)
{
    const char *profile =
        has_profile(planner, benchmark) ? planner->profile_paths[benchmark] : NULL;
    TBP_AUTOFREE char *path = tbp_path_join(run->folder, TBP_RUN_PLAN_FILE, diag);
    return path && tbp_make_folders(run->folder, diag) &&
           tbp_plan_point_to_profile(run->plan, run->folder, profile, diag) &&
           tbp_plan_save(run->plan, path, diag);
}

static double width_of(const tbp_projection *projection)
{
    return tbp_half_width_percent(projection->cycles_low, projection->cycles_high,
                                  projection->cycles);
}

bool tbp_refine_benchmark(tbp_planner *planner, size_t benchmark, tbp_plan *plan, bool *has_grown,
                          tbp_diag *diag)
{
    const tbp_grid *grid = planner->grid;
    double wanted = grid->experiment->error;
    *has_grown = false;
    if (!plan->has_interval)
        return tbp_fail(diag, "the method %s gives no interval to narrow", plan->method);

    TBP_AUTO(tbp_projection) widest = {0};
    for (size_t i = 0; i < grid->experiment->configs.count; i++) {
        const tbp_run *run = tbp_grid_run(grid, benchmark, i);
        tbp_diag quiet = {0}; /* the report says what there is to say */
        TBP_AUTO(tbp_projection) own = {0};
        if (run->plan == plan && run->state == TBP_RUN_DONE &&
            tbp_project_folder(plan, run->folder, false, &own, &quiet) &&
            width_of(&own) > fmax(width_of(&widest), wanted)) {
            tbp_projection narrower = widest;
            widest = own;
            own = narrower;
        }
    }
    if (!widest.slice_count)
        return true;

    /* A round that could not be exported would take finished runs out of the report. */
    const tbp_profile *profile;
    TBP_AUTO(tbp_located) traces = {0};
    tbp_round_outcome outcome;
    if (!tbp_planner_profile(planner, benchmark, plan, &profile, diag) ||
        !tbp_locate_traces(plan, profile, &benchmark_at(planner, benchmark)->tracing, false,
                           &traces, diag) ||
        !tbp_plan_next_round(plan, profile, &widest, wanted, &outcome, diag))
        return false;

    *has_grown = outcome == TBP_ROUND_ADDED;
    if (*has_grown)
        tbp_inform(diag, "cycles are within %.1f%%, so it gets another round", width_of(&widest));
    return *has_grown || tbp_fail(diag, "cycles are within %.1f%%, and %s", width_of(&widest),
                                  tbp_why_rounds_end(plan, outcome));
}
