#include "tui/browser/dialling.h"

#include "core/sampling/method.h"
#include "tui/browser/planning.h"
#include "tui/browser/state.h"
#include "tui/widgets/dial.h"
#include "tui/workspace/status.h"
#include "tui/workspace/tasks.h"

static traced_curve *traced_of(const workspace *work)
{
    return &browser_of(work)->traced;
}

static bool is_dialling(const workspace *work)
{
    return browser_of(work)->tuner.active && browser_of(work)->tuner.is_on_dial;
}

static size_t dialled_kernel(const workspace *work)
{
    return is_dialling(work) ? browser_of(work)->tuner.knob.kernel : TBP_NONE;
}

static void traced_curve_free(traced_curve *traced)
{
    tbp_settings_free(&traced->basis);
    tbp_error_curve_free(&traced->curve);
    *traced = (traced_curve){0};
}

void forget_curve(workspace *work)
{
    traced_curve_free(traced_of(work));
}

/* A curve holds for all settings that differ only in the error that it moves. Free it in any case.
 */
static bool find_basis(const tbp_settings *settings, size_t kernel, tbp_settings *basis)
{
    tbp_diag ignored = {0};
    return tbp_is_automatic(settings) && tbp_settings_copy(basis, settings, &ignored) &&
           tbp_ask_for_error(basis, kernel, 0, &ignored);
}

static bool holds_for(const traced_curve *traced, const tbp_settings *settings, size_t kernel)
{
    TBP_AUTO(tbp_settings) basis = {0};
    return traced->kernel == kernel && find_basis(settings, kernel, &basis) &&
           tbp_settings_equal(&basis, &traced->basis);
}

/* NULL until it is traced, and if that has failed. */
static const tbp_error_curve *current_curve(const workspace *work)
{
    const traced_curve *traced = traced_of(work);
    bool holds = holds_for(traced, &work->history.draft, dialled_kernel(work));
    return holds && traced->curve.count ? &traced->curve : NULL;
}

static size_t current_stop(const workspace *work, const tbp_error_curve *curve)
{
    const tbp_settings *draft = &work->history.draft;
    if (dialled_kernel(work) == TBP_NONE && draft->budget > 0)
        return TBP_NONE;

    for (size_t stop = 0; stop < curve->count; stop++)
        if (curve->stops[stop].aim == tbp_asked_error(draft, dialled_kernel(work)))
            return stop;
    return TBP_NONE;
}

const tbp_prospect *prospects_at_stop(const workspace *work)
{
    const tbp_error_curve *curve = is_dialling(work) ? current_curve(work) : NULL;
    size_t stop = curve && curve->is_exact ? current_stop(work, curve) : TBP_NONE;
    return stop == TBP_NONE ? NULL : curve->stops[stop].kernels;
}

static tbp_prospect dialled_prospect(const workspace *work)
{
    const tbp_prospect *kernels = shown_prospects(work);
    if (!kernels)
        return (tbp_prospect){0};
    return dialled_kernel(work) == TBP_NONE
               ? tbp_prospect_total(kernels, work->doc->profile->kernels.strings.count)
               : kernels[dialled_kernel(work)];
}

/* From a plan that lies between stops, a step goes to the next with less error, or with less work.
 */
static long stop_after(const workspace *work, const tbp_error_curve *curve, int steps)
{
    size_t stop = current_stop(work, curve);
    if (stop != TBP_NONE)
        return (long)stop + steps;

    tbp_prospect now = dialled_prospect(work);
    long passed = 0;
    for (stop = 0; stop < curve->count; stop++) {
        const tbp_prospect *own = &curve->stops[stop].own;
        passed += steps > 0 ? tbp_prospect_error(own) > 0.999 * tbp_prospect_error(&now)
                            : own->simulated_work < 0.999 * now.simulated_work;
    }
    return passed + steps - (steps > 0);
}

static void move_to(workspace *work, const tbp_error_curve *curve, size_t stop)
{
    if (!tbp_ask_for_error(&work->history.draft, dialled_kernel(work), curve->stops[stop].aim,
                           &work->diag))
        complain(work, "%s", work->diag.error);
}

static const char *why_it_ends(const tbp_error_curve *curve)
{
    const tbp_prospect *last = &curve->stops[curve->count - 1].own;
    return last->cold * last->cold > last->variance ? "what is left is mostly cold starts"
                                                    : "more samples would hardly show";
}

static void step(workspace *work, const tbp_error_curve *curve, int steps)
{
    long next = stop_after(work, curve, steps > 0 ? 1 : -1), last = (long)curve->count - 1;
    if (next < 0)
        say(work, "No plan is smaller");
    else if (next > last)
        say(work, "The curve ends here: %s", why_it_ends(curve));
    else
        move_to(work, curve, (size_t)TBP_MIN(TBP_MAX(stop_after(work, curve, steps), 0), last));
}

