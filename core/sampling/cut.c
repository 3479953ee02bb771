#include "core/sampling/cut.h"

#include "core/sampling/sample.h"

#include <string.h>

/* Distances this close count as equal, so that rounding never picks the representative. */
static const double TIE = 1e-9;

typedef enum { FORCED = 1, PINNED = 2, ABORTS = 4 } launch_mark;

typedef struct {
    const tbp_study *study;
    const tbp_settings *settings;
    const tbp_group *group;
    const tbp_point *points;
    unsigned char *marks; /* by point */
    uint32_t *labels;     /* by point: any number that its cluster shares; later, its number */
    uint32_t *scratch;    /* by seat, then by label, then by cluster; it has one place more */
    uint32_t *members;    /* cluster by cluster */
    uint32_t cluster_count;
} cutting;

static void cutting_free(cutting *in)
{
    free(in->marks);
    free(in->labels);
    free(in->scratch);
    free(in->members);
}

static bool is_own(const cutting *in, uint64_t launch)
{
    return launch < in->study->profile->launch_count && tbp_is_studied(in->study, launch) &&
           tbp_group_of(in->study, launch) == in->group;
}

static size_t point_of(const cutting *in, uint64_t launch)
{
    return tbp_place_of(in->study, launch);
}

static void mark_launches(const cutting *in)
{
    const tbp_profile *profile = in->study->profile;
    for (size_t point = 0; tbp_has_column(profile, TBP_FLAGS) && point < in->group->count; point++)
        if (tbp_has_flag(profile, in->group->launches[point], TBP_FLAG_UNSIMULABLE))
            in->marks[point] = ABORTS;

    const tbp_settings *settings = in->settings;
    for (const tbp_override *one = settings->overrides.items;
         one < TBP_END(&settings->overrides) && one->kind <= TBP_ITERATIONS; one++)
        if (is_own(in, one->subject))
            in->marks[point_of(in, one->subject)] |= one->kind == TBP_FORCE ? FORCED : PINNED;
}

static bool is_own_pair(const cutting *in, const tbp_override *override, tbp_override_kind kind)
{
    return override->kind == kind && is_own(in, override->subject) && is_own(in, override->other);
}

typedef TBP_VECTOR(size_t) merge_list;

/* Equal launches cannot be parted, so their leaf is parted from those on either side. */
static bool add_split(const cutting *in, const tbp_override *split, merge_list *undone,
                      tbp_diag *diag)
{
    size_t seat = tbp_seat_of(in->study, split->subject);
    size_t merge = tbp_common_merge(&in->group->tree, seat, tbp_seat_of(in->study, split->other));
    if (merge)
        return TBP_PUSH(undone, merge, diag);
    return TBP_PUSH(undone, seat, diag) && TBP_PUSH(undone, seat + 1, diag);
}

static bool cut_dendrogram(const cutting *in, tbp_diag *diag)
{
    const tbp_dendrogram *tree = &in->group->tree;
    double threshold = tbp_kernel_threshold(in->settings, in->group->kernel, TBP_INTER);
    if (threshold == TBP_OFF) {
        for (uint32_t point = 0; point < in->group->count; point++)
            in->labels[point] = point;
        return true;
    }

    TBP_AUTOFREE merge_list undone = {0};
    for (size_t i = 0; i < in->settings->overrides.count; i++) {
        const tbp_override *split = &in->settings->overrides.items[i];
        if (is_own_pair(in, split, TBP_SPLIT) && !add_split(in, split, &undone, diag))
            return false;
    }

    tbp_cut_seats(tree, threshold, undone.items, undone.count, in->scratch);
    for (size_t point = 0; point < in->group->count; point++)
        in->labels[point] = in->scratch[tree->seat_of[point]];
    return true;
}

static void apply_merges(const cutting *in)
{
    for (size_t i = 0; i < in->settings->overrides.count; i++) {
        const tbp_override *merge = &in->settings->overrides.items[i];
        if (!is_own_pair(in, merge, TBP_MERGE))
            continue;

        uint32_t kept = in->labels[point_of(in, merge->subject)];
        uint32_t gone = in->labels[point_of(in, merge->other)];
        for (size_t point = 0; point < in->group->count; point++)
            if (in->labels[point] == gone)
                in->labels[point] = kept;
    }
}

