/* The program's steps, layers and ranges, over its timeline. */
#include "core/sampling/phase_selection.h"
#include "tui/tables/sentences.h"
#include "tui/views/folding.h"
#include "tui/views/lanes.h"
#include "tui/workspace/status.h"
#include "tui/workspace/tasks.h"

typedef struct {
    const tbp_profile *profile;
    tbp_phases *phases; /* NULL until they are found */
    phase_costs costs;
    tbp_times times;
    lanes lanes; /* without any if the profile has no timeline */
    size_t row, marked_row;
    bool has_sample, has_failed;
} phases_state;

static phases_state *state_of(const workspace *work)
{
    return work->views->states[VIEW_PHASES];
}

static void done(void *data)
{
    phases_state *state = data;
    phase_costs_free(&state->costs);
    tbp_timeline_free(&state->lanes.timeline);
    tbp_phases_free(state->phases);
}

static void outdate(void *state)
{
    ((phases_state *)state)->has_sample = false;
}

static bool find(void *data, tbp_diag *diag)
{
    phases_state *made = data;
    made->phases = tbp_find_phases(made->profile, diag);
    if (!made->phases || !phase_costs_init(&made->costs, made->phases, diag) ||
        !tbp_total_times(made->profile, NULL, &made->times, diag))
        return false;
    return !tbp_known(made->times.busy_ns) ||
           tbp_timeline_init(&made->lanes.timeline, made->profile, NULL, true, diag);
}

static void finish_finding(workspace *work, void *data, task_outcome outcome, const char *error)
{
    TBP_AUTOFREE phases_state *made = data;
    if (outcome == TASK_DONE)
        *state_of(work) = *made;
    else
        done(made);

    state_of(work)->has_failed = outcome == TASK_FAILED || outcome == TASK_CANCELLED;
    if (outcome == TASK_FAILED)
        complain(work, "%s", error);
    work->list_is_stale = true;
}

static void prepare(workspace *work)
{
    static const task_kind kind = {"Finding phases", false, find, finish_finding};
    const phases_state *state = state_of(work);
    if (state->phases || state->has_failed || work->tasks->kind == &kind)
        return;

    phases_state empty = {work->doc->profile, .marked_row = TBP_NONE};
    phases_state *made = tbp_copy(&empty, 1, sizeof empty, &work->diag);
    if (made)
        start_task(work, &kind, made);
}

static table table_of(workspace *work)
{
    phases_state *state = state_of(work);
    if (state->phases) {
        follow_arrangement(work, &state->costs.tree);
        state->has_sample =
            state->has_sample ||
            phase_costs_take_sample(&state->costs, work->state->sample, &work->diag);
        list_phases(&state->costs.tree, &work->diag); /* short of memory, it lists fewer */
    }
    return phases_table(&state->costs);
}

static size_t selected_row(const workspace *work)
{
    return state_of(work)->row;
}

static void select_phase(workspace *work, size_t phase)
{
    state_of(work)->row = phase;
}

static tbp_range span_of(const phases_state *state, size_t phase)
{
    const uint32_t *launches = tbp_phase_launches(state->phases, phase);
    uint64_t first = UINT64_MAX, end = 0, origin = state->lanes.timeline.busy.first;
    for (size_t i = 0; i < state->phases->all.items[phase].count; i++) {
        first = TBP_MIN(first, tbp_value(state->profile, launches[i], TBP_START_NS));
        end = TBP_MAX(end, tbp_end_of(state->profile, launches[i]));
    }

    first = TBP_MAX(first, origin);
    return (tbp_range){first - origin, TBP_MAX(end, first + 1) - 1 - origin};
}

static uint64_t middle_of(tbp_range range)
{
    return range.first + (range.last - range.first) / 2;
}

/* The timeline moves only when the cursor goes to a phase that is out of sight. */
static void follow_phase(phases_state *state)
{
    if (state->marked_row == state->row)
        return;

    lanes *shown = &state->lanes;
    tbp_range seen = lanes_window(shown);
    state->marked_row = state->row;
    shown->marked = span_of(state, state->row);
    if (!tbp_range_holds(seen, middle_of(shown->marked)))
        shown->zoom.first =
            middle_of(shown->marked) - TBP_MIN(middle_of(shown->marked), tbp_range_size(seen) / 2);
}

static void draw_timeline_box(const workspace *work, area *in)
{
    enum { FRAME = 2, OTHER_ROWS = 2 };
    phases_state *state = state_of(work);
    size_t wanted = TBP_MIN(lane_count(&state->lanes), (size_t)in->height) + OTHER_ROWS + FRAME;
    area box = cut_bottom(in, TBP_MIN((int)wanted, in->height * 9 / 20));
    area inside = put_box(box, "Timeline");

    char sentence[ADVICE_MAX];
    describe_times(&state->times, sentence);
    area last_line = cut_bottom(&inside, 1);
    put_text(last_line, 0, 0, ROLE_TEXT, sentence);
    follow_phase(state);
    draw_lanes(&state->lanes, inside);

    short_text more = {""};
    if (state->lanes.lanes_drawn < lane_count(&state->lanes))
        more = format_short("%s more lanes  ", key_for(work, ACT_PICTURE).text);
    if (*more.text || state->times.communication_ns)
        put_box_note(
            last_line, false,
            format_short("%s%s", more.text, state->times.communication_ns ? "▓░ communication" : "")
                .text);
}

