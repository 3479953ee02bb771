/*
 * This runs at every move of a threshold, so it walks launches and points in the order in which
 * they lie in memory, and never from member to member of a cluster.
 */
#include "core/sampling/clusters.h"

#include "core/sampling/dendrograms.h"

/* Distances this close count as equal, so that rounding never picks the representative. */
static const double TIE = 1e-9;

enum { NO_LABEL = 0 };

typedef enum { FORCED = 1, PINNED = 2, ABORTS = 4 } launch_mark;

typedef struct {
    const tbp_study *study;
    const tbp_settings *settings;
    uint32_t *labels; /* by launch: any number that its cluster shares; later, its number + 1 */
    uint32_t next_label;
    unsigned char *marks; /* by launch */
    tbp_diag *diag;
} labeller;

static void mark_launches(const labeller *in)
{
    const tbp_profile *profile = in->study->profile;
    for (size_t launch = 0; profile->columns[TBP_FLAGS] && launch < profile->launch_count; launch++)
        in->marks[launch] = tbp_has_flag(profile, launch, TBP_FLAG_UNSIMULABLE) ? ABORTS : 0;
    for (size_t i = 0; i < in->settings->overrides.count; i++) {
        const tbp_override *override = &in->settings->overrides.items[i];
        if (override->kind <= TBP_ITERATIONS && override->subject < profile->launch_count)
            in->marks[override->subject] |= override->kind == TBP_FORCE ? FORCED : PINNED;
    }
}

static bool joins_group(const labeller *in, const tbp_override *override, tbp_override_kind kind,
                        const tbp_group *group)
{
    return override->kind == kind && tbp_is_studied(in->study, override->subject) &&
           tbp_is_studied(in->study, override->other) &&
           tbp_group_of(in->study, override->subject) == group &&
           tbp_group_of(in->study, override->other) == group;
}

static bool cut_group(labeller *in, const tbp_group *group)
{
    const tbp_place *places = in->study->places;
    double threshold = tbp_kernel_threshold(in->settings, group->kernel, TBP_INTER);
    if (threshold == TBP_OFF) {
        for (size_t point = 0; point < group->count; point++)
            in->labels[group->launches[point]] = in->next_label++;
        return true;
    }

    TBP_AUTOFREE TBP_VECTOR(size_t) undone = {0};
    TBP_AUTOFREE uint32_t *by_seat = tbp_alloc(group->tree.leaf_count, sizeof *by_seat, in->diag);
    bool ok = by_seat != NULL;
    for (size_t i = 0; ok && i < in->settings->overrides.count; i++) {
        const tbp_override *split = &in->settings->overrides.items[i];
        if (joins_group(in, split, TBP_SPLIT, group))
            ok = TBP_PUSH(&undone,
                          tbp_common_node(&group->tree, places[split->subject].point,
                                          places[split->other].point),
                          in->diag);
    }

    if (ok)
        in->next_label = tbp_cut_seats(&group->tree, threshold, undone.items, undone.count,
                                       in->next_label, by_seat);
    for (size_t point = 0; ok && point < group->count; point++)
        in->labels[group->launches[point]] = by_seat[group->tree.seat_of[point]];
    return ok;
}

static void apply_merges(const labeller *in, const tbp_group *group)
{
    for (size_t i = 0; i < in->settings->overrides.count; i++) {
        const tbp_override *merge = &in->settings->overrides.items[i];
        if (!joins_group(in, merge, TBP_MERGE, group))
            continue;
        uint32_t kept = in->labels[merge->subject], gone = in->labels[merge->other];
        for (size_t point = 0; point < group->count; point++)
            if (in->labels[group->launches[point]] == gone)
                in->labels[group->launches[point]] = kept;
    }
}

static bool label_launches(labeller *in)
{
    for (size_t i = 0; i < in->study->groups.count; i++) {
        const tbp_group *group = &in->study->groups.items[i];
        if (tbp_kernel_is_left_out(in->study, in->settings, group->kernel))
            continue;
        if (!cut_group(in, group))
            return false;
        apply_merges(in, group);
    }
    return true;
}

typedef struct {
    uint32_t cluster; /* its number plus one, once it has one */
    bool has_simulable, has_pin;
} label_state;

