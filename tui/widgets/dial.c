#include "tui/widgets/dial.h"

#include "tui/base/format.h"
#include "tui/widgets/actions.h"
#include "tui/widgets/plot.h"

static const tbp_prospect *first_of(const tbp_error_curve *curve)
{
    return &curve->stops[0].own;
}

static const tbp_prospect *last_of(const tbp_error_curve *curve)
{
    return &curve->stops[curve->count - 1].own;
}

static int column_of(const tbp_error_curve *curve, const tbp_prospect *point, int width)
{
    double least = fmax(first_of(curve)->simulated_work, 1);
    double fraction =
        log(point->simulated_work / least) / log(last_of(curve)->simulated_work / least);
    return (int)lround(fmin(fmax(fraction, 0), 1) * (width - 1));
}

size_t dial_stop_at(const tbp_error_curve *curve, int x, int width)
{
    size_t stop = 0;
    while (stop + 1 < curve->count && column_of(curve, &curve->stops[stop + 1].own, width) <= x)
        stop++;
    return stop;
}

static void draw_figure(area line, role look, const char *label, short_text value)
{
    fill(line, look, L' ');
    put_text(line, 0, 0, look, label);
    put_right(line, 0, look, value.text);
}

static void draw_figures(const dial *shown, area in)
{
    draw_figure(cut_top(&in, 1), shown->focused ? ROLE_SELECTED : ROLE_TEXT,
                shown->focused ? "▸error" : " error",
                format_percent(tbp_prospect_error(&shown->now)));
    draw_figure(cut_top(&in, 1), ROLE_TEXT, " sample",
                format_percent(tbp_prospect_sample(&shown->now)));
    draw_figure(cut_top(&in, 1), ROLE_TEXT, " slices", format_count(shown->now.slices));
}

static short_text end_text(const tbp_prospect *point)
{
    return format_short("%s at %s", format_percent(tbp_prospect_error(point)).text,
                        format_percent(tbp_prospect_sample(point)).text);
}

/* Errors rise from 0, so that the part which no sample removes shows. */
static void draw_curve(const dial *shown, area in)
{
    const tbp_error_curve *curve = shown->curve;
    add_hotspot(in, ACT_CLICK_DIAL, 0);
    area legend = cut_bottom(&in, 1), track = cut_bottom(&in, 1);
    int knob = column_of(curve, &shown->now, in.width);
    for (int x = 0; x < in.width; x++)
        plot_column(in, x, x == knob ? ROLE_ACCENT : ROLE_BAR,
                    tbp_prospect_error(&curve->stops[dial_stop_at(curve, x, in.width)].own) /
                        tbp_prospect_error(first_of(curve)));

    fill(track, ROLE_BORDER, L'─');
    put_glyph(track, knob, 0, ROLE_ACCENT, L'●');

    short_text left = end_text(first_of(curve)), right = end_text(last_of(curve));
    bool fit_both = width_on(in, left.text) + width_on(in, right.text) < legend.width;
    put_text(legend, 0, 0, ROLE_QUIET, fit_both ? left.text : "ends at");
    put_right(legend, 0, ROLE_QUIET, right.text);
}

void dial_draw(const dial *shown, area in)
{
    enum { FIGURES_HEIGHT = 3, FIGURES_WIDTH = 16, GAP = 2 };
    if (in.height >= DIAL_HEIGHT) {
        draw_figures(shown, cut_top(&in, FIGURES_HEIGHT));
    } else {
        draw_figures(shown, cut_left(&in, FIGURES_WIDTH));
        cut_left(&in, GAP);
    }

    if (shown->curve && shown->curve->count > 1)
        draw_curve(shown, in);
    else if (shown->curve)
        put_wrapped(in, 1, ROLE_QUIET, "More samples would not narrow it.");
}
