#include "tui/views/results.h"

#include "tui/tables/findings.h"
#include "tui/tables/inspection.h"
#include "tui/views/folding.h"
#include "tui/views/plan.h"
#include "tui/workspace/dialog.h"
#include "tui/workspace/simulation.h"
#include "tui/workspace/status.h"
#include "tui/workspace/tasks.h"

typedef enum {
    KERNELS_PAGE,
    PHASES_PAGE,
    METRICS_PAGE,
    RUN_PAGES,
    RUNS_PAGE = RUN_PAGES,
    PAGE_COUNT
} page;

typedef struct {
    page page; /* of a run */
    size_t rows[PAGE_COUNT];
} results_state;

static results_state *state_of(const workspace *work)
{
    return work->views->states[VIEW_RESULTS];
}

static page current_page(const workspace *work)
{
    return work->results ? state_of(work)->page : RUNS_PAGE;
}

static bool has_results(const workspace *work)
{
    return work->results || work->experiment;
}

/* NULL until they are found, and if there are none. */
static phase_cycles *phases_of(const workspace *work)
{
    run_phases *found = work->results->by_phase;
    return found && !*found->lack ? &found->cycles : NULL;
}

/* The other table has other columns, to which a filter would not apply. */
static void change_table(workspace *work)
{
    *work->views->lists[VIEW_RESULTS].filter_text = '\0';
    work->list_is_stale = true;
}

void show_run(workspace *work, opened_run *run)
{
    stop_task(work, TASK_SUPERSEDED); /* which may be reading the old one */
    opened_run_free(work->results);
    work->results = run;
    work->run->is_projected = false;
    *state_of(work) = (results_state){
        .rows = {run ? *run->seen.ranking : 0, [RUNS_PAGE] = state_of(work)->rows[RUNS_PAGE]}};
    change_table(work);
}

bool is_on_kernels_page(const workspace *work)
{
    return current_page(work) == KERNELS_PAGE;
}

size_t result_kernel(const workspace *work)
{
    return is_on_kernels_page(work) ? state_of(work)->rows[KERNELS_PAGE]
                                    : tbp_most_doubted_kernel(&work->results->seen);
}

typedef struct {
    const opened_run *run;
    const tbp_document *doc;
    tbp_import_options options;
    run_phases *found;
} phasing;

static bool find_phases(void *data, tbp_diag *diag)
{
    phasing *task = data;
    task->found = find_run_phases(task->run, task->doc, task->options, diag);
    return task->found != NULL;
}

/* A failure is kept too, or it would be tried again at once. */
static void finish_phases(workspace *work, void *data, task_outcome outcome, const char *error)
{
    TBP_AUTOFREE phasing *task = data;
    if (outcome != TASK_DONE && outcome != TASK_SUPERSEDED &&
        (task->found = tbp_alloc(1, sizeof *task->found, &work->diag)))
        snprintf(task->found->lack, sizeof task->found->lack, "%s", error);
    work->results->by_phase = task->found;
    work->list_is_stale = true;
}

/* Only the page that needs the profile waits for it. */
static void prepare(workspace *work)
{
    static const task_kind kind = {"Reading the profile", false, find_phases, finish_phases};
    const opened_run *run = work->results;
    if (current_page(work) != PHASES_PAGE || run->by_phase || work->tasks->kind == &kind)
        return;

    phasing asked = {run, work->doc, work->options->import, NULL};
    phasing *task = tbp_copy(&asked, 1, sizeof asked, &work->diag);
    if (task)
        start_task(work, &kind, task);
}

static table table_of(workspace *work)
{
    static const phase_cycles no_phases;
    switch (current_page(work)) {
    case KERNELS_PAGE:
        return inspected_kernels_table(&work->results->seen);
    case METRICS_PAGE:
        return inspected_metrics_table(&work->results->seen);
    case PHASES_PAGE:
        if (!phases_of(work))
            break;
        follow_arrangement(work, &phases_of(work)->tree);
        list_projected_phases(phases_of(work), &work->diag); /* short of memory, it lists fewer */
        return phase_cycles_table(phases_of(work));
    default:
        if (work->experiment)
            return speedups_table(&work->experiment->found);
    }
    return phase_cycles_table(&no_phases);
}

static size_t selected_row(const workspace *work)
{
    return state_of(work)->rows[current_page(work)];
}

static void select_row(workspace *work, size_t row)
{
    state_of(work)->rows[current_page(work)] = row;
}

static const tbp_pool *warnings_of(const workspace *work)
{
    return work->results ? &work->results->warnings : &work->experiment->warnings;
}

