#include "tui/tables/findings.h"

#include "tui/base/text_width.h"

size_t benchmark_rows(const tbp_comparison *found)
{
    return found->grid->experiment->benchmarks.count + 1;
}

const char *benchmark_name(const tbp_comparison *found, size_t benchmark)
{
    return benchmark + 1 < benchmark_rows(found)
               ? found->grid->experiment->benchmarks.items[benchmark].name
               : TBP_GEOMEAN;
}

static bool is_rate(size_t metric)
{
    return metric == TBP_FIRST_PROJECTED + TBP_L1_MISS_RATE ||
           metric == TBP_FIRST_PROJECTED + TBP_L2_MISS_RATE;
}

const char *metric_title(const tbp_comparison *found, size_t metric)
{
    static const char *const titles[TBP_FIRST_PROJECTED + TBP_BUILT_IN_METRICS] = {
        [TBP_SPEEDUP_METRIC] = "speed-up",
        [TBP_SAMPLE_METRIC] = "sample, %",
        [TBP_FIRST_PROJECTED + TBP_THREAD_IPC] = "thread IPC",
        [TBP_FIRST_PROJECTED + TBP_WARP_IPC] = "warp IPC",
        [TBP_FIRST_PROJECTED + TBP_L1_MISS_RATE] = "L1 misses, %",
        [TBP_FIRST_PROJECTED + TBP_L2_MISS_RATE] = "L2 misses, %",
        [TBP_FIRST_PROJECTED + TBP_DRAM_BYTES_METRIC] = "DRAM bytes",
    };
    return metric < TBP_COUNT_OF(titles) && titles[metric] ? titles[metric]
                                                           : tbp_comparison_key(found, metric);
}

double metric_scale(size_t metric)
{
    return is_rate(metric) ? 100 : 1;
}

short_text format_metric(size_t metric, double value)
{
    value *= metric_scale(metric);
    if (metric == TBP_SPEEDUP_METRIC)
        return isfinite(value) ? format_short("%.3f", value) : format_real(value);
    return metric >= TBP_FIRST_PROJECTED + TBP_FIRST_COUNT || value >= 1000 ? format_amount(value)
                                                                            : format_real(value);
}

static cell get_finding(const void *data, size_t row, int index)
{
    const tbp_comparison *found = data;
    const tbp_experiment *experiment = found->grid->experiment;
    const tbp_finding *finding = &found->findings[row];
    size_t run = row / found->metric_count;
    const char *verdict = tbp_is_unsupported(finding) ? "no" : "yes";
    const cell cells[] = {
        text_cell(benchmark_name(found, run / experiment->configs.count)),
        text_cell(experiment->configs.items[run % experiment->configs.count].name),
        text_cell(tbp_comparison_key(found, row % found->metric_count)),
        real_cell(finding->own.value),
        real_cell(finding->own.low),
        real_cell(finding->own.high),
        text_cell(isnan(finding->ratio.value) ? NULL : verdict),
    };
    return cells[index];
}

bool findings_table(const tbp_comparison *found, bool with_marks, table_rows *rows, table *made,
                    tbp_diag *diag)
{
    static const column columns[] = {
        {"benchmark", "benchmark", AS_TEXT, 0}, {"config", "config", AS_TEXT, 0},
        {"metric", "metric", AS_TEXT, 0},       {"value", "value", AS_MEASURE, 0},
        {"low", "95% low", AS_MEASURE, 0},      {"high", "95% high", AS_MEASURE, 0},
        {"differs", "differs", AS_TEXT, 0},
    };
    static const table_kind kinds[] = {{"results", columns, TBP_COUNT_OF(columns) - 1, get_finding},
                                       {"results", columns, TBP_COUNT_OF(columns), get_finding}};

    size_t count =
        benchmark_rows(found) * found->grid->experiment->configs.count * found->metric_count;
    for (size_t i = 0; i < count; i++)
        if (!isnan(found->findings[i].own.value) && !TBP_PUSH(rows, i, diag))
            return false;
    *made = (table){&kinds[with_marks], found, rows->count, rows->items};
    return true;
}

/* The wider side of the interval: in points for a rate, and otherwise in percent. */
static cell bounded_cell(const tbp_finding *finding, size_t metric)
{
    tbp_bounded own = finding->own;
    double side = fmax(own.high - own.value, own.value - own.low);
    const char *mark = tbp_is_unsupported(finding) ? UNSUPPORTED_MARK : "";
    short_text value = format_metric(metric, own.value);
    if (isnan(own.value))
        return text_cell(NULL);
    if (isnan(side))
        return (cell){.own = format_short("%s%s", value.text, mark)};

    bool is_relative = !is_rate(metric) && own.value > 0;
    short_text width = is_relative ? format_ratio(100 * side / own.value)
                                   : format_ratio(metric_scale(metric) * side);
    return (cell){.own = format_short("%s %s%s%s%s", value.text, locale_is_utf8() ? "±" : "+-",
                                      width.text, is_relative ? "%" : "", mark)};
}

