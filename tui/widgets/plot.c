#include "tui/widgets/plot.h"

enum { EIGHTHS = 8, BRAILLE = 0x2800, DOT_COLUMNS = 2, DOT_ROWS = 4, NARROWEST_WINDOW = 8 };

static int steps_of(double fraction, int steps)
{
    return (int)lround(fmin(fmax(fraction, 0), 1) * steps);
}

void plot_bar(area in, int y, role look, double fraction)
{
    static const wchar_t ends[] = L" ▏▎▍▌▋▊▉█";
    int left = steps_of(fraction, in.width * EIGHTHS);
    if (!left && fraction > 0)
        left = 1;
    for (int x = 0; left > 0; x++, left -= EIGHTHS)
        put_glyph(in, x, y, look, ends[TBP_MIN(left, EIGHTHS)]);
}

void plot_column(area in, int x, role look, double fraction)
{
    static const wchar_t tops[] = L" ▁▂▃▄▅▆▇█";
    if (isnan(fraction))
        return;
    int left = 1 + steps_of(fraction, in.height * EIGHTHS - 1);
    for (int y = in.height - 1; left > 0; y--, left -= EIGHTHS)
        put_glyph(in, x, y, look, tops[TBP_MIN(left, EIGHTHS)]);
}

void plot_trend(area in, role look, const double *values, size_t count)
{
    double largest = 0;
    for (size_t i = 0; i < count; i++)
        largest = fmax(largest, values[i]);
    /* Short of full height, so that the trends of neighbouring rows do not touch. */
    for (size_t i = 0; i < count; i++)
        plot_column(in, (int)i, look, largest > 0 ? 0.85 * values[i] / largest : values[i]);
}

static wchar_t glyph_at(area in, int x, int y)
{
    if (x < 0 || y < 0 || x >= in.width || y >= in.height)
        return L' ';
    return in.on->cells[(in.y + y) * in.on->width + in.x + x].glyph;
}

void plot_dot(area in, role look, double x, double y, bool large)
{
    static const wchar_t bits[DOT_ROWS][DOT_COLUMNS] = {{1, 8}, {2, 16}, {4, 32}, {64, 128}};
    if (!in.width || !in.height)
        return;
    int across = steps_of(x, in.width * DOT_COLUMNS - 1),
        down = steps_of(1 - y, in.height * DOT_ROWS - 1);
    wchar_t there = glyph_at(in, across / DOT_COLUMNS, down / DOT_ROWS);
    wchar_t dots = (there & ~0xff) == BRAILLE ? there : BRAILLE;
    int row = down % DOT_ROWS;
    dots |= large ? bits[row][0] | bits[row][1] | bits[row ^ 1][0] | bits[row ^ 1][1]
                  : bits[row][across % DOT_COLUMNS];
    put_glyph(in, across / DOT_COLUMNS, down / DOT_ROWS, look, dots);
}

void plot_mark(area in, role look, double x, double y, wchar_t glyph)
{
    put_glyph(in, steps_of(x, in.width * DOT_COLUMNS - 1) / DOT_COLUMNS,
              steps_of(1 - y, in.height * DOT_ROWS - 1) / DOT_ROWS, look, glyph);
}

enum { LEFT = 1, RIGHT = 2, UP = 4, DOWN = 8 };

static void add_arms(area in, role look, int x, int y, int arms)
{
    static const wchar_t joints[] = L" ╴╶─╵┘└┴╷┐┌┬│┤├┼";
    wchar_t there = glyph_at(in, x, y);
    const wchar_t *joint = there ? wcschr(joints, there) : NULL;
    if (joint)
        arms |= (int)(joint - joints);
    else if (there == L'+' || there == L'|' || there == L'-') /* what ASCII made of a joint */
        arms |= (there != L'|' ? LEFT | RIGHT : 0) | (there != L'-' ? UP | DOWN : 0);
    put_glyph(in, x, y, look, joints[arms]);
}

void plot_line(area in, role look, int x0, int y0, int x1, int y1)
{
    int left = TBP_MIN(x0, x1), right = TBP_MAX(x0, x1);
    int top = TBP_MIN(y0, y1), bottom = TBP_MAX(y0, y1);
    for (int y = top; y <= bottom; y++)
        for (int x = left; x <= right; x++)
            add_arms(in, look, x, y,
                     (x > left) * LEFT | (x < right) * RIGHT | (y > top) * UP |
                         (y < bottom) * DOWN);
}

void window_zoom(window *view, int direction, uint64_t centre, uint64_t total)
{
    uint64_t count = view->count ? view->count : total;
    count = direction > 0 ? TBP_MAX(tbp_divide_up(count, 2), TBP_MIN(count, NARROWEST_WINDOW))
                          : 2 * count;
    view->count = direction < 0 && count >= total ? 0 : count;
    view->first = centre - TBP_MIN(centre, count / 2);
}

tbp_range window_follow(window *view, uint64_t item, uint64_t total)
{
    uint64_t count = view->count && view->count < total ? view->count : total;
    if (item >= view->first + count)
        view->first = item + 1 - count;
    view->first = TBP_MIN(TBP_MIN(view->first, item), total - count);
    return (tbp_range){view->first, view->first + count - 1};
}

tbp_range items_of_column(tbp_range shown, int x, int width)
{
    uint64_t count = tbp_range_size(shown);
    uint64_t first = (uint64_t)x * count / (uint64_t)width;
    uint64_t end = (uint64_t)(x + 1) * count / (uint64_t)width;
    return (tbp_range){shown.first + first, shown.first + TBP_MAX(end, first + 1) - 1};
}
