#include "core/session/inspection.h"

#include "core/base/order.h"
#include "core/estimate/interval.h"

#include <string.h>

/* Designs that share a plan are read together, so that what sets them apart can be reviewed. */
static bool project_designs(tbp_inspection *in, size_t first, tbp_texts paths, tbp_diag *diag)
{
    TBP_AUTO(tbp_results) results = {0};
    if (!tbp_results_init(&results, in->plans[first], false, diag))
        return false;

    results.statistics = in->statistics; /* lent */
    results.allows_absence = true;
    bool ok = true;
    for (size_t i = 0; ok && i < paths.count; i++)
        ok = tbp_results_add(&results, paths.items[i], i, diag);
    ok = ok && tbp_results_finish(&results, diag);
    for (size_t i = 0; ok && i < paths.count; i++)
        ok = tbp_results_project(&results, i, &in->projections[first + i], diag) ||
             tbp_fail(diag, "%s: %s", paths.items[i], diag->error);

    if (ok)
        tbp_results_review(&results, &(tbp_timings){0}, NULL, diag);
    results.statistics = (tbp_statistics){0};
    return ok;
}

static bool project(tbp_inspection *in, tbp_texts results, tbp_diag *diag)
{
    if (results.count < TBP_DESIGNS || in->plans[0] == in->plans[1])
        return !results.count || project_designs(in, 0, results, diag);
    return project_designs(in, 0, (tbp_texts){results.items, 1}, diag) &&
           project_designs(in, 1, (tbp_texts){results.items + 1, 1}, diag);
}

/* Plans for different GPUs may list the kernels in different orders. */
static double cycles_of(const tbp_inspection *in, size_t design, size_t kernel)
{
    const tbp_plan *plan = in->plans[design];
    const char *name = in->plans[0]->kernels.items[kernel].name;
    for (size_t step = 0; design < in->design_count && step < plan->kernels.count; step++) {
        size_t own = (kernel + step) % plan->kernels.count;
        if (strcmp(plan->kernels.items[own].name, name) == 0)
            return plan->kernels.items[own].mixed ? NAN
                                                  : in->projections[design].kernel_cycles[own];
    }
    return NAN;
}

static bool gather_kernels(tbp_inspection *in, tbp_diag *diag)
{
    const tbp_plan *plan = in->plans[0];
    size_t count = plan->kernels.count;
    TBP_AUTOFREE tbp_keyed *order = tbp_alloc(count, sizeof *order, diag);
    in->kernels = tbp_alloc(count, sizeof *in->kernels, diag);
    in->ranking = tbp_alloc(count, sizeof *in->ranking, diag);
    if (!order || !in->kernels || !in->ranking)
        return false;

    for (const tbp_slice *slice = plan->slices.items; slice < TBP_END(&plan->slices); slice++)
        in->kernels[slice->kernel].slices += !slice->warmup;
    for (size_t i = 0; in->design_count && i < in->projections->sources.count; i++) {
        const tbp_error_source *source = &in->projections->sources.items[i];
        tbp_add_error_source(&in->kernels[plan->slices.items[source->slice].kernel].doubt, source);
    }

    for (size_t kernel = 0; kernel < count; kernel++) {
        for (size_t design = 0; design < TBP_DESIGNS; design++)
            in->kernels[kernel].cycles[design] = cycles_of(in, design, kernel);
        order[kernel] =
            (tbp_keyed){tbp_key_of_real(-fmax(in->kernels[kernel].cycles[0], 0)), kernel};
    }
    tbp_order(order, count);
    for (size_t i = 0; i < count; i++)
        in->ranking[i] = order[i].item;
    return true;
}

bool tbp_inspect(tbp_inspection *inspection, tbp_texts results, tbp_diag *diag)
{
    bool is_projected = project(inspection, results, diag);
    inspection->design_count = is_projected ? results.count : 0;
    return gather_kernels(inspection, diag) && is_projected;
}

void tbp_inspection_free(tbp_inspection *inspection)
{
    for (size_t design = 0; design < TBP_DESIGNS; design++)
        tbp_projection_free(&inspection->projections[design]);
    tbp_statistics_free(&inspection->statistics);
    free(inspection->kernels);
    free(inspection->ranking);
    *inspection = (tbp_inspection){0};
}

tbp_bounded tbp_inspected_ratio(const tbp_inspection *inspection, size_t metric)
{
    const tbp_projection *both = inspection->projections;
    if (inspection->plans[0] == inspection->plans[1])
        return tbp_projected_ratio(inspection->plans[0], &both[0], &both[1], metric);
    return tbp_unpaired_ratio(tbp_projected(&both[1], metric), tbp_projected(&both[0], metric));
}

tbp_bounded tbp_inspected_speedup(const tbp_inspection *inspection)
{
    tbp_bounded cycles = tbp_inspected_ratio(inspection, TBP_CYCLES);
    return (tbp_bounded){1 / cycles.value, 1 / cycles.high, 1 / cycles.low};
}

static double saving_of(const tbp_inspection *in, size_t kernel)
{
    return 100 * (in->kernels[kernel].cycles[0] - in->kernels[kernel].cycles[1]) /
           in->projections->cycles;
}

tbp_speedup_sources tbp_find_speedup_sources(const tbp_inspection *inspection)
{
    tbp_speedup_sources found = {.most_saving = TBP_NONE, .most_losing = TBP_NONE};
    for (size_t kernel = 0; kernel < inspection->plans[0]->kernels.count; kernel++) {
        const double *cycles = inspection->kernels[kernel].cycles;
        double saving = saving_of(inspection, kernel);
        if (fabs(cycles[1] - cycles[0]) < cycles[0] / 100) {
            found.unchanged += 100 * cycles[0] / inspection->projections->cycles;
            continue;
        }

        size_t *most = saving > 0 ? &found.most_saving : &found.most_losing;
        if (fabs(saving) > (*most == TBP_NONE ? 0 : fabs(saving_of(inspection, *most))))
            *most = kernel;
        found.saved += fmax(saving, 0);
        found.lost += fmax(-saving, 0);
    }
    return found;
}

size_t tbp_most_doubted_kernel(const tbp_inspection *inspection)
{
    size_t found = TBP_NONE;
    double most = 0;
    for (size_t kernel = 0; kernel < inspection->plans[0]->kernels.count; kernel++) {
        if (tbp_error_share(&inspection->kernels[kernel].doubt) > most) {
            most = tbp_error_share(&inspection->kernels[kernel].doubt);
            found = kernel;
        }
    }
    return found;
}
