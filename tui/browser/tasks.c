#include "tui/browser/browser.h"

#include "tui/browser/space.h"
#include "tui/commands/console.h"

static void finish_task(browser *app, task_outcome if_not_done)
{
    task_runner *tasks = &app->tasks;
    bool done = worker_join(&tasks->worker);
    const task_kind *kind = tasks->kind;
    tbp_diag failure = tasks->worker.diag; /* `finish` may start the next task */
    tasks->kind = NULL;
    kind->finish(app, tasks->data, done ? TASK_DONE : if_not_done, failure.error);
}

void stop_task(browser *app, task_outcome why)
{
    while (app->tasks.kind) {
        worker_cancel(&app->tasks.worker);
        finish_task(app, why);
    }
}

void start_task(browser *app, const task_kind *kind, void *data)
{
    stop_task(app, TASK_SUPERSEDED);
    if (!worker_start(&app->tasks.worker, kind->run, data, &app->diag)) {
        kind->finish(app, data, TASK_FAILED, app->diag.error);
        return;
    }
    app->tasks.kind = kind;
    app->tasks.data = data;
}

typedef struct {
    tbp_settings settings;
    const analysis *previous;
    analysis *result;
} reanalysis;

static bool reanalyse(void *data, tbp_diag *diag)
{
    reanalysis *task = data;
    task->result = analysis_new(task->previous->doc, &task->settings, task->previous, diag);
    return task->result != NULL;
}

static void finish_reanalysis(browser *app, void *data, task_outcome outcome, const char *error)
{
    reanalysis *task = data;
    workspace *work = &app->work;
    if (outcome == TASK_DONE) {
        forget_inspection(&work->views.blocks);
        analysis_replace(&work->state, task->result);
        if (!tbp_is_studied(work->state->study, work->launch))
            work->launch = costliest_launch(work->state);
        work->list_is_stale = true;
        work->tuner.curves_state = CURVES_STALE;
    } else if (outcome != TASK_SUPERSEDED) {
        /* Back to what the screen shows, or this would be tried again at once. */
        if (!history_set_draft(&work->history, &work->state->settings, &app->diag) ||
            (!work->tuner.active && !history_keep(&work->history, &app->diag)))
            app->quit = app->failed = true;
        if (outcome == TASK_FAILED)
            show_error(app, error);
    }
    tbp_settings_free(&task->settings);
    free(task);
}

static const task_kind reanalysis_task = {"Planning", false, reanalyse, finish_reanalysis};

static bool is_being_analysed(const browser *app, const tbp_settings *settings)
{
    return app->tasks.kind == &reanalysis_task &&
           tbp_settings_equal(settings, &((const reanalysis *)app->tasks.data)->settings);
}

void start_needed_task(browser *app)
{
    workspace *work = &app->work;
    const tbp_settings *draft = &work->history.draft;
    if (work->space)
        start_exploring(app);
    if (!work->state || app->quit || (app->tasks.kind && app->tasks.kind->modal) ||
        is_being_analysed(app, draft))
        return;
    if (app->tasks.kind == &reanalysis_task || !tbp_settings_equal(draft, &work->state->settings))
        stop_task(app, TASK_SUPERSEDED);
    if (!tbp_settings_equal(draft, &work->state->settings)) {
        reanalysis *task = tbp_alloc(1, sizeof *task, &app->diag);
        if (task && tbp_settings_copy(&task->settings, draft, &app->diag)) {
            task->previous = work->state;
            start_task(app, &reanalysis_task, task);
        } else {
            free(task);
        }
        return;
    }
    if (current_view(work)->prepare)
        current_view(work)->prepare(app);
    if (!app->tasks.kind && (app->panel_shown || work->tuner.active) &&
        work->tuner.curves_state == CURVES_STALE)
        start_curves(app);
}

void run_tasks(browser *app, int milliseconds)
{
    double deadline = seconds_now() + milliseconds / 1e3;
    follow_simulation(app);
    for (start_needed_task(app); app->tasks.kind; start_needed_task(app)) {
        int left = (int)fmax(0, 1e3 * (deadline - seconds_now()));
        if (!worker_wait(&app->tasks.worker, milliseconds < 0 ? -1 : left))
            return;
        finish_task(app, TASK_FAILED);
    }
}
