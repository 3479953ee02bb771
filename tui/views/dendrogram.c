/* The top of the cursor's dendrogram, with the threshold across it. */
#include "tui/views/pictures.h"

#include <string.h>

enum { TIPS_MAX = 128, LABEL_WIDTH = 6, WIDEST_SPACING = 6 };

typedef struct {
    const tbp_sample *sample;
    const tbp_group *group;
    area plot;
    double threshold;
    size_t seats[TIPS_MAX + 1]; /* where each tip begins: a branch that is drawn as a leaf */
    size_t launches[TIPS_MAX];  /* the earliest in each */
    int tip_count, spacing;
} drawing;

/* Of the merge at which a tip, other than the first, joins the one before it. */
static double height_at(const drawing *tree, int tip)
{
    return tree->group->tree.heights[tree->seats[tip]];
}

static int tip_at(const drawing *tree, size_t seat)
{
    int low = 0;
    for (int high = tree->tip_count; high - low > 1;) {
        int middle = (low + high) / 2;
        *(tree->seats[middle] <= seat ? &low : &high) = middle;
    }
    return low;
}

/* Opens the highest tip again and again, while there is room. */
static void choose_tips(drawing *tree)
{
    const tbp_dendrogram *all = &tree->group->tree;
    int room = TBP_MIN(TBP_MIN(tree->plot.width / 2, 3 * tree->plot.height), TIPS_MAX);
    size_t *seats = tree->seats, tops[TIPS_MAX] = {tbp_common_merge(all, 0, all->leaf_count - 1)};
    seats[tree->tip_count = 1] = all->leaf_count;
    for (; tree->tip_count < room && (size_t)tree->tip_count < all->leaf_count; tree->tip_count++) {
        int tip = 0;
        for (int i = 1; i < tree->tip_count; i++)
            if (tops[i] && (!tops[tip] || all->heights[tops[i]] > all->heights[tops[tip]]))
                tip = i;

        size_t later = (size_t)(tree->tip_count - tip);
        memmove(seats + tip + 2, seats + tip + 1, later * sizeof *seats);
        memmove(tops + tip + 1, tops + tip, later * sizeof *tops);
        seats[tip + 1] = tops[tip];
        for (int half = tip; half < tip + 2; half++)
            tops[half] = tbp_common_merge(all, seats[half], seats[half + 1] - 1);
    }

    tree->spacing = TBP_MIN(tree->plot.width / tree->tip_count, WIDEST_SPACING);
    for (size_t point = all->point_count; point--;)
        tree->launches[tip_at(tree, all->seat_of[point])] = tree->group->launches[point];
}

/*
 * Merges go by their rank in height, and the threshold, asked for as NaN, has a row of its own. On
 * a true scale, the few rows of a terminal would show most of a tree as one flat comb.
 */
static int row_of(const drawing *tree, double height)
{
    int merges = tree->tip_count - 1, above = 0, higher = 0;
    for (int tip = 1; tip <= merges; tip++) {
        above += height_at(tree, tip) > tree->threshold;
        higher += height_at(tree, tip) > height;
    }

    int rows = tree->plot.height - 2; /* without the threshold's and the tips' */
    int cut = TBP_MIN(TBP_MAX((rows * above + merges / 2) / TBP_MAX(merges, 1), above > 0),
                      rows - (above < merges));
    if (isnan(height))
        return cut;
    if (height > tree->threshold)
        return higher * cut / TBP_MAX(above, 1);
    return cut + 1 + (higher - above) * (rows - cut) / TBP_MAX(merges - above, 1);
}

static int tip_column(const drawing *tree, int index)
{
    return index * tree->spacing + tree->spacing / 2;
}

/* The tip at which the second half of these begins. */
static int divide(const drawing *tree, int first, int last)
{
    int highest = first + 1;
    for (int tip = highest + 1; tip <= last; tip++)
        if (tbp_series_compare(&tree->group->tree.depths, tree->seats[tip], tree->seats[highest]) <
            0)
            highest = tip;
    return highest;
}

/* Draws the branch of some tips, and its stem up to row `up_to`; returns the stem's column. */
static int draw_branch(const drawing *tree, int first, int last, int up_to)
{
    role shade = cluster_role(tree->sample, tree->launches[first]);
    int x = tip_column(tree, first), y = tree->plot.height - 1;
    if (first < last) {
        int middle = divide(tree, first, last);
        if (height_at(tree, middle) > tree->threshold)
            shade = ROLE_TEXT;
        y = row_of(tree, height_at(tree, middle));
        int left = draw_branch(tree, first, middle - 1, y),
            right = draw_branch(tree, middle, last, y);
        plot_line(tree->plot, shade, left, y, right, y);
        x = (left + right) / 2;
    }

    if (up_to >= 0 && up_to < y)
        plot_line(tree->plot, shade, x, up_to, x, y);
    return x;
}

static void mark_members(const drawing *tree, const tbp_cluster *cluster, area marks)
{
    enum { FOLLOWED_MAX = 2000 };
    const tbp_study *study = tree->sample->study;
    for (size_t i = 0; i < cluster->count; i += 1 + cluster->count / FOLLOWED_MAX)
        if (tbp_group_of(study, cluster->members[i]) == tree->group)
            put_glyph(marks,
                      tip_column(tree, tip_at(tree, tbp_seat_of(study, cluster->members[i]))), 0,
                      ROLE_ACCENT, L'▲');
}

void draw_dendrogram(const workspace *work, area in)
{
    const tbp_analysis *state = work->state;
    const tbp_group *group = tbp_group_of(state->study, work->launch);
    area plot = put_box(in, "Dendrogram");
    if (group->tree.leaf_count < 2) {
        put_wrapped(plot, 0, ROLE_QUIET,
                    group->count > 1 ? "Every launch of this kernel has the same features."
                                     : "This kernel has one launch.");
        return;
    }

    drawing tree = {.sample = state->sample,
                    .group = group,
                    .threshold = tbp_kernel_threshold(&state->settings, group->kernel, TBP_INTER)};
    area marks = cut_bottom(&plot, 1), labels = cut_left(&plot, LABEL_WIDTH);
    cut_left(&marks, LABEL_WIDTH);
    tree.plot = plot;

    if (plot.width < 4 || plot.height < 4)
        return;

    choose_tips(&tree);
    double root = height_at(&tree, divide(&tree, 0, tree.tip_count - 1));
    put_box_note(marks, false,
                 (size_t)tree.tip_count < group->tree.leaf_count
                     ? "▲ this cluster; top branches only"
                     : "▲ this cluster");
    put_text(labels, 0, row_of(&tree, root), ROLE_QUIET, format_real(root).text);

    int cut = row_of(&tree, NAN);
    fill(part_of(plot, 0, cut, plot.width, 1), ROLE_WARNING, L'╌');
    fill(part_of(labels, 0, cut, labels.width, 1), ROLE_TEXT, L' ');
    put_text(labels, 0, cut, ROLE_WARNING, format_threshold(tree.threshold).text);
    draw_branch(&tree, 0, tree.tip_count - 1, -1);
    mark_members(&tree, current_cluster(work), marks);
}
