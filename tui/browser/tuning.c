#include "tui/browser/tuning.h"

#include "core/sampling/method.h"
#include "tui/browser/dialling.h"
#include "tui/browser/state.h"
#include "tui/browser/thresholds.h"
#include "tui/widgets/dial.h"
#include "tui/workspace/dialog.h"
#include "tui/workspace/status.h"

#include <string.h>

static void set_scope(tuner *panel, size_t kernel)
{
    if (panel->knob.kernel != kernel)
        panel->curves_state = CURVES_STALE;
    panel->knob.kernel = kernel;
}

static void stop_tuning(workspace *work, bool keep)
{
    browser_of(work)->tuner.active = false;
    set_scope(&browser_of(work)->tuner, TBP_NONE);
    keep_change(work, keep || history_discard(&work->history, &work->diag));
}

/* Leaves the reason in work->diag if the text is no value. */
static bool take_typed(workspace *work, const char *text)
{
    tuner *panel = &browser_of(work)->tuner;
    double value = 0;
    if (panel->is_on_dial)
        return (strcmp(text, "0") == 0 || tbp_parse_percent(text, &value, &work->diag)) &&
               tbp_ask_for_error(&work->history.draft, panel->knob.kernel, value, &work->diag);
    if (!tbp_parse_threshold(text, &value, &work->diag))
        return false;

    turn_knob(work, panel->knob, value);
    return true;
}

static void preview_typed(workspace *work, const char *text)
{
    tuner *panel = &browser_of(work)->tuner;
    if (!take_typed(work, text))
        turn_knob(work, panel->knob, panel->before_typing);
}

static void cancel_typed(workspace *work)
{
    preview_typed(work, "");
}

static void accept_typed(workspace *work, const char *text)
{
    if (take_typed(work, text))
        stop_tuning(work, true);
    else
        complain(work, "%s", work->diag.error);
}

/* An error is not previewed, as the way to 0.5 leads through one that takes every launch. */
static void start_typing(workspace *work, int key)
{
    tuner *panel = &browser_of(work)->tuner;
    if (panel->is_on_dial) {
        open_prompt(work, "Error, percent (0 for the default)", name_of_key(key).text,
                    (dialog_handlers){.accept = accept_typed});
        return;
    }

    panel->before_typing = tbp_knob_value(&work->history.draft, panel->knob);
    open_prompt(work, tbp_threshold_key(panel->knob.threshold), name_of_key(key).text,
                (dialog_handlers){accept_typed, preview_typed, cancel_typed});
    preview_typed(work, work->dialog->line.text);
}

/* A large profile's views need the whole plan, so going to one ends the tuning. */
static bool goes_on_tuning(const workspace *work, action_id id)
{
    return id == ACT_HELP || (id >= ACT_KERNELS && id <= ACT_NEXT_VIEW && !is_large(work));
}

/* Returns false for what the rest of the browser should see too. */
static bool active_event(workspace *work, const event *what)
{
    tuner *panel = &browser_of(work)->tuner;
    switch (what->action) {
    case ACT_UP:
    case ACT_DOWN:
        if (!panel->is_on_dial)
            panel->knob.threshold =
                (panel->knob.threshold + (what->action == ACT_DOWN ? 1 : 2)) % TBP_THRESHOLD_COUNT;
        return true;
    case ACT_LEFT:
    case ACT_RIGHT:
    case ACT_FIRST:
    case ACT_LAST:
    case ACT_NEXT:
    case ACT_PREVIOUS:
    case ACT_CLICK_SLIDER:
    case ACT_CLICK_DIAL:
        (panel->is_on_dial ? turn_dial : move_threshold)(work, what);
        return true;
    case ACT_OPEN:
    case ACT_TUNE:
    case ACT_DIAL:
    case ACT_BACK:
        stop_tuning(work, what->action != ACT_BACK);
        return true;
    case ACT_CLICK_LABEL:
    case ACT_NONE:
        return true;
    default:
        if (!goes_on_tuning(work, what->action))
            stop_tuning(work, true);
        return false;
    }
}

static void start_tuning(workspace *work, bool on_dial, size_t kernel)
{
    tuner *panel = &browser_of(work)->tuner;
    if (on_dial && kernel != TBP_NONE && !work->state->kernels.items[kernel].clusters) {
        complain(work, "This kernel is left out of the plan");
        return;
    }

    set_scope(panel, kernel);
    panel->active = true;
    panel->is_on_dial = on_dial;
    if (on_dial && !tbp_is_automatic(&work->history.draft) &&
        !tbp_ask_for_error(&work->history.draft, TBP_NONE, 0, &work->diag))
        complain(work, "%s", work->diag.error);
}

bool tuning_event(workspace *work, const event *what)
{
    tuner *panel = &browser_of(work)->tuner;
    action_id id = what->action;
    if (panel->active && what->key && what->key < 0x80 && strchr("0123456789.", what->key)) {
        start_typing(work, what->key);
        return true;
    }

    bool on_dial = id == ACT_DIAL || id == ACT_DIAL_KERNEL || id == ACT_CLICK_DIAL;
    bool is_there = panel->active && panel->is_on_dial == on_dial;
    if (id == ACT_TUNE_KERNEL || id == ACT_DIAL_KERNEL) {
        start_tuning(work, on_dial,
                     is_there && panel->knob.kernel != TBP_NONE ? TBP_NONE : current_kernel(work));
        return true;
    }
    if ((id == ACT_TUNE || id == ACT_DIAL) && !is_there) {
        start_tuning(work, on_dial, TBP_NONE);
        return true;
    }

    bool is_on_threshold = id == ACT_CLICK_LABEL || id == ACT_CLICK_SLIDER;
    if ((is_on_threshold || id == ACT_CLICK_DIAL) && !is_there)
        start_tuning(work, on_dial, TBP_NONE);
    if (is_on_threshold)
        panel->knob.threshold = what->argument;
    return panel->active && active_event(work, what);
}

void draw_sliders(workspace *work, area *body)
{
    enum { SIDE_FROM = 120, SIDE_WIDTH = 28, LOW_THRESHOLDS = 5, LOW_DIAL = 7, FRAME = 2 };
    enum { THRESHOLDS_HEIGHT = TBP_THRESHOLD_COUNT * (SLIDER_HEIGHT + 1) + FRAME };
    browser *app = browser_of(work);
    const tuner *panel = &app->tuner;
    bool is_automatic = tbp_is_automatic(&work->history.draft);
    bool needs_dial = panel->active ? panel->is_on_dial : is_automatic;

    app->panel_shown = body->width >= SIDE_FROM && body->height >= THRESHOLDS_HEIGHT;
    app->thresholds_shown = panel->active && !needs_dial;
    if (!app->panel_shown) {
        if (panel->active && needs_dial)
            draw_dial_panel(work, cut_bottom(body, LOW_DIAL));
        else if (panel->active)
            draw_thresholds_panel(work, cut_bottom(body, LOW_THRESHOLDS));
        return;
    }

    area side = cut_right(body, SIDE_WIDTH);
    bool fit_both = side.height >= THRESHOLDS_HEIGHT + DIAL_HEIGHT + FRAME;
    app->thresholds_shown = fit_both || !needs_dial;
    if (needs_dial || (fit_both && is_automatic))
        draw_dial_panel(work, cut_top(&side, fit_both ? DIAL_HEIGHT + FRAME : side.height));
    if (app->thresholds_shown)
        draw_thresholds_panel(work, side);
}
