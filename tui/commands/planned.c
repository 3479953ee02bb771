#include "tui/commands/planned.h"

#include "core/io/inputs.h"
#include "core/io/path.h"
#include "tui/commands/console.h"

#include <sys/stat.h>

static tbp_document *open_profile_of(const invocation *call, const tbp_plan *plan,
                                     bool only_if_quick, tbp_diag *diag)
{
    const char *path = option_value(call, OPT_PROFILE);
    TBP_AUTOFREE char *hinted = NULL;
    if (!path && !tbp_hinted_profile(plan, call->arguments.items[0], &hinted, diag))
        return NULL;

    /* A profile that was a folder of traces has moved with them. */
    if (hinted && !tbp_path_exists(hinted) && !(path = option_value(call, OPT_TRACES))) {
        tbp_set_error(diag, "%s: the plan's profile is no longer there; name it with --profile",
                      hinted);
        return NULL;
    }

    tbp_import_options options = import_options(call);
    options.only_if_quick = only_if_quick;
    options.notes = TBP_NO_NOTES; /* `plan` has given them */
    tbp_document *doc =
        open_path(path ? path : hinted, options, option_value(call, OPT_TRUTH), diag);
    if (!doc ||
        tbp_plan_check_profile(plan, doc->profile, doc->path ? doc->path : doc->title, diag))
        return doc;
    tbp_document_free(doc);
    return NULL;
}

tbp_document *open_planned_profile(const invocation *call, const tbp_plan *plan, tbp_diag *diag)
{
    return open_profile_of(call, plan, false, diag);
}

tbp_document *planned_profile_if_at_hand(const invocation *call, const tbp_plan *plan,
                                         const tbp_diag *diag)
{
    return open_profile_of(call, plan, true,
                           &(tbp_diag){.progress = diag->progress,
                                       .listener = diag->listener,
                                       .threads = diag->threads});
}

tbp_tracing tracing_as_asked(const invocation *call)
{
    return (tbp_tracing){option_values(call, OPT_TRACES), option_value(call, OPT_TRACER_LIST),
                         option_count(call, OPT_TRACER_START, 0)};
}

static void announce_size(void *listener, uint64_t bytes)
{
    (void)listener;
    console_say(TBP_DISK_NEEDED, tbp_megabytes(bytes));
}

bool request_as_asked(const invocation *call, const tbp_plan *plan, const tbp_exporter *exporter,
                      tbp_document **doc, tbp_export_request *request, tbp_diag *diag)
{
    TBP_AUTOFREE char *hinted = NULL;
    *doc = NULL;
    if (!tbp_hinted_profile(plan, call->arguments.items[0], &hinted, diag) ||
        (hinted && !tbp_mark_input(hinted, diag)))
        return false;

    bool needs_profile =
        tbp_export_needs_profile(exporter, plan) || option_value(call, OPT_PROFILE);
    *doc = needs_profile ? open_planned_profile(call, plan, diag) : NULL;
    *request = (tbp_export_request){.plan = plan,
                                    .profile = *doc ? (*doc)->profile : NULL,
                                    .folder = option_value(call, OPT_OUTPUT),
                                    .tracing = tracing_as_asked(call),
                                    .with_lead_ins = option_value(call, OPT_LEAD_INS) != NULL,
                                    .packing = option_value(call, OPT_COMPRESS) ? TBP_PACK_ALL
                                                                                : TBP_PACK_NONE,
                                    .params = option_value(call, OPT_PARAMS),
                                    .announce = announce_size};
    return *doc || !needs_profile;
}

bool check_replaceable(const char *next, tbp_diag *diag)
{
    struct stat status;
    if (stat(next, &status) != 0 || !S_ISREG(status.st_mode) || !status.st_size)
        return true;

    TBP_AUTOPTR(tbp_plan) earlier = tbp_plan_load(next, &(tbp_diag){0});
    bool is_plan = earlier != NULL;
    return is_plan ||
           tbp_fail(
               diag,
               "%s: that is not a plan, and would be lost; name another file for the next plan",
               next);
}