static void note_warnings(const workspace *work, area inside)
{
    size_t count = warnings_of(work)->strings.count;
    if (count)
        put_box_note(inside, true,
                     format_short("%s shows %zu %s", key_for(work, ACT_WHY).text, count,
                                  plural(count, "warning", "warnings"))
                         .text);
}

static int put_timeline(const tbp_breakdown *baseline, const tbp_breakdown *variant, area in, int y)
{
    if (isnan(baseline->timeline_cycles))
        return y;

    char text[2 * ADVICE_MAX];
    short_text speedup = {""};
    if (variant->timeline_cycles > 0)
        speedup = format_short(", speed-up in time %.3f", tbp_timeline_speedup(baseline, variant));
    snprintf(text, sizeof text, "%s cycles on the timeline%s. " TIMELINE_ASSUMPTIONS ".",
             format_amount(baseline->timeline_cycles).text, speedup.text);
    return put_wrapped(in, y, ROLE_TEXT, text);
}

/* Returns the rows that it takes. */
static int put_summary(const workspace *work, area in)
{
    const opened_run *run = work->results;
    char lines[SUMMARY_LINES][ADVICE_MAX];
    summarize_inspection(&run->seen, lines);

    int y = 0, last = is_on_kernels_page(work) ? ON_DOUBT : ON_SPEEDUP;
    for (int i = 0; i <= last; i++)
        if (*lines[i])
            y = put_wrapped(in, y, i <= ON_SPEEDUP ? ROLE_ACCENT : ROLE_TEXT, lines[i]);
    if (current_page(work) == PHASES_PAGE && phases_of(work))
        y = put_timeline(&phases_of(work)->baseline, &phases_of(work)->variant, in, y);
    return *run->problem ? put_wrapped(in, y, ROLE_WARNING, run->problem) : y;
}

static void draw_run(workspace *work, list *rows, area in)
{
    enum { FRAME = 2 };
    const opened_run *run = work->results;
    int height = put_summary(work, part_of(in, 0, 0, in.width - 2 * FRAME, 0)) + FRAME;
    area summary = put_box(cut_top(&in, TBP_MIN(height, in.height / 2)), run->title.text);
    put_summary(work, summary);
    note_warnings(work, summary);
    if (work->run->runner && !work->run->is_projected && !work->experiment)
        draw_simulation(work, &in);

    if (current_page(work) != PHASES_PAGE) {
        area inside = put_box(in, is_on_kernels_page(work) ? "kernels" : "counters");
        if (is_on_kernels_page(work) && run->seen.design_count == TBP_DESIGNS)
            put_box_note(inside, true, "cycles of the baseline");
        list_draw(rows, inside);
    } else if (phases_of(work)) {
        area inside = put_box(in, tree_title(&phases_of(work)->tree).text);
        put_box_note(inside, true,
                     run->seen.design_count == TBP_DESIGNS ? "cycles of the baseline; no intervals"
                                                           : "no intervals of their own");
        list_draw(rows, inside);
    } else {
        put_wrapped(put_box(in, "phases"), 0, ROLE_QUIET, run->by_phase ? run->by_phase->lack : "");
    }
}

static void draw_runs(workspace *work, list *rows, area in)
{
    const tbp_grid *grid = &work->experiment->grid;
    size_t row = list_row(rows);
    const char *problem = row < grid->count ? grid->items[row].problem : NULL;
    if (problem)
        put_wrapped(put_box(cut_bottom(&in, in.height / 4), "It failed"), 0, ROLE_WARNING, problem);

    area inside = put_box(in, format_short("%zu of %zu runs are done; against %.24s",
                                           tbp_grid_count(grid, TBP_RUN_DONE), grid->count,
                                           grid->experiment->configs.items->name)
                                  .text);
    note_warnings(work, inside);
    list_draw(rows, inside);
}

static void draw(workspace *work, list *rows, area in)
{
    if (work->results)
        draw_run(work, rows, in);
    else if (work->experiment)
        draw_runs(work, rows, in);
    else
        put_format(put_box(in, "Results"), 0, 0, ROLE_QUIET,
                   "There are none yet: %s runs the plan, and %s opens a folder.",
                   key_for(work, ACT_RUN).text, key_for(work, ACT_OPEN_FILE).text);
}

