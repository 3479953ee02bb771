#include "core/export/export.h"

#include "core/io/path.h"
#include "core/io/xz.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

const tbp_exporter *const tbp_exporters[] = {
    &tbp_accel_sim_exporter,
    &tbp_macsim_exporter,
    &tbp_simpoint_exporter,
    &tbp_csv_exporter,
    &tbp_tracer_exporter,
    &tbp_ncu_exporter,
    NULL,
};

const tbp_exporter *tbp_find_exporter(const char *name, tbp_diag *diag)
{
    tbp_set_error(diag, "there is no format \"%.100s\"; the formats are", name);
    for (size_t i = 0; tbp_exporters[i]; i++) {
        if (strcmp(tbp_exporters[i]->name, name) == 0)
            return tbp_exporters[i];
        tbp_set_error(diag, "%s%s %s", diag->error, i ? "," : "", tbp_exporters[i]->name);
    }
    return NULL;
}

bool tbp_export_needs_profile(const tbp_exporter *exporter, const tbp_plan *plan)
{
    return exporter->needs_profile &&
           !(exporter == &tbp_accel_sim_exporter && tbp_plan_is_trimmed(plan));
}

bool tbp_export(const tbp_exporter *exporter, const tbp_export_request *request, tbp_diag *diag)
{
    if (!request->folder[0])
        return tbp_fail(diag, "the output folder has no name");
    if (tbp_export_needs_profile(exporter, request->plan) && !request->profile)
        return tbp_fail(diag, "the %s export needs the plan's profile", exporter->name);
    return (!request->profile ||
            tbp_plan_check_profile(request->plan, request->profile, "the profile", diag)) &&
           exporter->write(request, diag);
}

const char *tbp_packing_suffix(tbp_packing packing, const char *source)
{
    bool follows_source = packing == TBP_PACK_AS_TRACED && tbp_ends_with(source, TBP_XZ);
    return packing == TBP_PACK_ALL || follows_source ? TBP_XZ : "";
}

/* `path` need not exist. */
static bool lies_in(const char *path, const char *folder)
{
    TBP_AUTOFREE char *real = realpath(path, NULL);
    const char *known = real ? real : path;
    TBP_AUTOFREE char *parent = tbp_path_folder(known, &(tbp_diag){0});
    return tbp_path_is_same(known, folder) ||
           (parent && strcmp(parent, known) != 0 && lies_in(parent, folder));
}

bool tbp_export_check_apart(const tbp_export_request *request, const char *input, tbp_diag *diag)
{
    return !lies_in(request->folder, input) ||
           tbp_fail(diag, "%s: that is in the input, %s; choose a folder outside it",
                    request->folder, input);
}

bool tbp_export_link(const char *target, const char *folder, const char *name, tbp_diag *diag)
{
    TBP_AUTOFREE char *path = tbp_path_join(folder, name, diag);
    if (!path)
        return false;
    TBP_AUTOFREE char *real = realpath(target, NULL);
    return (real && symlink(real, path) == 0) ||
           tbp_fail(diag, "%s: cannot link to it from %s: %s", target, folder, strerror(errno));
}
