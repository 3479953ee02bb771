#include "core/trim/trim.h"
#include "tui/commands/console.h"
#include "tui/commands/planned.h"

static void report(const tbp_plan *plan, const tbp_pool *given, const char *path, tbp_diag *diag)
{
    char outcome[SENTENCE_MAX];
    describe_trimming(plan, outcome);
    for (char **warning = plan->warnings.strings.items; warning < TBP_END(&plan->warnings.strings);
         warning++)
        if (!tbp_pool_find(given, *warning, &(size_t){0}))
            tbp_warn(diag, "%s", *warning);
    console_say("on %s, %s", plan->gpu.name, outcome);
    console_say("wrote %s %s to %s", format_count(plan->slices.count).text,
                plural(plan->slices.count, "slice", "slices"), path);
}

static bool trim(const invocation *call, tbp_plan *plan, const tbp_document *doc, tbp_diag *diag)
{
    const char *path = option_value(call, OPT_OUTPUT), *target = option_value(call, OPT_GPU);
    tbp_gpu gpu;
    tbp_trim_order order = {.tracing = tracing_as_asked(call),
                            .gpu = target ? &gpu : NULL,
                            .budget = option_real(call, OPT_BUDGET, 0),
                            .error = option_real(call, OPT_ERROR, 0),
                            .loops = option_value(call, OPT_LOOPS),
                            .skip_unsimulable = option_value(call, OPT_SKIP_UNSIMULABLE)};
    if (target && !tbp_gpu_load(target, &gpu, diag))
        return false;

    TBP_AUTO(tbp_pool) given = {0};
    if (!check_replaceable(path, diag) || !tbp_pool_add_all(&given, &plan->warnings, diag))
        return false;

    TBP_AUTOFREE char *next = NULL;
    if (!tbp_trim_plan(plan, doc->profile, &order, &next, diag) ||
        !tbp_save_plan_of(doc, plan, path, diag))
        return false;
    if (next)
        return tbp_fail(
            diag,
            "more traces are needed, so nothing is cut yet. Trace the launches with the "
            "tracer's numbers \"%s\" into a new folder, and trim %s into a new plan with that as "
            "--traces; "
            "`tbpoint export %s --to tracer` asks for just those",
            next, path, path);

    report(plan, &given, path, diag);
    if (order.budget > 0 && tbp_plan_sample_percent(plan) > order.budget)
        tbp_warn(diag, "the budget is below the least that these launches can be cut to");
    if (order.error > 0 && !(plan->has_interval && plan->predicted_width <= order.error))
        tbp_warn(
            diag,
            "the error asked for is out of reach with these launches; plan again with --error");
    return true;
}

static int run(const invocation *call, tbp_diag *diag)
{
    TBP_AUTOPTR(tbp_plan) plan = tbp_plan_load(call->arguments.items[0], diag);
    TBP_AUTOPTR(tbp_document) doc = plan ? open_planned_profile(call, plan, diag) : NULL;
    bool ok = doc && trim(call, plan, doc, diag);
    return exit_status(ok);
}

const command trim_command = {
    .name = "trim",
    .usage = "PLAN --traces DIR -o NEXT",
    .summary = "sample inside a plan's launches, once they are traced",
    .example = "trim plan.json --traces traces --gpu gpgpusim.config -o trimmed.json",
    .options = OPTION(OPT_OUTPUT) | TRACING_OPTIONS | OPTION(OPT_GPU) | OPTION(OPT_BUDGET) |
               OPTION(OPT_ERROR) | OPTION(OPT_LOOPS) | OPTION(OPT_SKIP_UNSIMULABLE) |
               OPTION(OPT_PROFILE) | OPTION(OPT_PARTIAL) | OPTION(OPT_THREADS),
    .needed = OPTION(OPT_OUTPUT),
    .least_arguments = 1,
    .most_arguments = 1,
    .run = run,
};