static cell get_overview(const void *data, size_t row, int index)
{
    const overview_layout *layout = data;
    const tbp_experiment *experiment = layout->found->grid->experiment;
    size_t benchmark = row / experiment->configs.count, config = row % experiment->configs.count;
    if (index == 0)
        return text_cell(config ? NULL : benchmark_name(layout->found, benchmark));
    if (index == 1)
        return text_cell(experiment->configs.items[config].name);

    size_t metric = layout->metrics[index - 2];
    return bounded_cell(tbp_finding_at(layout->found, benchmark, config, metric), metric);
}

table overview_table(const tbp_comparison *found, const size_t *metrics, size_t count,
                     overview_layout *layout)
{
    *layout = (overview_layout){
        found, .columns = {{NULL, "benchmark", AS_TEXT, 0}, {NULL, "config", AS_TEXT, 0}}};
    for (size_t i = 0; i < count; i++) {
        layout->metrics[i] = metrics[i];
        layout->columns[2 + i] = (column){NULL, metric_title(found, metrics[i]), AS_TEXT, 0};
    }
    layout->kind = (table_kind){"overview", layout->columns, 2 + (int)count, get_overview};
    return (table){&layout->kind, layout, found->grid->count, NULL};
}

static cell get_speedup(const void *data, size_t row, int index)
{
    const tbp_comparison *found = data;
    const tbp_experiment *experiment = found->grid->experiment;
    size_t benchmark = row / experiment->configs.count, config = row % experiment->configs.count;
    const tbp_finding *speedup = tbp_finding_at(found, benchmark, config, TBP_SPEEDUP_METRIC);
    tbp_bounded cycles =
        tbp_finding_at(found, benchmark, config, TBP_FIRST_PROJECTED + TBP_CYCLES)->own;
    bool is_pending = row < found->grid->count && found->grid->items[row].state != TBP_RUN_DONE;
    const cell cells[] = {
        text_cell(benchmark_name(found, benchmark)),
        text_cell(experiment->configs.items[config].name),
        real_cell(config ? speedup->own.value : NAN),
        text_cell(tbp_is_unsupported(speedup) ? UNSUPPORTED_MARK : ""),
        real_cell(config ? speedup->own.low : NAN),
        real_cell(config ? speedup->own.high : NAN),
        real_cell(cycles.value),
        real_cell(tbp_half_width_percent(cycles.low, cycles.high, cycles.value)),
        real_cell(tbp_finding_at(found, benchmark, config, TBP_SAMPLE_METRIC)->own.value),
        text_cell(is_pending ? tbp_run_state_name(found->grid->items[row].state) : ""),
    };
    return cells[index];
}

table speedups_table(const tbp_comparison *found)
{
    static const column columns[] = {
        {"benchmark", "benchmark", AS_NAME, 0},  {"config", "config", AS_NAME, 0},
        {"speedup", "speed-up", AS_FIGURE, 0},   {NULL, "", AS_TEXT, 0},
        {"speedup_low", "low", AS_FIGURE, 1},    {"speedup_high", "high", AS_FIGURE, 1},
        {"cycles", "cycles", AS_CYCLES, 2},      {"half_width_pct", "within", AS_PERCENT, 3},
        {"sample_pct", "sample", AS_PERCENT, 4}, {"state", "state", AS_TEXT, 0},
    };
    static const table_kind kind = {"speedups", columns, TBP_COUNT_OF(columns), get_speedup};
    return (table){&kind, found, benchmark_rows(found) * found->grid->experiment->configs.count,
                   NULL};
}

static cell get_run(const void *data, size_t row, int index)
{
    const tbp_run *run = &((const tbp_grid *)data)->items[row];
    const cell cells[] = {
        text_cell(run->benchmark->name),
        text_cell(run->config->name),
        text_cell(tbp_run_state_name(run->state)),
        real_cell(100 * run->progress),
        count_cell(run->jobs_done),
        count_cell(run->plan ? run->jobs : TBP_UNKNOWN),
        text_cell(run->folder),
        text_cell(run->problem),
    };
    return cells[index];
}

table runs_table(const tbp_grid *grid)
{
    static const column columns[] = {
        {"benchmark", "benchmark", AS_TEXT, 0},
        {"config", "config", AS_TEXT, 0},
        {"state", "state", AS_TEXT, 0},
        {"done_pct", "done", AS_PERCENT, 0},
        {"jobs_done", "jobs done", AS_COUNT, 0},
        {"jobs", "of", AS_COUNT, 0},
        {"folder", NULL, AS_TEXT, 0},
        {"problem", "problem", AS_TEXT, 0},
    };
    static const table_kind kind = {"runs", columns, TBP_COUNT_OF(columns), get_run};
    return (table){&kind, grid, grid->count, NULL};
}