static void draw_heading(const workspace *work, area title, area headline)
{
    put_right(cut_right(&title, sizeof "[Results]"), 0, ROLE_SELECTED, "[Results]");
    int x = put_text(title, 1, 0, ROLE_ACCENT, "tbpoint") + 2;
    put_text(title, x, 0, ROLE_TITLE,
             work->experiment ? work->experiment->folder : work->results->plan_path);
    if (work->results && !work->results->profile_path)
        put_text(headline, 1, 0, ROLE_QUIET, "its profile is not at hand; --profile names it");
    else if (work->results)
        put_format(headline, 1, 0, ROLE_QUIET,
                   "%s to %s open the plan's profile, with its settings",
                   key_for(work, ACT_KERNELS).text, key_for(work, ACT_PHASES).text);
    else
        put_format(headline, 1, 0, ROLE_QUIET,
                   UNSUPPORTED_MARK " marks a speed-up whose interval includes 1");
}

typedef struct {
    const opened_experiment *experiment;
    size_t row;
    opened_run *made;
} opening;

static bool open_row(void *data, tbp_diag *diag)
{
    opening *task = data;
    task->made = open_experiment_run(task->experiment, task->row, diag);
    return task->made != NULL;
}

static void finish_opening(workspace *work, void *data, task_outcome outcome, const char *error)
{
    TBP_AUTOFREE opening *task = data;
    if (outcome == TASK_DONE)
        show_run(work, task->made);
    else if (outcome == TASK_FAILED)
        show_error(work, error);
}

static void start_opening(workspace *work)
{
    static const task_kind kind = {"Projecting", true, open_row, finish_opening};
    opening asked = {work->experiment, selected_row(work), NULL};
    if (asked.row >= work->experiment->grid.count) {
        complain(work, "A mean has no kernels; choose a benchmark");
        return;
    }

    opening *task = tbp_copy(&asked, 1, sizeof asked, &work->diag);
    if (task)
        start_task(work, &kind, task);
}

static void show_warnings(workspace *work)
{
    const tbp_pool *warnings = warnings_of(work);
    open_page(work, "Warnings", NULL);
    for (size_t i = 0; i < warnings->strings.count; i++)
        add_line(work, ROLE_TEXT, "•", "%s", warnings->strings.items[i]);
    if (!warnings->strings.count)
        add_line(work, ROLE_TEXT, NULL, "There are none.");
}

static bool on_event(workspace *work, const event *what)
{
    results_state *state = state_of(work);
    if (!has_results(work))
        return acts_on_launch(what->action);
    if (current_page(work) == PHASES_PAGE && phases_of(work) &&
        folding_event(work, &phases_of(work)->tree, phases_of(work)->baseline.phase_cycles,
                      &state->rows[PHASES_PAGE], what->action))
        return true;

    if (what->action == ACT_WHY) {
        show_warnings(work);
    } else if (what->action == ACT_OPEN && !work->results) {
        start_opening(work);
    } else if (what->action == ACT_PICTURE && work->results && work->results->seen.design_count) {
        state->page = (state->page + 1) % RUN_PAGES;
        change_table(work);
    } else if (what->action == ACT_BACK && work->results && work->experiment &&
               !*work->views->lists[VIEW_RESULTS].filter_text) {
        show_run(work, NULL);
    } else {
        return acts_on_launch(what->action);
    }
    return true;
}

static const key_hint *hints_for(const workspace *work)
{
    static const key_hint of_plan[] = {
        {ACT_RUN, "run"}, {ACT_OPEN, "clusters"}, {ACT_FILTER, "filter"}, {ACT_SORT, "sort"}, {0}};
    static const key_hint hints[PAGE_COUNT][7] = {
        {{ACT_PICTURE, "phases"},
         {ACT_REFINE, "refine"},
         {ACT_OPEN, "clusters"},
         {ACT_SORT, "sort"},
         {ACT_FILTER, "filter"},
         {ACT_WRITE_TABLE, "CSV"}},
        {{ACT_PICTURE, "counters"},
         {ACT_OPEN, "open"},
         {ACT_NEXT, "costliest"},
         {ACT_RIGHT, "unfold"},
         {ACT_LEFT, "fold"},
         {ACT_WRITE_TABLE, "CSV"}},
        {{ACT_PICTURE, "kernels"}, {ACT_REFINE, "refine"}, {ACT_WRITE_TABLE, "CSV"}},
        {{ACT_OPEN, "open"}, {ACT_SORT, "sort"}, {ACT_FILTER, "filter"}, {ACT_WRITE_TABLE, "CSV"}},
    };
    return work->results && !work->results->seen.design_count ? of_plan : hints[current_page(work)];
}

const view results_view = {
    .name = "Results",
    .contents = "",
    .hints_for = hints_for,
    .table = table_of,
    .state_size = sizeof(results_state),
    .prepare = prepare,
    .has_other_rows = has_no_launches,
    .has_content = has_results,
    .selected_row = selected_row,
    .select = select_row,
    .draw = draw,
    .draw_heading = draw_heading,
    .event = on_event,
};
