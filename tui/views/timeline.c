/* Launches in program order, as high as their work and coloured by cluster. */
#include "tui/views/pictures.h"

static size_t heaviest_of(const tbp_study *study, tbp_range launches)
{
    size_t heaviest = launches.first;
    uint64_t most = 0;
    for (size_t launch = launches.first; launch <= launches.last; launch++) {
        if (tbp_work(study, launch) > most) {
            most = tbp_work(study, launch);
            heaviest = launch;
        }
    }
    return heaviest;
}

static bool holds_representative(const tbp_sample *sample, tbp_range launches)
{
    for (size_t launch = launches.first; launch <= launches.last; launch++) {
        const tbp_cluster *cluster = tbp_cluster_of(sample, launch);
        if (cluster && cluster->representative == launch)
            return true;
    }
    return false;
}

static int compare_range_to_launch(const void *range, const void *launch)
{
    const tbp_range *launches = range;
    return (launches->first > *(const uint32_t *)launch) -
           (launches->last < *(const uint32_t *)launch);
}

static void draw_mark(const workspace *work, tbp_range launches, area marks, int x)
{
    const tbp_cluster *own = current_cluster(work);
    bool has_representative = holds_representative(work->state->sample, launches);
    bool has_member = own && bsearch(&launches, own->members, own->count, sizeof *own->members,
                                     compare_range_to_launch);
    if (tbp_range_holds(launches, work->launch))
        put_glyph(marks, x, 0, ROLE_ACCENT, L'▲');
    else if (has_representative || has_member)
        put_glyph(marks, x, 0, has_member ? ROLE_ACCENT : ROLE_QUIET,
                  has_representative ? L'*' : L'•');
}

void draw_timeline(const workspace *work, window *zoom, area in)
{
    const tbp_sample *sample = work->state->sample;
    size_t total = work->doc->profile->launch_count;
    tbp_range shown = window_follow(zoom, work->launch, total);
    put_box_note(in, true,
                 format_short("launches %s of %zu", format_range(shown).text, total).text);
    put_box_note(in, false, "▲ cursor  * representative  • same cluster");

    /* Every launch gets the same number of columns, where there is room for that. */
    int each = (int)((uint64_t)in.width / tbp_range_size(shown));
    if (each > 1)
        in.width = TBP_MIN(each, 8) * (int)tbp_range_size(shown);
    add_hotspot(in, ACT_CLICK_PLOT, 0);

    area marks = cut_bottom(&in, 1);
    TBP_AUTOFREE size_t *heaviest = tbp_alloc((size_t)in.width, sizeof *heaviest, &(tbp_diag){0});
    double most = 1;
    for (int x = 0; heaviest && x < in.width; x++) {
        heaviest[x] = heaviest_of(sample->study, items_of_column(shown, x, in.width));
        most = fmax(most, (double)tbp_work(sample->study, heaviest[x]));
    }

    for (int x = 0; heaviest && x < in.width; x++) {
        tbp_range launches = items_of_column(shown, x, in.width);
        if (each > 2 &&
            (x + 1 == in.width || items_of_column(shown, x + 1, in.width).first > launches.last))
            continue; /* a gap between wide bars */
        plot_column(in, x, cluster_role(sample, heaviest[x]),
                    (double)tbp_work(sample->study, heaviest[x]) / most);
        if (!x || items_of_column(shown, x - 1, in.width).first != launches.first)
            draw_mark(work, launches, marks, x);
    }
}
