/*
 * Keeps the analysis in step with the draft. While a slider of a large profile is active, the stops
 * on either side are analysed ahead, so that a key only has to swap one in.
 */
#include "tui/browser/browser.h"

#include "core/sampling/clusters.h"
#include "core/sampling/dendrograms.h"
#include "core/sampling/method.h"

/* With more, an analysis takes too much memory to be made or kept on speculation. */
enum { CLUSTERS_MAX = 100000 };

typedef struct {
    tbp_settings settings;
    const analysis *previous; /* NULL if there is only `retired` to free */
    analysis_vector retired;
    analysis *result;
} reanalysis;

static void free_all(analysis_vector *states)
{
    for (size_t i = 0; i < states->count; i++)
        analysis_free(states->items[i]);
    free(states->items);
    *states = (analysis_vector){0};
}

bool is_large(const workspace *work)
{
    enum { LARGE_FROM = 20000 };
    return work->state && work->doc->profile->launch_count >= LARGE_FROM;
}

void forget_spares(workspace *work)
{
    free_all(&work->spares);
}

static size_t find_spare(const workspace *work, const tbp_settings *settings)
{
    for (size_t i = 0; i < work->spares.count; i++)
        if (tbp_settings_equal(&work->spares.items[i]->settings, settings))
            return i;
    return TBP_NONE;
}

/* The one that it replaces is kept for the way back, and later freed off the drawing thread. */
static void show_analysis(browser *app, analysis *next)
{
    workspace *work = &app->work;
    analysis *old = work->state;
    forget_inspection(&work->views.blocks);
    work->views.explain.is_current = false;
    if (old->study != next->study)
        forget_spares(work);
    if (old->study == next->study && is_large(work) && TBP_PUSH(&work->spares, old, &app->diag)) {
        next->owns_study = old->owns_study;
        old->owns_study = false;
        work->state = next;
    } else {
        analysis_replace(&work->state, next);
    }
    if (!tbp_is_studied(work->state->study, work->launch))
        work->launch = costliest_launch(work->state);
    work->list_is_stale = true;
    work->look_ahead_failed = false;
    work->tuner.curves_state = CURVES_STALE;
}

void take_spare(browser *app)
{
    workspace *work = &app->work;
    size_t at = work->state ? find_spare(work, &work->history.draft) : TBP_NONE;
    /* Any other task may be reading the analysis that would be retired. */
    if (at == TBP_NONE || (app->tasks.kind && !app->tasks.is_in_background))
        return;
    analysis *found = work->spares.items[at];
    work->spares.items[at] = work->spares.items[--work->spares.count];
    show_analysis(app, found);
}

analysis *with_dendrograms(analysis *state, tbp_diag *diag)
{
    if (!state || tbp_link_study(state->study, diag))
        return state;
    analysis_free(state);
    return NULL;
}

static bool reanalyse(void *data, tbp_diag *diag)
{
    reanalysis *task = data;
    free_all(&task->retired);
    if (task->previous)
        task->result = with_dendrograms(
            analysis_new(task->previous->doc, &task->settings, task->previous, diag), diag);
    return task->result || !task->previous;
}

/* Back to what the screen shows, or the draft would be tried again at once. */
static void give_up_draft(browser *app)
{
    workspace *work = &app->work;
    if (!history_set_draft(&work->history, &work->state->settings, &app->diag) ||
        (!work->tuner.active && !history_keep(&work->history, &app->diag)))
        app->quit = app->failed = true;
}

static void free_reanalysis(reanalysis *task)
{
    free_all(&task->retired);
    tbp_settings_free(&task->settings);
    free(task);
}

static void finish_reanalysis(browser *app, void *data, task_outcome outcome, const char *error)
{
    reanalysis *task = data;
    if (outcome == TASK_DONE)
        show_analysis(app, task->result);
    else if (outcome != TASK_SUPERSEDED)
        give_up_draft(app);
    if (outcome == TASK_FAILED)
        show_error(app, error);
    free_reanalysis(task);
}

static void finish_looking_ahead(browser *app, void *data, task_outcome outcome, const char *error)
{
    (void)error; /* it will come up again if the slider goes there */
    reanalysis *task = data;
    bool kept = task->result && TBP_PUSH(&app->work.spares, task->result, &app->diag);
    if (!kept)
        analysis_free(task->result);
    app->work.look_ahead_failed |= !kept && task->previous && outcome != TASK_SUPERSEDED;
    free_reanalysis(task);
}

