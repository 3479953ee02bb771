#include "core/sampling/dendrograms.h"

#include "core/base/parallel.h"

#include <stdatomic.h>

typedef struct {
    const tbp_study *study;
    size_t launches;
    _Atomic size_t linked;
} linking;

/* Turns one group's progress into that of all. */
typedef struct {
    linking *all;
    tbp_diag *diag;
    size_t counted;
} relay;

static bool relay_progress(void *listener, const char *stage, uint64_t done, uint64_t total)
{
    (void)total;
    relay *to = listener;
    size_t added = done - to->counted, linked = atomic_fetch_add(&to->all->linked, added) + added;
    to->counted = done;
    return tbp_progress(to->diag, stage, linked, to->all->launches);
}

static bool link_group(linking *all, tbp_group *group, tbp_diag *diag)
{
    relay to_all = {all, diag, 0};
    tbp_diag own = {.progress = relay_progress, .listener = &to_all, .threads = diag->threads};
    TBP_AUTOFREE tbp_point *points = tbp_group_points(group, all->study->profile, &own);
    bool ok = points && tbp_link(points, group->count, &group->tree, &own);
    all->linked += group->count - to_all.counted;
    return ok || tbp_fail(diag, "%s", own.error);
}

static bool link_if_left(void *context, size_t index, tbp_diag *diag)
{
    linking *all = context;
    tbp_group *group = &all->study->groups.items[index];
    return group->tree.leaf_count || link_group(all, group, diag);
}

/* A group with much of the work has all threads to itself, and the others get one each. */
bool tbp_link_study(const tbp_study *study, tbp_diag *diag)
{
    enum { GROUPS_A_THREAD = 4 };
    linking all = {study, 0, 0};
    for (size_t i = 0; i < study->groups.count; i++)
        all.launches += study->groups.items[i].tree.leaf_count ? 0 : study->groups.items[i].count;
    if (!all.launches)
        return true;
    for (tbp_group *group = study->groups.items; group < TBP_END(&study->groups); group++)
        if (!group->tree.leaf_count &&
            group->count * GROUPS_A_THREAD * diag->threads > all.launches &&
            !link_group(&all, group, diag))
            return false;
    if (!tbp_parallel_for(study->groups.count, link_if_left, &all, diag))
        return false;

    for (const tbp_group *group = study->groups.items; group < TBP_END(&study->groups); group++)
        if (group->tree.grain)
            tbp_warn(diag,
                     "%.80s has over %d distinct launches, so their features were rounded to %.2g "
                     "of the mean for clustering",
                     study->profile->kernels.strings.items[group->kernel], TBP_LEAVES_MAX,
                     group->tree.grain);
    return true;
}
