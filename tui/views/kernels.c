#include "tui/views/view.h"

#include "tui/tables/tables.h"

static table table_of(workspace *work)
{
    return kernels_table(work->state);
}

static void select_kernel(workspace *work, size_t kernel)
{
    if (kernel != current_kernel(work))
        work->launch = work->state->kernels.items[kernel].first_launch;
}

static void draw_selected(const workspace *work, area in)
{
    const tbp_analysis *state = work->state;
    size_t kernel = current_kernel(work);
    const tbp_kernel_summary *summary = &state->kernels.items[kernel];
    area facts = cut_bottom(&in, 2);
    put_wrapped(in, 0, ROLE_TEXT, work->doc->names[kernel].demangled);

    tbp_occupancy occupancy =
        tbp_launch_occupancy(work->doc->profile, work->launch, &state->study->gpu);
    put_format(facts, 0, 0, ROLE_QUIET,
               "Launch %zu: blocks per SM %s, limited by %s; per epoch %s.", work->launch,
               format_count(occupancy.blocks_per_sm).text, occupancy.limited_by,
               format_count(occupancy.epoch_blocks).text);
    if (!current_cluster(work)) {
        put_text(facts, 0, 1, ROLE_WARNING,
                 summary->clusters ? "That launch is left out of the plan."
                                   : "It is left out of the plan.");
        return;
    }

    short_text cut = format_short(
        " at inter %s",
        format_threshold(tbp_kernel_threshold(&state->settings, kernel, TBP_INTER)).text);
    put_format(facts, 0, 1, ROLE_QUIET, "Clustered on %s%s; %s of its work is simulated.",
               tbp_clustered_on(state->sample, work->launch),
               state->sample->picked_on ? "" : cut.text,
               format_percent(100 * summary->simulated_work / (double)summary->covered_work).text);
}

static void draw(workspace *work, list *rows, area in)
{
    enum { DETAIL_HEIGHT = 6, LEAST_TABLE_HEIGHT = 8 };
    if (in.height >= DETAIL_HEIGHT + LEAST_TABLE_HEIGHT)
        draw_selected(work, put_box(cut_bottom(&in, DETAIL_HEIGHT), "Selected kernel"));
    area inside = put_view_box(work, in);
    put_box_note(inside, true,
                 format_short("work is %s", work_unit_name(work->state->study->work_unit)).text);
    list_draw(rows, inside);
}

static bool on_event(workspace *work, const event *what)
{
    if (what->action != ACT_OPEN && what->action != ACT_RIGHT)
        return false;
    size_t kernel = current_kernel(work);
    go_to(work, (place){work->state->kernels.items[kernel].clusters ? VIEW_CLUSTERS : VIEW_LAUNCHES,
                        kernel, TBP_NONE});
    return true;
}

static const key_hint hints[] = {{ACT_OPEN, "open"},       {ACT_FILTER, "filter"},
                                 {ACT_SORT, "sort"},       {ACT_DETAILS, "name"},
                                 {ACT_EXCLUDE, "exclude"}, {ACT_DIAL_KERNEL, "dial kernel"},
                                 {ACT_GPU, "GPU"},         {ACT_UNDO, "undo"},
                                 {ACT_SAVE, "save"},       {0}};

const view kernels_view = {
    .name = "Kernels",
    .contents = "",
    .hints = hints,
    .table = table_of,
    .selected_row = current_kernel,
    .select = select_kernel,
    .draw = draw,
    .event = on_event,
};
