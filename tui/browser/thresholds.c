#include "tui/browser/thresholds.h"

#include "core/sampling/method.h"
#include "tui/browser/state.h"
#include "tui/workspace/dialog.h"
#include "tui/workspace/status.h"
#include "tui/workspace/tasks.h"

#include <string.h>

/* A kernel whose threshold comes back to the general one follows that again. */
static bool turn_in(tbp_settings *draft, tbp_knob knob, double value, tbp_diag *diag)
{
    const tbp_override *own =
        tbp_override_find(draft, TBP_KERNEL_THRESHOLD + knob.threshold, knob.kernel);
    if (knob.kernel == TBP_NONE || value != draft->thresholds[knob.threshold])
        return tbp_knob_set(draft, knob, value, diag);
    if (own)
        tbp_override_remove(draft, own);
    return true;
}

void turn_knob(workspace *work, tbp_knob knob, double value)
{
    if (!turn_in(&work->history.draft, knob, value, &work->diag))
        complain(work, "%s", work->diag.error);
}

/* A question about other values of a knob, which the worker answers from its own copies. */
typedef struct {
    const tbp_study *study;
    tbp_settings settings;
    tbp_knob knob;
    int direction;
    double value;
    double curves[TBP_THRESHOLD_COUNT][SLIDER_STOPS];
} inquiry;

static void start_inquiry(workspace *work, const task_kind *kind, int direction)
{
    stop_task(work, TASK_SUPERSEDED); /* which may replace the study */
    inquiry *asked = tbp_alloc(1, sizeof *asked, &work->diag);
    if (!asked || !tbp_settings_copy(&asked->settings, &work->history.draft, &work->diag)) {
        free(asked);
        return;
    }

    tbp_use_thresholds(&asked->settings);
    asked->study = work->state->study;
    asked->knob = browser_of(work)->tuner.knob;
    if (browser_of(work)->tuner.is_on_dial)
        asked->knob.kernel = TBP_NONE;
    asked->direction = direction;
    start_task(work, kind, asked);
}

static void free_inquiry(inquiry *asked)
{
    tbp_settings_free(&asked->settings);
    free(asked);
}

static bool trace_curves(void *data, tbp_diag *diag)
{
    inquiry *asked = data;
    for (tbp_threshold threshold = 0; threshold < TBP_THRESHOLD_COUNT; threshold++) {
        for (int stop = 0; stop < SLIDER_STOPS; stop++) {
            tbp_prospect total;
            if (!tbp_prospect_at(asked->study, &asked->settings,
                                 (tbp_knob){threshold, asked->knob.kernel},
                                 slider_stop(threshold, stop), &total, diag))
                return false;
            asked->curves[threshold][stop] = tbp_prospect_sample(&total);
        }
    }
    return true;
}

static void finish_curves(workspace *work, void *data, task_outcome outcome, const char *error)
{
    (void)error; /* the sliders work without their curves */
    inquiry *asked = data;
    tuner *panel = &browser_of(work)->tuner;

    /* Any change since the start has made them stale again. */
    if (panel->curves_state == CURVES_TRACING && outcome == TASK_DONE) {
        memcpy(panel->curves, asked->curves, sizeof panel->curves);
        panel->curves_state = CURVES_READY;
    } else if (panel->curves_state == CURVES_TRACING) {
        panel->curves_state = outcome == TASK_SUPERSEDED ? CURVES_STALE : CURVES_FAILED;
    }
    free_inquiry(asked);
}

void start_curves(workspace *work)
{
    static const task_kind kind = {NULL, false, trace_curves, finish_curves};
    browser_of(work)->tuner.curves_state = CURVES_TRACING;
    start_inquiry(work, &kind, 0);
    send_to_background(work);
}

static bool find_change(void *data, tbp_diag *diag)
{
    inquiry *asked = data;
    return tbp_next_change(asked->study, &asked->settings, asked->knob, asked->direction,
                           &asked->value, diag);
}

static void finish_change(workspace *work, void *data, task_outcome outcome, const char *error)
{
    inquiry *asked = data;
    if (outcome == TASK_FAILED)
        show_error(work, error);
    else if (outcome == TASK_DONE && isnan(asked->value))
        say(work, "No %s value changes the plan", asked->direction > 0 ? "higher" : "lower");
    else if (outcome == TASK_DONE)
        turn_knob(work, asked->knob, asked->value);
    free_inquiry(asked);
}

static const task_kind change_task = {"Searching", true, find_change, finish_change};

void move_threshold(workspace *work, const event *what)
{
    tbp_knob knob = browser_of(work)->tuner.knob;
    double value = tbp_knob_value(&work->history.draft, knob);
    if (what->action == ACT_NEXT || what->action == ACT_PREVIOUS) {
        start_inquiry(work, &change_task, what->action == ACT_NEXT ? 1 : -1);
        return;
    }

    if (what->action == ACT_CLICK_SLIDER)
        value = slider_stop(knob.threshold, slider_stop_at(what->x, what->width));
    else if (what->action == ACT_FIRST || what->action == ACT_LAST)
        value = slider_stop(knob.threshold, what->action == ACT_FIRST ? 0 : SLIDER_STOPS - 1);
    else
        value = slider_step(knob.threshold, value, what->action == ACT_RIGHT ? 1 : -1);
    turn_knob(work, knob, value);
}

void draw_thresholds_panel(workspace *work, area in)
{
    static const char *const meanings[TBP_THRESHOLD_COUNT] = {
        "how far apart the launches of a cluster may be",
        "how far apart the epochs of a region may be",
        "an epoch whose blocks vary more is an outlier",
    };
    const tuner *panel = &browser_of(work)->tuner;
    bool is_active = panel->active && !panel->is_on_dial;
    size_t kernel = is_active ? panel->knob.kernel : TBP_NONE;
    area inside = put_box(
        in, kernel == TBP_NONE ? "Thresholds"
                               : format_short("Only %s", work->doc->names[kernel].shortened).text);
    bool stacked = inside.height > SLIDER_HEIGHT;

    for (tbp_threshold threshold = 0; threshold < TBP_THRESHOLD_COUNT; threshold++) {
        slider shown = {
            threshold, tbp_kernel_threshold(&work->history.draft, kernel, threshold),
            panel->curves_state == CURVES_READY ? panel->curves[threshold] : NULL,
            is_active && panel->knob.threshold == threshold,
            tbp_override_find(&work->history.draft, TBP_KERNEL_THRESHOLD + threshold, kernel)};
        slider_draw(&shown, cut_top(&inside, stacked ? SLIDER_HEIGHT : 1));
        if (stacked)
            cut_top(&inside, 1);
    }

    if (!is_active) {
        put_wrapped(
            inside, 0, ROLE_QUIET,
            format_short("Press %s or click to tune%s.", key_for(work, ACT_TUNE).text,
                         tbp_uses_thresholds(&work->history.draft) ? "" : ", by the paper's method")
                .text);
    } else if (stacked) {
        int y = put_wrapped(inside, 0, ROLE_QUIET, meanings[panel->knob.threshold]);
        put_wrapped(inside, y + 1, ROLE_QUIET, "Type digits for an exact value.");
    } else {
        put_box_note(inside, false, meanings[panel->knob.threshold]);
        put_box_note(part_of(in, 2, 1, in.width - 4, 1), true,
                     "digits type a value; the curves show the sample");
    }
}