/* To the smallest plan whose error is at most `factor` times the present one. */
static void scale_error(workspace *work, const tbp_error_curve *curve, double factor)
{
    size_t from = current_stop(work, curve), stop = 0;
    tbp_prospect now = from == TBP_NONE ? dialled_prospect(work) : curve->stops[from].own;
    double wanted = factor * tbp_prospect_error(&now);

    while (stop + 1 < curve->count && tbp_prospect_error(&curve->stops[stop].own) > wanted)
        stop++;

    if (tbp_prospect_error(&curve->stops[stop].own) > wanted)
        say(work, "No plan halves it: %s", why_it_ends(curve));
    if (factor > 1 || tbp_prospect_error(&curve->stops[stop].own) < tbp_prospect_error(&now))
        move_to(work, curve, stop);
}

void turn_dial(workspace *work, const event *what)
{
    const tbp_error_curve *curve = current_curve(work);
    action_id id = what->action;
    if (!curve)
        return;

    if (id == ACT_CLICK_DIAL)
        move_to(work, curve, dial_stop_at(curve, what->x, what->width));
    else if (id == ACT_NEXT || id == ACT_PREVIOUS)
        scale_error(work, curve, id == ACT_NEXT ? 0.5 : 2);
    else if (id == ACT_FIRST || id == ACT_LAST)
        step(work, curve, id == ACT_LAST ? TBP_STOPS_MAX : -TBP_STOPS_MAX);
    else
        step(work, curve, id == ACT_RIGHT ? 1 : -1);
}

bool awaits_curve(const workspace *work)
{
    return is_dialling(work) && tbp_is_automatic(&work->history.draft) &&
           !holds_for(traced_of(work), &work->history.draft, dialled_kernel(work));
}

typedef struct {
    const tbp_analysis *state;
    traced_curve made;
} tracing;

static bool trace(void *data, tbp_diag *diag)
{
    tracing *task = data;
    return tbp_trace_curve(task->state->study, &task->made.basis, task->made.kernel,
                           task->state->sample->prospects, &task->made.curve, diag);
}

/* A failure is kept too, as a curve without stops, or it would be tried again at once. */
static void finish_tracing(workspace *work, void *data, task_outcome outcome, const char *error)
{
    TBP_AUTOFREE tracing *task = data;
    if (outcome == TASK_SUPERSEDED) {
        traced_curve_free(&task->made);
        return;
    }

    forget_curve(work);
    *traced_of(work) = task->made;
    if (outcome != TASK_DONE)
        tbp_error_curve_free(&traced_of(work)->curve);
    if (outcome == TASK_FAILED && is_dialling(work))
        complain(work, "%s", error);
}

static const task_kind ahead_of_use = {NULL, false, trace, finish_tracing};
static const task_kind awaited = {"Tracing the curve", false, trace, finish_tracing};

bool keep_tracing(workspace *work)
{
    task_runner *tasks = work->tasks;
    size_t kernel = dialled_kernel(work);
    bool is_wanted = is_dialling(work) || browser_of(work)->panel_shown || is_large(work);
    if (!is_wanted || !tbp_is_automatic(&work->state->settings) ||
        holds_for(traced_of(work), &work->history.draft, kernel))
        return false;

    if ((tasks->kind == &ahead_of_use || tasks->kind == &awaited) &&
        holds_for(&((tracing *)tasks->data)->made, &work->history.draft, kernel)) {
        tasks->kind = is_dialling(work) ? &awaited : &ahead_of_use;
        tasks->is_in_background = !is_dialling(work) && is_large(work);
        return true;
    }
    if (is_dialling(work) ? !clear_the_way(work) : tasks->kind != NULL)
        return true;

    tracing *task =
        tbp_copy(&(tracing){work->state, {.kernel = kernel}}, 1, sizeof *task, &work->diag);
    if (!task || !find_basis(&work->state->settings, kernel, &task->made.basis) ||
        !holds_for(&task->made, &work->history.draft, kernel)) {
        if (task)
            traced_curve_free(&task->made);
        free(task);
        return false;
    }

    start_task(work, is_dialling(work) ? &awaited : &ahead_of_use, task);
    if (!is_dialling(work))
        send_to_background(work);
    return true;
}

void draw_dial_panel(workspace *work, area in)
{
    size_t kernel = dialled_kernel(work);
    area inside = put_box(
        in, kernel == TBP_NONE ? "Error by sample"
                               : format_short("Only %s", work->doc->names[kernel].shortened).text);
    dial shown = {current_curve(work), dialled_prospect(work), is_dialling(work)};
    dial_draw(&shown, cut_top(&inside, DIAL_HEIGHT));

    put_box_note(part_of(in, 2, 1, in.width - 4, in.height - 2), false,
                 is_dialling(work)
                     ? "digits type an error"
                     : format_short("%s moves along it", key_for(work, ACT_DIAL).text).text);
}
