#include "tui/report/report.h"

#include "core/base/text.h"
#include "tui/base/text_width.h"

#include <string.h>

enum { LINE_WIDTH = 79, BAR_WIDTH = 24, EIGHTHS = 8 };

typedef struct {
    const report *shown;
    size_t configs; /* that are shown */
    double full;    /* the value of a whole bar */
    bool has_blocks;
    char *bar; /* of the row that was last asked for */
} chart;

/* The baseline's place stands out of every bar. */
static const char *draw_bar(const chart *drawn, double value, double baseline)
{
    static const char *const eighths[EIGHTHS + 1] = {" ", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"};
    double length = value / drawn->full * BAR_WIDTH,
           mark = floor(baseline / drawn->full * BAR_WIDTH);
    char *end = drawn->bar;
    *end = '\0';
    for (int at = 0; !isnan(value) && at <= BAR_WIDTH && (at < length || at <= mark); at++) {
        double part = fmin(fmax(length - at, 0), 1);
        if (at == mark)
            end = stpcpy(end, "|");
        if (at < length || at < mark)
            end = stpcpy(end, drawn->has_blocks ? eighths[lround(EIGHTHS * part)]
                                                : (part >= 0.5 ? "#" : " "));
    }
    while (end > drawn->bar && end[-1] == ' ')
        *--end = '\0';
    return drawn->bar;
}

static cell get_bar(const void *data, size_t row, int index)
{
    const chart *drawn = data;
    const report *shown = drawn->shown;
    size_t benchmark = row / drawn->configs,
           config = first_shown_config(shown) + row % drawn->configs;
    const tbp_finding *finding = tbp_finding_at(shown->found, benchmark, config, shown->metric);
    tbp_bounded own = finding->own;
    const cell cells[] = {
        text_cell(row % drawn->configs ? NULL : benchmark_name(shown->found, benchmark)),
        text_cell(shown->found->grid->experiment->configs.items[config].name),
        {.own = format_short("%s%s", format_metric(shown->metric, own.value).text,
                             tbp_is_unsupported(finding) ? UNSUPPORTED_MARK : "")},
        {.own = isnan(own.low)
                    ? (short_text){""}
                    : format_short("%s to %s", format_metric(shown->metric, own.low).text,
                                   format_metric(shown->metric, own.high).text)},
        text_cell(draw_bar(drawn, own.value, shown->metric == TBP_SPEEDUP_METRIC ? 1 : NAN)),
    };
    return cells[index];
}

static void print_chart(FILE *file, const report *shown)
{
    const tbp_comparison *found = shown->found;
    size_t configs = found->grid->experiment->configs.count;
    char bar[(BAR_WIDTH + 2) * sizeof "█"];
    chart drawn = {shown, configs - first_shown_config(shown),
                   shown->metric == TBP_SPEEDUP_METRIC ? 1 : 1e-300, locale_is_utf8(), bar};
    for (size_t run = 0; run < found->grid->count; run++)
        drawn.full =
            fmax(drawn.full,
                 tbp_finding_at(found, run / configs, run % configs, shown->metric)->own.value);

    const column columns[] = {{NULL, "benchmark", AS_TEXT, 0},
                              {NULL, "config", AS_TEXT, 0},
                              {NULL, metric_title(found, shown->metric), AS_TEXT, 0},
                              {NULL, "95% interval", AS_TEXT, 0},
                              {NULL, "", AS_TEXT, 0}};
    table_kind kind = {"chart", columns, TBP_COUNT_OF(columns), get_bar};
    print_table_text(file, &(table){&kind, &drawn, shown_benchmarks(shown) * drawn.configs, NULL});
}

static void print_overview(FILE *file, const tbp_comparison *found, const size_t *metrics,
                           size_t count)
{
    overview_layout layout;
    table rows = overview_table(found, metrics, count, &layout);
    for (int i = 2; i < rows.kind->column_count; i++)
        if (column_has_values(&rows, i)) {
            fputc('\n', file);
            print_table_text(file, &rows);
            return;
        }
}

static void print_paragraph(FILE *file, char *text)
{
    int used = 0;
    for (const char *word; (word = strsep(&text, " "));) {
        if (used && used + 1 + text_width(word) > LINE_WIDTH)
            used = 0;
        fputc(used ? ' ' : '\n', file);
        tbp_print_safely(file, word);
        used += (used > 0) + text_width(word);
    }
    fputc('\n', file);
}

static bool has_marks(const tbp_comparison *found)
{
    for (size_t i = 0; i < found->grid->count * found->metric_count; i++)
        if (tbp_is_unsupported(&found->findings[i]))
            return true;
    return false;
}

bool write_text_report(FILE *file, const void *content, tbp_diag *diag)
{
    static const size_t time[] = {TBP_FIRST_PROJECTED + TBP_CYCLES,
                                  TBP_FIRST_PROJECTED + TBP_THREAD_IPC, TBP_SAMPLE_METRIC};
    static const size_t memory[] = {TBP_FIRST_PROJECTED + TBP_L1_MISS_RATE,
                                    TBP_FIRST_PROJECTED + TBP_L2_MISS_RATE,
                                    TBP_FIRST_PROJECTED + TBP_DRAM_BYTES_METRIC};
    const report *shown = content;
    const tbp_comparison *found = shown->found;
    print_chart(file, shown);
    print_overview(file, found, time, TBP_COUNT_OF(time));
    print_overview(file, found, memory, TBP_COUNT_OF(memory));

    for (size_t next = TBP_FIRST_PROJECTED + TBP_BUILT_IN_METRICS; next < found->metric_count;) {
        size_t own[OVERVIEW_METRICS], count = 0;
        while (count < OVERVIEW_METRICS && next < found->metric_count)
            own[count++] = next++;
        print_overview(file, found, own, count);
    }

    if (has_marks(found))
        fputs("\n" UNSUPPORTED_MARK
              " The interval does not support a difference from the baseline.\n",
              file);
    TBP_AUTOFREE char *method = describe_experiment(found, diag);
    if (method)
        print_paragraph(file, method);
    return method != NULL;
}
