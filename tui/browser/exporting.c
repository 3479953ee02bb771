#include "tui/browser/exporting.h"

#include "core/io/inputs.h"
#include "core/io/output.h"
#include "core/io/path.h"
#include "core/plan/lookup.h"
#include "core/trim/trim.h"
#include "tui/base/user_path.h"
#include "tui/views/listing.h"
#include "tui/workspace/dialog.h"
#include "tui/workspace/results.h"
#include "tui/workspace/status.h"
#include "tui/workspace/tasks.h"

#include <string.h>

static void confirm_typed(workspace *work, const char *typed, dialog_handler *write)
{
    TBP_AUTOFREE char *path = expand_home(typed, &work->diag);
    if (path)
        confirm_write(work, path, write);
}

typedef struct {
    const tbp_analysis *shown;
    tbp_settings settings; /* which the shown analysis may still lag behind */
    table rows;
    run_request request;
    char path[EDITOR_MAX];
} export;

bool show_remarks(workspace *work, const char *title)
{
    const tbp_pool *remarks = &work->tasks->worker.warnings;
    if (!remarks->strings.count)
        return false;

    open_page(work, title, NULL);
    for (size_t i = 0; i < remarks->strings.count; i++) {
        add_line(work, ROLE_TEXT, NULL, "%s", remarks->strings.items[i]);
        add_line(work, ROLE_TEXT, NULL, "%s", "");
    }
    return true;
}

static void finish_export(workspace *work, void *data, task_outcome outcome, const char *error)
{
    TBP_AUTOFREE export *task = data;
    if (outcome == TASK_DONE) {
        say(work, "Wrote %s", task->path);
        show_remarks(work, format_short("Wrote %s", tbp_path_name(task->path)).text);
    } else if (outcome == TASK_FAILED) {
        show_error(work, error);
    }
    tbp_settings_free(&task->settings);
}

static void start_export(workspace *work, const task_kind *kind, const char *path)
{
    stop_task(work, TASK_SUPERSEDED); /* which may replace the analysis */
    export *task = tbp_alloc(1, sizeof *task, &work->diag);
    if (!task || !tbp_check_not_input(path, &work->diag) ||
        !tbp_settings_copy(&task->settings, &work->history.draft, &work->diag)) {
        show_error(work, work->diag.error);
        free(task);
        return;
    }

    task->shown = work->state;
    task->request = browser_of(work)->request;
    task->rows = current_list(work)->source;
    snprintf(task->path, sizeof task->path, "%s", path);
    start_task(work, kind, task);
}

static bool save_plan(void *data, tbp_diag *diag)
{
    const export *task = data;
    TBP_AUTOPTR(tbp_analysis) state =
        tbp_analysis_new(task->shown->doc, &task->settings, task->shown, diag);
    return state && tbp_analysis_save_plan(state, task->path, diag);
}

static void write_plan(workspace *work, const char *path)
{
    static const task_kind kind = {"Writing", true, save_plan, finish_export};
    start_export(work, &kind, path);
}

static void accept_plan_path(workspace *work, const char *typed)
{
    confirm_typed(work, typed, write_plan);
}

static bool trim(tbp_plan *plan, const tbp_document *doc, const char *traces, tbp_diag *diag)
{
    char *next, outcome[SENTENCE_MAX];
    tbp_trim_order order = {.tracing = {.traces = {&traces, 1}}};
    if (!tbp_trim_plan(plan, doc->profile, &order, &next, diag))
        return false;

    if (next) {
        tbp_set_error(diag,
                      "More traces are needed: those with the tracer's numbers \"%s\". Put the new "
                      "folder beside the old one, and name the folder that holds both",
                      next);
        free(next);
        return false;
    }

    describe_trimming(plan, outcome);
    tbp_inform(diag, "%s", outcome);
    return true;
}

