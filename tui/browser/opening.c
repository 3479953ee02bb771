#include "tui/browser/opening.h"

#include "core/base/text.h"
#include "core/io/path.h"
#include "core/plan/recall.h"
#include "tui/base/demo_designs.h"
#include "tui/base/open.h"
#include "tui/browser/dialling.h"
#include "tui/browser/glimpse.h"
#include "tui/browser/planning.h"
#include "tui/browser/recovery.h"
#include "tui/browser/saving.h"
#include "tui/browser/state.h"
#include "tui/views/diff.h"
#include "tui/views/results.h"
#include "tui/views/space.h"
#include "tui/workspace/dialog.h"
#include "tui/workspace/simulation.h"
#include "tui/workspace/status.h"
#include "tui/workspace/tasks.h"

#include <sys/stat.h>

void close_workspace(workspace *work)
{
    browser *app = browser_of(work);
    end_simulation(work->run);
    close_views(work);
    forget_preview(work);
    forget_curve(work);
    tbp_settings_free(&app->baseline.settings);
    free(app->saved.path);
    free(app->saved.recovered_from);
    app->baseline = (baseline){0};
    app->saved = (saved_tuning){0};
    app->tuner = (tuner){.knob.kernel = TBP_NONE};
    *app->request.list = '\0';

    history_free(&work->history);
    tbp_pool_free(&work->notes);
    tbp_analysis_free(work->state);
    tbp_document_free(work->doc);
    tbp_space_document_free(work->space);
    tbp_plan_free(app->refinement);
    app->refinement = NULL;
    opened_run_free(work->results);
    opened_experiment_free(work->experiment);
}

typedef struct {
    const open_options *options;
    char *path; /* NULL for the demo */
    bool picked;
    glimpse *seen;

    /* In place of a path: results that stay open, whose profile is wanted, and where to go in it.
     */
    const opened_run *of_results;
    place then;

    /* One of these is opened: the first two, or any other. */
    tbp_document *doc;
    tbp_analysis *state;
    space_state space;
    opened_run *results;
    opened_experiment *experiment;
} loading;

static bool load_planned_profile(loading *task, tbp_diag *diag)
{
    TBP_AUTO(tbp_settings) settings = {0};
    task->doc = open_run_profile(task->of_results, task->options->import, diag);
    if (task->doc &&
        tbp_recall_settings(task->of_results->plans[0], task->doc->profile, &settings, diag))
        task->state = with_dendrograms(tbp_analysis_new(task->doc, &settings, NULL, diag), diag);
    return task->state != NULL;
}

static bool load(void *data, tbp_diag *diag)
{
    loading *task = data;
    const open_options *options = task->options;
    if (task->of_results)
        return load_planned_profile(task, diag);
    if (task->path && is_experiment_folder(task->path))
        return (task->experiment = open_experiment(task->path, diag));
    if (task->path && is_plan_or_run(task->path))
        return (task->results = open_run(task->path, options->more, options->profile, diag));
    if (task->path && is_space_file(task->path, options->columns))
        return open_space(&task->space, task->path, options, diag);

    task->doc = open_path(task->path, options->import, options->truth, diag);
    if (task->doc)
        task->state = with_dendrograms(tbp_analyse(task->doc, &options->choices, diag), diag);
    return task->state != NULL;
}

/* A place that has a kernel names one of the plan's. */
static void go_to_planned(workspace *work, place then)
{
    const tbp_plan *plan = work->results->plans[0], *again = work->state->plan;
    if (then.kernel != TBP_NONE) {
        const char *name = plan->kernels.items[then.kernel].name;
        if (!tbp_pool_find(&work->doc->profile->kernels, name, &then.kernel) ||
            !work->state->kernels.items[then.kernel].clusters) {
            complain(work, "That kernel is not in the plan as it is tuned now");
            return;
        }
        work->launch = work->state->kernels.items[then.kernel].first_launch;
    }

    go_to(work, (place){VIEW_RESULTS, TBP_NONE, TBP_NONE});
    go_to(work, then);
    if (!again || !tbp_plan_extends(again, plan) || !tbp_plan_extends(plan, again))
        say(work, "These views show what the settings give; the plan of the results is another");
}

static void start_on_profile(workspace *work, const loading *task)
{
    work->launch = tbp_costliest_launch(work->state);
    if (!history_start(&work->history, &work->state->settings, &work->diag))
        work->quit = work->failed = true;
    else if (task->of_results)
        go_to_planned(work, task->then);
    else if (work->options->more.count)
        compare_with(work, *work->options->more.items);
    else if (!work->options->choices.settings_file)
        offer_saved_tuning(work);
    if (task->seen && !work->options->more.count)
        follow_glimpse(work, task->seen);
}

static void adopt(workspace *work, loading *task)
{
    static const open_options no_options;
    if (task->of_results) {
        task->results = work->results;
        task->experiment = work->experiment;
        work->results = NULL;
        work->experiment = NULL;
    }

    close_workspace(work);
    browser_of(work)->options = &no_options;
    work->options = task->options;
    work->doc = task->doc;
    work->state = task->state;
    work->space = task->space.doc;
    work->results = NULL;
    work->experiment = task->experiment;
    work->history = (history){0};
    work->selected = TBP_NONE;
    work->notes = work->tasks->worker.warnings;
    work->tasks->worker.warnings = (tbp_pool){0};
    if (work->notes.strings.count && !*work->message)
        complain(work, "%s", work->notes.strings.items[0]);

    if (!open_views(work)) {
        work->results = task->results;
        work->quit = work->failed = true;
        return;
    }

    show_run(work, task->results);
    if (work->space)
        show_space(work, &task->space);
    else if (work->state)
        start_on_profile(work, task);
}

