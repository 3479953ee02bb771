/* SimPoint's two files, with launches for intervals. A weight is a cluster's share of the work. */
#include "core/export/export.h"

#include "core/io/output.h"

#include <inttypes.h>

static double cluster_work(const tbp_slice *slice)
{
    if (slice->warmup)
        return 0;
    return slice->weight * slice->work / tbp_slice_share(slice);
}

static bool write_points(FILE *file, const void *content, tbp_diag *diag)
{
    const tbp_plan *plan = content;
    (void)diag;
    for (size_t i = 0, cluster = 0; i < plan->slices.count; i++)
        if (!plan->slices.items[i].warmup)
            fprintf(file, "%" PRIu64 " %zu\n", plan->slices.items[i].launch, cluster++);
    return true;
}

static bool write_weights(FILE *file, const void *content, tbp_diag *diag)
{
    const tbp_plan *plan = content;
    double total = 0;
    for (size_t i = 0; i < plan->slices.count; i++)
        total += cluster_work(&plan->slices.items[i]);
    for (size_t i = 0, cluster = 0; total > 0 && i < plan->slices.count; i++)
        if (!plan->slices.items[i].warmup)
            fprintf(file, "%.12g %zu\n", cluster_work(&plan->slices.items[i]) / total, cluster++);
    return total > 0 || tbp_fail(diag, "the plan covers no work, so it has no weights");
}

static bool export_simpoint(const tbp_export_request *request, tbp_diag *diag)
{
    if (tbp_plan_has_partial_slices(request->plan))
        tbp_warn(diag, "SimPoint's files name whole launches, so the choice of blocks is lost");
    if (tbp_plan_cuts_loops(request->plan))
        tbp_warn(diag, "SimPoint's files name whole launches, so the loop cuts are lost");
    return tbp_write_file_in(request->folder, "plan.weights", write_weights, request->plan, diag) &&
           tbp_write_file_in(request->folder, "plan.simpoints", write_points, request->plan, diag);
}

const tbp_exporter tbp_simpoint_exporter = {
    "simpoint", "plan.simpoints and plan.weights, of whole launches", false, export_simpoint};
