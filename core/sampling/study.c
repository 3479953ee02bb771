#include "core/sampling/study.h"

#include "core/base/order.h"
#include "core/profile/communication.h"

#include <inttypes.h>
#include <stdatomic.h>

static bool form_groups(tbp_study *study, const bool *selected, tbp_diag *diag)
{
    size_t all = study->profile->launch_count, count = 0;
    TBP_AUTOFREE tbp_keyed *sorted = tbp_alloc(all, sizeof *sorted, diag);
    study->grouped_launches = tbp_alloc(all, sizeof *study->grouped_launches, diag);
    if (!sorted || !study->grouped_launches)
        return false;

    for (size_t launch = 0; launch < all; launch++)
        if (selected[launch])
            sorted[count++] = (tbp_keyed){tbp_group_key(study->profile, launch), launch};
    if (!count)
        return tbp_fail(diag, "no launch is in that selection; `tbpoint launches` shows each one's "
                              "device, rank, stream and range");
    tbp_order(sorted, count);

    for (size_t i = 0; i < count; i++) {
        bool starts_group = !i || sorted[i].key != sorted[i - 1].key;
        if (starts_group &&
            !TBP_PUSH(&study->groups, (tbp_group){.launches = study->grouped_launches + i}, diag))
            return false;

        size_t group = study->groups.count - 1;
        study->grouped_launches[i] = sorted[i].item;
        study->places[sorted[i].item] =
            (tbp_place){true, group, study->groups.items[group].count++};
    }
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

static bool analyse(tbp_study *study, tbp_diag *diag)
{
    size_t launch_count = study->profile->launch_count;
    if (study->selection.launches.first >= launch_count)
        return tbp_fail(diag, "the range starts at launch %" PRIu64 ", but the last launch is %zu",
                        study->selection.launches.first, launch_count - 1);

    study->selection.launches.last = TBP_MIN(study->selection.launches.last, launch_count - 1);
    study->work_unit = tbp_choose_work_unit(study->profile);
    study->places = tbp_alloc(launch_count, sizeof *study->places, diag);
    study->epochs = tbp_alloc(launch_count, sizeof *study->epochs, diag);
    study->communicates = tbp_mark_communication(study->profile, diag);

    bool ok = study->places && study->epochs && study->communicates && select_launches(study, diag);
    for (size_t group = 0; ok && group < study->groups.count; group++)
        ok = tbp_group_analyse(&study->groups.items[group], study->profile, diag);
    return ok;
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

void tbp_study_free(tbp_study *study)
{
    if (!study)
        return;

    for (size_t group = 0; group < study->groups.count; group++)
        tbp_group_free(&study->groups.items[group]);
    for (size_t launch = 0; study->epochs && launch < study->profile->launch_count; launch++)
        tbp_epochs_free(study->epochs[launch]);
    tbp_kernel_summaries_free(&study->kernels);
    free(study->groups.items);
    free(study->grouped_launches);
    free(study->places);
    free(study->communicates);
    free(study->traced_vectors);
    free(study->priors);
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
