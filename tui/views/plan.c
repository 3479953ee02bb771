#include "tui/browser/browser.h"

/* For a profile that has times but no instruction counts. */
static const double SIMULATOR_SLOWDOWN = 1e5;

static table table_of(workspace *work)
{
    return slices_table(work->state);
}

static size_t selected_row(const workspace *work)
{
    const tbp_cluster *cluster = current_cluster(work);
    const tbp_plan *plan = work->state->plan;
    for (size_t i = 0; cluster && plan && i < plan->slices.count; i++)
        if (plan->slices.items[i].launch == cluster->representative &&
            !plan->slices.items[i].warmup)
            return i;
    return TBP_NONE;
}

static void select_slice(workspace *work, size_t slice)
{
    work->launch = work->state->plan->slices.items[slice].launch;
}

/* NaN when the work is neither instructions nor time. */
static double seconds_for(const browser *app, double work)
{
    switch (app->work.state->study->work_unit) {
    case TBP_WORK_WARP_INSTS:
        return work / app->config.speed;
    case TBP_WORK_DURATION:
        return work * 1e-9 * SIMULATOR_SLOWDOWN * DEFAULT_SPEED / app->config.speed;
    default:
        return NAN;
    }
}

static void draw_stage(const browser *app, area line, const char *label, double work, double before)
{
    enum { LABEL_WIDTH = 15, SHARE_WIDTH = 7, TIME_WIDTH = 11, SAVING_WIDTH = 12 };
    double fraction = work / (double)app->work.state->sample->work;
    put_text(cut_left(&line, LABEL_WIDTH), 0, 0, ROLE_TEXT, label);
    put_right(cut_right(&line, SAVING_WIDTH), 0, ROLE_QUIET,
              before > 0 && work > 0
                  ? format_short("%sx less", format_ratio(before / work).text).text
                  : "");
    put_right(cut_right(&line, TIME_WIDTH), 0, ROLE_TEXT,
              format_seconds(seconds_for(app, work)).text);
    put_right(cut_right(&line, SHARE_WIDTH), 0, ROLE_TEXT, format_percent(100 * fraction).text);
    plot_bar(line, 0, ROLE_BAR, fraction);
}

static void draw_saving(const browser *app, area in)
{
    const tbp_sample *sample = app->work.state->sample;
    double all = (double)sample->work, chosen = (double)sample->representative_work;
    draw_stage(app, cut_top(&in, 1), "whole program", all, 0);
    draw_stage(app, cut_top(&in, 1), "inter-launch", chosen, all);
    draw_stage(app, cut_top(&in, 1), "intra-launch", sample->simulated_work, chosen);
    if (isnan(seconds_for(app, 1))) {
        put_text(in, 0, 0, ROLE_QUIET,
                 "Durations or instruction counts would give the simulation time.");
        return;
    }
    short_text speed =
        sample->study->work_unit == TBP_WORK_DURATION
            ? format_short("%s times the GPU's time", format_amount(seconds_for(app, 1e9)).text)
            : format_short("%s warp insts/s", format_amount(app->config.speed).text);
    put_format(in, 0, 0, ROLE_QUIET, "CPU time at %s (%s changes it); longest slice %s", speed.text,
               key_for(app, ACT_SPEED).text,
               format_seconds(seconds_for(app, sample->longest_slice_work)).text);
}

static int draw_texts(area in, int y, const tbp_pool *texts)
{
    for (size_t i = 0; i < texts->strings.count; i++)
        y = put_wrapped(in, y, ROLE_WARNING, texts->strings.items[i]);
    return y;
}

/* Returns the rows that they take. */
static int draw_warnings(const workspace *work, area in)
{
    const analysis *state = work->state;
    int y = state->plan ? draw_texts(in, 0, &state->plan->warnings)
                        : put_wrapped(in, 0, ROLE_WARNING, state->obstacle);
    if (*state->unjudged_because)
        y = put_wrapped(in, y, ROLE_WARNING, state->unjudged_because);
    return draw_texts(in, y, &work->notes);
}

static void draw(browser *app, list *rows, area in)
{
    enum { SAVING_HEIGHT = 6, FRAME = 2 };
    const workspace *work = &app->work;
    draw_saving(app, put_box(cut_top(&in, SAVING_HEIGHT), "Saving"));
    int warning_rows = draw_warnings(work, part_of(in, 0, 0, in.width - 2 * FRAME, 0));
    if (warning_rows)
        draw_warnings(work, put_box(cut_bottom(&in, TBP_MIN(warning_rows + FRAME, in.height / 2)),
                                    "Warnings"));
    list_draw(rows, put_view_box(work, in));
}

static bool on_event(browser *app, const event *what)
{
    const tbp_cluster *cluster = current_cluster(&app->work);
    if (what->action != ACT_OPEN || !cluster)
        return false;
    app->work.launch = cluster->representative;
    go_to(&app->work, (place){VIEW_BLOCKS, TBP_NONE, TBP_NONE});
    return true;
}

static const key_hint hints[] = {
    {ACT_OPEN, "blocks"},     {ACT_SAVE, "save"}, {ACT_MARK, "baseline"},
    {ACT_COMPARE, "compare"}, {ACT_GPU, "GPU"},   {ACT_SPEED, "speed"},
    {ACT_WRITE_TABLE, "CSV"}, {ACT_SORT, "sort"}, {0}};

const view plan_view = {
    .name = "Plan",
    .contents = "slices",
    .hints = hints,
    .table = table_of,
    .selected_row = selected_row,
    .select = select_slice,
    .draw = draw,
    .event = on_event,
};
