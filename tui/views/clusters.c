#include "tui/views/pictures.h"

#include "tui/tables/tables.h"

/* Its state is how often each axis of the scatter plot has been changed. */
static int *state_of(const workspace *work)
{
    return work->views->states[VIEW_CLUSTERS];
}

static table table_of(workspace *work)
{
    return clusters_table(work->state);
}

static bool in_scope(const void *context, size_t cluster)
{
    const workspace *work = context;
    size_t kernel = current_place(work)->kernel;
    const tbp_sample *sample = work->state->sample;
    return kernel == TBP_NONE ||
           tbp_cluster_has_kernel(sample, &sample->clusters.items[cluster], kernel);
}

static size_t selected_row(const workspace *work)
{
    uint32_t cluster = work->state->sample->cluster_of[work->launch];
    return cluster == TBP_NO_CLUSTER ? TBP_NONE : cluster;
}

static void select_cluster(workspace *work, size_t cluster)
{
    work->launch = work->state->sample->clusters.items[cluster].representative;
}

static void draw_members(const tbp_cluster *cluster, area line)
{
    int x = put_text(line, 0, 0, ROLE_QUIET, "members:");
    for (size_t i = 0; i < cluster->count && x < line.width; i++) {
        bool represents = cluster->members[i] == cluster->representative;
        x = put_format(line, x, 0, represents ? ROLE_ACCENT : ROLE_TEXT, " %zu%s",
                       (size_t)cluster->members[i], represents ? "*" : "");
    }
}

static void draw(workspace *work, list *rows, area in)
{
    enum { PICTURES_FROM = 14, SIDE_BY_SIDE_FROM = 56 };
    const tbp_cluster *cluster = rows->rows.count ? current_cluster(work) : NULL;
    if (cluster && in.height >= PICTURES_FROM) {
        area pictures = cut_bottom(&in, (in.height + 1) / 2);
        if (pictures.width >= SIDE_BY_SIDE_FROM)
            draw_scatter(work, state_of(work), cut_left(&pictures, pictures.width / 2));
        draw_dendrogram(work, pictures);
    }

    area inside = put_view_box(work, in);
    area members = cut_bottom(&inside, cluster ? 1 : 0);
    list_draw(rows, inside);
    if (cluster) {
        draw_members(cluster, members);
        list_draw_position(rows, members);
    }
}

static bool on_event(workspace *work, const event *what)
{
    const tbp_cluster *cluster = current_cluster(work);
    if (what->action == ACT_X_AXIS || what->action == ACT_Y_AXIS) {
        state_of(work)[what->action == ACT_Y_AXIS]++;
        return true;
    }
    if (!cluster || (what->action != ACT_OPEN && what->action != ACT_RIGHT))
        return false;

    work->launch = cluster->representative;
    if (what->action == ACT_OPEN && tbp_has_blocks(work->doc->profile, work->launch))
        go_to(work, (place){VIEW_BLOCKS, TBP_NONE, TBP_NONE});
    else
        go_to(work,
              (place){VIEW_LAUNCHES, cluster->mixed ? TBP_NONE : cluster->kernel, work->launch});
    return true;
}

static const key_hint hints[] = {
    {ACT_OPEN, "open"},     {ACT_WHY, "why apart"}, {ACT_SPLIT, "split"},   {ACT_MERGE, "merge"},
    {ACT_RIGHT, "members"}, {ACT_SELECT, "select"}, {ACT_X_AXIS, "x axis"}, {ACT_Y_AXIS, "y axis"},
    {ACT_UNDO, "undo"},     {ACT_FILTER, "filter"}, {ACT_SORT, "sort"},     {0}};

const view clusters_view = {
    .name = "Clusters",
    .contents = "clusters",
    .hints = hints,
    .table = table_of,
    .state_size = sizeof(int[2]),
    .in_scope = in_scope,
    .selected_row = selected_row,
    .select = select_cluster,
    .draw = draw,
    .event = on_event,
};
