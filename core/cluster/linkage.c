/* Folds equal points into leaves, has them merged, and lays the result out for cutting. */
#include "core/cluster/linkage.h"

#include "core/base/order.h"
#include "core/cluster/merging.h"

#include <string.h>

static size_t hash_point(const tbp_point *point)
{
    uint64_t hash = 0;
    for (int axis = 0; axis < TBP_DIMENSIONS; axis++) {
        hash = (hash ^ tbp_key_of_real(point->at[axis])) * UINT64_C(0x9e3779b97f4a7c15);
        hash ^= hash >> 32;
    }
    return hash * UINT64_C(0xbf58476d1ce4e5b9) >> 32;
}

static bool same_point(const tbp_point *a, const tbp_point *b)
{
    bool same = true;
    for (int axis = 0; axis < TBP_DIMENSIONS; axis++)
        same &= a->at[axis] == b->at[axis];
    return same;
}

/* Until the leaves are seated, `seat_of` has their numbers. Stops at the first leaf past `most`. */
static bool find_leaves(const tbp_point *points, size_t most, tbp_dendrogram *tree,
                        uint32_t *first_points, tbp_diag *diag)
{
    size_t size = 1;
    while (size < 2 * TBP_MIN(tree->point_count, most) + 1)
        size *= 2;

    /* Each holds a leaf's number plus one. */
    TBP_AUTOFREE uint32_t *slots = tbp_alloc(size, sizeof *slots, diag);
    if (!slots)
        return false;

    tree->leaf_count = 0;
    for (size_t point = 0; point < tree->point_count && tree->leaf_count <= most; point++) {
        size_t at = hash_point(&points[point]) & (size - 1);
        while (slots[at] && !same_point(&points[first_points[slots[at] - 1]], &points[point]))
            at = (at + 1) & (size - 1);
        if (!slots[at]) {
            first_points[tree->leaf_count++] = (uint32_t)point;
            slots[at] = (uint32_t)tree->leaf_count;
        }
        tree->seat_of[point] = slots[at] - 1;
    }
    return true;
}

/* Each grid's cells lie within those of the next, so rounding again loses nothing more. */
static bool find_few_leaves(tbp_point *points, size_t most, tbp_dendrogram *tree,
                            uint32_t *first_points, tbp_diag *diag)
{
    while (find_leaves(points, most, tree, first_points, diag)) {
        if (tree->leaf_count <= most)
            return true;
        tree->grain = tree->grain ? 2 * tree->grain : 0x1p-16;
        for (tbp_point *point = points; point < points + tree->point_count; point++)
            for (int axis = 0; axis < TBP_DIMENSIONS; axis++)
                point->at[axis] = floor(point->at[axis] / tree->grain) * tree->grain;
    }
    return false;
}

static bool merge_leaves(const tbp_leaves *leaves, tbp_merge *merges, tbp_diag *diag)
{
    bool lined_up;
    return tbp_progress(diag, "clustering", 0, leaves->count) &&
           tbp_merge_line(leaves, merges, &lined_up, diag) &&
           (lined_up || tbp_merge_neighbours(leaves, merges, diag));
}

/* Nodes are the leaves and then the merges, the root last. */
static bool seat_leaves(tbp_dendrogram *tree, const tbp_merge *merges, tbp_diag *diag)
{
    size_t leaves = tree->leaf_count, nodes = 2 * leaves - 1;
    /* By node: first how many leaves it has, and then, from the root down, its first seat. */
    TBP_AUTOFREE uint32_t *seats = tbp_alloc(nodes, sizeof *seats, diag);
    TBP_AUTOFREE uint32_t *depths = tbp_alloc(nodes, sizeof *depths, diag);
    TBP_AUTOFREE uint32_t *seated_depths = tbp_alloc(leaves, sizeof *seated_depths, diag);
    tree->heights = tbp_alloc(leaves, sizeof *tree->heights, diag);
    if (!seats || !depths || !seated_depths || !tree->heights)
        return false;

    for (size_t node = 0; node + 1 < nodes; node++)
        seats[node] = node < leaves ? 1
                                    : seats[merges[node - leaves].halves[0]] +
                                          seats[merges[node - leaves].halves[1]];

    for (size_t node = nodes; node-- > leaves;) {
        const uint32_t *halves = merges[node - leaves].halves;
        seats[halves[1]] = seats[node] + seats[halves[0]];
        seats[halves[0]] = seats[node];
        depths[halves[0]] = depths[halves[1]] = depths[node] + 1;
        seated_depths[seats[halves[1]]] = depths[node];
        tree->heights[seats[halves[1]]] = sqrt(merges[node - leaves].squared_height);
    }

    for (size_t point = 0; point < tree->point_count; point++)
        tree->seat_of[point] = seats[tree->seat_of[point]];
    for (size_t seat = 1; seat < leaves; seat++)
        if (!tbp_series_set(&tree->depths, seat, seated_depths[seat], diag))
            return false;
    tbp_series_pack(&tree->depths);
    return true;
}

