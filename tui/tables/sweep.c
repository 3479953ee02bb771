#include "tui/tables/sweep.h"

#include "core/io/number.h"
#include "core/space/table.h"

#include <string.h>

/* From SPEEDUP on, each figure has three columns. */
enum { STATUS, CYCLES, LOW, HIGH, IPC, SAMPLE, FOLDER, SPEEDUP };

static const size_t bounded_metrics[] = {TBP_SPEEDUP_METRIC, TBP_FIRST_PROJECTED + TBP_L1_MISS_RATE,
                                         TBP_FIRST_PROJECTED + TBP_L2_MISS_RATE,
                                         TBP_FIRST_PROJECTED + TBP_DRAM_BYTES_METRIC};

static const column results[SWEEP_RESULT_COLUMNS] = {
    [STATUS] = {TBP_STATUS_COLUMN, "status", AS_TEXT, 0},
    [CYCLES] = {"cycles", "cycles", AS_CYCLES, 0},
    [LOW] = {"cycles_low", "95% low", AS_CYCLES, 0},
    [HIGH] = {"cycles_high", "95% high", AS_CYCLES, 0},
    [IPC] = {"thread_ipc", "thread IPC", AS_REAL, 0},
    [SAMPLE] = {"sample_pct", "sample", AS_PERCENT, 0},
    [FOLDER] = {"folder", NULL, AS_TEXT, 0},
    [SPEEDUP] = {"speedup", "speed-up", AS_FIGURE, 0},
    {"speedup_low", "95% low", AS_FIGURE, 0},
    {"speedup_high", "95% high", AS_FIGURE, 0},
    {"l1_miss_rate", NULL, AS_REAL, 0},
    {"l1_miss_rate_low", NULL, AS_REAL, 0},
    {"l1_miss_rate_high", NULL, AS_REAL, 0},
    {"l2_miss_rate", "L2 miss rate", AS_REAL, 0},
    {"l2_miss_rate_low", NULL, AS_REAL, 0},
    {"l2_miss_rate_high", NULL, AS_REAL, 0},
    {"dram_bytes", "DRAM bytes", AS_CYCLES, 0},
    {"dram_bytes_low", NULL, AS_CYCLES, 0},
    {"dram_bytes_high", NULL, AS_CYCLES, 0},
};

/* In a simulator's option a comma divides fields. */
static double number_of(const char *label)
{
    double number;
    return !strchr(label, ',') && tbp_parse_real(label, &number) ? number : NAN;
}

static cell get_modelled(const tbp_sweep_point *point, size_t index)
{
    const cell cells[SPEEDUP] = {
        [STATUS] =
            text_cell(tbp_run_state_name(isnan(point->cycles) ? TBP_RUN_FAILED : TBP_RUN_DONE)),
        [CYCLES] = real_cell(point->cycles),
        [LOW] = real_cell(point->cycles_low),
        [HIGH] = real_cell(point->cycles_high),
        [IPC] = real_cell(point->ipc),
        [SAMPLE] = real_cell(NAN),
        [FOLDER] = text_cell(""),
    };
    return cells[index];
}

static cell get_simulated(const tbp_comparison *found, size_t row, size_t index)
{
    const tbp_run *run = &found->grid->items[row];
    const tbp_finding *findings = tbp_finding_at(found, 0, row, 0);
    if (index >= SPEEDUP) {
        tbp_bounded own = findings[bounded_metrics[(index - SPEEDUP) / 3]].own;
        return real_cell((double[]){own.value, own.low, own.high}[(index - SPEEDUP) % 3]);
    }

    tbp_bounded cycles = findings[TBP_FIRST_PROJECTED + TBP_CYCLES].own;
    const cell cells[SPEEDUP] = {
        [STATUS] = text_cell(tbp_run_state_name(run->state)),
        [CYCLES] = real_cell(cycles.value),
        [LOW] = real_cell(cycles.low),
        [HIGH] = real_cell(cycles.high),
        [IPC] = real_cell(findings[TBP_FIRST_PROJECTED + TBP_THREAD_IPC].own.value),
        [SAMPLE] = real_cell(run->jobs && run->plan ? tbp_plan_sample_percent(run->plan) : NAN),
        [FOLDER] = text_cell(run->jobs ? run->config->folder : ""),
    };
    return cells[index];
}

static cell get(const void *data, size_t row, int index)
{
    const sweep_layout *layout = data;
    const tbp_sweep *sweep = layout->sweep;
    const tbp_sweep_point *point = &sweep->points.items[row];
    if ((size_t)index < sweep->options.count) {
        const char *label = sweep->options.items[index].labels.items[point->choices[index]];
        return (cell){.text = label, .real = number_of(label)};
    }

    size_t result = (size_t)index - sweep->options.count;
    return layout->found ? get_simulated(layout->found, row, result) : get_modelled(point, result);
}

table sweep_table(const tbp_sweep *sweep, const tbp_comparison *found, sweep_layout *layout)
{
    layout->sweep = sweep;
    layout->found = found;
    size_t count = sweep->options.count;
    for (size_t i = 0; i < count; i++) {
        const tbp_swept *swept = &sweep->options.items[i];
        layout->columns[i] = (column){swept->name, swept->name, AS_FIGURE, 0};
        for (size_t k = 0; k < swept->labels.count; k++)
            if (isnan(number_of(swept->labels.items[k])))
                layout->columns[i].style = AS_TEXT;
    }

    memcpy(layout->columns + count, results, sizeof results);
    if (!found) { /* the model's range is no confidence interval */
        layout->columns[count + LOW].title = "low";
        layout->columns[count + HIGH].title = "high";
        layout->columns[count + SAMPLE].title = NULL;
    }
    layout->kind = (table_kind){"configurations", layout->columns,
                                (int)count + (found ? SWEEP_RESULT_COLUMNS : SPEEDUP), get};
    return (table){&layout->kind, layout, sweep->points.count, NULL};
}
