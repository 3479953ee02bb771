#include "core/plan/truth.h"
#include "core/plan/verdict.h"
#include "core/sampling/kernels.h"
#include "core/sampling/method.h"
#include "tests/support/synthetic.h"

static tbp_settings settings_for(const tbp_profile *profile, const char *method)
{
    tbp_settings settings = four_slots(profile, 1 << 30);
    assert_ok(tbp_choose_method(&settings, method, &diag));
    return settings;
}

/* Kernels a, b and c take turns; launch i has 100 + i instructions and takes as long. */
static tbp_profile *three_kernels(size_t launches)
{
    const char *text = "kernel,warp_insts,duration_ns\n";
    for (size_t i = 0; i < launches; i++)
        text = text_of("%s%c,%zu,%zu\n", text, "abc"[i % 3], 100 + i, 100 + i);
    return import(write_text("launches.csv", text));
}

static tbp_timings durations_as_truth(const tbp_profile *profile)
{
    tbp_timings truth;
    assert_ok(tbp_timings_init(&truth, profile->launch_count, &diag));
    for (size_t i = 0; i < truth.count; i++)
        truth.items[i].end = tbp_value(profile, i, TBP_DURATION_NS);
    return truth;
}

TEST(a_cluster_of_several_kernels_counts_towards_each)
{
    tbp_profile *profile = three_kernels(9);
    tbp_settings settings = settings_for(profile, "random");
    planned made = plan_for(profile, &settings);
    assert_ok(made.plan && tbp_plan_save(made.plan, "plan.json", &diag));
    tbp_plan *plan = tbp_plan_load("plan.json", &diag);
    assert_ok(plan);
    assert_int_equal(plan->slices.count, 1);
    assert_int_equal(plan->kernels.count, 3);

    tbp_kernel_summaries kernels;
    assert_ok(tbp_summarize_kernels(made.sample, &kernels, &diag));
    for (size_t i = 0; i < 3; i++) {
        require(plan->kernels.items[i].mixed);
        assert_int_equal(plan->kernels.items[i].warp_insts, 309 + 3 * i);
        assert_int_equal(kernels.items[i].clusters, 1);
        assert_int_equal(kernels.items[i].covered_work, 309 + 3 * i);
    }

    tbp_timings truth = durations_as_truth(profile);
    tbp_verdict verdict;
    tbp_actual actual;
    assert_ok(tbp_judge(made.sample, plan, &truth, &verdict, &diag));
    assert_ok(tbp_truth_total(&truth, profile, plan, &actual, &diag));
    assert_near(verdict.total.projected, 9 * (100 + (double)plan->slices.items[0].launch), 1e-9);
    assert_near(actual.cycles, 936, 0);
    tbp_verdict_free(&verdict);
    tbp_timings_free(&truth);
    tbp_kernel_summaries_free(&kernels);
    tbp_plan_free(plan);
    planned_free(&made);
}

RUN_TESTS(CASE(a_cluster_of_several_kernels_counts_towards_each))
