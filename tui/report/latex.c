#include "tui/report/report.h"

#include "core/base/text.h"

#include <string.h>

/* As many as fit side by side, in a paper of two columns. */
enum { CONFIGS_IN_COLUMN = 2, CONFIGS_ON_PAGE = 6 };

/* Braces also keep a character from joining its neighbours, as in -- or \\[ or babel's "a. */
static void print_text(FILE *file, const char *text)
{
    static const char named[] = "\\^~<>|\"";
    static const char *const names[] = {"textbackslash",
                                        "textasciicircum",
                                        "textasciitilde",
                                        "textless",
                                        "textgreater",
                                        "textbar",
                                        "textquotesingle\\textquotesingle"};
    while (*text) {
        const char *start = text;
        int32_t character = tbp_next_character(&text);
        if (character == TBP_BAD_CHARACTER || tbp_is_control(character))
            fputc('?', file);
        else if (strchr(named, *start))
            fprintf(file, "\\%s{}", names[strchr(named, *start) - named]);
        else if (strchr("#$%&_{}", *start))
            fprintf(file, "\\%c", *start);
        else if (strchr("[]*`", *start) || (strchr("-',", *start) && *text == *start))
            fprintf(file, "{%c}{}", *start);
        else
            fwrite(start, 1, (size_t)(text - start), file);
    }
}

/* Gives whether it is marked. */
static bool print_finding(FILE *file, const tbp_finding *finding, size_t metric)
{
    tbp_bounded own = finding->own;
    bool is_marked = tbp_is_unsupported(finding);
    fprintf(file, " & %s &", isnan(own.value) ? "--" : format_metric(metric, own.value).text);
    if (!isnan(own.low))
        fprintf(file, " $^{+\\mathrm{%s}}_{-\\mathrm{%s}}$",
                format_metric(metric, own.high - own.value).text,
                format_metric(metric, own.value - own.low).text);
    fputs(is_marked ? "$\\dagger$" : "", file);
    return is_marked;
}

static void print_caption(FILE *file, const report *shown, bool has_marks)
{
    const tbp_grid *grid = shown->found->grid;
    fputs("  \\caption{Projected ", file);
    print_text(file, metric_title(shown->found, shown->metric));
    if (shown->metric == TBP_SPEEDUP_METRIC) {
        fputs(" over ", file);
        print_text(file, grid->experiment->configs.items[0].name);
    }

    fputs(", with 95\\% intervals.", file);
    if (has_marks)
        fputs(" $\\dagger$~The interval does not support a difference from the baseline.", file);
    if (tbp_grid_count(grid, TBP_RUN_DONE) < grid->count)
        fputs(" Not all runs have finished.", file);
    fputs("}\n", file);
}

/* For the configurations from `first` up to `end`. Gives whether any figure is marked. */
static bool print_tabular(FILE *file, const report *shown, size_t first, size_t end)
{
    const tbp_comparison *found = shown->found;
    const tbp_experiment *experiment = found->grid->experiment;
    fprintf(file, "  \\begin{tabular}{l*{%zu}{r@{\\,}l}}\n    \\toprule\n    Benchmark",
            end - first);
    for (size_t config = first; config < end; config++) {
        fputs(" & \\multicolumn{2}{c}{", file);
        print_text(file, experiment->configs.items[config].name);
        fputc('}', file);
    }
    fputs(" \\\\\n", file);

    bool has_marks = false;
    size_t count = experiment->benchmarks.count;
    for (size_t benchmark = 0; benchmark < shown_benchmarks(shown); benchmark++) {
        fputs(benchmark % count ? "    " : "    \\midrule\n    ", file);
        print_text(file, benchmark < count ? benchmark_name(found, benchmark) : "Geomean");
        for (size_t config = first; config < end; config++)
            has_marks |= print_finding(
                file, tbp_finding_at(found, benchmark, config, shown->metric), shown->metric);
        fputs(" \\\\\n", file);
    }
    fputs("    \\bottomrule\n  \\end{tabular}\n", file);
    return has_marks;
}

bool write_latex_table(FILE *file, const void *content, tbp_diag *diag)
{
    const report *shown = content;
    TBP_AUTOFREE char *method = describe_experiment(shown->found, diag);
    if (!method)
        return false;

    size_t first = first_shown_config(shown), end = shown->found->grid->experiment->configs.count;
    const char *kind = end - first > CONFIGS_IN_COLUMN ? "table*" : "table";
    fputs("% It needs \\usepackage{booktabs}. The method, for the text:\n% ", file);
    print_text(file, method);
    fprintf(file, "\n\\begin{%s}\n  \\centering\\renewcommand{\\arraystretch}{1.25}\n", kind);

    bool has_marks = false;
    for (size_t next = first; next < end; next += CONFIGS_ON_PAGE) {
        fputs(next > first ? "  \\par\\medskip\n" : "", file);
        has_marks |= print_tabular(file, shown, next, TBP_MIN(next + CONFIGS_ON_PAGE, end));
    }
    print_caption(file, shown, has_marks);
    fprintf(file, "\\end{%s}\n", kind);
    return true;
}
