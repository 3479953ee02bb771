#include "tui/tables/inspection.h"

#include "tui/tables/tables.h"

#include <stdio.h>
#include <string.h>

static const char *main_cause(const tbp_error_source *doubt)
{
    static const char *const causes[] = {"launches", "blocks", "loops", "cold start"};
    const double parts[] = {doubt->launches, doubt->blocks, doubt->loops, doubt->cold_start};
    size_t most = 0;
    for (size_t i = 1; i < TBP_COUNT_OF(parts); i++)
        if (parts[i] > parts[most])
            most = i;
    return parts[most] > 0 ? causes[most] : "";
}

static const column kernel_columns[] = {
    {"kernel", "kernel", AS_NAME, 0},      {"launches", "launches", AS_COUNT, 7},
    {"slices", "slices", AS_COUNT, 6},     {"cycles", "cycles", AS_CYCLES, 5},
    {"share_pct", "share", AS_PERCENT, 0}, {NULL, "", AS_BAR, 8},
    {"speedup", "speed-up", AS_REAL, 0},   {"saved_pct", "saves", AS_ERROR, 1},
    {"doubt_pct", "doubt", AS_PERCENT, 1}, {"doubt_from", "from", AS_TEXT, 2},
};

static cell get_kernel(const void *data, size_t row, int index)
{
    const tbp_inspection *seen = data;
    const tbp_inspected_kernel *own = &seen->kernels[row];
    const tbp_plan_kernel *planned = &seen->plans[0]->kernels.items[row];
    if (!index)
        return kernel_name_cell(planned->name);

    double all = seen->projections->cycles;
    bool has_doubts = seen->design_count && seen->projections->sources.count;
    const cell cells[] = {
        count_cell(planned->launches),
        count_cell(own->slices),
        real_cell(own->cycles[0]),
        real_cell(100 * own->cycles[0] / all),
        real_cell(100 * own->cycles[0] / all),
        real_cell(own->cycles[1] > 0 ? own->cycles[0] / own->cycles[1] : NAN),
        real_cell(100 * (own->cycles[0] - own->cycles[1]) / all),
        real_cell(has_doubts ? tbp_error_share(&own->doubt) : NAN),
        text_cell(main_cause(&own->doubt)),
    };
    return cells[index - 1];
}

table inspected_kernels_table(const tbp_inspection *seen)
{
    static const table_kind kind = {"kernels", kernel_columns, TBP_COUNT_OF(kernel_columns),
                                    get_kernel};
    return (table){&kind, seen, seen->plans[0]->kernels.count, seen->ranking};
}

static const column metric_columns[] = {
    {"metric", "metric", AS_NAME, 0},      {"value", "projected", AS_MEASURE, 0},
    {"low", "95% low", AS_MEASURE, 1},     {"high", "95% high", AS_MEASURE, 1},
    {"variant", "variant", AS_MEASURE, 3}, {"ratio", "ratio", AS_REAL, 0},
    {"ratio_low", "low", AS_REAL, 2},      {"ratio_high", "high", AS_REAL, 2},
};

static cell get_metric(const void *data, size_t metric, int index)
{
    const tbp_inspection *seen = data;
    if (!index)
        return text_cell(tbp_metric_key(metric, &seen->statistics));

    bool has_variant = seen->design_count == TBP_DESIGNS;
    tbp_bounded own = tbp_projected(seen->projections, metric), ratio = {NAN, NAN, NAN};
    if (has_variant)
        ratio = tbp_inspected_ratio(seen, metric);
    const double numbers[] = {
        own.value,   own.low,
        own.high,    has_variant ? tbp_projected(&seen->projections[1], metric).value : NAN,
        ratio.value, ratio.low,
        ratio.high};
    return real_cell(numbers[index - 1]);
}

table inspected_metrics_table(const tbp_inspection *seen)
{
    static const table_kind kind = {"metrics", metric_columns, TBP_COUNT_OF(metric_columns),
                                    get_metric};
    return (table){&kind, seen, seen->design_count ? tbp_metric_count(seen->projections) : 0, NULL};
}

static short_text kernel_text(const tbp_inspection *seen, size_t kernel)
{
    enum { NAME_SHOWN = 32 };
    short_text name = kernel_name_cell(seen->plans[0]->kernels.items[kernel].name).own;
    return format_short("%.*s%s", NAME_SHOWN, name.text,
                        strlen(name.text) > NAME_SHOWN ? "..." : "");
}

