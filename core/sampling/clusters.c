/* Until clusters are numbered, a launch's label is some launch that all of its cluster shares. */
#include "core/sampling/clusters.h"

/* Distances this close count as equal, so that rounding never picks the representative. */
static const double TIE = 1e-9;

typedef struct {
    const tbp_study *study;
    const tbp_settings *settings;
    size_t *labels; /* by launch */
    tbp_diag *diag;
} labeller;

static bool joins_group(const labeller *in, const tbp_override *override, tbp_override_kind kind,
                        const tbp_group *group)
{
    return override->kind == kind && tbp_is_studied(in->study, override->subject) &&
           tbp_is_studied(in->study, override->other) &&
           tbp_group_of(in->study, override->subject) == group &&
           tbp_group_of(in->study, override->other) == group;
}

static bool cut_group(const labeller *in, const tbp_group *group, size_t *labels)
{
    const tbp_place *places = in->study->places;
    double threshold = tbp_kernel_threshold(in->settings, group->kernel, TBP_INTER);
    if (threshold == TBP_OFF) {
        for (size_t point = 0; point < group->count; point++)
            labels[point] = point;
        return true;
    }
    TBP_VECTOR(size_t) undone = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < in->settings->overrides.count; i++) {
        const tbp_override *split = &in->settings->overrides.items[i];
        if (joins_group(in, split, TBP_SPLIT, group))
            ok = TBP_PUSH(&undone,
                          tbp_common_node(&group->tree, places[split->subject].point,
                                          places[split->other].point),
                          in->diag);
    }
    ok = ok && tbp_cut(&group->tree, threshold, undone.items, undone.count, labels, in->diag);
    free(undone.items);
    return ok;
}

static void apply_merges(const labeller *in, const tbp_group *group)
{
    for (size_t i = 0; i < in->settings->overrides.count; i++) {
        const tbp_override *merge = &in->settings->overrides.items[i];
        if (!joins_group(in, merge, TBP_MERGE, group))
            continue;
        size_t kept = in->labels[merge->subject], gone = in->labels[merge->other];
        for (size_t point = 0; point < group->count; point++)
            if (in->labels[group->launches[point]] == gone)
                in->labels[group->launches[point]] = kept;
    }
}

static bool label_group(const labeller *in, const tbp_group *group)
{
    size_t *labels = tbp_alloc(group->count, sizeof *labels, in->diag);
    bool ok = labels && cut_group(in, group, labels);
    for (size_t point = 0; ok && point < group->count; point++)
        in->labels[group->launches[point]] = group->launches[labels[point]];
    free(labels);
    if (ok)
        apply_merges(in, group);
    return ok;
}

static bool is_simulable(const tbp_study *study, size_t launch)
{
    return !tbp_has_flag(study->profile, launch, TBP_FLAG_UNSIMULABLE);
}

static bool wants_to_represent(const tbp_settings *settings, size_t launch)
{
    return tbp_override_find(settings, TBP_PIN, launch) ||
           tbp_override_find(settings, TBP_FORCE_BLOCKS, launch);
}

typedef struct {
    size_t cluster; /* its number plus one, once it has one */
    bool has_simulable, has_pin;
} label_state;

