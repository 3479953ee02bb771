#include "core/experiment/comparison.h"

#include "core/estimate/interval.h"
#include "core/experiment/remarks.h"

#include <string.h>

static const tbp_bounded unknown = {NAN, NAN, NAN};

tbp_finding *tbp_finding_at(const tbp_comparison *comparison, size_t benchmark, size_t config,
                            size_t metric)
{
    size_t run = benchmark * comparison->grid->experiment->configs.count + config;
    return &comparison->findings[run * comparison->metric_count + metric];
}

static bool project_run(tbp_comparison *comparison, const tbp_run *run, tbp_projection *projection,
                        tbp_finding *findings, tbp_diag *diag)
{
    TBP_AUTO(tbp_results) results = {0};
    if (!tbp_results_init(&results, run->plan, false, diag) ||
        !tbp_experiment_statistics(comparison->grid->experiment, &results.statistics, diag))
        return false;

    results.allows_absence = true; /* a design's own statistic is not in the baseline's logs */
    if (!tbp_results_add(&results, run->folder, TBP_BASELINE, diag) ||
        !tbp_results_finish(&results, diag) ||
        !tbp_results_project(&results, TBP_BASELINE, projection, diag) ||
        !tbp_pool_add_all(&comparison->builds, &results.sets.items[TBP_BASELINE].builds, diag))
        return false;

    findings[TBP_SAMPLE_METRIC].own.value = projection->sample_percent;
    for (size_t metric = TBP_FIRST_PROJECTED; metric < comparison->metric_count; metric++)
        findings[metric].own = tbp_projected(projection, metric - TBP_FIRST_PROJECTED);
    for (size_t i = 0; i < results.statistics.count; i++)
        if (results.statistics.items[i].is_absent)
            findings[comparison->metric_count - results.statistics.count + i].own = unknown;
    comparison->primed_runs += projection->model_cycles != NULL;
    return true;
}

typedef struct {
    const tbp_run *run;
    tbp_projection projection;
    tbp_finding *findings;
} side;

static void compare_runs(tbp_comparison *comparison, const side *baseline, const side *variant,
                         tbp_diag *diag)
{
    const tbp_plan *plan = baseline->run->plan;
    bool is_paired = variant->run->plan == plan;
    comparison->unpaired_runs += !is_paired;
    if (!baseline->projection.model_cycles != !variant->projection.model_cycles)
        tbp_warn(diag, "only one of it and the baseline was primed, which alone makes them differ");

    for (size_t metric = TBP_FIRST_PROJECTED; metric < comparison->metric_count; metric++) {
        tbp_finding *own = &variant->findings[metric];
        own->ratio = tbp_unpaired_ratio(own->own, baseline->findings[metric].own);
        if (is_paired && !isnan(own->ratio.value))
            own->ratio = tbp_projected_ratio(plan, &baseline->projection, &variant->projection,
                                             metric - TBP_FIRST_PROJECTED);
    }

    size_t cycles = TBP_FIRST_PROJECTED + TBP_CYCLES;
    tbp_bounded speedup = is_paired ? tbp_speedup(plan, &baseline->projection, &variant->projection)
                                    : tbp_unpaired_ratio(baseline->findings[cycles].own,
                                                         variant->findings[cycles].own);
    variant->findings[TBP_SPEEDUP_METRIC] = (tbp_finding){speedup, speedup};
}

static void side_free(side *one)
{
    tbp_projection_free(&one->projection);
}

static bool take_side(tbp_comparison *comparison, size_t benchmark, size_t config, side *one,
                      tbp_diag *diag)
{
    tbp_run *run = tbp_grid_run(comparison->grid, benchmark, config);
    *one = (side){run, .findings = tbp_finding_at(comparison, benchmark, config, 0)};
    if (run->state == TBP_RUN_DONE &&
        !project_run(comparison, run, &one->projection, one->findings, diag))
        tbp_run_fail(run, diag->error);
    return run->state == TBP_RUN_DONE;
}

