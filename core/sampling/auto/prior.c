#include "core/sampling/auto/prior.h"

#include "core/base/parallel.h"
#include "core/sampling/auto/forecast.h"
#include "core/sampling/layout.h"

#include <stdatomic.h>

enum { KEPT_POINTS_MAX = 1 << 21 };

typedef struct {
    const tbp_study *study;
    const tbp_timed_works *timed;
    tbp_group_prior *priors;
} forecasting;

/* In one block, so that the study can free them without knowing them. */
static tbp_group_prior *allocate(const tbp_study *study, tbp_diag *diag)
{
    size_t groups = study->groups.count, strata = 0, launches = 0;
    for (size_t i = 0; i < groups; i++) {
        strata += TBP_MIN(study->groups.items[i].count, MOST_STRATA);
        launches += study->groups.items[i].count;
    }

    size_t points = launches <= KEPT_POINTS_MAX ? launches : 0;
    tbp_group_prior *priors =
        tbp_alloc(1,
                  groups * sizeof *priors + points * sizeof(tbp_point) +
                      strata * sizeof(tbp_stratum_prior) + launches * sizeof(tbp_launch_prior),
                  diag);
    if (!priors)
        return NULL;

    tbp_point *next_point = (tbp_point *)(priors + groups);
    tbp_stratum_prior *next_stratum = (tbp_stratum_prior *)(next_point + points);
    tbp_launch_prior *next_launch = (tbp_launch_prior *)(next_stratum + strata);
    for (size_t i = 0; i < groups; i++) {
        priors[i] = (tbp_group_prior){next_stratum, 0, next_launch, points ? next_point : NULL};
        next_point += points ? study->groups.items[i].count : 0;
        next_stratum += TBP_MIN(study->groups.items[i].count, MOST_STRATA);
        next_launch += study->groups.items[i].count;
    }
    return priors;
}

static tbp_launch_prior describe(const tbp_study *study, const tbp_unit *unit)
{
    return (tbp_launch_prior){
        (float)unit->size, (float)(unit->size * tbp_forecast_start(study, unit->id)),
        (float)tbp_work(study, unit->id), (float)tbp_weight_measure(study->profile, unit->id),
        .may_be_cut = tbp_may_skip_epochs(study, unit->id)};
}

static bool forecast_group(void *context, size_t index, tbp_diag *diag)
{
    const forecasting *in = context;
    const tbp_group *group = &in->study->groups.items[index];
    tbp_group_prior *prior = &in->priors[index];
    TBP_AUTOFREE tbp_unit *units = tbp_alloc(group->count, sizeof *units, diag);
    if (!units || !tbp_progress(diag, "predicting the error", index, in->study->groups.count))
        return false;

    for (size_t point = 0; point < group->count; point++) {
        units[point] = tbp_forecast_unit(in->study, in->timed, group->launches[point], true);
        prior->launches[point] = describe(in->study, &units[point]);
        units[point].id = point;
        if (prior->points)
            prior->points[point] =
                tbp_group_point(group, in->study->profile, group->launches[point]);
    }

    tbp_stratum strata[MOST_STRATA];
    prior->stratum_count = tbp_stratify(units, group->count, strata, MOST_STRATA);
    for (size_t i = 0; i < prior->stratum_count; i++) {
        prior->strata[i] =
            (tbp_stratum_prior){strata[i].centre, tbp_stratum_noise(&strata[i], units)};
        for (size_t unit = strata[i].first; unit < strata[i].first + strata[i].count; unit++)
            prior->launches[units[unit].id].stratum = (uint8_t)i;
    }
    return true;
}

const tbp_group_prior *tbp_study_priors(const tbp_study *study, tbp_diag *diag)
{
    _Atomic(tbp_group_prior *) *slot = &((tbp_study *)study)->priors;
    tbp_group_prior *known = *slot;
    if (known)
        return known;

    const tbp_timed_works *timed = tbp_study_times(study, diag);
    if (!timed)
        return NULL;

    forecasting in = {study, timed, allocate(study, diag)};
    if (in.priors && tbp_parallel_for(study->groups.count, forecast_group, &in, diag) &&
        atomic_compare_exchange_strong(slot, &known, in.priors))
        return in.priors;

    free(in.priors);
    return known; /* another thread's, if one was quicker */
}