tbp_plan *plan_with(const tbp_analysis *shown, const tbp_settings *settings,
                    const run_request *asked, tbp_diag *diag)
{
    tbp_analysis *state = tbp_analysis_new(shown->doc, settings, shown, diag);
    if (!state)
        return NULL;

    tbp_plan *plan = state->plan;
    if (!plan)
        tbp_set_error(diag, "%s", state->obstacle);
    state->plan = NULL;
    tbp_analysis_free(state);

    if (!plan || !asked->trims || trim(plan, shown->doc, asked->traces, diag))
        return plan;
    tbp_plan_free(plan);
    return NULL;
}

static bool save_trimmed(void *data, tbp_diag *diag)
{
    const export *task = data;
    TBP_AUTOPTR(tbp_plan) plan = plan_with(task->shown, &task->settings, &task->request, diag);
    return plan && tbp_save_plan_of(task->shown->doc, plan, task->path, diag);
}

static void write_trimmed(workspace *work, const char *path)
{
    static const task_kind kind = {"Trimming", true, save_trimmed, finish_export};
    start_export(work, &kind, path);
}

static void accept_trimmed_path(workspace *work, const char *typed)
{
    confirm_typed(work, typed, write_trimmed);
}

static void ask_for_trimmed_path(workspace *work)
{
    open_prompt(work, "Write the trimmed plan to", "trimmed.json",
                (dialog_handlers){.accept = accept_trimmed_path});
}

static void report_size(void *diag, uint64_t bytes)
{
    tbp_progress(diag,
                 format_short("about %s bytes of traces", format_amount((double)bytes).text).text,
                 0, 0);
}

tbp_export_request request_for(const tbp_exporter *exporter, const tbp_plan *plan,
                               const tbp_document *doc, const run_request *asked,
                               const char *const *traces, tbp_diag *diag)
{
    bool uses_list = *asked->list && exporter != &tbp_accel_sim_exporter;
    return (tbp_export_request){
        .plan = plan,
        .profile = doc ? doc->profile : NULL,
        .folder = asked->folder,
        .tracing = {{traces, **traces != '\0'}, uses_list ? asked->list : NULL, 0},
        .announce = report_size,
        .listener = diag};
}

bool save_beside_jobs(const tbp_plan *plan, const tbp_document *doc, const run_request *asked,
                      tbp_diag *diag)
{
    TBP_AUTOFREE char *path = tbp_path_join(asked->folder, TBP_KEPT_PLAN_FILE, diag);
    return path && tbp_save_plan_of(doc, plan, path, diag);
}

static bool export_folder(void *data, tbp_diag *diag)
{
    const export *task = data;
    const run_request *asked = &task->request;
    const char *traces = asked->traces;
    TBP_AUTOPTR(tbp_plan) plan = plan_with(task->shown, &task->settings, asked, diag);
    tbp_export_request request =
        request_for(asked->exporter, plan, task->shown->doc, asked, &traces, diag);
    return plan && tbp_export(asked->exporter, &request, diag) &&
           save_beside_jobs(plan, task->shown->doc, asked, diag);
}

static void write_folder(workspace *work)
{
    static const task_kind kind = {"Exporting", true, export_folder, finish_export};
    start_export(work, &kind, browser_of(work)->request.folder);
}

/* False for an empty answer. */
static bool take_path(workspace *work, const char *typed, char path[EDITOR_MAX])
{
    TBP_AUTOFREE char *expanded = expand_home(typed, &work->diag);
    snprintf(path, EDITOR_MAX, "%s", expanded ? expanded : "");
    return *path;
}

static void take_trimming(workspace *work, const char *choice)
{
    browser_of(work)->request.trims = strcmp(choice, "trim") == 0;
    browser_of(work)->request.then(work);
}

static void take_traces(workspace *work, const char *typed)
{
    if (!take_path(work, typed, browser_of(work)->request.traces))
        return;
    if (browser_of(work)->request.exporter != &tbp_accel_sim_exporter) {
        browser_of(work)->request.then(work);
        return;
    }

    open_menu(work, "The traces give block counts", (dialog_handlers){.accept = take_trimming});
    add_item(work, 't', "trim", "sample inside the planned launches", "trim");
    add_item(work, 'k', "keep", "run the plan as it stands", "keep");
}