static void draw(workspace *work, list *rows, area in)
{
    enum { TIMELINE_FROM = 14 };
    const phases_state *state = state_of(work);
    if (!state->phases) {
        put_text(put_box(in, "phases"), 0, 0, ROLE_QUIET,
                 state->has_failed ? "They were not found." : "");
        return;
    }

    if (lane_count(&state->lanes) && in.height >= TIMELINE_FROM)
        draw_timeline_box(work, &in);
    area inside = put_box(in, tree_title(&state->costs.tree).text);
    if (!lane_count(&state->lanes))
        put_box_note(inside, true, "no start times, so no timeline");
    list_draw(rows, inside);
}

static void plan_only(workspace *work, const phases_state *state)
{
    bool ok =
        tbp_select_phase(&work->history.draft.selection, state->phases, state->row, &work->diag);
    if (state->phases->all.items[state->row].kind == TBP_PHASE_PROGRAM)
        say(work, "Every phase is planned");
    else
        say(work, "Only %s is planned; %s undoes that", phase_label(state->phases, state->row).text,
            key_for(work, ACT_UNDO).text);
    keep_change(work, ok);
}

static void show_launches(workspace *work, const phases_state *state)
{
    const uint32_t *launches = tbp_phase_launches(state->phases, state->row);
    size_t count = state->phases->all.items[state->row].count, first = 0;
    while (first < count && !tbp_is_studied(work->state->study, launches[first]))
        first++;
    if (first == count) {
        complain(work, "It is outside what is looked at; %s plans it",
                 key_for(work, ACT_ONLY_PHASE).text);
        return;
    }

    work->launch = launches[first];
    go_to_launches(work, launches, count,
                   format_short("%s", tbp_id_of_phase(state->phases, state->row).text));
}

/* The innermost listed phase that ran at that time. */
static void click_timeline(phases_state *state, const event *what)
{
    uint64_t time = middle_of(items_of_column(lanes_window(&state->lanes), what->x, what->width));
    const tbp_phase *all = state->phases->all.items;
    const row_vector *rows = &state->costs.tree.rows;
    bool in_ranges = state->row >= all->end;
    for (size_t i = 0; i < rows->count; i++)
        if ((rows->items[i] >= all->end) == in_ranges &&
            tbp_range_holds(span_of(state, rows->items[i]), time))
            state->row = rows->items[i];
}

static bool timeline_event(phases_state *state, const event *what)
{
    lanes *shown = &state->lanes;
    tbp_range seen = lanes_window(shown);
    uint64_t half = tbp_range_size(seen) / 2;
    switch (what->action) {
    case ACT_ZOOM_IN:
    case ACT_ZOOM_OUT:
        window_zoom(
            &shown->zoom, what->action == ACT_ZOOM_IN ? 1 : -1,
            middle_of(tbp_range_holds(seen, middle_of(shown->marked)) ? shown->marked : seen),
            lanes_length(shown));
        return true;
    case ACT_X_AXIS:
        shown->zoom.first -= TBP_MIN(half, seen.first);
        return true;
    case ACT_Y_AXIS:
        shown->zoom.first += half;
        return true;
    case ACT_PICTURE:
        shown->first_lane += shown->lanes_drawn;
        if (shown->first_lane >= lane_count(shown))
            shown->first_lane = 0;
        return true;
    case ACT_CLICK_PLOT:
        click_timeline(state, what);
        return true;
    default:
        return false;
    }
}

static void zoom_to_root(phases_state *state)
{
    size_t root = state->costs.tree.root;
    tbp_range span = span_of(state, root == TBP_NO_PHASE ? 0 : root);
    state->lanes.zoom = (window){span.first, tbp_range_size(span)};
}

static bool on_event(workspace *work, const event *what)
{
    phases_state *state = state_of(work);
    size_t root = state->costs.tree.root;
    if (!state->phases)
        return acts_on_launch(what->action);

    if (folding_event(work, &state->costs.tree, state->costs.work, &state->row, what->action)) {
        if (root != state->costs.tree.root && lane_count(&state->lanes))
            zoom_to_root(state);
    } else if (what->action == ACT_OPEN) {
        show_launches(work, state);
    } else if (what->action == ACT_ONLY_PHASE) {
        plan_only(work, state);
    } else {
        return (lane_count(&state->lanes) && timeline_event(state, what)) ||
               acts_on_launch(what->action);
    }
    return true;
}

static const key_hint hints[] = {{ACT_OPEN, "open"},          {ACT_NEXT, "costliest"},
                                 {ACT_ONLY_PHASE, "plan it"}, {ACT_ZOOM_IN, "zoom"},
                                 {ACT_RIGHT, "unfold"},       {ACT_LEFT, "fold"},
                                 {ACT_Y_AXIS, "later"},       {ACT_FILTER, "filter"},
                                 {ACT_SORT, "sort"},          {0}};

const view phases_view = {
    .name = "Phases",
    .contents = "",
    .hints = hints,
    .table = table_of,
    .state_size = sizeof(phases_state),
    .outdate = outdate,
    .done = done,
    .prepare = prepare,
    .has_other_rows = has_no_launches,
    .selected_row = selected_row,
    .select = select_phase,
    .draw = draw,
    .event = on_event,
};
