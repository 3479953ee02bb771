#include "tui/commands/calibrating.h"

#include "core/estimate/lessons.h"
#include "core/plan/target.h"
#include "core/results/other_design.h"

static bool load_logged_gpu(const tbp_pool *options, tbp_parameters *simulated, tbp_diag *diag)
{
    TBP_AUTOFREE tbp_bytes text = {0};
    return tbp_pool_lines(options, &text, diag) &&
           tbp_parameters_load_resource(
               &(tbp_resource){"the logs' options", text.items, text.count}, simulated, diag);
}

static bool find_simulated(const invocation *call, calibrating asked, const tbp_timings *results,
                           tbp_parameters *simulated, tbp_diag *diag)
{
    const char *named = option_value(call, OPT_RAN_ON);
    if (!named && results->options.strings.count)
        return load_logged_gpu(&results->options, simulated, diag);
    if (!named && !asked.may_have_run)
        return tbp_fail(diag,
                        "%s: these results do not say which GPU gave them; name it with --ran-on",
                        option_value(call, OPT_RESULTS));

    *simulated = *asked.parameters;
    if (named && !tbp_parameters_load(named, simulated, diag))
        return false;

    tbp_gpu gpu = tbp_parameters_gpu(simulated);
    return tbp_check_target(asked.plan, &gpu, named ? named : "--gpu", diag) ||
           tbp_fail(diag,
                    "%s is not the GPU that the plan is for; name the one that gave the results "
                    "with --ran-on",
                    gpu.name);
}

static void warn_of_unlearned(const calibrating *asked, const tbp_lesson *lessons, tbp_diag *diag)
{
    size_t learned = 0;
    for (size_t kernel = 0; kernel < asked->doc->profile->kernels.strings.count; kernel++)
        learned += lessons[kernel].is_learned;
    if (learned < asked->plan->kernels.count)
        tbp_warn(diag,
                 "%zu of the plan's kernels have no slice that the model can predict, so they are "
                 "not calibrated",
                 asked->plan->kernels.count - learned);
}

static bool warn_of_unseen_changes(const invocation *call, const calibrating *asked,
                                   const tbp_timings *results, const tbp_parameters *simulated,
                                   tbp_diag *diag)
{
    const tbp_parameters *own = asked->parameters;
    if (!tbp_expects_traces(asked->doc->profile, own) && tbp_caches_differ(own, simulated))
        tbp_warn(diag, "the results are of another size of cache. Without traces, the cycles keep "
                       "their hit rates, and only the range allows for the change");

    const char *gpu = option_value(call, OPT_GPU);
    tbp_other_options other;
    if (!tbp_find_other_options(&results->options, gpu, tbp_model_reads_option, &other, diag))
        return false;
    if (other.count)
        tbp_warn(
            diag,
            "the model does not follow %zu of the options in which %s differs from the results, "
            "so neither the cycles nor the range allow for them: %s",
            other.count, gpu, other.first);
    return true;
}

tbp_lesson *lessons_as_asked(const invocation *call, calibrating asked, tbp_diag *diag)
{
    TBP_AUTO(tbp_results) results = {0};
    tbp_texts paths = option_values(call, OPT_RESULTS);
    bool ok = tbp_results_init(&results, asked.plan, true, diag);
    for (size_t i = 0; ok && i < paths.count; i++)
        ok = tbp_results_add(&results, paths.items[i], TBP_BASELINE, diag);
    if (!ok || !tbp_results_finish(&results, diag))
        return NULL;
    if (results.sets.count > 1) {
        tbp_set_error(diag, "--results are of several configurations; give those of one");
        return NULL;
    }

    const tbp_timings *timings = &results.sets.items->timings;
    TBP_AUTO(tbp_projection) projection = {0};
    tbp_parameters simulated;
    if (!tbp_results_project(&results, TBP_BASELINE, &projection, diag) ||
        !find_simulated(call, asked, timings, &simulated, diag) ||
        !warn_of_unseen_changes(call, &asked, timings, &simulated, diag))
        return NULL;

    for (int i = TBP_FIRST_ASSUMPTION; i < TBP_PARAMETER_COUNT; i++)
        simulated.values[i] = asked.parameters->values[i];
    tbp_lesson *lessons =
        tbp_learn_lessons(asked.doc->profile, asked.plan, timings, &projection, &simulated, diag);
    if (lessons)
        warn_of_unlearned(&asked, lessons, diag);
    return lessons;
}
