/* One launch. Its table lists regions, or single blocks once zoomed in that far. */
#include "tui/views/blocks.h"

#include "tui/views/listing.h"
#include "tui/workspace/dialog.h"
#include "tui/workspace/status.h"
#include "tui/workspace/tasks.h"

enum { SINGLE_BLOCKS_FROM = 512, OPENED_WINDOW = 64 };

static void free_inspection(inspection *inspected)
{
    if (!inspected)
        return;
    tbp_blocks_free(&inspected->counts.blocks);
    tbp_layout_free(&inspected->layout);
    free(inspected->stretches.epochs.items);
    free(inspected);
}

static void forget_inspection(void *state)
{
    blocks_state *blocks = state;
    free_inspection(blocks->inspected);
    blocks->inspected = NULL;
    blocks->failed = false;
}

typedef struct {
    const tbp_analysis *state;
    size_t launch;
    inspection *result;
} inspecting;

static bool inspect(void *data, tbp_diag *diag)
{
    inspecting *task = data;
    inspection *made = task->result = tbp_alloc(1, sizeof *made, diag);
    if (!made)
        return false;

    made->counts.launch = task->launch;
    return tbp_load_blocks(task->state->doc->profile, task->launch, &made->counts.blocks, diag) &&
           tbp_describe_launch(task->state->sample, &task->state->settings, task->launch,
                               &made->layout, diag) &&
           (made->layout.epochs ||
            tbp_lay_out_whole(task->state->study, task->launch, &made->layout, diag)) &&
           find_stretches(&made->stretches, task->launch, &made->layout, diag);
}

static void finish_inspecting(workspace *work, void *data, task_outcome outcome, const char *error)
{
    TBP_AUTOFREE inspecting *task = data;
    blocks_state *blocks = blocks_of(work);
    if (outcome == TASK_DONE && task->launch == blocks->launch) {
        blocks->inspected = task->result;
        work->list_is_stale = true;
    } else {
        free_inspection(task->result);
        blocks->failed = outcome == TASK_FAILED || outcome == TASK_CANCELLED;
    }
    if (outcome == TASK_FAILED)
        show_error(work, error);
}

static const task_kind inspecting_task = {"Reading blocks", false, inspect, finish_inspecting};

/* Its state starts afresh for each launch. */
static blocks_state *state_for_cursor(workspace *work)
{
    blocks_state *blocks = blocks_of(work);
    if (blocks->launch != work->launch) {
        forget_inspection(blocks);
        *blocks = (blocks_state){.launch = work->launch, .heat_map = blocks->heat_map};
        work->list_is_stale = true;
    }
    return blocks;
}

static void prepare(workspace *work)
{
    blocks_state *blocks = state_for_cursor(work);
    if (blocks->inspected || blocks->failed || !tbp_has_blocks(work->doc->profile, work->launch) ||
        work->tasks->kind == &inspecting_task)
        return;

    inspecting *task = tbp_alloc(1, sizeof *task, &work->diag);
    if (task) {
        *task = (inspecting){work->state, work->launch, NULL};
        start_task(work, &inspecting_task, task);
    }
}

bool shows_single_blocks(const blocks_state *blocks)
{
    return blocks->zoom.count && blocks->zoom.count <= SINGLE_BLOCKS_FROM;
}

static table table_of(workspace *work)
{
    static const stretches none;
    const blocks_state *blocks = state_for_cursor(work);
    if (!blocks->inspected)
        return stretches_table(&none);
    return shows_single_blocks(blocks) ? blocks_table(&blocks->inspected->counts)
                                       : stretches_table(&blocks->inspected->stretches);
}

static tbp_range blocks_of_stretch(const inspection *inspected, size_t row)
{
    return tbp_blocks_of_epochs(inspected->layout.epochs, inspected->stretches.epochs.items[row]);
}

static size_t selected_row(const workspace *work)
{
    const blocks_state *blocks = blocks_of(work);
    size_t row = 0;
    if (shows_single_blocks(blocks))
        return blocks->cursor;
    while (blocks->inspected && blocks_of_stretch(blocks->inspected, row).last < blocks->cursor)
        row++;
    return row;
}

