#include "tui/commands/console.h"
#include "tui/commands/planned.h"

static bool check_belongs(const invocation *call, option_id id, const tbp_exporter *chosen,
                          const tbp_exporter *owner, tbp_diag *diag)
{
    return !option_value(call, id) || chosen == owner ||
           tbp_fail(diag, "--%s is only for --to %s", option_name(id), owner->name);
}

static bool export_as_asked(const invocation *call, const tbp_plan *plan,
                            const tbp_exporter *exporter, tbp_diag *diag)
{
    TBP_AUTOPTR(tbp_document) doc = NULL;
    tbp_export_request request;
    return request_as_asked(call, plan, exporter, &doc, &request, diag) &&
           tbp_export(exporter, &request, diag);
}

static int run(const invocation *call, tbp_diag *diag)
{
    const tbp_exporter *exporter = tbp_find_exporter(option_value(call, OPT_TO), diag);
    if (!exporter)
        return EXIT_USAGE;
    if (!check_belongs(call, OPT_LEAD_INS, exporter, &tbp_tracer_exporter, diag) ||
        !check_belongs(call, OPT_PARAMS, exporter, &tbp_macsim_exporter, diag) ||
        !check_belongs(call, OPT_COMPRESS, exporter, &tbp_accel_sim_exporter, diag))
        return EXIT_USAGE;

    TBP_AUTOPTR(tbp_plan) plan = tbp_plan_load(call->arguments.items[0], diag);
    bool ok = plan && export_as_asked(call, plan, exporter, diag);
    if (ok)
        console_say("%s now holds %s", option_value(call, OPT_OUTPUT), exporter->summary);
    return exit_status(ok);
}

const command export_command = {
    .name = "export",
    .usage = "PLAN --to FORMAT -o DIR",
    .summary = "write a plan as a simulator, tracer or profiler takes it",
    .example = "export plan.json --to accel-sim -o jobs",
    .options = OPTION(OPT_OUTPUT) | OPTION(OPT_TO) | TRACING_OPTIONS | OPTION(OPT_LEAD_INS) |
               OPTION(OPT_PARAMS) | OPTION(OPT_COMPRESS) | OPTION(OPT_PROFILE) |
               OPTION(OPT_PARTIAL) | OPTION(OPT_THREADS),
    .needed = OPTION(OPT_OUTPUT) | OPTION(OPT_TO),
    .least_arguments = 1,
    .most_arguments = 1,
    .run = run,
};
