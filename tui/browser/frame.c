/* What surrounds every view: tabs, the headline figures, the status line and the key bar. */
#include "tui/browser/browser.h"

#include "core/sampling/method.h"
#include "tui/browser/glimpse.h"
#include "tui/browser/planning.h"
#include "tui/browser/tuning.h"
#include "tui/views/listing.h"
#include "tui/workspace/dialog.h"
#include "tui/workspace/status.h"
#include "tui/workspace/tasks.h"

enum { GAP = 3 };

/* How the tabs shrink. The current view always keeps its whole name. */
typedef struct {
    int letters, room_for_title;
    const char *after;
} tab_style;

static short_text tab_text(const workspace *work, view_id id, const tab_style *form)
{
    int digit = ((int)id + 1) % 10;
    if (!has_tab(work, id))
        return (short_text){""};
    if (id == current_place(work)->view)
        return format_short("[%d %s]", digit, views[id]->name);
    return format_short(" %d%s%.*s%s", digit, form->letters ? " " : "", form->letters,
                        views[id]->name, form->after);
}

static bool tabs_fit(const workspace *work, area line, const tab_style *form)
{
    int width = form->room_for_title;
    for (view_id id = 0; id < TAB_COUNT; id++)
        width += width_on(line, tab_text(work, id, form).text);
    return width <= line.width;
}

static void draw_tabs(const workspace *work, area *line)
{
    static const tab_style forms[] = {
        {16, 23, " "}, {4, 24, " "}, {4, 23, ""}, {3, 14, ""}, {0, 0, " "}};
    const tab_style *form = forms;
    while (form->letters && !tabs_fit(work, *line, form))
        form++;
    for (view_id id = TAB_COUNT; id--;) {
        short_text tab = tab_text(work, id, form);
        area spot = cut_right(line, width_on(*line, tab.text));
        put_text(spot, 0, 0, id == current_place(work)->view ? ROLE_SELECTED : ROLE_TEXT, tab.text);
        add_hotspot(spot, ACT_KERNELS + (int)id, 0);
    }
}

static void draw_title(const workspace *work, area line)
{
    enum { ROOM_FOR_NAME = 40 };
    if (work->state)
        draw_tabs(work, &line);
    cut_left(&line, 1);
    if (!work->state || line.width >= ROOM_FOR_NAME)
        cut_left(&line, put_text(line, 0, 0, ROLE_ACCENT, "tbpoint") + 2);
    if (!work->state)
        return;

    short_text gpu = format_short(" on %.16s", work->state->settings.gpu.name);
    area name = part_of(line, 0, 0, line.width - width_on(line, gpu.text), 1);
    put_text(line, put_text(name, 0, 0, ROLE_TITLE, work->doc->title), 0, ROLE_TEXT, gpu.text);
}

static void draw_headline(const workspace *work, area line)
{
    const tbp_sample *sample = work->state->sample;
    tbp_prospect all = {.launches = sample->launch_count, .slices = sample->clusters.count};
    char saving[SENTENCE_MAX], error[SENTENCE_MAX];
    if (is_previewing(work)) {
        all = tbp_prospect_total(shown_prospects(work), work->doc->profile->kernels.strings.count);
        describe_prospect(&all, saving, error);
    } else {
        describe_saving(work->state, saving);
        describe_error(work->state, error);
    }

    short_text launches = format_short("%s of %s launches", format_count(all.slices).text,
                                       format_count(all.launches).text);
    int x = put_text(line, 1, 0, ROLE_ACCENT, saving) + 2;
    if (sample->left_out_work)
        x = put_format(line, x, 0, ROLE_WARNING, "%s left out",
                       format_percent(tbp_left_out_percent(sample)).text) +
            2;

    if (x + width_on(line, launches.text) + 2 + width_on(line, error) <= line.width)
        x = put_text(line, x, 0, ROLE_TEXT, launches.text) + 2;
    put_text(line, x, 0, ROLE_TEXT, error);
}

static void draw_progress(workspace *work, area line)
{
    enum { BAR_WIDTH = 20 };
    work_progress progress = worker_progress(&work->tasks->worker);
    cut_left(&line, put_text(line, 1, 0, ROLE_ACCENT, work->tasks->kind->title) + 1);
    if (!isnan(progress.fraction)) {
        area bar = cut_left(&line, BAR_WIDTH);
        fill(bar, ROLE_BORDER, L'·');
        plot_bar(bar, 0, ROLE_BAR, progress.fraction);
        cut_left(&line, put_format(line, 1, 0, ROLE_TEXT, "%3.0f%%", 100 * progress.fraction) + 1);
    }

    short_text speed = pace_text(&progress.pace);
    if (*speed.text)
        cut_left(&line, put_text(line, 0, 0, ROLE_TEXT, speed.text) + GAP);
    put_text(line, 0, 0, ROLE_QUIET, progress.stage.text);
}

static void draw_standing(const workspace *work, area line)
{
    const tbp_settings *settings = &work->history.draft;
    int x = 1;
    if (browser_of(work)->baseline.set)
        x = put_format(line, x, 0, ROLE_TEXT, "baseline: %s, %s",
                       format_percent(browser_of(work)->baseline.sample_percent).text,
                       browser_of(work)->baseline.error) +
            GAP;
    else if (!browser_of(work)->tuner.active)
        x = put_text(line, x, 0, ROLE_QUIET, describe_method(settings).text) + 2;

    if (work->state->sample->misses_error && !browser_of(work)->tuner.active)
        x = put_text(line, x, 0, ROLE_WARNING, "that is out of reach") + 2;
    if (settings->overrides.count)
        x = put_format(line, x, 0, ROLE_TEXT, "%zu %s", settings->overrides.count,
                       plural(settings->overrides.count, "override", "overrides")) +
            2;
    if (work->selected != TBP_NONE)
        x = put_format(line, x, 0, ROLE_TEXT, "selected: launch %zu", work->selected) + 2;

    short_text check = describe_check(work->state);
    if (!browser_of(work)->baseline.set && !is_previewing(work) &&
        x + width_on(line, check.text) <= line.width)
        put_text(line, x, 0, ROLE_QUIET, check.text);
}