static void describe_plan(const tbp_plan *plan, char text[ADVICE_MAX])
{
    short_text error = {""};
    if (!isnan(plan->predicted_width))
        error = format_short("; error within %s (predicted)",
                             format_percent(plan->predicted_width).text);
    snprintf(text, ADVICE_MAX, "A plan of %s %s for %.20s: simulate %.12s%s",
             format_count(plan->slices.count).text, plural(plan->slices.count, "slice", "slices"),
             plan->gpu.name, format_percent(tbp_plan_sample_percent(plan)).text, error.text);
}

static void describe_cycles(const char *whose, const tbp_projection *all, char text[ADVICE_MAX])
{
    short_text interval = {"no interval"};
    if (!isnan(all->cycles_low))
        interval = format_short("95%% between %s and %s", format_amount(all->cycles_low).text,
                                format_amount(all->cycles_high).text);
    snprintf(text, ADVICE_MAX, "%s%s cycles, %s; sample %s", whose,
             cell_text(&(cell){.real = all->cycles}, AS_CYCLES), interval.text,
             format_percent(all->sample_percent).text);
}

static void describe_speedup(const tbp_inspection *seen, char text[ADVICE_MAX])
{
    tbp_bounded speedup = tbp_inspected_speedup(seen);
    cell cycles = real_cell(seen->projections[1].cycles);
    if (isnan(speedup.low))
        snprintf(text, ADVICE_MAX, "variant: %s cycles; speed-up %.3f, no interval",
                 cell_text(&cycles, AS_CYCLES), speedup.value);
    else
        snprintf(text, ADVICE_MAX,
                 "variant: %s cycles; speed-up %.3f, 95%% between %.3f and %.3f%s",
                 cell_text(&cycles, AS_CYCLES), speedup.value, speedup.low, speedup.high,
                 speedup.low <= 1 && speedup.high >= 1 ? ", so it may be none" : "");
}

static void describe_sources(const tbp_inspection *seen, char text[ADVICE_MAX])
{
    /* Of the cycles, in percent. */
    static const double NOTABLE = 0.05;
    tbp_speedup_sources found = tbp_find_speedup_sources(seen);
    int length = 0;
    if (found.unchanged >= NOTABLE)
        length =
            snprintf(text, ADVICE_MAX, "%.8s of the cycles are in kernels that move by under 1%%. ",
                     format_percent(found.unchanged).text);
    if (found.saved >= NOTABLE)
        length +=
            snprintf(text + length, (size_t)(ADVICE_MAX - length),
                     "Faster kernels save %.8s, most of all %.36s. ",
                     format_percent(found.saved).text, kernel_text(seen, found.most_saving).text);
    if (found.lost >= NOTABLE)
        length +=
            snprintf(text + length, (size_t)(ADVICE_MAX - length),
                     "Slower kernels lose %.8s, most of all %.36s. ",
                     format_percent(found.lost).text, kernel_text(seen, found.most_losing).text);
    text[TBP_MAX(length - 1, 0)] = '\0';
}

void summarize_inspection(const tbp_inspection *seen, char lines[SUMMARY_LINES][ADVICE_MAX])
{
    for (int i = 0; i < SUMMARY_LINES; i++)
        *lines[i] = '\0';
    if (!seen->design_count) {
        describe_plan(seen->plans[0], lines[ON_CYCLES]);
        return;
    }

    describe_cycles(seen->design_count == TBP_DESIGNS ? "baseline: " : "", seen->projections,
                    lines[ON_CYCLES]);
    if (seen->design_count == TBP_DESIGNS)
        describe_speedup(seen, lines[ON_SPEEDUP]);
    if (seen->design_count == TBP_DESIGNS && !isnan(seen->kernels[*seen->ranking].cycles[0]))
        describe_sources(seen, lines[ON_ITS_SOURCES]);

    size_t doubted = tbp_most_doubted_kernel(seen);
    int length = 0;
    if (seen->projections->primed_slices)
        length = snprintf(lines[ON_DOUBT], ADVICE_MAX, "L2 was primed for %zu of %zu slices. ",
                          seen->projections->primed_slices, seen->projections->slice_count);
    if (doubted != TBP_NONE)
        snprintf(lines[ON_DOUBT] + length, (size_t)(ADVICE_MAX - length),
                 "%s of the doubt is in %s, from its %s.",
                 format_percent(tbp_error_share(&seen->kernels[doubted].doubt)).text,
                 kernel_text(seen, doubted).text, main_cause(&seen->kernels[doubted].doubt));
}
