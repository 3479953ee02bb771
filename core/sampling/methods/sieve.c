/* Sieve, as method.h states it. */
#include "core/sampling/method.h"
#include "core/sampling/picks.h"

enum { GRID_POINTS = 50 };

static const double THETA = 0.4, SPLIT_AGAIN_ABOVE = 0.5;

/* Launches of one kernel, by rising instruction count and then in program order. */
typedef struct {
    tbp_picking *picking;
    const uint32_t *launches;
    size_t count;
    uint64_t *distinct; /* their instruction counts, once each */
    size_t *starts;     /* where each of those begins in `launches`; one more for the end */
} kernel_launches;

static uint64_t insts_of(const kernel_launches *in, size_t launch)
{
    return tbp_value(in->picking->study->profile, launch, TBP_WARP_INSTS);
}

static bool add_stratum(const kernel_launches *in, size_t first, size_t end, size_t picked,
                        tbp_diag *diag)
{
    const uint32_t *members = in->launches + first;
    double weight = tbp_cluster_weight(in->picking->study->profile, members, end - first, picked);
    return tbp_add_pick(in->picking, members, end - first, (tbp_pick){picked, weight}, diag);
}

typedef struct {
    uint64_t keys[2]; /* threads, then instructions */
    size_t launch;
} shape;

static int compare_shapes(const void *left, const void *right)
{
    const shape *a = left, *b = right;
    for (int key = 0; key < 2; key++)
        if (a->keys[key] != b->keys[key])
            return TBP_COMPARE(a->keys[key], b->keys[key]);
    return TBP_COMPARE(a->launch, b->launch);
}

/* The first of the longest runs of equal keys. */
static tbp_range commonest(const shape *shapes, tbp_range within, int key)
{
    tbp_range best = {within.first, within.first}, run = best;
    for (; run.last <= within.last; run.last++) {
        if (shapes[run.last].keys[key] != shapes[run.first].keys[key])
            run.first = run.last;
        if (tbp_range_size(run) > tbp_range_size(best))
            best = run;
    }
    return best;
}

/* Tier 2: the first launch of the commonest shape. */
static bool add_commonest(const kernel_launches *in, tbp_diag *diag)
{
    const tbp_profile *profile = in->picking->study->profile;
    TBP_AUTOFREE shape *shapes = tbp_alloc(in->count, sizeof *shapes, diag);
    if (!shapes)
        return false;

    for (size_t i = 0; i < in->count; i++) {
        size_t launch = in->launches[i];
        uint64_t threads = tbp_multiply(tbp_value(profile, launch, TBP_BLOCKS),
                                        tbp_threads_per_block(profile, launch));
        shapes[i] = (shape){{threads, insts_of(in, launch)}, launch};
    }

    tbp_sort(shapes, in->count, sizeof *shapes, compare_shapes);
    tbp_range same_threads = commonest(shapes, (tbp_range){0, in->count - 1}, 0);
    size_t picked = shapes[commonest(shapes, same_threads, 1).first].launch;
    return add_stratum(in, 0, in->count, picked, diag);
}

/* Of a Gaussian kernel density of bandwidth 1, less a constant. The density itself underflows. */
static double log_density(const uint64_t *values, size_t count, double at)
{
    enum { NEGLIGIBLE = 80 };
    double least = INFINITY, sum = 0;
    for (size_t i = 0; i < count; i++) {
        double square = ((double)values[i] - at) * ((double)values[i] - at);
        least = square < least ? square : least;
    }

    for (size_t i = 0; i < count; i++) {
        double excess = ((double)values[i] - at) * ((double)values[i] - at) - least;
        sum += excess < NEGLIGIBLE ? exp(-excess / 2) : 0;
    }
    return log(sum) - least / 2;
}

/* Cuts at the density's local minima. Gives the number of parts, and where each ends. */
static size_t cut_at_valleys(const uint64_t *values, size_t count, size_t ends[GRID_POINTS])
{
    double least = (double)values[0], densities[GRID_POINTS];
    double step = ((double)values[count - 1] - least) / (GRID_POINTS - 1);
    size_t parts = 0, below = 0;
    for (int point = 0; point < GRID_POINTS; point++)
        densities[point] = log_density(values, count, least + point * step);
    for (int point = 1; point < GRID_POINTS - 1; point++) {
        if (densities[point] >= densities[point - 1] || densities[point] >= densities[point + 1])
            continue;
        size_t first = below;
        while (below + 1 < count && (double)values[below] < least + point * step)
            below++;
        if (below > first)
            ends[parts++] = below;
    }
    ends[parts++] = count;
    return parts;
}

/* Tier 3, over the distinct counts from `first` to before `end`. */
static bool add_parts(const kernel_launches *in, size_t first, size_t end, bool may_split_again,
                      tbp_diag *diag)
{
    size_t ends[GRID_POINTS], parts = cut_at_valleys(in->distinct + first, end - first, ends);
    bool ok = true;
    for (size_t part = 0; ok && part < parts; part++) {
        size_t from = first + (part ? ends[part - 1] : 0), to = first + ends[part];
        if (may_split_again && tbp_variation(in->distinct + from, to - from) > SPLIT_AGAIN_ABOVE)
            ok = add_parts(in, from, to, false, diag);
        else
            ok = add_stratum(in, in->starts[from], in->starts[to],
                             in->launches[in->starts[(from + to) / 2]], diag);
    }
    return ok;
}

static bool add_kernel(kernel_launches *in, tbp_diag *diag)
{
    for (size_t i = 0; i < in->count; i++)
        in->distinct[i] = insts_of(in, in->launches[i]);
    if (in->distinct[0] == in->distinct[in->count - 1])
        return add_stratum(in, 0, in->count, in->launches[0], diag);
    if (tbp_variation(in->distinct, in->count) < THETA)
        return add_commonest(in, diag);

    size_t count = 0;
    for (size_t i = 0; i < in->count; i++) {
        if (count && in->distinct[i] == in->distinct[count - 1])
            continue;
        in->distinct[count] = in->distinct[i];
        in->starts[count++] = i;
    }
    in->starts[count] = in->count;
    return add_parts(in, 0, count, true, diag);
}

static bool pick(tbp_picking *picking, tbp_diag *diag)
{
    kernel_launches in = {.picking = picking,
                          .distinct = tbp_alloc(picking->count, sizeof *in.distinct, diag),
                          .starts = tbp_alloc(picking->count + 1, sizeof *in.starts, diag)};
    bool ok = in.distinct && in.starts && tbp_method_needs(picking, TBP_WARP_INSTS, diag) &&
              tbp_sort_by_kernel(picking, NULL, TBP_WARP_INSTS, diag);

    for (size_t first = 0; ok && first < picking->count; first += in.count) {
        in.launches = picking->launches + first;
        in.count = tbp_kernel_end(picking, NULL, first) - first;
        ok = add_kernel(&in, diag);
    }

    free(in.distinct);
    free(in.starts);
    return ok;
}

static bool choose(tbp_sample *sample, const tbp_settings *settings, tbp_diag *diag)
{
    return tbp_pick_clusters(sample, settings, pick, "names and instructions", diag);
}

const tbp_method tbp_sieve_method = {"sieve", "Sieve: strata of instruction counts",
                                     .choose = choose, .ignores_seed = true,
                                     .ignores_budget = true};
