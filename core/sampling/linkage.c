/*
 * Nearest-neighbour chains, with no distance matrix. Each cluster stands in a k-d tree as its
 * earliest leaf, its anchor. The distance between two clusters, that of their farthest points, is
 * found by descending both sub-dendrograms and pruning by their bounding boxes.
 * Distances are squared until the end.
 */
#include "core/sampling/linkage.h"

#include "core/sampling/kdtree.h"

#include <math.h>

enum { PROGRESS_NODES = 1024 };

typedef struct {
    tbp_dendrogram *tree;
    tbp_box *boxes;     /* of each node */
    size_t *cluster_of; /* by anchor; TBP_NONE once it has stopped being one */
    size_t *chain;      /* of anchors */
    tbp_kdtree anchors;
} linker;

typedef struct {
    size_t anchor;
    double distance;
} neighbour;

/* No two points of the boxes are farther apart. */
static double upper_bound(const tbp_box *a, const tbp_box *b)
{
    double sum = 0;
    for (int axis = 0; axis < TBP_DIMENSIONS; axis++) {
        double span =
            TBP_MAX(a->high.at[axis] - b->low.at[axis], b->high.at[axis] - a->low.at[axis]);
        sum += span * span;
    }
    return sum;
}

double tbp_distance(const tbp_point *a, const tbp_point *b)
{
    return sqrt(upper_bound(&(tbp_box){*a, *a}, &(tbp_box){*b, *b}));
}

/* Raises *found to the distance between two nodes, but gives up once it is past `limit`. */
static void find_farthest(const linker *link, size_t a, size_t b, double bound, double limit,
                          double *found)
{
    const tbp_node *nodes = link->tree->nodes;
    size_t leaves = link->tree->leaf_count;
    if (bound <= *found || *found > limit)
        return;
    if (a < leaves && b < leaves) {
        *found = bound;
        return;
    }
    bool open_a = b < leaves || (a >= leaves && nodes[a].height > nodes[b].height);
    size_t kept = open_a ? b : a;
    const size_t *halves = nodes[open_a ? a : b].children;
    double bounds[] = {upper_bound(&link->boxes[halves[0]], &link->boxes[kept]),
                       upper_bound(&link->boxes[halves[1]], &link->boxes[kept])};
    int farther = bounds[1] > bounds[0];
    find_farthest(link, halves[farther], kept, bounds[farther], limit, found);
    find_farthest(link, halves[!farther], kept, bounds[!farther], limit, found);
}

/* No cluster whose anchor lies in `region` is nearer to that of `anchor`. */
static double lower_bound(const linker *link, size_t anchor, const tbp_box *region)
{
    const tbp_point *point = &link->boxes[anchor].low;
    const tbp_box *cluster = &link->boxes[link->cluster_of[anchor]];
    double from_anchor = 0, along_axis = 0;
    for (int axis = 0; axis < TBP_DIMENSIONS; axis++) {
        double low = region->low.at[axis], high = region->high.at[axis];
        double gap = TBP_MAX(low - point->at[axis], point->at[axis] - high);
        double reach = TBP_MAX(low - cluster->low.at[axis], cluster->high.at[axis] - high);
        from_anchor += gap > 0 ? gap * gap : 0;
        along_axis = TBP_MAX(along_axis, reach);
    }
    return TBP_MAX(from_anchor, along_axis * along_axis);
}

static void consider(const linker *link, size_t anchor, size_t other, neighbour *best)
{
    size_t a = link->cluster_of[anchor], b = link->cluster_of[other];
    if (b == TBP_NONE || other == anchor || other == best->anchor)
        return;
    double distance = upper_bound(&link->boxes[anchor], &link->boxes[other]);
    if (distance > best->distance)
        return;
    find_farthest(link, a, b, upper_bound(&link->boxes[a], &link->boxes[b]), best->distance,
                  &distance);
    if (distance < best->distance || (distance == best->distance && other < best->anchor))
        *best = (neighbour){other, distance};
}

