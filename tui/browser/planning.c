#include "tui/browser/planning.h"

#include "core/sampling/auto/prediction.h"
#include "core/sampling/dendrograms.h"
#include "core/sampling/method.h"
#include "tui/browser/dialling.h"
#include "tui/browser/state.h"
#include "tui/tables/tables.h"
#include "tui/views/view.h"
#include "tui/workspace/dialog.h"
#include "tui/workspace/status.h"
#include "tui/workspace/tasks.h"

#include <string.h>

static preview *preview_of(const workspace *work)
{
    return &browser_of(work)->preview;
}

static void preview_free(preview *seen)
{
    tbp_settings_free(&seen->settings);
    free(seen->kernels);
    seen->kernels = NULL;
}

void forget_preview(workspace *work)
{
    preview_free(preview_of(work));
}

static bool may_preview(const workspace *work)
{
    return browser_of(work)->tuner.active && is_large(work);
}

/* NULL until they are known. */
static const tbp_prospect *previewed_draft(const workspace *work)
{
    const preview *seen = preview_of(work);
    if (!may_preview(work))
        return NULL;
    if (seen->kernels && tbp_settings_equal(&seen->settings, &work->history.draft))
        return seen->kernels;
    return prospects_at_stop(work);
}

static bool has_analysed_draft(const workspace *work)
{
    return tbp_settings_equal(&work->history.draft, &work->state->settings);
}

bool shows_draft(const workspace *work)
{
    return has_analysed_draft(work) || previewed_draft(work);
}

const tbp_prospect *shown_prospects(const workspace *work)
{
    const tbp_prospect *previewed = previewed_draft(work);
    if (!previewed && may_preview(work))
        previewed = preview_of(work)->kernels;
    return previewed && !has_analysed_draft(work) ? previewed : work->state->sample->prospects;
}

bool is_previewing(const workspace *work)
{
    return may_preview(work) && shown_prospects(work);
}

void draw_preview(workspace *work, area in)
{
    kernel_prospects all = prospects_of_kernels(work->state, shown_prospects(work));
    TBP_AUTO(list) rows = {0};
    area inside = put_box(in, "what each kernel would cost");
    put_box_note(inside, true, format_short("%s plans it", key_for(work, ACT_OPEN).text).text);
    if (!list_load(&rows, prospects_table(&all), NULL, NULL, &work->diag))
        return;

    size_t hotspots = in.on->hotspots.count;
    list_seek(&rows, current_kernel(work));
    list_draw(&rows, inside);
    in.on->hotspots.count = hotspots; /* its rows are not the view's */
}

static bool has_same_overrides(const tbp_settings *a, const tbp_settings *b)
{
    tbp_settings with_other = *a; /* shares them, and only reads them */
    with_other.overrides = b->overrides;
    return tbp_settings_equal(a, &with_other);
}

/* Adds to what the key has said of itself. */
static void tell_cost(workspace *work, const tbp_sample *before, const tbp_sample *after)
{
    char told[TBP_MESSAGE_MAX];
    memcpy(told, work->message, sizeof told);
    short_text sample = format_change(tbp_sample_percent(before), tbp_sample_percent(after));
    if (isnan(before->predicted_width + after->predicted_width))
        say(work, "%.1000s: sample %s", told, sample.text);
    else
        say(work, "%.1000s: sample %s, error %s", told, sample.text,
            format_change(before->predicted_width, after->predicted_width).text);
}

static void show_analysis(workspace *work, tbp_analysis *next)
{
    if (work->awaits_cost && !has_same_overrides(&work->state->settings, &next->settings))
        tell_cost(work, work->state->sample, next->sample);
    work->awaits_cost = false;

    outdate_views(work);
    forget_preview(work);
    tbp_analysis_replace(&work->state, next);
    if (!tbp_is_studied(work->state->study, work->launch))
        work->launch = tbp_costliest_launch(work->state);
    work->list_is_stale = true;
}

tbp_analysis *with_dendrograms(tbp_analysis *state, tbp_diag *diag)
{
    if (!state || tbp_link_study(state->study, diag))
        return state;
    tbp_analysis_free(state);
    return NULL;
}

typedef struct {
    const tbp_analysis *previous;
    bool only_previews;
    preview made; /* its settings are the draft's, either way */
    tbp_analysis *result;
} reanalysis;

static bool reanalyse(void *data, tbp_diag *diag)
{
    reanalysis *task = data;
    const tbp_analysis *previous = task->previous;
    if (task->only_previews)
        task->made.kernels = tbp_predict_thresholds(previous->study, &task->made.settings, diag);
    else
        task->result = with_dendrograms(
            tbp_analysis_new(previous->doc, &task->made.settings, previous, diag), diag);
    return task->made.kernels || task->result;
}

/* Back to what was analysed last, or the draft would be tried again at once. */
static void give_up_draft(workspace *work)
{
    if (!history_set_draft(&work->history, &work->state->settings, &work->diag) ||
        (!browser_of(work)->tuner.active && !history_keep(&work->history, &work->diag)))
        work->quit = work->failed = true;
}

static void finish_reanalysis(workspace *work, void *data, task_outcome outcome, const char *error)
{
    TBP_AUTOFREE reanalysis *task = data;
    if (outcome == TASK_DONE)
        browser_of(work)->tuner.curves_state = CURVES_STALE;
    else if (outcome != TASK_SUPERSEDED)
        give_up_draft(work);
    if (outcome == TASK_FAILED)
        show_error(work, error);

    if (task->result)
        show_analysis(work, task->result);
    if (task->made.kernels) {
        forget_preview(work);
        *preview_of(work) = task->made;
    } else {
        preview_free(&task->made);
    }
}

static const task_kind reanalysis_task = {"Planning", false, reanalyse, finish_reanalysis};

static bool wants_preview(const workspace *work)
{
    const tbp_settings *draft = &work->history.draft, *studied = &work->state->settings;
    return may_preview(work) && tbp_uses_thresholds(draft) &&
           tbp_gpu_equal(&draft->gpu, &studied->gpu) &&
           tbp_selection_equal(&draft->selection, &studied->selection);
}

bool keep_planning(workspace *work)
{
    reanalysis *task = work->tasks->kind == &reanalysis_task ? work->tasks->data : NULL;
    if (shows_draft(work))
        return task && !clear_the_way(work);
    if ((task && task->only_previews == wants_preview(work) &&
         tbp_settings_equal(&task->made.settings, &work->history.draft)) ||
        !clear_the_way(work))
        return true;

    task = tbp_alloc(1, sizeof *task, &work->diag);
    if (!task || !tbp_settings_copy(&task->made.settings, &work->history.draft, &work->diag)) {
        free(task);
        return true;
    }

    task->previous = work->state;
    task->only_previews = wants_preview(work);
    start_task(work, &reanalysis_task, task);
    return true;
}
