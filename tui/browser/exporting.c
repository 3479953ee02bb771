/* Writing the plan, and tables. */
#include "tui/browser/browser.h"

#include "core/base/output.h"
#include "core/base/text.h"

#include <string.h>

char *expand_home(const char *path, tbp_diag *diag)
{
    const char *home = getenv("HOME");
    if (home && tbp_starts_with(path, "~/"))
        return tbp_format(diag, "%s%s", home, path + 1);
    return tbp_format(diag, "%s", path);
}

static void confirm_typed(browser *app, const char *typed, dialog_handler *write)
{
    char *path = expand_home(typed, &app->diag);
    if (path)
        confirm_write(app, path, write);
    free(path);
}

typedef struct {
    const analysis *shown;
    tbp_settings settings; /* which the shown analysis may still lag behind */
    table rows;
    char path[EDITOR_MAX];
} export;

static void finish_export(browser *app, void *data, task_outcome outcome, const char *error)
{
    export *task = data;
    if (outcome == TASK_DONE)
        say(app, "Wrote %s", task->path);
    else if (outcome == TASK_FAILED)
        show_error(app, error);
    tbp_settings_free(&task->settings);
    free(task);
}

static void start_export(browser *app, const task_kind *kind, const char *path)
{
    stop_task(app, TASK_SUPERSEDED); /* which may replace the analysis */
    export *task = tbp_alloc(1, sizeof *task, &app->diag);
    if (!task || !check_not_profile(app->work.doc, path, &app->diag) ||
        !tbp_settings_copy(&task->settings, &app->work.history.draft, &app->diag)) {
        show_error(app, app->diag.error);
        free(task);
        return;
    }
    task->shown = app->work.state;
    task->rows = current_list(app)->source;
    snprintf(task->path, sizeof task->path, "%s", path);
    start_task(app, kind, task);
}

static bool save_plan(void *data, tbp_diag *diag)
{
    const export *task = data;
    analysis *state = analysis_new(task->shown->doc, &task->settings, task->shown, diag);
    bool ok = state && analysis_save_plan(state, task->path, diag);
    analysis_free(state);
    return ok;
}

static void write_plan(browser *app, const char *path)
{
    static const task_kind kind = {"Writing", true, save_plan, finish_export};
    start_export(app, &kind, path);
}

static void accept_plan_path(browser *app, const char *typed)
{
    confirm_typed(app, typed, write_plan);
}

static void choose_format(browser *app, const char *format)
{
    (void)format;
    open_prompt(app, "Write the plan to", "plan.json",
                (dialog_handlers){.accept = accept_plan_path});
}

void ask_to_export(browser *app)
{
    open_menu(app, "Export", (dialog_handlers){.accept = choose_format});
    add_item(app, 0, "plan", "JSON, for tbpoint export, simulate and project", "");
}

static bool print_rows(FILE *file, const void *rows, tbp_diag *diag)
{
    (void)diag;
    print_table_csv(file, rows);
    return true;
}

static bool save_table(void *data, tbp_diag *diag)
{
    const export *task = data;
    return tbp_write_file(task->path, print_rows, &task->rows, diag);
}

static void write_table(browser *app, const char *path)
{
    static const task_kind kind = {"Writing", true, save_table, finish_export};
    start_export(app, &kind, path);
}

static void accept_table_path(browser *app, const char *typed)
{
    confirm_typed(app, typed, write_table);
}

/* Not launches.csv or blocks.csv, which would make the folder look like a table profile. */
void ask_to_write_table(browser *app)
{
    open_prompt(app, "Write this table to",
                format_short("%s-table.csv", current_list(app)->source.kind->name).text,
                (dialog_handlers){.accept = accept_table_path});
}
