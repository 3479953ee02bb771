#include "core/sampling/kdtree.h"

void tbp_box_include(tbp_box *box, const tbp_box *other)
{
    for (int axis = 0; axis < TBP_DIMENSIONS; axis++) {
        box->low.at[axis] = TBP_MIN(box->low.at[axis], other->low.at[axis]);
        box->high.at[axis] = TBP_MAX(box->high.at[axis], other->high.at[axis]);
    }
}

static int longest_axis(const tbp_box *box)
{
    int longest = 0;
    for (int axis = 1; axis < TBP_DIMENSIONS; axis++)
        if (box->high.at[axis] - box->low.at[axis] > box->high.at[longest] - box->low.at[longest])
            longest = axis;
    return longest;
}

/* Hoare's selection: afterwards nothing before order[rank] is larger, and nothing after smaller. */
static void select_rank(size_t *order, ptrdiff_t count, ptrdiff_t rank, const tbp_box *points,
                        int axis)
{
    for (ptrdiff_t left = 0, right = count - 1; left < right;) {
        double pivot = points[order[rank]].low.at[axis];
        ptrdiff_t up = left, down = right;
        while (up <= down) {
            while (points[order[up]].low.at[axis] < pivot)
                up++;
            while (points[order[down]].low.at[axis] > pivot)
                down--;
            if (up <= down) {
                size_t swapped = order[up];
                order[up++] = order[down];
                order[down--] = swapped;
            }
        }
        if (down < rank)
            left = up;
        if (rank < up)
            right = down;
    }
}

static void build_cell(tbp_kdtree *tree, const tbp_box *points, size_t index, size_t begin,
                       size_t end)
{
    tbp_kd_cell *cell = &tree->cells[index];
    *cell = (tbp_kd_cell){points[tree->order[begin]], begin, end, end - begin};
    for (size_t i = begin; i < end; i++)
        tbp_box_include(&cell->box, &points[tree->order[i]]);
    if (tbp_kd_is_bucket(cell))
        return;
    size_t half = (end - begin) / 2;
    select_rank(tree->order + begin, (ptrdiff_t)(end - begin), (ptrdiff_t)half, points,
                longest_axis(&cell->box));
    build_cell(tree, points, 2 * index + 1, begin, begin + half);
    build_cell(tree, points, 2 * index + 2, begin + half, end);
}

bool tbp_kdtree_build(tbp_kdtree *tree, const tbp_box *points, size_t count, tbp_diag *diag)
{
    size_t buckets = 1;
    while (buckets * TBP_KD_BUCKET < count)
        buckets *= 2;
    tree->cells = tbp_alloc(2 * buckets, sizeof *tree->cells, diag);
    tree->order = tbp_alloc(count, sizeof *tree->order, diag);
    tree->position = tbp_alloc(count, sizeof *tree->position, diag);
    if (!tree->cells || !tree->order || !tree->position)
        return false;
    for (size_t i = 0; i < count; i++)
        tree->order[i] = i;
    build_cell(tree, points, 0, 0, count);
    for (size_t i = 0; i < count; i++)
        tree->position[tree->order[i]] = i;
    return true;
}

void tbp_kdtree_remove(tbp_kdtree *tree, size_t point)
{
    for (size_t index = 0;;) {
        tree->cells[index].remaining--;
        if (tbp_kd_is_bucket(&tree->cells[index]))
            return;
        index = 2 * index + 1;
        index += tree->position[point] >= tree->cells[index].end;
    }
}

void tbp_kdtree_free(tbp_kdtree *tree)
{
    free(tree->cells);
    free(tree->order);
    free(tree->position);
}