static bool grow_tree(const tbp_leaves *leaves, tbp_dendrogram *tree, tbp_diag *diag)
{
    TBP_AUTOFREE tbp_merge *merges = tbp_alloc(leaves->count, sizeof *merges, diag);
    return merges && (leaves->count < 2 || merge_leaves(leaves, merges, diag)) &&
           seat_leaves(tree, merges, diag);
}

bool tbp_link(tbp_point *points, size_t count, tbp_dendrogram *tree, tbp_diag *diag)
{
    *tree = (tbp_dendrogram){.point_count = count};
    if (!count)
        return true;
    TBP_AUTOFREE uint32_t *first_points = tbp_alloc(count, sizeof *first_points, diag);
    tree->seat_of = tbp_alloc(count, sizeof *tree->seat_of, diag);

    bool ok =
        first_points && tree->seat_of &&
        find_few_leaves(points, TBP_LEAVES_MAX, tree, first_points, diag) &&
        grow_tree(&(tbp_leaves){points, first_points, (uint32_t)tree->leaf_count}, tree, diag);
    if (!ok)
        tbp_dendrogram_free(tree);
    return ok;
}

void tbp_dendrogram_free(tbp_dendrogram *tree)
{
    free(tree->seat_of);
    free(tree->heights);
    tbp_series_free(&tree->depths);
    *tree = (tbp_dendrogram){0};
}

size_t tbp_common_merge(const tbp_dendrogram *tree, size_t a, size_t b)
{
    size_t highest = 0;
    uint64_t least = TBP_UNKNOWN;
    for (size_t seat = TBP_MIN(a, b) + 1; seat <= TBP_MAX(a, b); seat++) {
        uint64_t depth = tbp_series_at(&tree->depths, seat);
        if (depth < least) {
            least = depth;
            highest = seat;
        }
    }
    return highest;
}

/* Going outwards from a merge, each that is higher than all on the way is above it. */
static void undo_outwards(const tbp_dendrogram *tree, size_t merge, int step, uint32_t *is_undone)
{
    uint64_t least = TBP_UNKNOWN;
    for (size_t seat = merge; seat && seat < tree->leaf_count; seat += (size_t)step) {
        uint64_t depth = tbp_series_at(&tree->depths, seat);
        is_undone[seat] |= depth < least;
        least = TBP_MIN(least, depth);
    }
}

void tbp_cut_seats(const tbp_dendrogram *tree, double threshold, const size_t *undone,
                   size_t undone_count, uint32_t *numbers)
{
    memset(numbers, 0, tree->leaf_count * sizeof *numbers);
    for (size_t i = 0; i < undone_count; i++) {
        undo_outwards(tree, undone[i], -1, numbers);
        undo_outwards(tree, undone[i], 1, numbers);
    }

    for (size_t seat = 1; seat < tree->leaf_count; seat++)
        numbers[seat] = numbers[seat - 1] + (numbers[seat] | (tree->heights[seat] > threshold));
}

bool tbp_cut(const tbp_dendrogram *tree, double threshold, const size_t *undone,
             size_t undone_count, size_t *labels, tbp_diag *diag)
{
    TBP_AUTOFREE uint32_t *numbers = tbp_alloc(2 * tree->leaf_count, sizeof *numbers, diag);
    if (!numbers)
        return false;

    uint32_t *earliest = numbers + tree->leaf_count; /* by cluster number */
    tbp_cut_seats(tree, threshold, undone, undone_count, numbers);
    for (size_t point = tree->point_count; point--;)
        earliest[numbers[tree->seat_of[point]]] = (uint32_t)point;
    for (size_t point = 0; point < tree->point_count; point++)
        labels[point] = earliest[numbers[tree->seat_of[point]]];
    return true;
}
