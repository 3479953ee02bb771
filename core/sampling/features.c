#include "core/sampling/features.h"

const char *tbp_feature_name(tbp_feature feature)
{
    static const char *const names[TBP_FEATURE_COUNT] = {
        "thread insts", "warp insts",    "mem requests", "block size CoV",
        "blocks",       "block threads", "duration",
    };
    return names[feature];
}

const char *tbp_basis_name(tbp_basis basis)
{
    static const char *const names[TBP_BASIS_COUNT] = {"block counts", "launch counters",
                                                       "shape and duration"};
    return names[basis];
}

double tbp_feature_value(const tbp_profile *profile, size_t launch, tbp_feature feature)
{
    static const tbp_column columns[TBP_FEATURE_COUNT] = {
        [TBP_FEATURE_THREAD_INSTS] = TBP_THREAD_INSTS, [TBP_FEATURE_WARP_INSTS] = TBP_WARP_INSTS,
        [TBP_FEATURE_MEM_REQUESTS] = TBP_MEM_REQUESTS, [TBP_FEATURE_BLOCKS] = TBP_BLOCKS,
        [TBP_FEATURE_DURATION] = TBP_DURATION_NS,
    };
    if (feature == TBP_FEATURE_BLOCK_VARIATION)
        return tbp_has_blocks(profile, launch) ? tbp_block_variation(profile, launch) : NAN;
    if (feature == TBP_FEATURE_BLOCK_THREADS)
        return tbp_real(tbp_threads_per_block(profile, launch));
    return tbp_real(tbp_value(profile, launch, columns[feature]));
}

/* A bit for each feature that the launch is clustered on. */
static unsigned usable_features(const tbp_profile *profile, size_t launch)
{
    unsigned usable = 0;
    for (tbp_feature feature = 0; feature < TBP_FEATURE_COUNT; feature++) {
        if (feature == TBP_FEATURE_BLOCKS && usable)
            break;
        usable |= (unsigned)!isnan(tbp_feature_value(profile, launch, feature)) << feature;
    }
    return usable;
}

uint64_t tbp_group_key(const tbp_profile *profile, size_t launch)
{
    uint64_t key = tbp_value(profile, launch, TBP_KERNEL) << 1 |
                   tbp_has_flag(profile, launch, TBP_FLAG_MEMORY_INCOMPLETE);
    return key << TBP_FEATURE_COUNT | usable_features(profile, launch);
}

static void add_feature(tbp_group *group, const tbp_profile *profile, tbp_feature feature)
{
    double sum = 0;
    for (size_t i = 0; feature != TBP_FEATURE_BLOCK_VARIATION && i < group->count; i++)
        sum += tbp_feature_value(profile, group->launches[i], feature);
    group->scales[group->feature_count] = sum > 0 ? sum / (double)group->count : 1;
    group->features[group->feature_count++] = feature;
}

void tbp_group_analyse(tbp_group *group, const tbp_profile *profile)
{
    size_t first = group->launches[0];
    unsigned usable = usable_features(profile, first);
    bool has_counters = usable & ((1U << TBP_FEATURE_BLOCKS) - 1);
    group->kernel = tbp_value(profile, first, TBP_KERNEL);
    group->basis = has_counters ? TBP_BASIS_COUNTERS : TBP_BASIS_SHAPE;
    if (tbp_has_blocks(profile, first))
        group->basis = TBP_BASIS_BLOCKS;
    for (tbp_feature feature = 0; feature < TBP_FEATURE_COUNT; feature++)
        if (usable >> feature & 1)
            add_feature(group, profile, feature);
}

static double coordinate(const tbp_group *group, const tbp_profile *profile, size_t launch,
                         int axis)
{
    return tbp_feature_value(profile, launch, group->features[axis]) / group->scales[axis];
}

tbp_point tbp_group_point(const tbp_group *group, const tbp_profile *profile, size_t launch)
{
    tbp_point point = {0};
    for (int axis = 0; axis < group->feature_count; axis++)
        point.at[axis] = coordinate(group, profile, launch, axis);
    return point;
}

tbp_point *tbp_group_points(const tbp_group *group, const tbp_profile *profile, tbp_diag *diag)
{
    tbp_point *points = tbp_alloc(group->count, sizeof *points, diag);
    for (int axis = 0; points && axis < group->feature_count; axis++)
        for (size_t i = 0; i < group->count; i++)
            points[i].at[axis] = coordinate(group, profile, group->launches[i], axis);
    return points;
}

/* The paper's weight is the first; the others stand in where it is unknown. */
static const tbp_column measures[] = {TBP_WARP_INSTS, TBP_THREAD_INSTS, TBP_DURATION_NS};

double tbp_weight_measure(const tbp_profile *profile, size_t launch)
{
    for (size_t measure = 0; measure < TBP_COUNT_OF(measures); measure++)
        if (tbp_known(tbp_value(profile, launch, measures[measure])))
            return (double)tbp_value(profile, launch, measures[measure]);
    return 1;
}

double tbp_cluster_weight(const tbp_profile *profile, const uint32_t *members, size_t count,
                          size_t representative)
{
    for (size_t measure = 0; measure < TBP_COUNT_OF(measures); measure++) {
        uint64_t own = tbp_value(profile, representative, measures[measure]), all = 0;
        for (size_t i = 0; i < count; i++)
            all = tbp_add(all, tbp_value(profile, members[i], measures[measure]));
        if (own && tbp_known(all))
            return (double)all / (double)own;
    }
    return (double)count;
}
