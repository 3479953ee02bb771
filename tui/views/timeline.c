/* Launches in program order, as high as their work and coloured by cluster. */
#include "tui/browser/browser.h"

typedef struct {
    size_t heaviest;
    bool has_representative, has_member; /* of any cluster; of the cursor's */
} column_contents;

static column_contents look_at(const workspace *work, tbp_range launches)
{
    const tbp_sample *sample = work->state->sample;
    column_contents found = {.heaviest = launches.first};
    for (size_t launch = launches.first; launch <= launches.last; launch++) {
        const tbp_cluster *cluster = tbp_cluster_of(sample, launch);
        if (tbp_work(sample->study, launch) > tbp_work(sample->study, found.heaviest))
            found.heaviest = launch;
        found.has_representative |= cluster && cluster->representative == launch;
        found.has_member |= cluster && cluster == current_cluster(work);
    }
    return found;
}

void draw_timeline(workspace *work, area in)
{
    const tbp_sample *sample = work->state->sample;
    size_t total = work->doc->profile->launch_count;
    tbp_range shown = window_follow(&work->views.timeline, work->launch, total);
    put_box_note(in, true,
                 format_short("launches %s of %zu", format_range(shown).text, total).text);
    put_box_note(in, false, "▲ cursor  * representative  • same cluster");

    /* Every launch gets the same number of columns, where there is room for that. */
    int each = (int)((uint64_t)in.width / tbp_range_size(shown));
    if (each > 1)
        in.width = TBP_MIN(each, 8) * (int)tbp_range_size(shown);
    add_hotspot(in, ACT_CLICK_PLOT, 0);
    area marks = cut_bottom(&in, 1);
    double most = fmax((double)tbp_work(sample->study, look_at(work, shown).heaviest), 1);
    for (int x = 0; x < in.width; x++) {
        tbp_range launches = items_of_column(shown, x, in.width);
        if (each > 2 &&
            (x + 1 == in.width || items_of_column(shown, x + 1, in.width).first > launches.last))
            continue; /* a gap between wide bars */
        column_contents found = look_at(work, launches);
        plot_column(in, x, cluster_role(sample, found.heaviest),
                    (double)tbp_work(sample->study, found.heaviest) / most);
        if (x && items_of_column(shown, x - 1, in.width).first == launches.first)
            continue;
        if (tbp_range_holds(launches, work->launch))
            put_glyph(marks, x, 0, ROLE_ACCENT, L'▲');
        else if (found.has_representative || found.has_member)
            put_glyph(marks, x, 0, found.has_member ? ROLE_ACCENT : ROLE_QUIET,
                      found.has_representative ? L'*' : L'•');
    }
}