/* Forced launches, and pinned ones after a cluster's first, are clusters of their own. */
static bool number_launch(tbp_sample *sample, const labeller *in, label_state *state, size_t launch)
{
    label_state alone = {.has_simulable = !(in->marks[launch] & ABORTS)};
    bool pinned = alone.has_simulable && in->marks[launch] & PINNED;
    if (in->marks[launch] & FORCED || (pinned && state->has_pin))
        state = &alone;
    if (pinned)
        state->has_pin = true;
    if (!state->cluster && (state->has_simulable || !in->settings->skip_unsimulable)) {
        tbp_cluster started = {.kernel = tbp_value(in->study->profile, launch, TBP_KERNEL),
                               .unsimulable = !state->has_simulable};
        if (!TBP_PUSH(&sample->clusters, started, in->diag))
            return false;
        state->cluster = (uint32_t)sample->clusters.count;
    }
    in->labels[launch] = state->cluster;
    return true;
}

static bool number_clusters(tbp_sample *sample, const labeller *in)
{
    size_t launch_count = in->study->profile->launch_count;
    TBP_AUTOFREE label_state *states = tbp_alloc(in->next_label, sizeof *states, in->diag);
    bool ok = states && TBP_RESERVE(&sample->clusters, in->next_label, in->diag);
    for (size_t launch = 0; ok && launch < launch_count; launch++)
        if (!(in->marks[launch] & (FORCED | ABORTS)))
            states[in->labels[launch]].has_simulable = true;
    for (size_t launch = 0; ok && launch < launch_count; launch++) {
        ok = in->labels[launch] == NO_LABEL ||
             number_launch(sample, in, &states[in->labels[launch]], launch);
        sample->cluster_of[launch] = in->labels[launch] ? in->labels[launch] - 1 : TBP_NONE;
    }
    return ok;
}

void tbp_list_members(tbp_sample *sample)
{
    size_t *next = sample->members;
    for (size_t i = 0; i < sample->clusters.count; i++) {
        tbp_cluster *cluster = &sample->clusters.items[i];
        cluster->members = next;
        next += cluster->count;
        cluster->count = 0;
    }

    for (size_t launch = 0; sample->clusters.count && launch < sample->study->profile->launch_count;
         launch++) {
        if (sample->cluster_of[launch] == TBP_NONE)
            continue;
        tbp_cluster *cluster = &sample->clusters.items[sample->cluster_of[launch]];
        cluster->members[cluster->count++] = launch;
    }
}

/* What is gathered of a cluster, by its label. */
typedef struct {
    tbp_point centre;
    double squares, least_unfitness;
    uint64_t measure;
    uint32_t count, representative;
} tally;

static void add_points(const labeller *in, const tbp_group *group, tally *tallies)
{
    for (size_t point = 0; point < group->count; point++) {
        tally *sums = &tallies[in->labels[group->launches[point]]];
        tbp_point added = group->points[point];
        for (int axis = 0; axis < TBP_DIMENSIONS; axis++)
            sums->centre.at[axis] += added.at[axis];
        sums->count++;
    }
}

/*
 * A pin beats any distance, and any distance beats a launch that would abort, unless all would.
 * Going backwards, the last to come within a tie of the best so far is the earliest of the best.
 */
static void find_representatives(const tbp_sample *sample, const labeller *in,
                                 const tbp_group *group, tally *tallies)
{
    for (size_t point = group->count; point--;) {
        size_t launch = group->launches[point], label = in->labels[launch];
        tally *sums = &tallies[label];
        double distance = tbp_distance(&group->points[point], &sums->centre);
        double unfitness = in->marks[launch] & PINNED ? -1 : distance;
        if (in->marks[launch] & ABORTS && label && !sample->clusters.items[label - 1].unsimulable)
            unfitness = INFINITY;
        sums->squares += distance * distance;
        if (unfitness <= sums->least_unfitness + TIE) {
            sums->least_unfitness = TBP_MIN(sums->least_unfitness, unfitness);
            sums->representative = (uint32_t)launch;
        }
    }
}