/* Forced launches, and pinned ones after a cluster's first, are clusters of their own. */
static void number_clusters(cutting *in)
{
    static const uint32_t HAS_PIN = UINT32_C(1) << 31;
    uint32_t *numbers = memset(in->scratch, 0, in->group->count * sizeof *numbers); /* plus one */
    for (size_t point = 0; point < in->group->count; point++) {
        uint32_t *number = &numbers[in->labels[point]], alone = 0;
        bool is_pinned = (in->marks[point] & (PINNED | ABORTS)) == PINNED;
        if (in->marks[point] & FORCED || (is_pinned && *number & HAS_PIN))
            number = &alone;

        if (!*number)
            *number = ++in->cluster_count;
        if (is_pinned)
            *number |= HAS_PIN;
        in->labels[point] = (*number & ~HAS_PIN) - 1;
    }
}

/* A counting sort, which leaves in the scratch where each cluster ends. */
static void list_members(const cutting *in)
{
    uint32_t *next = memset(in->scratch, 0, (in->cluster_count + 1) * sizeof *next);
    for (size_t point = 0; point < in->group->count; point++)
        next[in->labels[point] + 1]++;
    for (size_t cluster = 1; cluster < in->cluster_count; cluster++)
        next[cluster] += next[cluster - 1];
    for (uint32_t point = 0; point < in->group->count; point++)
        in->members[next[in->labels[point]]++] = point;
}

/*
 * A pin beats any distance, and any distance beats a launch that would abort, unless all would.
 * Going backwards, the last to come within a tie of the best so far is the earliest of the best.
 */
static tbp_cut_cluster describe(const cutting *in, const uint32_t *members, uint32_t count)
{
    const tbp_point *points = in->points;
    tbp_cut_cluster cluster = {members, count, *members, in->marks[*members] & ABORTS, 0};
    if (count == 1)
        return cluster;

    tbp_point centre = {0};
    for (size_t i = 0; i < count; i++) {
        for (int axis = 0; axis < TBP_DIMENSIONS; axis++)
            centre.at[axis] += points[members[i]].at[axis];
        cluster.unsimulable &= (in->marks[members[i]] & ABORTS) != 0;
    }
    for (int axis = 0; axis < TBP_DIMENSIONS; axis++)
        centre.at[axis] /= count;

    double squares = 0, least_unfitness = INFINITY;
    for (size_t i = count; i--;) {
        double distance = tbp_distance(&points[members[i]], &centre);
        double unfitness = in->marks[members[i]] & PINNED ? -1 : distance;
        if (in->marks[members[i]] & ABORTS && !cluster.unsimulable)
            unfitness = INFINITY;

        squares += distance * distance;
        if (unfitness <= least_unfitness + TIE) {
            least_unfitness = TBP_MIN(least_unfitness, unfitness);
            cluster.representative = members[i];
        }
    }

    double spread = sqrt(squares / count);
    cluster.spread = spread > TIE ? spread : 0;
    return cluster;
}

bool tbp_cut_group(const tbp_study *study, const tbp_settings *settings, const tbp_group *group,
                   const tbp_point *points, tbp_cluster_visitor *visit, void *context,
                   tbp_diag *diag)
{
    if (tbp_kernel_is_left_out(study, settings, group->kernel))
        return true;

    TBP_AUTOFREE tbp_point *made = points ? NULL : tbp_group_points(group, study->profile, diag);
    TBP_AUTO(cutting) in = {study,
                            settings,
                            group,
                            .points = points ? points : made,
                            .marks = tbp_alloc(group->count, 1, diag),
                            .labels = tbp_alloc(group->count, sizeof(uint32_t), diag),
                            .scratch = tbp_alloc(group->count + 1, sizeof(uint32_t), diag),
                            .members = tbp_alloc(group->count, sizeof(uint32_t), diag)};
    if (!in.points || !in.marks || !in.labels || !in.scratch || !in.members ||
        !cut_dendrogram(&in, diag))
        return false;

    mark_launches(&in);
    apply_merges(&in);
    number_clusters(&in);
    list_members(&in);

    for (uint32_t i = 0, first = 0; i < in.cluster_count; first = in.scratch[i++]) {
        tbp_cut_cluster cluster = describe(&in, in.members + first, in.scratch[i] - first);
        if (!(cluster.unsimulable && settings->skip_unsimulable) && !visit(context, &cluster, diag))
            return false;
    }
    return true;
}
