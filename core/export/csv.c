/* The slices, a row for each range of blocks; their loop cuts; and the paper's homogeneous region
 * table. */
#include "core/export/export.h"

#include "core/io/csv.h"
#include "core/io/output.h"

#include <inttypes.h>

/* Leaves the cells empty for a NULL range. */
static void write_range(FILE *file, const tbp_range *range)
{
    if (range)
        fprintf(file, ",%" PRIu64 ",%" PRIu64, range->first, range->last);
    else
        fputs(",,", file);
}

static bool write_slices(FILE *file, const void *content, tbp_diag *diag)
{
    const tbp_plan *plan = content;
    (void)diag;
    fputs("slice,job,launch,first_block,last_block,warmup,weight,kernel\n", file);
    for (size_t i = 0; i < plan->slices.count; i++) {
        const tbp_slice *slice = &plan->slices.items[i];
        for (size_t range = 0; range < TBP_MAX(slice->blocks.count, 1); range++) {
            fprintf(file, "%zu,%" PRIu64 ",%" PRIu64, i, slice->job, slice->launch);
            write_range(file, slice->blocks.count ? &slice->blocks.items[range] : NULL);
            fprintf(file, ",%d,%.15g,", slice->warmup, slice->warmup ? 0 : slice->weight);
            /* A warm-up slice that was added by hand names no kernel. */
            tbp_csv_write_text(
                file, slice->cluster_launches ? plan->kernels.items[slice->kernel].name : "");
            fputc('\n', file);
        }
    }
    return true;
}

static bool write_regions(FILE *file, const void *content, tbp_diag *diag)
{
    const tbp_plan *plan = content;
    (void)diag;
    fputs("launch,region,first_block,last_block,first_measured,last_measured\n", file);
    for (size_t i = 0; i < plan->slices.count; i++) {
        const tbp_slice *slice = &plan->slices.items[i];
        for (size_t number = 0; !slice->warmup && number < slice->regions.count; number++) {
            const tbp_plan_region *region = &slice->regions.items[number];
            fprintf(file, "%" PRIu64 ",%zu", slice->launch, number);
            write_range(file, &region->blocks);
            write_range(file, region->sampled ? &region->measured : NULL);
            fputc('\n', file);
        }
    }
    return true;
}

static bool write_loops(FILE *file, const void *content, tbp_diag *diag)
{
    const tbp_plan *plan = content;
    (void)diag;
    fputs("slice,launch,head,trips,first_kept,last_kept\n", file);
    for (size_t i = 0; i < plan->slices.count; i++) {
        const tbp_slice *slice = &plan->slices.items[i];
        for (size_t number = 0; slice->loops && number < slice->loops->count; number++) {
            const tbp_loop_cut *cut = &slice->loops->items[number];
            fprintf(file, "%zu,%" PRIu64 "," TBP_PC ",%" PRIu64, i, slice->launch, cut->head,
                    cut->trips);
            write_range(file, &cut->kept);
            fputc('\n', file);
        }
    }
    return true;
}

static bool export_csv(const tbp_export_request *request, tbp_diag *diag)
{
    if (tbp_plan_cuts_loops(request->plan)) {
        tbp_warn(diag,
                 "the plan cuts the loops in loops.csv, so only Accel-Sim's logs can be projected; "
                 "for another simulator, " TBP_WITHOUT_LOOP_CUTS);
        if (!tbp_write_file_in(request->folder, "loops.csv", write_loops, request->plan, diag))
            return false;
    }
    return tbp_write_file_in(request->folder, "slices.csv", write_slices, request->plan, diag) &&
           tbp_write_file_in(request->folder, "regions.csv", write_regions, request->plan, diag);
}

const tbp_exporter tbp_csv_exporter = {
    "csv", "slices.csv, and the paper's region table in regions.csv", false, export_csv};