/* Forced launches, and pinned ones after a cluster's first, are clusters of their own. */
static bool number_clusters(tbp_sample *sample, const labeller *in, label_state *states)
{
    const tbp_profile *profile = in->study->profile;
    for (size_t launch = 0; launch < profile->launch_count; launch++)
        if (in->labels[launch] != TBP_NONE && !tbp_override_find(in->settings, TBP_FORCE, launch))
            states[in->labels[launch]].has_simulable |= is_simulable(in->study, launch);
    for (size_t launch = 0; launch < profile->launch_count; launch++) {
        if (in->labels[launch] == TBP_NONE)
            continue;
        label_state alone = {.has_simulable = is_simulable(in->study, launch)};
        label_state *state = &states[in->labels[launch]];
        bool pinned = alone.has_simulable && wants_to_represent(in->settings, launch);
        if (tbp_override_find(in->settings, TBP_FORCE, launch) || (pinned && state->has_pin))
            state = &alone;
        state->has_pin |= pinned;
        in->labels[launch] = TBP_NONE;
        if (!state->has_simulable && in->settings->skip_unsimulable)
            continue;
        if (!state->cluster) {
            tbp_cluster started = {.kernel = tbp_value(profile, launch, TBP_KERNEL),
                                   .unsimulable = !state->has_simulable};
            if (!TBP_PUSH(&sample->clusters, started, in->diag))
                return false;
            state->cluster = sample->clusters.count;
        }
        in->labels[launch] = state->cluster - 1;
        sample->clusters.items[state->cluster - 1].count++;
    }
    return true;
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

static tbp_point centre_of(const tbp_study *study, const tbp_cluster *cluster)
{
    tbp_point centre = {0};
    for (size_t i = 0; i < cluster->count; i++) {
        const tbp_point *point = tbp_point_of(study, cluster->members[i]);
        for (int axis = 0; axis < TBP_DIMENSIONS; axis++)
            centre.at[axis] += point->at[axis];
    }
    for (int axis = 0; axis < TBP_DIMENSIONS; axis++)
        centre.at[axis] /= (double)cluster->count;
    return centre;
}

/* Lower is better: a pin beats any distance, and any distance beats a launch that would abort. */
static double unfitness(const labeller *in, const tbp_cluster *cluster, const tbp_point *centre,
                        size_t launch)
{
    if (!cluster->unsimulable && !is_simulable(in->study, launch))
        return INFINITY;
    if (wants_to_represent(in->settings, launch))
        return -1;
    return tbp_distance(tbp_point_of(in->study, launch), centre);
}

static void describe(const labeller *in, tbp_cluster *cluster)
{
    tbp_point centre = centre_of(in->study, cluster);
    double best = INFINITY, squares = 0;
    for (size_t i = 0; i < cluster->count; i++) {
        double distance = tbp_distance(tbp_point_of(in->study, cluster->members[i]), &centre);
        squares += distance * distance;
        best = fmin(best, unfitness(in, cluster, &centre, cluster->members[i]));
    }
    const size_t *member = cluster->members;
    while (unfitness(in, cluster, &centre, *member) > best + TIE)
        member++;
    cluster->representative = *member;
    double spread = sqrt(squares / (double)cluster->count);
    cluster->spread = spread > TIE ? spread : 0;
    cluster->weight =
        tbp_cluster_weight(in->study->profile, cluster->members, cluster->count, *member);
}

bool tbp_form_clusters(tbp_sample *sample, const tbp_settings *settings, tbp_diag *diag)
{
    const tbp_study *study = sample->study;
    size_t launch_count = study->profile->launch_count;
    sample->cluster_of = tbp_alloc(launch_count, sizeof *sample->cluster_of, diag);
    sample->members = tbp_alloc(launch_count, sizeof *sample->members, diag);
    label_state *states = tbp_alloc(launch_count, sizeof *states, diag);
    labeller in = {study, settings, sample->cluster_of, diag};
    bool ok = sample->cluster_of && sample->members && states;
    for (size_t launch = 0; ok && launch < launch_count; launch++)
        in.labels[launch] = TBP_NONE;
    for (size_t i = 0; ok && i < study->groups.count; i++) {
        const tbp_group *group = &study->groups.items[i];
        ok = tbp_override_find(settings, TBP_EXCLUDE, group->kernel) || label_group(&in, group);
    }
    ok = ok && number_clusters(sample, &in, states);
    free(states);
    if (!ok)
        return false;
    tbp_list_members(sample);
    size_t *seen = tbp_alloc(study->profile->kernels.strings.count, sizeof *seen, diag);
    for (size_t i = 0; seen && i < sample->clusters.count; i++) {
        tbp_cluster *cluster = &sample->clusters.items[i];
        cluster->ordinal = seen[cluster->kernel]++;
        describe(&in, cluster);
    }
    ok = seen != NULL;
    free(seen);
    return ok;
}