static void search(const linker *link, size_t anchor, size_t index, neighbour *best)
{
    const tbp_kd_cell *cells = link->anchors.cells;
    if (tbp_kd_is_bucket(&cells[index])) {
        for (size_t i = cells[index].begin; i < cells[index].end; i++)
            consider(link, anchor, link->anchors.order[i], best);
        return;
    }
    size_t left = 2 * index + 1;
    double bounds[] = {lower_bound(link, anchor, &cells[left].box),
                       lower_bound(link, anchor, &cells[left + 1].box)};
    for (int side = bounds[1] < bounds[0], turn = 0; turn < 2; turn++, side = !side)
        if (cells[left + side].remaining && bounds[side] <= best->distance)
            search(link, anchor, left + side, best);
}

static void merge(linker *link, size_t a, size_t b, double distance)
{
    tbp_node *nodes = link->tree->nodes;
    size_t kept = TBP_MIN(a, b), gone = TBP_MAX(a, b);
    size_t first = link->cluster_of[kept], second = link->cluster_of[gone];
    size_t joined = link->tree->node_count++;
    nodes[joined] = (tbp_node){{first, second}, TBP_NONE, nodes[first].first_point, sqrt(distance)};
    nodes[first].parent = nodes[second].parent = joined;
    link->boxes[joined] = link->boxes[first];
    tbp_box_include(&link->boxes[joined], &link->boxes[second]);
    link->cluster_of[kept] = joined;
    link->cluster_of[gone] = TBP_NONE;
    tbp_kdtree_remove(&link->anchors, gone);
}

/* Follows nearest neighbours from `start`, merging mutual ones, until `start` itself has merged. */
static void run_chain(linker *link, size_t start)
{
    size_t *chain = link->chain, length = 0;
    for (chain[length++] = start; length;) {
        size_t tip = chain[length - 1], previous = length > 1 ? chain[length - 2] : TBP_NONE;
        neighbour best = {TBP_NONE, INFINITY};
        if (previous != TBP_NONE)
            consider(link, tip, previous, &best);
        search(link, tip, 0, &best);
        if (best.anchor == previous) {
            merge(link, tip, previous, best.distance);
            length -= 2;
        } else {
            chain[length++] = best.anchor;
        }
    }
}

/* Chains start from the oldest cluster, which keeps neighbours of like size and searches short. */
static bool merge_all(linker *link, tbp_diag *diag)
{
    tbp_dendrogram *tree = link->tree;
    size_t total = 2 * tree->leaf_count - 1;
    for (size_t node = 0; tree->node_count < total; node++) {
        if (node % PROGRESS_NODES == 0 && !tbp_progress(diag, "clustering", node, total))
            return false;
        if (tree->nodes[node].parent == TBP_NONE)
            run_chain(link, tree->leaf_of[tree->nodes[node].first_point]);
    }
    return true;
}

static bool link_leaves(const tbp_point *points, tbp_dendrogram *tree, tbp_diag *diag)
{
    size_t leaves = tree->leaf_count;
    linker link = {.tree = tree,
                   .boxes = tbp_alloc(2 * leaves, sizeof *link.boxes, diag),
                   .cluster_of = tbp_alloc(leaves, sizeof *link.cluster_of, diag),
                   .chain = tbp_alloc(leaves, sizeof *link.chain, diag)};
    bool ok = link.boxes && link.cluster_of && link.chain;
    for (size_t leaf = 0; ok && leaf < leaves; leaf++) {
        const tbp_point *point = &points[tree->nodes[leaf].first_point];
        link.boxes[leaf] = (tbp_box){*point, *point};
        link.cluster_of[leaf] = leaf;
    }
    ok = ok && tbp_kdtree_build(&link.anchors, link.boxes, leaves, diag) && merge_all(&link, diag);
    tbp_kdtree_free(&link.anchors);
    free(link.boxes);
    free(link.cluster_of);
    free(link.chain);
    return ok;
}

static int compare_positions(const tbp_point *a, const tbp_point *b)
{
    for (int axis = 0; axis < TBP_DIMENSIONS; axis++)
        if (a->at[axis] != b->at[axis])
            return TBP_COMPARE(a->at[axis], b->at[axis]);
    return 0;
}

