#include "core/sampling/clusters.h"

#include "core/sampling/cut.h"
#include "core/sampling/dendrograms.h"

bool tbp_start_clusters(tbp_sample *sample, tbp_diag *diag)
{
    size_t launch_count = sample->study->profile->launch_count;
    sample->cluster_of = tbp_alloc(launch_count, sizeof *sample->cluster_of, diag);
    sample->members = tbp_alloc(launch_count, sizeof *sample->members, diag);
    for (size_t launch = 0; sample->cluster_of && launch < launch_count; launch++)
        sample->cluster_of[launch] = TBP_NO_CLUSTER;
    return sample->cluster_of && sample->members;
}

void tbp_list_members(tbp_sample *sample)
{
    uint32_t *next = sample->members;
    for (size_t i = 0; i < sample->clusters.count; i++) {
        tbp_cluster *cluster = &sample->clusters.items[i];
        cluster->members = next;
        next += cluster->count;
        cluster->count = 0;
    }

    for (size_t launch = 0; sample->clusters.count && launch < sample->study->profile->launch_count;
         launch++) {
        if (sample->cluster_of[launch] == TBP_NO_CLUSTER)
            continue;
        tbp_cluster *cluster = &sample->clusters.items[sample->cluster_of[launch]];
        cluster->members[cluster->count++] = launch;
    }
}

/* A cluster before it has its number. */
typedef struct {
    size_t representative, number;
    double spread;
    uint32_t count;
    bool unsimulable;
} found_cluster;

typedef struct {
    const tbp_group *group;
    uint32_t *labels; /* by launch: its place among those found */
    TBP_VECTOR(found_cluster) found;
} gathering;

static void gathering_free(gathering *in)
{
    free(in->found.items);
}

static bool gather(void *context, const tbp_cut_cluster *cluster, tbp_diag *diag)
{
    gathering *in = context;
    for (size_t i = 0; i < cluster->count; i++)
        in->labels[in->group->launches[cluster->members[i]]] = in->found.count;

    found_cluster added = {in->group->launches[cluster->representative], TBP_NONE, cluster->spread,
                           cluster->count, cluster->unsimulable};
    return TBP_PUSH(&in->found, added, diag);
}

static bool number_clusters(tbp_sample *sample, const gathering *in, tbp_diag *diag)
{
    const tbp_profile *profile = sample->study->profile;
    TBP_AUTOFREE size_t *seen = tbp_alloc(profile->kernels.strings.count, sizeof *seen, diag);
    if (!seen || !TBP_RESERVE(&sample->clusters, in->found.count, diag))
        return false;

    for (size_t launch = 0; in->found.count && launch < profile->launch_count; launch++) {
        if (in->labels[launch] == TBP_NO_CLUSTER)
            continue;

        found_cluster *found = &in->found.items[in->labels[launch]];
        if (found->number == TBP_NONE) {
            size_t kernel = tbp_value(profile, launch, TBP_KERNEL);
            found->number = sample->clusters.count++;
            sample->clusters.items[found->number] =
                (tbp_cluster){kernel,
                              seen[kernel]++,
                              found->count,
                              .representative = found->representative,
                              .unsimulable = found->unsimulable,
                              .spread = found->spread};
        }
        sample->cluster_of[launch] = found->number;
    }
    return true;
}

bool tbp_form_clusters(tbp_sample *sample, const tbp_settings *settings, tbp_diag *diag)
{
    const tbp_study *study = sample->study;
    if (!tbp_link_study(study, diag) || !tbp_start_clusters(sample, diag))
        return false;

    TBP_AUTO(gathering) in = {.labels = sample->cluster_of};
    for (size_t i = 0; i < study->groups.count; i++) {
        in.group = &study->groups.items[i];
        if (!tbp_progress(diag, "cutting", i, study->groups.count) ||
            !tbp_cut_group(study, settings, in.group, NULL, gather, &in, diag))
            return false;
    }
    if (!number_clusters(sample, &in, diag))
        return false;

    tbp_list_members(sample);
    for (tbp_cluster *one = sample->clusters.items; one < TBP_END(&sample->clusters); one++)
        one->weight =
            tbp_cluster_weight(study->profile, one->members, one->count, one->representative);
    return true;
}
