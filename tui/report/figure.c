/* A grouped bar chart with error bars, as a gnuplot script that the user can change and run again.
 */
#include "tui/report/report.h"

#include "core/base/text.h"
#include "core/io/path.h"
#include "core/io/process.h"
#include "tui/base/text_width.h"

#include <errno.h>
#include <string.h>

/* Okabe and Ito's colours, which stay apart for the colour-blind. */
static const char *const colours[] = {"#0072B2", "#E69F00", "#009E73", "#CC79A7",
                                      "#56B4E9", "#D55E00", "#F0E442", "#999999"};

/* In inches. The widths are those of a paper of two columns. */
static const double COLUMN = 3.3, PAGE = 7, PLOT_HEIGHT = 2.2, LEAST_BAR = 0.14, LETTER = 0.085,
                    KEY_LINE = 0.2, KEY_SAMPLE = 0.7;
static const double GROUP_WIDTH = 0.8, SVG_DOTS = 96, HEADROOM = 1.12;

/* A longer label would slant out of the figure. */
enum { SLANTED_LETTERS_MAX = 14, SLANT = 35, UPRIGHT = 90 };

typedef struct {
    const report *shown;
    const char *format, *name;
    size_t groups, bars; /* bars in a group */
    double width, height, top;
    int label_angle;
} figure;

/* Nothing is expanded in single quotes. A tick's label is a format too. */
static void print_text(FILE *file, const char *text, bool is_format)
{
    fputc('\'', file);
    while (*text) {
        const char *start = text;
        int32_t character = tbp_next_character(&text);
        if (character == TBP_BAD_CHARACTER || tbp_is_control(character))
            fputc('?', file);
        else
            fwrite(start, 1, (size_t)(text - start), file);
        if (character == '\'' || (character == '%' && is_format))
            fputc(character, file);
    }
    fputc('\'', file);
}

static void write_page(FILE *file, const figure *drawn)
{
    fputs("# To draw it again, run gnuplot on this file in its folder.\nset encoding utf8\n", file);
    if (strcmp(drawn->format, "pdf") == 0)
        fprintf(file, "set terminal pdfcairo noenhanced size %.1fin,%.1fin font 'sans,11'\n",
                drawn->width, drawn->height);
    else
        fprintf(
            file,
            "set terminal svg noenhanced size %.0f,%.0f font 'sans-serif,11' background 'white'\n",
            SVG_DOTS * drawn->width, SVG_DOTS * drawn->height);

    /* A name that starts with | would be a command. */
    fputs("set output './' . ", file);
    print_text(file, drawn->name, false);
    fputs("\nset border 3\nset tics nomirror out\nset grid ytics linetype 1 linecolor '#E0E0E0'\n"
          "set key above left Left reverse samplen 1.5\n",
          file);
}

static void write_axes(FILE *file, const figure *drawn)
{
    const report *shown = drawn->shown;
    const tbp_comparison *found = shown->found;
    fputs("set ylabel ", file);
    print_text(file, metric_title(found, shown->metric), false);
    if (shown->metric == TBP_SPEEDUP_METRIC) {
        fputs(" . ' over ' . ", file);
        print_text(file, found->grid->experiment->configs.items[0].name, false);
        fputs("\nset arrow from graph 0, first 1 to graph 1, first 1 nohead dashtype 2 front",
              file);
    } else if (shown->metric >= TBP_FIRST_PROJECTED + TBP_FIRST_COUNT ||
               shown->metric == TBP_FIRST_PROJECTED + TBP_CYCLES) {
        fputs("\nset format y '%.1s%c'", file);
    }

    fprintf(file, "\nset yrange [0:%.3g]\nset xrange [-0.6:%zu - 0.4]\nset xtics scale 0 (",
            HEADROOM * drawn->top, drawn->groups);
    for (size_t i = 0; i < drawn->groups; i++) {
        print_text(file, benchmark_name(found, i), true);
        fprintf(file, " %zu%s", i, i + 1 < drawn->groups ? ", " : ")\n");
    }
    if (drawn->label_angle)
        fprintf(file, "set xtics rotate by %d right\n", drawn->label_angle);
    if (drawn->groups > 1)
        fprintf(
            file,
            "set arrow from %zu - 1.5, graph 0 to %zu - 1.5, graph 1 nohead linecolor '#999999'\n",
            drawn->groups, drawn->groups);
}

/* Gives whether any bar is marked. */
static bool write_data(FILE *file, const figure *drawn, size_t bar)
{
    const report *shown = drawn->shown;
    double scale = metric_scale(shown->metric),
           offset = GROUP_WIDTH * (((double)bar + 0.5) / (double)drawn->bars - 0.5);
    bool has_marks = false;
    fprintf(file, "$bars%zu << END\n", bar);
    for (size_t i = 0; i < drawn->groups; i++) {
        const tbp_finding *finding =
            tbp_finding_at(shown->found, i, first_shown_config(shown) + bar, shown->metric);
        const double values[] = {finding->own.value, finding->own.low, finding->own.high};
        fprintf(file, "%.4f", (double)i + offset);
        for (size_t k = 0; k < TBP_COUNT_OF(values); k++)
            fprintf(file, " %.6g", isfinite(values[k]) ? scale * values[k] : NAN);
        fprintf(file, " %d\n", tbp_is_unsupported(finding));
        has_marks |= tbp_is_unsupported(finding);
    }
    fputs("END\n", file);
    return has_marks;
}