static bool compare_benchmark(tbp_comparison *comparison, size_t benchmark, tbp_remarks *remarks)
{
    const tbp_grid *grid = comparison->grid;
    TBP_AUTO(side) baseline = {0};
    for (size_t config = 0; config < grid->experiment->configs.count; config++) {
        const tbp_run *run = tbp_grid_run(grid, benchmark, config);
        tbp_diag inner = tbp_remarks_about(remarks, run->benchmark, NULL);
        for (size_t i = 0; run->plan && i < run->plan->warnings.strings.count; i++)
            tbp_warn(&inner, "%s", run->plan->warnings.strings.items[i]);

        TBP_AUTO(side) variant = {0};
        inner = tbp_remarks_about(remarks, run->benchmark, run->config);
        bool is_done =
            take_side(comparison, benchmark, config, config ? &variant : &baseline, &inner);
        if (is_done && !config)
            baseline.findings[TBP_SPEEDUP_METRIC].own = (tbp_bounded){1, 1, 1};
        else if (is_done && baseline.run->state == TBP_RUN_DONE)
            compare_runs(comparison, &baseline, &variant, &inner);
        if (!tbp_progress(remarks->caller, "projecting", (uint64_t)(run - grid->items),
                          grid->count))
            return false;
    }
    return true;
}

static void add_logarithms(tbp_bounded *sum, tbp_bounded more)
{
    *sum = (tbp_bounded){sum->value + log(more.value), sum->low + log(more.low),
                         sum->high + log(more.high)};
}

/* A mean of figures among which one is 0 would say nothing of the others. */
static tbp_bounded mean_of(tbp_bounded sum, double count)
{
    return isfinite(sum.value)
               ? (tbp_bounded){exp(sum.value / count), exp(sum.low / count), exp(sum.high / count)}
               : unknown;
}

static void find_means(const tbp_comparison *comparison)
{
    const tbp_experiment *experiment = comparison->grid->experiment;
    size_t count = experiment->benchmarks.count;
    for (size_t config = 0; config < experiment->configs.count; config++)
        for (size_t metric = 0; metric < comparison->metric_count; metric++) {
            tbp_finding sum = {0};
            for (size_t i = 0; i < count; i++) {
                add_logarithms(&sum.own, tbp_finding_at(comparison, i, config, metric)->own);
                add_logarithms(&sum.ratio, tbp_finding_at(comparison, i, config, metric)->ratio);
            }
            *tbp_finding_at(comparison, count, config, metric) =
                (tbp_finding){mean_of(sum.own, (double)count), mean_of(sum.ratio, (double)count)};
        }
}

bool tbp_compare(tbp_comparison *comparison, tbp_grid *grid, tbp_diag *diag)
{
    const tbp_experiment *experiment = grid->experiment;
    *comparison = (tbp_comparison){.grid = grid};
    if (!tbp_experiment_statistics(experiment, &comparison->statistics, diag) ||
        !tbp_grid_check_bases(grid, diag))
        return false;

    comparison->metric_count =
        TBP_FIRST_PROJECTED + TBP_BUILT_IN_METRICS + comparison->statistics.count;
    size_t count = (grid->count + experiment->configs.count) * comparison->metric_count;
    if (!(comparison->findings = tbp_alloc(count, sizeof *comparison->findings, diag)))
        return false;
    for (size_t i = 0; i < count; i++)
        comparison->findings[i] = (tbp_finding){unknown, unknown};

    TBP_AUTO(tbp_remarks) remarks = {.caller = diag};
    for (size_t i = 0; i < experiment->benchmarks.count; i++)
        if (!compare_benchmark(comparison, i, &remarks))
            return false;

    find_means(comparison);
    if (comparison->builds.strings.count > 1)
        tbp_warn(diag, "the runs are from %zu builds of the simulator, such as %s and %s",
                 comparison->builds.strings.count, comparison->builds.strings.items[0],
                 comparison->builds.strings.items[1]);
    return true;
}

void tbp_comparison_free(tbp_comparison *comparison)
{
    tbp_statistics_free(&comparison->statistics);
    tbp_pool_free(&comparison->builds);
    free(comparison->findings);
}

bool tbp_is_unsupported(const tbp_finding *finding)
{
    return !isnan(finding->ratio.value) && !(finding->ratio.low > 1 || finding->ratio.high < 1);
}

const char *tbp_comparison_key(const tbp_comparison *comparison, size_t metric)
{
    if (metric < TBP_FIRST_PROJECTED)
        return metric == TBP_SPEEDUP_METRIC ? "speedup" : "sample_pct";
    return tbp_metric_key(metric - TBP_FIRST_PROJECTED, &comparison->statistics);
}

bool tbp_find_metric(const tbp_comparison *comparison, const char *key, size_t *metric,
                     tbp_diag *diag)
{
    tbp_set_error(diag, "there is no metric \"%.100s\"; the metrics are", key);
    for (*metric = 0; *metric < comparison->metric_count; ++*metric) {
        if (strcmp(key, tbp_comparison_key(comparison, *metric)) == 0)
            return true;
        tbp_set_error(diag, "%s%s %s", diag->error, *metric ? "," : "",
                      tbp_comparison_key(comparison, *metric));
    }
    return false;
}
