#include "tui/report/report.h"

#include "config.h"

#include <string.h>

static void list_names(FILE *file, const tbp_pool *names, const char *joint)
{
    for (size_t i = 0; i < names->strings.count; i++)
        fprintf(file, "%s%s", i ? joint : "", names->strings.items[i]);
}

static bool describe_sample(FILE *file, const tbp_comparison *found, tbp_diag *diag)
{
    const tbp_grid *grid = found->grid;
    TBP_AUTO(tbp_pool) methods = {0};
    double least = INFINITY, most = 0;
    bool has_intervals = true, cuts_loops = false, leaves_out = false;
    for (size_t i = 0; i < grid->count; i++) {
        const tbp_plan *plan = grid->items[i].plan;
        if (grid->items[i].state != TBP_RUN_DONE)
            continue;

        double sample = found->findings[i * found->metric_count + TBP_SAMPLE_METRIC].own.value;
        least = fmin(least, sample);
        most = fmax(most, sample);
        has_intervals &= plan->has_interval;
        cuts_loops |= tbp_plan_cuts_loops(plan);
        leaves_out |= plan->left_out_work || plan->communication.launches;
        if (!tbp_pool_add(&methods, plan->method, &(size_t){0}, diag))
            return false;
    }

    fputs("Simulation was sampled by tbpoint " PACKAGE_VERSION " (method ", file);
    list_names(file, &methods, ", ");
    fprintf(file, "%s): each run simulated %s", cuts_loops ? ", with long loops shortened" : "",
            format_percent(least).text);
    if (strcmp(format_percent(least).text, format_percent(most).text) != 0)
        fprintf(file, " to %s", format_percent(most).text);
    fputs(" of its program's work, priming included, and the rest was projected.", file);
    if (leaves_out)
        fputs(" Communication kernels, and any that cannot be simulated, are left out.", file);
    fputs(has_intervals
              ? " Intervals are 95% confidence intervals for what a full simulation would give."
              : " Not every plan's method gives confidence intervals.",
          file);
    return true;
}

static void describe_comparison(FILE *file, const tbp_comparison *found)
{
    const tbp_experiment *experiment = found->grid->experiment;
    if (experiment->configs.count > 1)
        fprintf(file, " Speed-ups are over %s, and compare the same slices%s.",
                experiment->configs.items[0].name,
                found->unpaired_runs ? " where both configurations hold as many blocks at once"
                                     : "");
    if (experiment->benchmarks.count > 1)
        fputs(" The interval of a geometric mean is the mean of its members' intervals.", file);
}

char *describe_experiment(const tbp_comparison *found, tbp_diag *diag)
{
    size_t done = tbp_grid_count(found->grid, TBP_RUN_DONE), size;
    char *text = NULL;
    if (!done)
        return tbp_format(diag, "No run has finished.");

    FILE *file = open_memstream(&text, &size);
    if (!file) {
        tbp_set_error(diag, "out of memory");
        return NULL;
    }

    bool ok = describe_sample(file, found, diag);
    describe_comparison(file, found);
    if (found->primed_runs == done)
        fputs(" L2 was primed by a cache model.", file);
    else
        fprintf(file, " Caches started cold in %zu of %zu runs.", done - found->primed_runs, done);

    fputs(found->builds.strings.count ? " The simulator's build was "
                                      : " The logs name no build of the simulator",
          file);
    list_names(file, &found->builds, ", and ");
    fputc('.', file);
    if (done < found->grid->count)
        fprintf(file, " Only %zu of %zu runs have finished.", done, found->grid->count);

    if (fclose(file) == 0 && ok)
        return text;
    free(text);
    return NULL;
}