static void ask_for_traces(workspace *work)
{
    open_prompt(work, "Folder of the program's traces", browser_of(work)->request.traces,
                (dialog_handlers){.accept = take_traces});
}

static void take_list(workspace *work, const char *typed)
{
    take_path(work, typed, browser_of(work)->request.list);
    browser_of(work)->request.then(work);
}

static void take_folder(workspace *work, const char *typed)
{
    run_request *request = &browser_of(work)->request;
    bool is_traced = tbp_profile_is_traced(work->doc->profile);
    request->trims = false;
    if (!take_path(work, typed, request->folder))
        return;
    if (request->exporter == &tbp_macsim_exporter ||
        (request->exporter == &tbp_accel_sim_exporter && !is_traced)) {
        ask_for_traces(work);
        return;
    }

    *request->traces = '\0';
    bool numbers_launches =
        request->exporter == &tbp_tracer_exporter || request->exporter == &tbp_ncu_exporter;
    if (numbers_launches && !is_traced)
        open_prompt(work, "The tracer's stats.csv, if you have it", request->list,
                    (dialog_handlers){.accept = take_list});
    else
        request->then(work);
}

void ask_for_folders(workspace *work, const tbp_exporter *exporter, const char *folder,
                     void (*then)(workspace *work))
{
    bool as_before =
        browser_of(work)->request.exporter == exporter && *browser_of(work)->request.folder;
    browser_of(work)->request.exporter = exporter;
    browser_of(work)->request.then = then;
    browser_of(work)->request.is_of_results = false;
    open_prompt(work, "Into the folder", as_before ? browser_of(work)->request.folder : folder,
                (dialog_handlers){.accept = take_folder});
}

static void choose_format(workspace *work, const char *format)
{
    const tbp_exporter *exporter = tbp_find_exporter(format, &work->diag);
    if (exporter) {
        ask_for_folders(work, exporter, format, write_folder);
    } else if (strcmp(format, "trim") == 0) {
        browser_of(work)->request.exporter = NULL;
        browser_of(work)->request.then = ask_for_trimmed_path;
        browser_of(work)->request.trims = true;
        ask_for_traces(work);
    } else {
        open_prompt(work, "Write the plan to", "plan.json",
                    (dialog_handlers){.accept = accept_plan_path});
    }
}

void ask_to_export(workspace *work)
{
    open_menu(work, "Export", (dialog_handlers){.accept = choose_format});
    add_item(work, 0, "plan", "JSON, for tbpoint export, simulate and project", "");
    for (const tbp_exporter *const *exporter = tbp_exporters; *exporter; exporter++)
        add_item(work, 0, (*exporter)->name, (*exporter)->summary, (*exporter)->name);
    add_item(work, 0, "trimmed plan", "JSON, with blocks sampled from the planned launches' traces",
             "trim");
}

static bool save_table(void *data, tbp_diag *diag)
{
    const export *task = data;
    return tbp_write_file(task->path, write_table_csv, &task->rows, diag);
}

static void write_table(workspace *work, const char *path)
{
    static const task_kind kind = {"Writing", true, save_table, finish_export};
    if (current_list(work)->awaits_arranging)
        complain(work, "The rows are still being arranged; write them once that is done");
    else
        start_export(work, &kind, path);
}

static void accept_table_path(workspace *work, const char *typed)
{
    confirm_typed(work, typed, write_table);
}

/* Not launches.csv or blocks.csv, which would make the folder look like a table profile. */
void ask_to_write_table(workspace *work)
{
    open_prompt(work, "Write this table to",
                format_short("%s-table.csv", current_list(work)->source.kind->name).text,
                (dialog_handlers){.accept = accept_table_path});
}
