/* The roofline, and time against resident warps. */
#include "tui/views/explain.h"

enum { LABEL_WIDTH = 5 };

typedef struct {
    short_text left, right, bottom, top;
} axis_labels;

static area draw_axes(area in, const char *title, const char *note, axis_labels labels)
{
    area plot = put_box(in, title);
    put_box_note(plot, false, note);
    area below = cut_bottom(&plot, 1), beside = cut_left(&plot, LABEL_WIDTH);
    cut_left(&below, LABEL_WIDTH + 1);
    fill(cut_left(&plot, 1), ROLE_BORDER, L'│');
    put_right(beside, beside.height - 1, ROLE_QUIET, labels.bottom.text);
    put_right(beside, 0, ROLE_QUIET, labels.top.text);
    put_text(below, 0, 0, ROLE_QUIET, labels.left.text);
    put_right(below, 0, ROLE_QUIET, labels.right.text);
    return plot;
}

static double log_position(double value, double least, double most)
{
    return fmin(fmax(log(value / least) / log(most / least), 0), 1);
}

static short_text format_size(double value)
{
    return value >= 1000 ? format_amount(value) : format_short("%.*g", value < 1 ? 1 : 3, value);
}

void draw_roofline(const tbp_explanation *about, area in)
{
    const tbp_parameters *parameters = &about->parameters;
    const tbp_prediction *model = &about->modelled.model;
    double peak = tbp_roof(parameters, INFINITY), ridge = 1e-9 * peak / tbp_roof(parameters, 1e-9);
    double measured = about->outlook.cases[TBP_LIKELY].warp_insts / about->modelled.measured;
    double at = fmax(fmin(model->intensity, 1000 * ridge), ridge / 1e4);
    double left = fmin(at / 2, ridge / 10), right = fmax(2 * at, 10 * ridge);
    double bottom = fmin(tbp_roof(parameters, left), fmax(fmin(model->ipc, measured), 1e-6) / 2);
    area plot = draw_axes(in, "warp IPC by insts per DRAM byte", "◆ model  ○ measured",
                          (axis_labels){format_size(left), format_size(right), format_size(bottom),
                                        format_size(peak)});

    for (int dot = 0, dots = 2 * plot.width; dot < dots; dot++) {
        double x = (double)dot / (dots - 1),
               roof = tbp_roof(parameters, left * pow(right / left, x));
        plot_dot(plot, ROLE_BAR, x, log_position(roof, bottom, peak), false);
    }

    double x = log_position(at, left, right);
    if (!isnan(measured))
        plot_mark(plot, ROLE_MEASURED, x, log_position(measured, bottom, peak), L'○');
    plot_mark(plot, ROLE_ACCENT, x, log_position(model->ipc, bottom, peak), L'◆');
}

/* A lone warp can be fifty times slower, which would flatten all that matters. */
void draw_warp_curve(const tbp_explanation *about, area in)
{
    const tbp_thread_advice *advice = &about->threads;
    const tbp_prediction *model = &about->modelled.model;
    double most = advice->curve[advice->point_count - 1].warps;
    double top = fmax(fmin(fmax(advice->curve[0].cycles, model->cycles), 4 * model->cycles), 1);
    area plot = draw_axes(in, "cycles by resident warps", "◆ now  ○ advised",
                          (axis_labels){{"0"}, format_amount(most), {"0"}, format_amount(top)});
    for (size_t i = 0; i < advice->point_count; i++)
        if (advice->curve[i].cycles <= top)
            plot_dot(plot, ROLE_BAR, advice->curve[i].warps / most, advice->curve[i].cycles / top,
                     false);

    if (advice->advised_warps <= most) {
        double cycles =
            tbp_foresee(&about->outlook, &about->parameters, about->mode, advice->advised_warps)
                .cycles;
        plot_mark(plot, ROLE_MEASURED, advice->advised_warps / most, fmin(cycles / top, 1), L'○');
    }
    plot_mark(plot, ROLE_ACCENT, fmin(model->warps_per_sm / most, 1), model->cycles / top, L'◆');
}
