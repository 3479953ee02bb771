#include "tui/views/view.h"

#include "tui/base/text_width.h"

const view *const views[VIEW_COUNT] = {
    [VIEW_KERNELS] = &kernels_view,   [VIEW_LAUNCHES] = &launches_view,
    [VIEW_CLUSTERS] = &clusters_view, [VIEW_BLOCKS] = &blocks_view,
    [VIEW_PLAN] = &plan_view,         [VIEW_EXPLAIN] = &explain_view,
    [VIEW_COMPARE] = &compare_view,   [VIEW_PHASES] = &phases_view,
    [VIEW_RESULTS] = &results_view,   [VIEW_DIFF] = &diff_view,
    [VIEW_SPACE] = &space_view,
};

bool open_views(workspace *work)
{
    view_stack *stack = work->views = tbp_alloc(1, sizeof *stack, &work->diag);
    if (!stack)
        return false;

    stack->trail[0] = (place){work->state ? VIEW_KERNELS : VIEW_RESULTS, TBP_NONE, TBP_NONE};
    if (work->space)
        stack->trail[0].view = VIEW_SPACE;
    work->list_is_stale = true;
    for (view_id id = 0; id < VIEW_COUNT; id++) {
        stack->states[id] = tbp_alloc(1, views[id]->state_size, &work->diag);
        if (!stack->states[id])
            return false;
    }
    return true;
}

void outdate_views(workspace *work)
{
    for (view_id id = 0; id < VIEW_COUNT; id++)
        if (views[id]->outdate)
            views[id]->outdate(work->views->states[id]);
}

void close_views(workspace *work)
{
    TBP_AUTOFREE view_stack *stack = work->views;
    for (view_id id = 0; stack && id < VIEW_COUNT; id++) {
        if (stack->states[id] && views[id]->done)
            views[id]->done(stack->states[id]);
        free(stack->states[id]);
        list_free(&stack->lists[id]);
    }
    free(stack ? stack->in_phase : NULL);
}

const place *current_place(const workspace *work)
{
    return &work->views->trail[work->views->depth];
}

const view *current_view(const workspace *work)
{
    return views[current_place(work)->view];
}

/* A view is on the trail once at most, so going to one again cuts the trail there. */
void go_to(workspace *work, place next)
{
    int depth = 0;
    if (next.view == VIEW_LAUNCHES) {
        free(work->views->in_phase);
        work->views->in_phase = NULL;
    }

    while (depth <= work->views->depth && work->views->trail[depth].view != next.view)
        depth++;
    work->views->trail[work->views->depth = depth] = next;
    work->list_is_stale = true;
}

void go_to_launches(workspace *work, const uint32_t *launches, size_t count, short_text name)
{
    go_to(work, (place){VIEW_LAUNCHES, TBP_NONE, TBP_NONE});
    bool *in_phase = work->views->in_phase =
        tbp_alloc(work->doc->profile->launch_count, sizeof *in_phase, &work->diag);
    for (size_t i = 0; in_phase && i < count; i++)
        in_phase[launches[i]] = true;
    work->views->phase_name = name;
}

bool has_tab(const workspace *work, view_id id)
{
    return !views[id]->has_content || views[id]->has_content(work) ||
           id == current_place(work)->view;
}

bool has_no_launches(const workspace *work)
{
    (void)work;
    return true;
}

static short_text shorten_to(const char *text, int characters)
{
    const char *end = text;
    while (*end && --characters)
        next_character(&end);
    return format_short("%.*s%s", (int)(end - text), text, *end ? "…" : "");
}

area put_view_box(const workspace *work, area in)
{
    const place *here = current_place(work);
    bool in_launch = here->view == VIEW_BLOCKS;
    size_t kernel = in_launch ? current_kernel(work) : here->kernel;
    size_t member = in_launch ? work->launch : here->cluster_of;
    const tbp_cluster *cluster =
        member == TBP_NONE ? NULL : tbp_cluster_of(work->state->sample, member);
    short_text name =
        format_short("%s", kernel == TBP_NONE ? "all kernels" : work->doc->names[kernel].shortened);
    if (here->view == VIEW_LAUNCHES && work->views->in_phase)
        name = work->views->phase_name;
    enum { ROOM_FOR_THE_REST = 34 };
    if (member != TBP_NONE)
        name = shorten_to(name.text, TBP_MAX(in.width - ROOM_FOR_THE_REST, 12));

    short_text middle =
        cluster ? format_short(" › cluster %zu", (size_t)cluster->members[0]) : (short_text){""};
    short_text last = in_launch ? format_short("launch %zu", work->launch)
                                : format_short("%s", current_view(work)->contents);
    char title[3 * sizeof(short_text) + 8];
    snprintf(title, sizeof title, "%s%s%s%s", name.text, middle.text, *last.text ? " › " : "",
             last.text);
    return put_box(in, title);
}

role cluster_role(const tbp_sample *sample, size_t launch)
{
    const tbp_cluster *cluster = tbp_cluster_of(sample, launch);
    return cluster ? series_role(cluster->kernel + cluster->ordinal) : ROLE_SKIPPED;
}