static void gather(const tbp_sample *sample, const labeller *in, tally *tallies)
{
    const tbp_study *study = in->study;
    for (size_t i = 0; i < study->groups.count; i++)
        add_points(in, &study->groups.items[i], tallies);
    for (tally *sums = tallies + 1; sums <= tallies + sample->clusters.count; sums++) {
        for (int axis = 0; axis < TBP_DIMENSIONS; axis++)
            sums->centre.at[axis] /= sums->count;
        sums->least_unfitness = INFINITY;
    }
    for (size_t i = 0; i < study->groups.count; i++)
        find_representatives(sample, in, &study->groups.items[i], tallies);
}

/* The measure that weighs nearly every cluster is added up here, for all at once. */
static void weigh_clusters(tbp_sample *sample, const labeller *in, tally *tallies)
{
    const tbp_profile *profile = in->study->profile;
    const uint64_t *measures = tbp_first_measure(profile);
    for (size_t launch = 0; measures && launch < profile->launch_count; launch++) {
        tally *sums = &tallies[in->labels[launch]];
        sums->measure = tbp_add(sums->measure, measures[launch]);
    }

    for (size_t i = 0; i < sample->clusters.count; i++) {
        tbp_cluster *cluster = &sample->clusters.items[i];
        uint64_t own = measures ? measures[cluster->representative] : 0;
        cluster->weight = own && tbp_known(tallies[i + 1].measure)
                              ? (double)tallies[i + 1].measure / (double)own
                              : tbp_cluster_weight(profile, cluster->members, cluster->count,
                                                   cluster->representative);
    }
}

static bool describe_clusters(tbp_sample *sample, const labeller *in)
{
    TBP_AUTOFREE tally *tallies = tbp_alloc(sample->clusters.count + 1, sizeof *tallies, in->diag);
    TBP_AUTOFREE size_t *seen =
        tbp_alloc(in->study->profile->kernels.strings.count, sizeof *seen, in->diag);
    bool ok = tallies && seen;
    if (ok)
        gather(sample, in, tallies);

    for (size_t i = 0; ok && i < sample->clusters.count; i++) {
        tbp_cluster *cluster = &sample->clusters.items[i];
        const tally *sums = &tallies[i + 1];
        double spread = sqrt(sums->squares / sums->count);
        cluster->ordinal = seen[cluster->kernel]++;
        cluster->count = sums->count;
        cluster->representative = sums->representative;
        cluster->spread = spread > TIE ? spread : 0;
    }

    if (ok) {
        tbp_list_members(sample);
        weigh_clusters(sample, in, tallies);
    }
    return ok;
}

bool tbp_form_clusters(tbp_sample *sample, const tbp_settings *settings, tbp_diag *diag)
{
    enum { STEPS = 3 };
    if (!tbp_link_study(sample->study, diag))
        return false;

    size_t launch_count = sample->study->profile->launch_count;
    TBP_AUTOFREE uint32_t *labels = tbp_alloc(launch_count, sizeof *labels, diag);
    TBP_AUTOFREE unsigned char *marks = tbp_alloc(launch_count, sizeof *marks, diag);
    sample->cluster_of = tbp_alloc(launch_count, sizeof *sample->cluster_of, diag);
    sample->members = tbp_alloc(launch_count, sizeof *sample->members, diag);
    if (!labels || !marks || !sample->cluster_of || !sample->members)
        return false;

    labeller in = {sample->study, settings, labels, NO_LABEL + 1, marks, diag};
    mark_launches(&in);
    if (!label_launches(&in) || !tbp_progress(diag, "cutting", 1, STEPS))
        return false;
    if (!number_clusters(sample, &in) || !tbp_progress(diag, "cutting", 2, STEPS))
        return false;
    return describe_clusters(sample, &in);
}

size_t tbp_count_clusters(const tbp_study *study, const tbp_settings *settings)
{
    size_t count = 0;
    for (const tbp_group *group = study->groups.items; group < TBP_END(&study->groups); group++) {
        double threshold = tbp_kernel_threshold(settings, group->kernel, TBP_INTER);
        count += threshold == TBP_OFF ? group->count : 1;
        for (size_t seat = 1; threshold != TBP_OFF && seat < group->tree.leaf_count; seat++)
            count += group->tree.gaps[seat] > threshold;
    }
    return count;
}
