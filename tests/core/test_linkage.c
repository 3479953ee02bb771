#include "core/sampling/linkage.h"
#include "tests/support/support.h"

enum { POINTS_MAX = 70, TRIALS = 400 };

/* The textbook way: merge the closest pair of clusters, the earliest pair among equals. */
static void cut_naively(const tbp_point *points, size_t count, double threshold, size_t *labels)
{
    static double squared[POINTS_MAX][POINTS_MAX];
    for (size_t a = 0; a < count; a++) {
        labels[a] = a;
        for (size_t b = 0; b < count; b++) {
            squared[a][b] = 0;
            for (int axis = 0; axis < TBP_DIMENSIONS; axis++)
                squared[a][b] += (points[a].at[axis] - points[b].at[axis]) *
                                 (points[a].at[axis] - points[b].at[axis]);
        }
    }
    for (;;) {
        size_t kept = 0, gone = 0;
        for (size_t a = 0; a < count; a++)
            for (size_t b = a + 1; b < count; b++)
                if (labels[a] == a && labels[b] == b &&
                    (!gone || squared[a][b] < squared[kept][gone]))
                    kept = a, gone = b;
        if (!gone || sqrt(squared[kept][gone]) > threshold)
            return;
        for (size_t other = 0; other < count; other++) {
            squared[kept][other] = squared[other][kept] =
                fmax(squared[kept][other], squared[gone][other]);
            labels[other] = labels[other] == gone ? kept : labels[other];
        }
    }
}

static double uniform(uint64_t *seed)
{
    return (double)(next_random(seed) >> 11) * 0x1p-53;
}

/* Smooth, skewed, and on lattices full of ties and twins. */
static double coordinate(int shape, uint64_t *seed)
{
    if (shape == 0)
        return uniform(seed);
    if (shape == 1)
        return exp(8 * uniform(seed) - 7);
    return (double)(next_random(seed) % (shape == 2 ? 4 : 16)) / 8;
}

TEST(every_cut_equals_the_naive_one)
{
    for (uint64_t trial = 0; trial < TRIALS; trial++) {
        uint64_t seed = trial;
        tbp_point points[POINTS_MAX] = {0};
        size_t count = 1 + next_random(&seed) % POINTS_MAX, labels[POINTS_MAX],
               expected[POINTS_MAX];
        for (size_t i = 0; i < count; i++)
            for (uint64_t axis = 0; axis <= trial / 4 % TBP_DIMENSIONS; axis++)
                points[i].at[axis] = coordinate((int)(trial % 4), &seed);
        tbp_dendrogram tree;
        assert_ok(tbp_link(points, count, &tree, &diag));
        for (int cut = 0; cut < 4; cut++) {
            /* Half of the cuts fall exactly on a merge. */
            double threshold =
                cut % 2 ? uniform(&seed) : tree.nodes[next_random(&seed) % tree.node_count].height;
            assert_ok(tbp_cut(&tree, threshold, NULL, 0, labels, &diag));
            cut_naively(points, count, threshold, expected);
            if (memcmp(labels, expected, count * sizeof *labels) != 0)
                fail_msg("trial %d differs at threshold %.17g", (int)trial, threshold);
        }
        tbp_dendrogram_free(&tree);
    }
}

TEST(an_undone_merge_stays_apart_at_any_threshold)
{
    const tbp_point points[] = {{{0}}, {{1}}, {{10}}, {{12}}, {{0}}};
    size_t labels[5];
    tbp_dendrogram tree;
    assert_ok(tbp_link(points, 5, &tree, &diag));
    size_t undone = tbp_common_node(&tree, 2, 3);
    assert_near(tree.nodes[undone].height, 2, 0);
    assert_ok(tbp_cut(&tree, 100, &undone, 1, labels, &diag));
    assert_memory_equal(labels, ((size_t[]){0, 0, 2, 3, 0}), sizeof labels);
    tbp_dendrogram_free(&tree);
}

static bool refuse(void *listener, const char *stage, uint64_t done, uint64_t total)
{
    (void)listener, (void)stage, (void)done, (void)total;
    return false;
}

TEST(linking_can_be_cancelled)
{
    tbp_dendrogram tree;
    diag.progress = refuse;
    assert_fails(tbp_link((tbp_point[]){{{0}}, {{1}}}, 2, &tree, &diag), "cancelled");
}

RUN_TESTS(CASE(every_cut_equals_the_naive_one), CASE(an_undone_merge_stays_apart_at_any_threshold),
          CASE(linking_can_be_cancelled))
