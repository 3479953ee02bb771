#include "core/results/results_csv.h"

#include "core/profile/names.h"

#include <inttypes.h>

#define REMEDY "; give the plan that these results were made for"

static bool is_of_plan(const void *context, const tbp_csv *csv, size_t index, tbp_diag *diag)
{
    const tbp_plan *plan = context;
    const tbp_slice *slice = &plan->slices.items[index];
    uint64_t launch;
    if (tbp_csv_count(csv, tbp_csv_column(csv, "launch"), TBP_CELL_OPTIONAL, &launch, diag) &&
        tbp_known(launch) && launch != slice->launch)
        return tbp_fail(
            diag, "slice %zu is of launch %" PRIu64 " there, but of %" PRIu64 " in the plan" REMEDY,
            index, launch, slice->launch);

    /* A warm-up slice that was added by hand names no kernel. */
    const char *kernel = tbp_csv_text(csv, tbp_csv_column(csv, "kernel"));
    if (!*kernel || !slice->cluster_launches)
        return true;

    /* An export marks a name that a spreadsheet would take for a formula. */
    const char *planned = plan->kernels.items[slice->kernel].name;
    return tbp_same_kernel(kernel + (*kernel == '\'' && *planned != '\''), planned) ||
           tbp_fail(diag, "slice %zu is of %.200s there, but of %.200s in the plan" REMEDY, index,
                    kernel, planned);
}

bool tbp_results_read_csv(const tbp_plan *plan, tbp_timings *timings, tbp_stream *stream,
                          tbp_diag *diag)
{
    return tbp_timings_read_csv(timings, stream, "slice", &(tbp_row_check){is_of_plan, plan}, diag);
}
