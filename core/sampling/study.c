#include "core/sampling/study.h"

#include "core/base/keys.h"
#include "core/base/parallel.h"
#include "core/profile/communication.h"

#include <inttypes.h>
#include <stdatomic.h>

/* Groups go by their keys, and so by kernel. */
static bool list_keys(const tbp_profile *profile, const bool *selected, tbp_keys *sorted,
                      tbp_diag *diag)
{
    TBP_AUTO(tbp_keys) found = {0};
    size_t number;
    for (size_t launch = 0; launch < profile->launch_count; launch++)
        if (selected[launch] &&
            !tbp_keys_add(&found, tbp_group_key(profile, launch), &number, diag))
            return false;

    tbp_sort(found.all.items, found.all.count, sizeof *found.all.items, tbp_compare_counts);
    for (size_t i = 0; i < found.all.count; i++)
        if (!tbp_keys_add(sorted, found.all.items[i], &number, diag))
            return false;
    return found.all.count ||
           tbp_fail(diag, "no launch is in that selection; `tbpoint launches` shows each one's "
                          "device, rank, stream and range");
}

static bool form_groups(tbp_study *study, const bool *selected, tbp_diag *diag)
{
    TBP_AUTO(tbp_keys) keys = {0};
    if (!list_keys(study->profile, selected, &keys, diag))
        return false;
    while (study->groups.count < keys.all.count)
        if (!TBP_PUSH(&study->groups, (tbp_group){0}, diag))
            return false;

    for (size_t launch = 0, group; launch < study->profile->launch_count; launch++)
        if (selected[launch] &&
            tbp_keys_find(&keys, tbp_group_key(study->profile, launch), &group) &&
            !(tbp_series_set(&study->group_numbers, launch, group, diag) &&
              tbp_series_set(&study->places, launch, study->groups.items[group].count++, diag)))
            return false;

    tbp_buckets *grouped = &study->grouped_launches;
    if (!tbp_fill_buckets(grouped, &study->group_numbers, study->groups.count, diag))
        return false;
    for (size_t group = 0; group < study->groups.count; group++)
        study->groups.items[group].launches = grouped->items + grouped->starts[group];
    return true;
}

static bool select_launches(tbp_study *study, tbp_diag *diag)
{
    const tbp_profile *profile = study->profile;
    TBP_AUTOFREE bool *selected = tbp_alloc(profile->launch_count, sizeof *selected, diag);
    for (size_t launch = 0; selected && launch < profile->launch_count; launch++)
        selected[launch] = tbp_is_selected(&study->selection, profile, launch);
    return selected && form_groups(study, selected, diag) &&
           tbp_survey_kernels(profile, study->work_unit, selected, &study->kernels, diag);
}

static bool analyse_group(void *context, size_t group, tbp_diag *diag)
{
    (void)diag;
    tbp_study *study = context;
    tbp_group_analyse(&study->groups.items[group], study->profile);
    return true;
}

static bool analyse(tbp_study *study, tbp_diag *diag)
{
    size_t launch_count = study->profile->launch_count;
    if (study->selection.launches.first >= launch_count)
        return tbp_fail(diag, "the range starts at launch %" PRIu64 ", but the last launch is %zu",
                        study->selection.launches.first, launch_count - 1);

    study->selection.launches.last = TBP_MIN(study->selection.launches.last, launch_count - 1);
    study->work_unit = tbp_choose_work_unit(study->profile);
    study->epochs = tbp_alloc(study->profile->block_chunks.count, sizeof *study->epochs, diag);
    study->communicates = tbp_mark_communication(study->profile, diag);

    return study->epochs && study->communicates && select_launches(study, diag) &&
           tbp_parallel_for(study->groups.count, analyse_group, study, diag);
}

tbp_study *tbp_study_new(const tbp_profile *profile, const tbp_gpu *gpu,
                         const tbp_selection *selection, tbp_diag *diag)
{
    tbp_study *study = tbp_alloc(1, sizeof *study, diag);
    if (!study)
        return NULL;
    *study = (tbp_study){.profile = profile, .gpu = *gpu, .selection = *selection};
    if (analyse(study, diag))
        return study;
    tbp_study_free(study);
    return NULL;
}

static void discard_times(tbp_timed_works *works)
{
    if (works)
        tbp_timed_works_free(works);
    free(works);
}

void tbp_study_free(tbp_study *study)
{
    if (!study)
        return;

    for (size_t group = 0; group < study->groups.count; group++)
        tbp_dendrogram_free(&study->groups.items[group].tree);
    for (size_t launch = 0; study->epochs && launch < study->profile->block_chunks.count; launch++)
        tbp_epochs_free(study->epochs[launch]);
    tbp_kernel_summaries_free(&study->kernels);
    free(study->groups.items);
    tbp_buckets_free(&study->grouped_launches);
    tbp_series_free(&study->group_numbers);
    tbp_series_free(&study->places);
    free(study->communicates);
    free(study->traced_vectors);
    free(study->priors);
    discard_times(study->timed);
    free((void *)study->epochs);
    free(study);
}

const tbp_epochs *tbp_study_epochs(const tbp_study *study, size_t launch, tbp_diag *diag)
{
    tbp_epochs *known = study->epochs[launch];
    TBP_AUTO(tbp_blocks) blocks = {0};
    if (known || !tbp_load_blocks(study->profile, launch, &blocks, diag))
        return known;

    tbp_occupancy occupancy = tbp_launch_occupancy(study->profile, launch, &study->gpu);
    tbp_epochs *made = tbp_epochs_new(&blocks, occupancy.epoch_blocks, diag);
    if (atomic_compare_exchange_strong(&study->epochs[launch], &known, made))
        return made;
    tbp_epochs_free(made); /* another thread was quicker */
    return known;
}

const tbp_timed_works *tbp_study_times(const tbp_study *study, tbp_diag *diag)
{
    _Atomic(tbp_timed_works *) *kept = &((tbp_study *)study)->timed;
    tbp_timed_works *known = *kept;
    if (known)
        return known;

    tbp_timed_works *made = tbp_alloc(1, sizeof *made, diag);
    bool ok = made && (study->work_unit != TBP_WORK_DURATION ||
                       tbp_remove_jitter(study->profile, made, diag));
    if (ok && atomic_compare_exchange_strong(kept, &known, made))
        return made;
    discard_times(made); /* it failed, or another thread was quicker */
    return known;
}
