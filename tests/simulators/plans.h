/* A plan with the paper's thresholds, for the tests of what comes after planning. */
#ifndef TESTS_SIMULATORS_PLANS_H
#define TESTS_SIMULATORS_PLANS_H

#include "core/plan/plan.h"
#include "core/sampling/method.h"
#include "tests/support/support.h"

static inline tbp_plan *plan_for(const tbp_profile *profile, const char *gpu)
{
    tbp_settings settings;
    assert_ok(tbp_settings_init(&settings, profile, &diag) &&
              tbp_choose_method(&settings, "tbpoint", &diag) &&
              tbp_gpu_load(gpu, &settings.gpu, &diag));
    tbp_study *study = tbp_study_new(profile, &settings.gpu, &settings.selection, &diag);
    tbp_sample *sample = study ? tbp_sample_new(study, &settings, &diag) : NULL;
    tbp_plan *plan = sample ? tbp_plan_new(sample, &settings, &diag) : NULL;
    tbp_sample_free(sample);
    tbp_study_free(study);
    tbp_settings_free(&settings);
    assert_ok(plan);
    return plan;
}

#endif