static void select_row(workspace *work, size_t row)
{
    blocks_state *blocks = blocks_of(work);
    blocks->cursor =
        shows_single_blocks(blocks) ? row : blocks_of_stretch(blocks->inspected, row).first;
}

static void explain_absence(workspace *work, area in)
{
    const char *remark = tbp_text(work->doc->profile, work->launch, TBP_REMARK);
    if (tbp_has_blocks(work->doc->profile, work->launch)) {
        put_text(in, 0, 0, ROLE_QUIET,
                 blocks_of(work)->failed ? "Its blocks were not read." : "Reading its blocks...");
        return;
    }

    int y = put_wrapped(in, 0, ROLE_TEXT,
                        "This launch has no block counts, so it can only be simulated whole.");
    if (remark)
        y = put_wrapped(in, y, ROLE_WARNING, remark);
    put_wrapped(
        in, y + 1, ROLE_QUIET,
        "With counts from `tbpoint record` or an Accel-Sim trace, this view shows its epochs "
        "and regions, and the plan can skip most of its blocks.");
}

static void draw(workspace *work, list *rows, area in)
{
    enum { FRAME = 2, TALL_FROM = 34, BOTH_FROM = 110 };
    const blocks_state *blocks = blocks_of(work);
    if (!blocks->inspected) {
        explain_absence(work, put_view_box(work, in));
        return;
    }

    int height = in.height >= TALL_FROM ? TALL_STRIPS_HEIGHT : STRIPS_HEIGHT;
    draw_strips(work, put_view_box(work, cut_top(&in, height + FRAME + 1)));
    draw_loops(work, &in);
    if (blocks->heat_map != (in.width >= BOTH_FROM))
        draw_heat_map(work, cut_right(&in, in.width / 2));

    area inside = put_box(in, shows_single_blocks(blocks) ? "Blocks" : "Regions");
    const tbp_cluster *cluster = current_cluster(work);
    if (!cluster || cluster->representative != work->launch)
        put_box_note(inside, true,
                     work->state->sample->picked_on ? "not a representative"
                                                    : "if it were a representative");
    list_draw(rows, inside);
}

/* By a block or an epoch, or by a column of the picture if that is more. */
static void step_cursor(workspace *work, blocks_state *blocks, int direction)
{
    uint64_t total = blocks->inspected->counts.blocks.count;
    uint64_t unit =
        shows_single_blocks(blocks) ? 1 : blocks->inspected->layout.epochs->epoch_blocks;
    uint64_t units_shown =
        tbp_range_size(window_follow(&blocks->zoom, blocks->cursor, total)) / unit;
    uint64_t step =
        unit * (unit == 1 ? 1 : 1 + units_shown / (uint64_t)TBP_MAX(work->screen.width, 1));
    if (direction < 0)
        blocks->cursor -= TBP_MIN(step, blocks->cursor);
    else
        blocks->cursor = TBP_MIN(blocks->cursor + step, total - 1);
}

static const tbp_override *find_forced(workspace *work, tbp_range blocks)
{
    const tbp_settings *draft = &work->history.draft;
    for (const tbp_override *forced = draft->overrides.items; forced < TBP_END(&draft->overrides);
         forced++)
        if (forced->kind == TBP_FORCE_BLOCKS && forced->subject == work->launch &&
            forced->blocks.first <= blocks.first && blocks.last <= forced->blocks.last)
            return forced;
    return NULL;
}

static void toggle_forced_blocks(workspace *work, tbp_range blocks)
{
    const tbp_cluster *cluster = current_cluster(work);
    const tbp_override *forced = find_forced(work, blocks);
    size_t launch = work->launch;
    if (forced) {
        say(work, "Blocks %s are no longer forced", format_range(forced->blocks).text);
        tbp_override_remove(&work->history.draft, forced);
        keep_change(work, true);
    } else if (!cluster) {
        complain(work, "Launch %zu is left out of the plan", launch);
    } else if (!refuse_unsimulable(work)) {
        say(work, "Blocks %s will be simulated%s", format_range(blocks).text,
            cluster->representative == launch ? "" : ", so this launch becomes a representative");
        keep_change(work,
                    tbp_override_add(&work->history.draft,
                                     (tbp_override){TBP_FORCE_BLOCKS, launch, .blocks = blocks},
                                     &work->diag));
    }
}