static void report_failure(workspace *work, const loading *task, task_outcome outcome,
                           const char *error)
{
    if (!task->picked) {
        tbp_set_error(&work->diag, "%s", error);
        work->quit = work->failed = true;
    } else if (outcome == TASK_FAILED) {
        show_error(work, error);
        work->dialog->handlers.cancel = is_open(work) ? NULL : open_picker;
    } else if (!is_open(work)) {
        open_picker(work);
    }
}

static void finish_loading(workspace *work, void *data, task_outcome outcome, const char *error)
{
    TBP_AUTOFREE loading *task = data;
    browser_of(work)->glimpse = NULL;
    if (outcome == TASK_DONE) {
        adopt(work, task);
    } else {
        report_failure(work, task, outcome, error);
        tbp_document_free(task->doc);
    }

    /* They were not typed as answers to a question that opening has just asked. */
    if (outcome != TASK_DONE || work->dialog->kind)
        browser_of(work)->kept_key_count = 0;
    glimpse_free(task->seen);
    free(task->path);
}

static bool take_glimpse(void *data, tbp_diag *diag)
{
    loading *task = data;
    task->seen = task->path ? glimpse_new(task->path) : NULL;
    return tbp_progress(diag, "", 0, 0);
}

static void finish_glimpse(workspace *work, void *data, task_outcome outcome, const char *error)
{
    static const task_kind kind = {"Opening", true, load, finish_loading};
    if (outcome != TASK_DONE) {
        finish_loading(work, data, outcome, error);
        return;
    }
    browser_of(work)->glimpse = ((loading *)data)->seen;
    start_task(work, &kind, data);
}

static void start_loading(workspace *work, const char *path, bool picked)
{
    static const task_kind kind = {"Opening", true, take_glimpse, finish_glimpse};
    loading *task = tbp_alloc(1, sizeof *task, &work->diag);
    char *copy = *path ? tbp_format(&work->diag, "%s", path) : NULL;
    if (task && (copy || !*path)) {
        *task = (loading){.options = browser_of(work)->options, .path = copy, .picked = picked};
        start_task(work, &kind, task);
        return;
    }

    free(task);
    free(copy);
    work->quit = work->failed = true;
}

void open_profile(workspace *work, const char *path)
{
    start_loading(work, path, false);
}

static void start_on_designs_demo(workspace *work)
{
    static open_options of_demo;
    const tbp_strings *paths = designs_demo_paths(&work->diag);
    if (!paths) {
        show_error(work, work->diag.error);
        return;
    }

    const open_options *own = browser_of(work)->options;
    of_demo.more = (tbp_texts){(const char *const *)paths->items + 1, paths->count - 1};
    browser_of(work)->options = &of_demo;
    start_loading(work, paths->items[0], true);
    browser_of(work)->options = own;
}

void open_designs_demo(workspace *work)
{
    leave_workspace(work, start_on_designs_demo);
}

static void start_on_planned_profile(workspace *work)
{
    static const task_kind kind = {"Opening", true, load, finish_loading};
    loading asked = {work->options, .picked = true, .of_results = work->results,
                     .then = browser_of(work)->wanted_place};
    loading *task = tbp_copy(&asked, 1, sizeof asked, &work->diag);
    if (task)
        start_task(work, &kind, task);
}

void open_planned(workspace *work, place then)
{
    browser_of(work)->wanted_place = then;
    if (is_profile_of(work->results, work->doc))
        go_to_planned(work, then);
    else
        leave_workspace(work, start_on_planned_profile);
}

static void show_folder(workspace *work, const char *folder);

/* A value that ends in a slash is a folder to look into, and "" is the demo. */
static void pick(workspace *work, const char *value)
{
    if (tbp_ends_with(value, "/"))
        show_folder(work, value);
    else
        start_loading(work, value, true);
}

static void close_picker(workspace *work)
{
    work->quit = !is_open(work);
}

static void add_path(workspace *work, const char *path, bool folders)
{
    struct stat status;
    if (stat(path, &status) != 0 || !(folders ? S_ISDIR(status.st_mode) : S_ISREG(status.st_mode)))
        return;

    TBP_AUTOFREE char *value = tbp_format(&work->diag, "%s%s", path, folders ? "/" : "");
    short_text size = format_short("%s bytes", format_amount((double)status.st_size).text);
    if (value)
        add_item(work, 0, value + (tbp_path_name(path) - path), folders ? "" : size.text, value);
}

static void list_folder(workspace *work, const char *folder)
{
    TBP_AUTOFREE char *parent = tbp_path_join(folder, "..", &work->diag);
    TBP_AUTO(tbp_strings) paths = {0};
    if (!parent || !tbp_list_folder(folder, "*", &paths, &work->diag))
        complain(work, "%s", work->diag.error);

    if (parent)
        add_path(work, parent, true);
    for (int pass = 0; pass < 2; pass++)
        for (size_t i = 0; i < paths.count; i++)
            add_path(work, paths.items[i], pass == 0);
}

static void show_folder(workspace *work, const char *folder)
{
    TBP_AUTOFREE char *resolved = realpath(folder, NULL);
    const char *path = resolved ? resolved : folder;
    char title[EDITOR_MAX];
    snprintf(title, sizeof title, "Open a profile in %s/", tbp_path_name(path));
    open_menu(work, title, (dialog_handlers){.accept = pick, .cancel = close_picker});
    if (tbp_folder_is_source(path))
        add_item(work, 0, "[this folder]", "holds a profile", path);
    else if (is_experiment_folder(path) || is_plan_or_run(path))
        add_item(work, 0, "[this folder]", "holds results", path);
    add_item(work, 0, "[demo]", "a minimum spanning tree, with its full run", "");
    list_folder(work, path);
}

void open_picker(workspace *work)
{
    show_folder(work, ".");
}