static void write_bars(FILE *file, const figure *drawn, size_t bar)
{
    const report *shown = drawn->shown;
    fprintf(file, "  $bars%zu using 1:2 with boxes linecolor ", bar);
    if (drawn->bars <= TBP_COUNT_OF(colours))
        fprintf(file, "'%s' title ", colours[bar]);
    else
        fprintf(file, "rgb hsv2rgb(%.3f, 0.6, 0.9) title ",
                0.85 * (double)bar / (double)drawn->bars);
    print_text(file,
               shown->found->grid->experiment->configs.items[first_shown_config(shown) + bar].name,
               false);

    /* Not yerrorbars, which gnuplot 5.4 breaks with a white disc. */
    fprintf(file, ", \\\n  $bars%zu using 1:3:(0):($4 - $3) with vectors arrowstyle 1 notitle",
            bar);
    fprintf(file, ", \\\n  $bars%zu using 1:($5 > 0 ? ($4 == $4 ? $4 : $2) : NaN):('†')", bar);
    fputs(" with labels offset 0, 0.6 notitle", file);
}

static bool write_script(FILE *file, const void *content, tbp_diag *diag)
{
    const figure *drawn = content;
    (void)diag;
    write_page(file, drawn);
    write_axes(file, drawn);

    bool has_marks = false;
    fputs("\n# place, value, 95% low, 95% high, and 1 if it may not differ from the baseline\n",
          file);
    for (size_t bar = 0; bar < drawn->bars; bar++)
        has_marks |= write_data(file, drawn, bar);

    if (has_marks)
        fputs("set xlabel '† The 95% interval does not support a difference.' font ',9'\n", file);
    double bar_width = GROUP_WIDTH / (double)drawn->bars;
    fprintf(file, "set style arrow 1 heads size first %.4f, 90 fixed linecolor 'black'\n",
            bar_width / 5);
    fprintf(file, "set boxwidth %.4f\nset style fill solid noborder\nplot \\\n", bar_width);
    for (size_t bar = 0; bar < drawn->bars; bar++) {
        write_bars(file, drawn, bar);
        fputs(bar + 1 < drawn->bars ? ", \\\n" : "\n", file);
    }
    return true;
}

/* Its warnings are of series without points, which a report of running jobs has. */
static bool run_gnuplot(const char *script, tbp_diag *diag)
{
    TBP_AUTOFREE char *folder = tbp_path_folder(script, diag),
                      *name = tbp_format(diag, "./%s", tbp_path_name(script));
    FILE *said = folder && name ? tmpfile() : NULL;
    if (!said)
        return tbp_fail(diag, "cannot make a temporary file: %s", strerror(errno));

    int status = 0;
    char *const words[] = {"gnuplot", "--default-settings", name, NULL};
    pid_t process =
        tbp_process_start(&(tbp_process_order){words, folder, fileno(said), .inherited = -1}, diag);
    if (process > 0)
        tbp_process_reap(process, true, &status);
    fclose(said);

    if (process < 0)
        return tbp_fail(diag,
                        "%s is written, but gnuplot is not there to draw it; install that (Debian: "
                        "gnuplot-nox), or run it elsewhere",
                        script);
    return !status || tbp_fail(diag, "gnuplot failed on %s; run it there to see why", script);
}

/* gnuplot shrinks the plot to make room for long names, so the figure grows instead. */
static void lay_out(figure *drawn)
{
    const report *shown = drawn->shown;
    int label = 0, title = 0;
    for (size_t i = 0; i < drawn->groups * drawn->bars; i++) {
        size_t group = i / drawn->bars, config = first_shown_config(shown) + i % drawn->bars;
        tbp_bounded own = tbp_finding_at(shown->found, group, config, shown->metric)->own;
        drawn->top = fmax(drawn->top, metric_scale(shown->metric) *
                                          (isfinite(own.high) ? own.high : own.value));
        label = TBP_MAX(label, text_width(benchmark_name(shown->found, group)));
        title =
            TBP_MAX(title, text_width(shown->found->grid->experiment->configs.items[config].name));
    }
    if (drawn->top == 0 || shown->metric == TBP_SPEEDUP_METRIC)
        drawn->top = fmax(drawn->top, 1);

    double key = LETTER * title + KEY_SAMPLE,
           bars = LEAST_BAR * (double)(drawn->groups * (drawn->bars + 1));
    drawn->width = fmax(bars, key) < GROUP_WIDTH * COLUMN ? COLUMN : fmax(PAGE, bars / 2);
    if (LETTER * label > GROUP_WIDTH * drawn->width / (double)drawn->groups)
        drawn->label_angle = label <= SLANTED_LETTERS_MAX ? SLANT : UPRIGHT;

    double key_lines = ceil((double)drawn->bars / fmax(floor(GROUP_WIDTH * drawn->width / key), 1));
    drawn->height =
        PLOT_HEIGHT + KEY_LINE * key_lines + LETTER * label * sin(drawn->label_angle * M_PI / 180);
}

bool draw_figure(const report *shown, const char *format, const char *path, tbp_diag *diag)
{
    figure drawn = {shown, format, tbp_path_name(path), shown_benchmarks(shown),
                    .bars =
                        shown->found->grid->experiment->configs.count - first_shown_config(shown)};
    lay_out(&drawn);
    TBP_AUTOFREE char *script = tbp_format(diag, "%s.gp", path);
    return script && tbp_write_file(script, write_script, &drawn, diag) &&
           run_gnuplot(script, diag);
}