static void force_range(workspace *work, blocks_state *blocks)
{
    tbp_range range = {blocks->cursor, blocks->cursor};
    if (blocks->has_range)
        range = (tbp_range){TBP_MIN(blocks->range_start, blocks->cursor),
                            TBP_MAX(blocks->range_start, blocks->cursor)};

    uint64_t size = blocks->inspected->layout.epochs->epoch_blocks;
    blocks->has_range = false;
    toggle_forced_blocks(work,
                         tbp_blocks_of_epochs(blocks->inspected->layout.epochs,
                                              (tbp_range){range.first / size, range.last / size}));
}

static bool zoom(workspace *work, action_id id)
{
    blocks_state *blocks = blocks_of(work);
    uint64_t total = blocks->inspected->counts.blocks.count;
    if (id == ACT_BACK && !blocks->zoom.count)
        return false;

    if (id == ACT_OPEN && !shows_single_blocks(blocks))
        blocks->zoom = (window){blocks->cursor, TBP_MIN(total, OPENED_WINDOW)};
    else if (id == ACT_BACK)
        blocks->zoom = (window){0};
    else
        window_zoom(&blocks->zoom, id == ACT_ZOOM_OUT ? -1 : 1, blocks->cursor, total);
    work->list_is_stale = true;
    return true;
}

static void go_to_representative(workspace *work, int direction)
{
    const tbp_profile *profile = work->doc->profile;
    for (size_t launch = work->launch; (launch += (size_t)direction) < profile->launch_count;) {
        const tbp_cluster *cluster = tbp_cluster_of(work->state->sample, launch);
        if (cluster && cluster->representative == launch) {
            work->launch = launch;
            state_for_cursor(work);
            return;
        }
    }
}

static bool on_event(workspace *work, const event *what)
{
    blocks_state *blocks = blocks_of(work);
    if (what->action == ACT_NEXT || what->action == ACT_PREVIOUS) {
        go_to_representative(work, what->action == ACT_NEXT ? 1 : -1);
        return true;
    }
    if (!blocks->inspected)
        return false;

    switch (what->action) {
    case ACT_LEFT:
    case ACT_RIGHT:
        step_cursor(work, blocks, what->action == ACT_RIGHT ? 1 : -1);
        return true;
    case ACT_CLICK_PLOT:
        blocks->cursor = items_of_column(window_follow(&blocks->zoom, blocks->cursor,
                                                       blocks->inspected->counts.blocks.count),
                                         what->x, what->width)
                             .first;
        return true;
    case ACT_BACK:
        return !*current_list(work)->filter_text && zoom(work, ACT_BACK);
    case ACT_OPEN:
    case ACT_ZOOM_IN:
    case ACT_ZOOM_OUT:
        return zoom(work, what->action);
    case ACT_SELECT:
        blocks->has_range = !blocks->has_range;
        blocks->range_start = blocks->cursor;
        return true;
    case ACT_FORCE:
        force_range(work, blocks);
        return true;
    case ACT_ITERATIONS:
        ask_for_iterations(work);
        return true;
    case ACT_PICTURE:
        blocks->heat_map = !blocks->heat_map;
        return true;
    default:
        return false;
    }
}

static const key_hint hints[] = {
    {ACT_ZOOM_IN, "zoom"}, {ACT_PICTURE, "heat map"}, {ACT_FORCE, "force"}, {ACT_NEXT, "next rep"},
    {ACT_SELECT, "range"}, {ACT_OPEN, "blocks"},

    {ACT_PIN, "pin"},      {ACT_UNDO, "undo"},        {ACT_BACK, "back"},   {0}};

const view blocks_view = {
    .name = "Blocks",
    .hints = hints,
    .table = table_of,
    .selected_row = selected_row,
    .select = select_row,
    .state_size = sizeof(blocks_state),
    .outdate = forget_inspection,
    .done = forget_inspection,
    .prepare = prepare,
    .draw = draw,
    .event = on_event,
};