static void draw_status(workspace *work, area line)
{
    static const char unsaved[] = " unsaved ";
    if (work->state && !history_is_saved(&work->history))
        put_text(cut_right(&line, sizeof unsaved - 1), 0, 0, ROLE_WARNING, unsaved);
    if (*work->message)
        put_text(line, 1, 0, work->message_look, work->message);
    else if (work->tasks->kind && work->tasks->kind->title)
        draw_progress(work, line);
    else if (work->state)
        draw_standing(work, line);
}

static int hint_width(const workspace *work, area line, const key_hint *hint)
{
    short_text key = key_for(work, hint->action);
    return *key.text ? width_on(line, key.text) + width_on(line, hint->label) + GAP : 0;
}

/* Draws those that leave `reserved` columns free. */
static void draw_hints(const workspace *work, area *line, const key_hint *hints, int reserved)
{
    for (; hints->label; hints++) {
        int width = hint_width(work, *line, hints);
        if (!width || width > line->width + 1 - reserved)
            continue;
        area spot = cut_left(line, width);
        put_text(spot, put_text(spot, 1, 0, ROLE_KEY, key_for(work, hints->action).text) + 1, 0,
                 ROLE_TEXT, hints->label);
        add_hotspot(spot, hints->action, 0);
    }
}

/* Those at the right of the key bar, which stay when the others have no room. */
static const key_hint *last_hints(const workspace *work)
{
    static const key_hint tuning[] = {{ACT_OPEN, "keep"}, {ACT_BACK, "cancel"}, {0}};
    static const key_hint least[] = {{ACT_HELP, "help"}, {ACT_QUIT, "quit"}, {0}};
    static const key_hint automatic[] = {{ACT_DIAL, "dial"},     {ACT_METHOD, "aim"},
                                         {ACT_EXPORT, "export"}, {ACT_HELP, "help"},
                                         {ACT_QUIT, "quit"},     {0}};
    static const key_hint others[] = {{ACT_METHOD, "aim"},    {ACT_TUNE, "tune"},
                                      {ACT_EXPORT, "export"}, {ACT_HELP, "help"},
                                      {ACT_QUIT, "quit"},     {0}};
    if (browser_of(work)->tuner.active)
        return tuning;
    if (!work->state)
        return least;
    return tbp_is_automatic(&work->history.draft) ? automatic : others;
}

static const key_hint *first_hints(const workspace *work)
{
    static const key_hint thresholds[] = {{ACT_LEFT, "lower"},
                                          {ACT_RIGHT, "raise"},
                                          {ACT_NEXT, "next change"},
                                          {ACT_TUNE_KERNEL, "kernel/all"},
                                          {ACT_DOWN, "next slider"},
                                          {ACT_NEXT_VIEW, "view"},
                                          {0}};
    static const key_hint dial[] = {{ACT_LEFT, "less work"}, {ACT_RIGHT, "less error"},
                                    {ACT_NEXT, "halve"},     {ACT_DIAL_KERNEL, "kernel/all"},
                                    {ACT_NEXT_VIEW, "view"}, {0}};
    const view *shown = current_view(work);
    if (browser_of(work)->tuner.active)
        return browser_of(work)->tuner.is_on_dial ? dial : thresholds;
    return shown->hints_for ? shown->hints_for(work) : shown->hints;
}

static void draw_key_bar(const workspace *work, area line)
{
    static const key_hint busy[] = {{ACT_BACK, "cancel"}, {ACT_QUIT, "quit"}, {0}};
    if (is_modal(work)) {
        draw_hints(work, &line, busy, 0);
    } else if (work->dialog->kind) {
        draw_hints(work, &line, dialog_hints(work->dialog), 0);
    } else if (is_open(work)) {
        int reserved = 0;
        for (const key_hint *hint = last_hints(work); hint->label; hint++)
            reserved += hint_width(work, line, hint);
        draw_hints(work, &line, first_hints(work), reserved);
        draw_hints(work, &line, last_hints(work), 0);
    }
}

static void draw_workspace(workspace *work, area body)
{
    draw_sliders(work, &body);
    if (is_previewing(work))
        draw_preview(work, body);
    else
        current_view(work)->draw(work, current_list(work), body);
}

void browser_draw(browser *app)
{
    workspace *work = &app->work;
    area screen = canvas_start(&work->screen);
    area key_bar = cut_bottom(&screen, 1), status = cut_bottom(&screen, 1);
    area title = cut_top(&screen, 1), headline = cut_top(&screen, 1);
    if (browser_of(work)->glimpse) {
        draw_glimpse(work, title, headline, screen);
    } else if (is_open(work) && !work->state) {
        current_view(work)->draw_heading(work, title, headline);
        current_view(work)->draw(work, current_list(work), screen);
    } else {
        draw_title(work, title);
    }

    if (work->state && !browser_of(work)->glimpse) {
        draw_headline(work, headline);
        draw_workspace(work, screen);
    }

    draw_status(work, status);
    dialog_draw(work, screen, status);
    draw_key_bar(work, key_bar);
}
