#include "core/sampling/study.h"

#include <inttypes.h>
#include <stdatomic.h>

typedef struct {
    uint64_t key;
    size_t launch;
} keyed_launch;

static tbp_work_unit choose_work_unit(const tbp_profile *profile)
{
    bool any_blocks = tbp_counted_launches(profile) > 0;
    bool timed = tbp_known_or(tbp_total(profile, TBP_DURATION_NS), 0) > 0;
    if (tbp_known_or(tbp_total(profile, TBP_WARP_INSTS), 0) > 0 && (any_blocks || !timed))
        return TBP_WORK_WARP_INSTS;
    if (timed)
        return TBP_WORK_DURATION;
    return tbp_known(tbp_total(profile, TBP_BLOCKS)) ? TBP_WORK_BLOCKS : TBP_WORK_LAUNCHES;
}

uint64_t tbp_work(const tbp_study *study, size_t launch)
{
    static const tbp_column columns[] = {TBP_WARP_INSTS, TBP_DURATION_NS, TBP_BLOCKS};
    if (study->work_unit == TBP_WORK_LAUNCHES)
        return 1;
    return tbp_value(study->profile, launch, columns[study->work_unit]);
}

const char *tbp_work_unit_key(tbp_work_unit unit)
{
    static const char *const keys[] = {"warp_insts", "duration_ns", "blocks", "launches"};
    return keys[unit];
}

static int compare_keyed(const void *left, const void *right)
{
    const keyed_launch *a = left, *b = right;
    return a->key != b->key ? TBP_COMPARE(a->key, b->key) : TBP_COMPARE(a->launch, b->launch);
}

static bool form_groups(tbp_study *study, tbp_diag *diag)
{
    size_t all = study->profile->launch_count, count = 0;
    keyed_launch *sorted = tbp_alloc(all, sizeof *sorted, diag);
    study->grouped_launches = tbp_alloc(all, sizeof *study->grouped_launches, diag);
    bool ok = sorted && study->grouped_launches;
    for (size_t launch = 0; ok && launch < all; launch++) {
        study->places[launch].group = TBP_NONE;
        if (tbp_is_selected(&study->selection, study->profile, launch))
            sorted[count++] = (keyed_launch){tbp_group_key(study->profile, launch), launch};
    }
    ok = ok && (count || tbp_fail(diag, "no launch is in that selection; `tbpoint launches` shows "
                                        "each one's device, rank, stream and range"));
    tbp_sort(sorted, count, sizeof *sorted, compare_keyed);
    for (size_t i = 0; ok && i < count; i++) {
        tbp_group started = {.launches = study->grouped_launches + i};
        ok = (i && sorted[i].key == sorted[i - 1].key) || TBP_PUSH(&study->groups, started, diag);
        if (!ok)
            break;
        size_t group = study->groups.count - 1;
        study->grouped_launches[i] = sorted[i].launch;
        study->places[sorted[i].launch] = (tbp_place){group, study->groups.items[group].count++};
    }
    free(sorted);
    return ok;
}

static bool analyse(tbp_study *study, tbp_diag *diag)
{
    size_t launch_count = study->profile->launch_count;
    if (study->selection.launches.first >= launch_count)
        return tbp_fail(diag, "the range starts at launch %" PRIu64 ", but the last launch is %zu",
                        study->selection.launches.first, launch_count - 1);
    study->selection.launches.last = TBP_MIN(study->selection.launches.last, launch_count - 1);
    study->work_unit = choose_work_unit(study->profile);
    study->places = tbp_alloc(launch_count, sizeof *study->places, diag);
    study->epochs = tbp_alloc(launch_count, sizeof *study->epochs, diag);
    bool ok = study->places && study->epochs && form_groups(study, diag);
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
    free(study->groups.items);
    free(study->grouped_launches);
    free(study->places);
    free((void *)study->epochs);
    free(study);
}

const tbp_epochs *tbp_study_epochs(const tbp_study *study, size_t launch, tbp_diag *diag)
{
    tbp_epochs *known = study->epochs[launch];
    tbp_blocks blocks;
    if (known || !tbp_load_blocks(study->profile, launch, &blocks, diag))
        return known;
    tbp_occupancy occupancy = tbp_launch_occupancy(study->profile, launch, &study->gpu);
    tbp_epochs *made = tbp_epochs_new(&blocks, occupancy.epoch_blocks, diag);
    tbp_blocks_free(&blocks);
    if (atomic_compare_exchange_strong(&study->epochs[launch], &known, made))
        return made;
    tbp_epochs_free(made); /* another thread was quicker */
    return known;
}

const tbp_group *tbp_group_of(const tbp_study *study, size_t launch)
{
    return &study->groups.items[study->places[launch].group];
}

const tbp_point *tbp_point_of(const tbp_study *study, size_t launch)
{
    return &tbp_group_of(study, launch)->points[study->places[launch].point];
}
