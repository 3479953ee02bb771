#include "tui/views/pictures.h"

#include "tui/tables/tables.h"
#include "tui/views/listing.h"

typedef struct {
    table_kind kind; /* its columns depend on the profile's metrics */
    window timeline;
} launches_state;

static launches_state *state_of(const workspace *work)
{
    return work->views->states[VIEW_LAUNCHES];
}

static void done(void *state)
{
    free((void *)((launches_state *)state)->kind.columns);
}

static table table_of(workspace *work)
{
    table_kind *kind = &state_of(work)->kind;
    if (!kind->columns && !describe_launches(work->doc->profile, kind, &work->diag))
        kind->column_count = 0; /* short of memory, the table is only empty */
    return (table){kind, work->state, work->doc->profile->launch_count, NULL};
}

static bool in_scope(const void *context, size_t launch)
{
    const workspace *work = context;
    const place *here = current_place(work);
    const uint32_t *cluster_of = work->state->sample->cluster_of;
    return tbp_is_studied(work->state->study, launch) &&
           (!work->views->in_phase || work->views->in_phase[launch]) &&
           (here->kernel == TBP_NONE ||
            here->kernel == tbp_value(work->doc->profile, launch, TBP_KERNEL)) &&
           (here->cluster_of == TBP_NONE || cluster_of[here->cluster_of] == cluster_of[launch]);
}

static size_t selected_row(const workspace *work)
{
    return work->launch;
}

static void select_launch(workspace *work, size_t launch)
{
    work->launch = launch;
}

static void draw(workspace *work, list *rows, area in)
{
    enum { SIDE_FROM = 76, SIDE_WIDTH = 25, TIMELINE_FROM = 14 };
    area side = cut_right(&in, in.width >= SIDE_FROM ? SIDE_WIDTH : 0);
    if (in.height >= TIMELINE_FROM)
        draw_timeline(work, &state_of(work)->timeline,
                      put_box(cut_top(&in, TBP_MAX(in.height / 4, 6)), "Timeline"));
    list_draw(rows, put_view_box(work, in));

    table all = table_of(work);
    area inside = put_box(side, format_short("Launch %zu", work->launch).text);
    int y = draw_record(inside, 0, &all, work->launch);
    const char *remark = tbp_text(work->doc->profile, work->launch, TBP_REMARK);
    if (remark)
        put_wrapped(inside, y + 1, ROLE_WARNING, remark);
}

static bool is_representative(const workspace *work, size_t launch)
{
    const tbp_cluster *cluster = tbp_cluster_of(work->state->sample, launch);
    return cluster && cluster->representative == launch;
}

/* To the listed launch nearest to `from`, on one side of it or, with direction 0, on either. */
static void move_in_time(workspace *work, size_t from, int direction, bool representatives_only)
{
    const list *rows = current_list(work);
    size_t least = SIZE_MAX;
    for (size_t i = 0; i < rows->rows.count; i++) {
        size_t launch = rows->rows.items[i], gap = launch > from ? launch - from : from - launch;
        if (gap < least && (!direction || TBP_COMPARE(launch, from) == direction) &&
            (!representatives_only || is_representative(work, launch))) {
            least = gap;
            work->launch = launch;
        }
    }
}

static bool on_event(workspace *work, const event *what)
{
    window *timeline = &state_of(work)->timeline;
    size_t total = work->doc->profile->launch_count;
    switch (what->action) {
    case ACT_OPEN:
        go_to(work, (place){VIEW_BLOCKS, TBP_NONE, TBP_NONE});
        return true;
    case ACT_LEFT:
    case ACT_RIGHT:
        move_in_time(work, work->launch, what->action == ACT_RIGHT ? 1 : -1, false);
        return true;
    case ACT_NEXT:
    case ACT_PREVIOUS:
        move_in_time(work, work->launch, what->action == ACT_NEXT ? 1 : -1, true);
        return true;
    case ACT_CLICK_PLOT:
        move_in_time(
            work,
            items_of_column(window_follow(timeline, work->launch, total), what->x, what->width)
                .first,
            0, false);
        return true;
    case ACT_ZOOM_IN:
    case ACT_ZOOM_OUT:
        window_zoom(timeline, what->action == ACT_ZOOM_IN ? 1 : -1, work->launch, total);
        return true;
    default:
        return false;
    }
}

static const key_hint hints[] = {{ACT_OPEN, "blocks"},
                                 {ACT_ZOOM_IN, "zoom"},
                                 {ACT_PIN, "pin"},
                                 {ACT_FILTER, "filter"},
                                 {ACT_SORT, "sort"},
                                 {ACT_FORCE, "force"},
                                 {ACT_NEXT, "next rep"},
                                 {ACT_SELECT, "select"},
                                 {ACT_WHY, "why apart"},
                                 {ACT_UNDO, "undo"},
                                 {0}};

const view launches_view = {
    .name = "Launches",
    .contents = "launches",
    .hints = hints,
    .table = table_of,
    .state_size = sizeof(launches_state),
    .done = done,
    .in_scope = in_scope,
    .selected_row = selected_row,
    .select = select_launch,
    .draw = draw,
    .event = on_event,
};