static const task_kind reanalysis_task = {"Planning", false, reanalyse, finish_reanalysis};

/* Its `previous` may become a spare meanwhile, but only the next task frees spares. */
static const task_kind look_ahead_task = {NULL, false, reanalyse, finish_looking_ahead};

static bool is_analysing_draft(const browser *app)
{
    const reanalysis *task = app->tasks.data;
    return (app->tasks.kind == &reanalysis_task || app->tasks.kind == &look_ahead_task) &&
           task->previous && tbp_settings_equal(&task->settings, &app->work.history.draft);
}

/* The draft with the active slider one stop to each side, the likelier first. */
typedef struct {
    tbp_settings settings[2];
    bool is_useful[2];
} neighbours;

static neighbours find_neighbours(browser *app)
{
    const workspace *work = &app->work;
    neighbours found = {0};
    for (int side = 0; work->tuner.active && is_large(work) && side < 2; side++)
        found.is_useful[side] =
            step_draft(app, side == work->tuner.went_down ? 1 : -1, &found.settings[side]) &&
            !tbp_settings_equal(&found.settings[side], &work->history.draft);
    return found;
}

static void free_neighbours(neighbours *found)
{
    tbp_settings_free(&found->settings[0]);
    tbp_settings_free(&found->settings[1]);
}

static bool is_worth_keeping(const neighbours *near, const analysis *spare)
{
    if (spare->sample->clusters.count > CLUSTERS_MAX)
        return false;
    return (near->is_useful[0] && tbp_settings_equal(&near->settings[0], &spare->settings)) ||
           (near->is_useful[1] && tbp_settings_equal(&near->settings[1], &spare->settings));
}

/* `settings` may be NULL. The task also frees the spares that are no longer a key away. */
static void start_reanalysis(browser *app, const task_kind *kind, const tbp_settings *settings,
                             const neighbours *near)
{
    analysis_vector *spares = &app->work.spares;
    reanalysis *task = tbp_alloc(1, sizeof *task, &app->diag);
    if (!task || (settings && !tbp_settings_copy(&task->settings, settings, &app->diag))) {
        free(task);
        return;
    }
    for (size_t i = spares->count; i--;)
        if (!is_worth_keeping(near, spares->items[i]) &&
            TBP_PUSH(&task->retired, spares->items[i], &app->diag))
            spares->items[i] = spares->items[--spares->count];
    task->previous = settings ? app->work.state : NULL;
    start_task(app, kind, task);
}

bool keep_planning(browser *app)
{
    workspace *work = &app->work;
    task_runner *tasks = &app->tasks;
    if (tbp_settings_equal(&work->history.draft, &work->state->settings))
        return tasks->kind == &reanalysis_task && !clear_the_way(app);
    if (is_analysing_draft(app)) {
        tasks->kind = &reanalysis_task;
        tasks->is_in_background = false;
        return true;
    }
    if (!clear_the_way(app) || find_spare(work, &work->history.draft) != TBP_NONE)
        return true;
    neighbours near = find_neighbours(app);
    start_reanalysis(app, &reanalysis_task, &work->history.draft, &near);
    free_neighbours(&near);
    return true;
}

bool is_affordable(const tbp_study *study, const tbp_settings *settings)
{
    return !tbp_uses_thresholds(settings) || tbp_count_clusters(study, settings) <= CLUSTERS_MAX;
}

static const tbp_settings *find_missing(const workspace *work, const neighbours *near)
{
    for (int side = 0; side < 2 && !work->look_ahead_failed; side++)
        if (near->is_useful[side] && find_spare(work, &near->settings[side]) == TBP_NONE &&
            is_affordable(work->state->study, &near->settings[side]))
            return &near->settings[side];
    return NULL;
}

bool keep_looking_ahead(browser *app)
{
    workspace *work = &app->work;
    if (app->tasks.kind == &look_ahead_task || (app->tasks.kind && !app->tasks.is_in_background))
        return true;
    neighbours near = find_neighbours(app);
    const tbp_settings *missing = find_missing(work, &near);
    bool is_needed = missing != NULL;
    for (size_t i = 0; i < work->spares.count; i++)
        is_needed |= !is_worth_keeping(&near, work->spares.items[i]);
    if (is_needed && clear_the_way(app)) {
        start_reanalysis(app, &look_ahead_task, missing, &near);
        send_to_background(app);
    }
    free_neighbours(&near);
    return is_needed;
}
