#include "core/base/order.h"
#include "core/cluster/linkage.h"
#include "tests/support/support.h"

enum { POINTS_MAX = 70, TRIALS = 400, MANY = 520 };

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
                cut % 2 ? uniform(&seed) : tree.heights[next_random(&seed) % tree.leaf_count];
            assert_ok(tbp_cut(&tree, threshold, NULL, 0, labels, &diag));
            cut_naively(points, count, threshold, expected);
            if (memcmp(labels, expected, count * sizeof *labels) != 0)
                fail_msg("trial %d differs at threshold %.17g", (int)trial, threshold);
        }
        tbp_dendrogram_free(&tree);
    }
}

typedef enum { CLOUD, BLOB, LINE, FALLING_LINE, LATTICE, CIRCLE, EQUAL, SHAPE_COUNT } hard_shape;

static tbp_point point_of(hard_shape shape, uint64_t *seed)
{
    double a = uniform(seed), b = uniform(seed), c = uniform(seed), step = floor(a * 900);
    const tbp_point points[SHAPE_COUNT] = {
        [CLOUD] = {{exp(a), exp(2 * b), exp(3 * c), uniform(seed) / 4}},
        [BLOB] = {{1 + a * 1e-14, 1 + b * 1e-14, 1 + c * 1e-14}},
        [LINE] = {{step, floor(step / 3), 2 * step}},
        [FALLING_LINE] = {{step, 900 - step}},
        [LATTICE] = {{floor(9 * a), floor(9 * b), floor(9 * c)}},
        [CIRCLE] = {{cos(2 * M_PI * a), sin(2 * M_PI * a)}},
        [EQUAL] = {{1, 2, 3}},
    };
    return points[shape];
}

/* Gives, for each pair of points, the height at which the textbook way joins them. */
static void link_naively(const tbp_point *points, double heights[MANY][MANY])
{
    static double squared[MANY][MANY];
    size_t live[MANY], next[MANY], tail[MANY];
    for (size_t a = 0; a < MANY; a++) {
        live[a] = tail[a] = a;
        next[a] = TBP_NONE;
        for (size_t b = 0; b < MANY; b++)
            squared[a][b] = tbp_squared_distance(&points[a], &points[b]);
    }
    for (size_t count = MANY; count > 1; count--) {
        size_t kept = live[0], at = 1;
        double least = INFINITY;
        for (size_t i = 0; i < count && least > 0; i++)
            for (size_t j = i + 1; j < count; j++)
                if (squared[live[i]][live[j]] < least)
                    kept = live[i], at = j, least = squared[kept][live[j]];
        size_t gone = live[at];
        for (size_t a = kept; a != TBP_NONE; a = next[a])
            for (size_t b = gone; b != TBP_NONE; b = next[b])
                heights[a][b] = heights[b][a] = sqrt(least);
        for (size_t other = 0; other < MANY; other++)
            squared[kept][other] = squared[other][kept] =
                fmax(squared[kept][other], squared[gone][other]);
        next[tail[kept]] = gone;
        tail[kept] = tail[gone];
        memmove(live + at, live + at + 1, (count - at - 1) * sizeof *live);
    }
}

TEST(hard_shapes_give_the_naive_dendrogram_on_any_number_of_threads)
{
    static double heights[MANY][MANY];
    for (hard_shape shape = 0; shape < SHAPE_COUNT; shape++) {
        uint64_t seed = shape;
        tbp_point points[MANY];
        for (size_t i = 0; i < MANY; i++)
            points[i] = point_of(shape, &seed);
        link_naively(points, heights);
        tbp_dendrogram one, several;
        diag.threads = 1;
        assert_ok(tbp_link(points, MANY, &one, &diag));
        diag.threads = 3;
        assert_ok(tbp_link(points, MANY, &several, &diag));
        assert_int_equal(one.leaf_count, several.leaf_count);
        assert_memory_equal(one.seat_of, several.seat_of, MANY * sizeof *one.seat_of);
        assert_memory_equal(one.heights, several.heights, one.leaf_count * sizeof *one.heights);
        for (size_t a = 0; a < MANY; a++)
            for (size_t b = 0; b < a; b++)
                if (one.heights[tbp_common_merge(&one, one.seat_of[a], one.seat_of[b])] !=
                    heights[a][b])
                    fail_msg("shape %d joins %zu and %zu at another height", shape, a, b);
        tbp_dendrogram_free(&one);
        tbp_dendrogram_free(&several);
    }
}

TEST(ordering_is_stable_and_follows_the_numbers)
{
    for (size_t count = 1; count <= MANY; count *= 5) {
        uint64_t seed = count;
        double values[MANY];
        tbp_keyed items[MANY];
        for (size_t i = 0; i < count; i++) {
            values[i] = floor(uniform(&seed) * 9 - 4) * (i % 2 ? -0.3 : 1e9);
            items[i] = (tbp_keyed){tbp_key_of_real(values[i]), i};
        }
        tbp_order(items, count);
        for (size_t i = 1; i < count; i++) {
            size_t a = items[i - 1].item, b = items[i].item;
            require(values[a] < values[b] || (values[a] == values[b] && a < b));
        }
    }
}

TEST(an_undone_merge_stays_apart_at_any_threshold)
{
    tbp_point points[] = {{{0}}, {{1}}, {{10}}, {{12}}, {{0}}};
    size_t labels[5];
    tbp_dendrogram tree;
    assert_ok(tbp_link(points, 5, &tree, &diag));
    size_t undone = tbp_common_merge(&tree, tree.seat_of[2], tree.seat_of[3]);
    assert_near(tree.heights[undone], 2, 0);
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

TEST(too_many_distinct_points_are_rounded)
{
    enum { COUNT = TBP_LEAVES_MAX + 1 };
    TBP_AUTOFREE tbp_point *points = calloc(COUNT, sizeof *points);
    assert_non_null(points);
    for (size_t i = 0; i < COUNT; i++)
        points[i].at[0] = (double)i / COUNT / 1024 + (double)(i % 2);

    tbp_dendrogram tree;
    assert_ok(tbp_link(points, COUNT, &tree, &diag));
    assert_true(tree.grain > 0 && tree.leaf_count == 128);
    assert_true(tree.heights[tbp_common_merge(&tree, tree.seat_of[0], tree.seat_of[1])] > 1);
    assert_true(tree.heights[tbp_common_merge(&tree, tree.seat_of[0], tree.seat_of[COUNT - 1])] <
                0.001);
    tbp_dendrogram_free(&tree);
}

RUN_TESTS(CASE(too_many_distinct_points_are_rounded), CASE(every_cut_equals_the_naive_one),
          CASE(hard_shapes_give_the_naive_dendrogram_on_any_number_of_threads),
          CASE(ordering_is_stable_and_follows_the_numbers),
          CASE(an_undone_merge_stays_apart_at_any_threshold), CASE(linking_can_be_cancelled))