static int compare_points(const void *left, const void *right)
{
    const tbp_point *a = *(const tbp_point *const *)left, *b = *(const tbp_point *const *)right;
    int order = compare_positions(a, b);
    return order ? order : TBP_COMPARE(a, b);
}

/* Sets twin[i] to the earliest point equal to point i, and counts the distinct ones. */
static bool find_twins(const tbp_point *points, size_t count, size_t *twin, size_t *distinct,
                       tbp_diag *diag)
{
    const tbp_point **sorted = tbp_alloc(count, sizeof *sorted, diag);
    if (!sorted)
        return false;
    for (size_t i = 0; i < count; i++)
        sorted[i] = &points[i];
    tbp_sort(sorted, count, sizeof *sorted, compare_points);
    for (size_t i = 0, earliest = 0; i < count; i++) {
        if (!i || compare_positions(sorted[i - 1], sorted[i]) != 0) {
            earliest = (size_t)(sorted[i] - points);
            ++*distinct;
        }
        twin[sorted[i] - points] = earliest;
    }
    free(sorted);
    return true;
}

static bool make_leaves(const tbp_point *points, tbp_dendrogram *tree, tbp_diag *diag)
{
    size_t *leaf_of = tree->leaf_of = tbp_alloc(tree->point_count, sizeof *leaf_of, diag);
    if (!leaf_of || !find_twins(points, tree->point_count, leaf_of, &tree->leaf_count, diag))
        return false;
    tree->nodes = tbp_alloc(2 * tree->leaf_count, sizeof *tree->nodes, diag);
    for (size_t i = 0; tree->nodes && i < tree->point_count; i++) {
        if (leaf_of[i] < i) {
            leaf_of[i] = leaf_of[leaf_of[i]];
        } else {
            leaf_of[i] = tree->node_count;
            tree->nodes[tree->node_count++] = (tbp_node){{TBP_NONE, TBP_NONE}, TBP_NONE, i, 0};
        }
    }
    return tree->nodes != NULL;
}

bool tbp_link(const tbp_point *points, size_t count, tbp_dendrogram *tree, tbp_diag *diag)
{
    *tree = (tbp_dendrogram){.point_count = count};
    if (make_leaves(points, tree, diag) &&
        (tree->leaf_count < 2 || link_leaves(points, tree, diag)))
        return true;
    tbp_dendrogram_free(tree);
    return false;
}

void tbp_dendrogram_free(tbp_dendrogram *tree)
{
    free(tree->leaf_of);
    free(tree->nodes);
    *tree = (tbp_dendrogram){0};
}

size_t tbp_common_node(const tbp_dendrogram *tree, size_t a, size_t b)
{
    a = tree->leaf_of[a];
    b = tree->leaf_of[b];
    while (a != b) {
        size_t *lower = a < b ? &a : &b;
        *lower = tree->nodes[*lower].parent;
    }
    return a;
}

bool tbp_cut(const tbp_dendrogram *tree, double threshold, const size_t *undone,
             size_t undone_count, size_t *labels, tbp_diag *diag)
{
    const tbp_node *nodes = tree->nodes;
    size_t *label_of = tbp_alloc(tree->node_count, sizeof *label_of, diag);
    if (!label_of)
        return false;
    for (size_t i = 0; i < undone_count; i++)
        for (size_t node = undone[i]; node != TBP_NONE; node = nodes[node].parent)
            label_of[node] = TBP_NONE;
    for (size_t node = tree->node_count; node--;) {
        size_t parent = nodes[node].parent;
        bool holds = label_of[node] != TBP_NONE && nodes[node].height <= threshold;
        if (parent != TBP_NONE && label_of[parent] != TBP_NONE)
            label_of[node] = label_of[parent];
        else
            label_of[node] = holds || node < tree->leaf_count ? nodes[node].first_point : TBP_NONE;
    }
    for (size_t point = 0; point < tree->point_count; point++)
        labels[point] = label_of[tree->leaf_of[point]];
    free(label_of);
    return true;
}
