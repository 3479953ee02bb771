#include "tui/views/diff.h"

#include "tui/base/open.h"
#include "tui/base/user_path.h"
#include "tui/tables/diff.h"
#include "tui/views/view.h"
#include "tui/workspace/dialog.h"
#include "tui/workspace/status.h"
#include "tui/workspace/tasks.h"

typedef struct {
    tbp_diff diff; /* without rows until another profile is named */
    short_text other;
    bool shows_phases;
    size_t row, open_kernel; /* whose shapes are listed; 0 for none */
} diff_state;

static diff_state *state_of(const workspace *work)
{
    return work->views->states[VIEW_DIFF];
}

static void done(void *state)
{
    tbp_diff_free(&((diff_state *)state)->diff);
}

typedef struct {
    const tbp_profile *before;
    tbp_import_options options;
    char *path;
    diff_state made;
} comparing;

static bool compare(void *data, tbp_diag *diag)
{
    comparing *task = data;
    TBP_AUTOPTR(tbp_document) after = open_path(task->path, task->options, NULL, diag);
    if (after)
        task->made.other = format_short("%s", after->title);
    return after && tbp_diff_profiles(task->before, after->profile, &task->made.diff, diag);
}

static void finish_comparing(workspace *work, void *data, task_outcome outcome, const char *error)
{
    TBP_AUTOFREE comparing *task = data;
    const tbp_pool *warnings = &work->tasks->worker.warnings;
    free(task->path);
    done(outcome == TASK_DONE ? state_of(work) : &task->made);
    if (outcome == TASK_FAILED)
        show_error(work, error);
    if (outcome != TASK_DONE)
        return;

    *state_of(work) = task->made;
    go_to(work, (place){VIEW_DIFF, TBP_NONE, TBP_NONE});
    if (warnings->strings.count)
        complain(work, "%s", warnings->strings.items[0]);
}

void compare_with(workspace *work, const char *path)
{
    static const task_kind kind = {"Comparing", true, compare, finish_comparing};
    comparing *task = *path ? tbp_alloc(1, sizeof *task, &work->diag) : NULL;
    if (!task || !(task->path = expand_home(path, &work->diag))) {
        free(task);
        return;
    }

    task->before = work->doc->profile;
    task->options.partial = work->options->import.partial;
    start_task(work, &kind, task);
}

static bool has_diff(const workspace *work)
{
    return state_of(work)->diff.rows.count;
}

static table table_of(workspace *work)
{
    return diff_table(&state_of(work)->diff);
}

static bool in_scope(const void *context, size_t number)
{
    const diff_state *state = state_of(context);
    const tbp_diff_row *row = &state->diff.rows.items[number];
    if (row->level == TBP_DIFF_SHAPE)
        return !state->shows_phases && row->kernel == state->open_kernel;
    return row->level == TBP_DIFF_PROGRAM || state->shows_phases == (row->level == TBP_DIFF_PHASE);
}

static size_t selected_row(const workspace *work)
{
    return state_of(work)->row;
}

static void select_row(workspace *work, size_t row)
{
    state_of(work)->row = row;
}

static void draw(workspace *work, list *rows, area in)
{
    enum { FRAME = 2 };
    const diff_state *state = state_of(work);
    if (!has_diff(work)) {
        put_format(put_box(in, "Diff"), 0, 0, ROLE_QUIET,
                   "%s names a profile to compare this one with.", key_for(work, ACT_OPEN).text);
        return;
    }

    char sentence[ADVICE_MAX], title[ADVICE_MAX];
    describe_diff(&state->diff, sentence);
    snprintf(title, sizeof title, "%.100s, then %s", work->doc->title, state->other.text);
    int height = put_wrapped(part_of(in, 0, 0, in.width - 2 * FRAME, 0), 0, ROLE_TEXT, sentence);
    put_wrapped(put_box(cut_top(&in, height + FRAME), title), 0, ROLE_TEXT, sentence);
    list_draw(rows,
              put_box(in, state->shows_phases ? "phases" : "kernels, and their grids and blocks"));
}

static bool on_event(workspace *work, const event *what)
{
    diff_state *state = state_of(work);
    if (what->action == ACT_DIFF || (what->action == ACT_OPEN && !has_diff(work))) {
        open_prompt(work, "Compare with the profile", "",
                    (dialog_handlers){.accept = compare_with});
        return true;
    }
    if (!has_diff(work))
        return acts_on_launch(what->action);

    const tbp_diff_row *row = &state->diff.rows.items[state->row];
    size_t kernel = row->level == TBP_DIFF_SHAPE ? row->kernel : state->row;
    if (what->action == ACT_PICTURE) {
        state->shows_phases ^= true;
    } else if (what->action == ACT_OPEN || what->action == ACT_RIGHT || what->action == ACT_LEFT) {
        bool opens =
            what->action == ACT_RIGHT || (what->action == ACT_OPEN && state->open_kernel != kernel);
        state->open_kernel = opens ? kernel : 0;
        state->row = kernel;
    } else {
        return acts_on_launch(what->action);
    }
    work->list_is_stale = true;
    return true;
}

static const key_hint hints[] = {{ACT_OPEN, "shapes"},
                                 {ACT_PICTURE, "kernels/phases"},
                                 {ACT_DIFF, "other profile"},
                                 {ACT_FILTER, "filter"},
                                 {ACT_SORT, "sort"},
                                 {ACT_DETAILS, "name"},
                                 {0}};

const view diff_view = {
    .name = "Diff",
    .contents = "",
    .hints = hints,
    .table = table_of,
    .state_size = sizeof(diff_state),
    .done = done,
    .in_scope = in_scope,
    .has_other_rows = has_no_launches,
    .has_content = has_diff,
    .selected_row = selected_row,
    .select = select_row,
    .draw = draw,
    .event = on_event,
};
