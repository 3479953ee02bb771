/* Simulating more of the kernel in which the results leave doubt. */
#include "tui/browser/questions.h"

#include "core/estimate/rounds.h"
#include "core/io/path.h"
#include "tui/browser/simulating.h"
#include "tui/browser/state.h"
#include "tui/views/results.h"
#include "tui/workspace/dialog.h"
#include "tui/workspace/simulation.h"
#include "tui/workspace/status.h"
#include "tui/workspace/tasks.h"

#include <string.h>

typedef struct {
    const opened_run *run;
    const tbp_document *doc;
    tbp_import_options options;
    size_t kernel;
    tbp_plan *refined;
    tbp_round_outcome outcome;
} refining;

static bool refine(void *data, tbp_diag *diag)
{
    refining *task = data;
    const tbp_plan *plan = task->run->plans[0];
    const tbp_document *doc = is_profile_of(task->run, task->doc) ? task->doc : NULL;
    TBP_AUTOPTR(tbp_document) opened = NULL;
    if (!doc && !tbp_plan_is_trimmed(plan)) {
        opened = open_run_profile(task->run, task->options, diag);
        if (!opened)
            return false;
        doc = opened;
    }

    task->refined = tbp_plan_copy(plan, diag);
    return task->refined &&
           tbp_refine_kernel(task->refined, doc ? doc->profile : NULL, task->run->seen.projections,
                             task->kernel, &task->outcome, diag);
}

static bool save_in(const opened_run *run, const tbp_plan *plan, const char *folder,
                    const char *name, tbp_diag *diag)
{
    TBP_AUTOFREE char *path = tbp_path_join(folder, name, diag);
    tbp_document profile = {
        .path = run->profile_path && tbp_path_exists(run->profile_path) ? run->profile_path : NULL};
    return path && tbp_save_plan_of(&profile, plan, path, diag);
}

static void forget_refinement(workspace *work)
{
    tbp_plan_free(browser_of(work)->refinement);
    browser_of(work)->refinement = NULL;
}

/* An experiment takes the longest of a benchmark's plans for all runs that share it. */
bool save_refinement(workspace *work)
{
    const opened_run *run = work->results;
    const tbp_plan *plan = browser_of(work)->refinement;
    if (work->experiment)
        return save_in(run, plan, run->paths.items[0], TBP_RUN_PLAN_FILE, &work->diag);

    for (size_t i = 0; i < run->paths.count; i++)
        if (!save_in(run, plan, run->paths.items[i], TBP_REFINED_PLAN_FILE, &work->diag))
            return false;
    return true;
}

static void take_choice(workspace *work, const char *choice)
{
    if (strcmp(choice, "run") == 0) {
        ask_to_run_results(work, true);
        return;
    }

    if (save_refinement(work))
        say(work, "Saved; the same `tbpoint %s` now runs only the new jobs",
            work->experiment ? "experiment" : "simulate");
    else
        show_error(work, work->diag.error);
    forget_refinement(work);
}

static void write_refinement(workspace *work, const char *path)
{
    if (save_in(work->results, browser_of(work)->refinement, ".", path, &work->diag))
        say(work, "Wrote %s; the results so far still count for it", path);
    else
        show_error(work, work->diag.error);
    forget_refinement(work);
}

static void take_path(workspace *work, const char *path)
{
    confirm_write(work, path, write_refinement);
}

static double simulated_work(const tbp_plan *plan, size_t first)
{
    double sum = 0;
    for (size_t i = first; i < plan->slices.count; i++)
        sum += plan->slices.items[i].work;
    return 100 * sum / fmax((double)plan->work, 1);
}

static void offer_refinement(workspace *work)
{
    const opened_run *run = work->results;
    const tbp_plan *plan = browser_of(work)->refinement;
    size_t before = run->plans[0]->slices.count, added = plan->slices.count - before;
    short_text title =
        format_short("%zu more %s, %s of the work", added, plural(added, "slice", "slices"),
                     format_percent(simulated_work(plan, before)).text);
    if (!tbp_path_is_folder(run->paths.items[0]) || !tbp_path_is_folder(TBP_END(&run->paths)[-1])) {
        open_prompt(work, format_short("%.40s. Write the plan to", title.text).text, "next.json",
                    (dialog_handlers){.accept = take_path});
        return;
    }

    open_menu(work, title.text, (dialog_handlers){.accept = take_choice});
    if (can_run_results(work))
        add_item(work, 'r', "Run them", "and project again", "run");
    add_item(work, 's', "Save the plan",
             work->experiment ? "the benchmark has no report until they have run"
                              : "`project` then needs them too",
             "save");
    add_item(work, 'c', "Leave it", "", NULL);
}

static void finish_refining(workspace *work, void *data, task_outcome outcome, const char *error)
{
    TBP_AUTOFREE refining *task = data;
    forget_refinement(work);
    browser_of(work)->refinement = task->refined;
    if (outcome == TASK_FAILED)
        show_error(work, error);
    else if (outcome == TASK_DONE && task->outcome == TBP_ROUND_ADDED)
        offer_refinement(work);
    else if (outcome == TASK_DONE)
        show_error(work, tbp_why_rounds_end(task->refined, task->outcome));
}

void ask_to_refine(workspace *work)
{
    static const task_kind kind = {"Refining", true, refine, finish_refining};
    const opened_run *run = work->results;
    if (!run->seen.design_count || is_simulating(work)) {
        complain(work, "The jobs must be done first");
        return;
    }
    if (run->plans[1] && !work->experiment) {
        complain(work, "The two have plans of their own; open one to refine it");
        return;
    }
    if (!run->plans[0]->has_interval) {
        complain(work, "The method %s gives no interval to narrow", run->plans[0]->method);
        return;
    }

    refining asked = {run, work->doc, work->options->import, .kernel = result_kernel(work)};
    if (asked.kernel == TBP_NONE || tbp_error_share(&run->seen.kernels[asked.kernel].doubt) == 0) {
        complain(work, "No doubt lies there");
        return;
    }

    refining *task = tbp_copy(&asked, 1, sizeof asked, &work->diag);
    if (task)
        start_task(work, &kind, task);
}
