/* Changing the default method's choice by hand, and predicting the error of the paper's. */
#include "core/sampling/auto/by_hand.h"
#include "core/sampling/auto/curve.h"
#include "core/sampling/auto/prediction.h"
#include "core/sampling/method.h"
#include "tests/support/synthetic.h"

enum { LAUNCHES = 900, KERNELS = 3 };

/* Kernel 0 grows, 1 jumps about, and 2 stays as it is. */
static tbp_profile *program(void)
{
    uint64_t seed = 7;
    FILE *file = fopen("program.csv", "w");
    require(file);
    fputs("kernel,grid_x,duration_ns\n", file);
    for (int launch = 0; launch < LAUNCHES; launch++) {
        const int sizes[KERNELS] = {10 + launch / 10, 5 + (int)(next_random(&seed) % 200), 40};
        fprintf(file, "k%d,%d,%d0000\n", launch % KERNELS, sizes[launch % KERNELS],
                sizes[launch % KERNELS]);
    }
    fclose(file);
    return import("program.csv");
}

static tbp_settings automatic(const tbp_profile *profile)
{
    tbp_settings settings = four_slots(profile, 1 << 20);
    assert_ok(tbp_choose_method(&settings, "auto", &diag));
    return settings;
}

static void assert_same(const tbp_prospect *a, const tbp_prospect *b)
{
    assert_int_equal(a->slices, b->slices);
    assert_near(tbp_prospect_sample(a), tbp_prospect_sample(b), 1e-9);
    assert_near(tbp_prospect_error(a), tbp_prospect_error(b), 1e-9);
}

static void assert_others_stay(const planned *before, const planned *after, size_t kernel)
{
    for (size_t launch = 0; launch < LAUNCHES; launch++)
        if (launch % KERNELS != kernel)
            assert_int_equal(tbp_cluster_of(before->sample, launch)->representative,
                             tbp_cluster_of(after->sample, launch)->representative);
}

static void assert_stops_come_true(size_t kernel)
{
    tbp_profile *profile = program();
    TBP_AUTO(tbp_settings) settings = automatic(profile);
    TBP_AUTO(planned) start = plan_for(profile, &settings);
    TBP_AUTO(tbp_error_curve) curve = {0};
    assert_ok(
        tbp_trace_curve(start.study, &settings, kernel, start.sample->prospects, &curve, &diag));
    assert_true(curve.is_exact && curve.count >= 5);

    for (size_t i = 0; i < curve.count; i++) {
        const tbp_stop *stop = &curve.stops[i];
        assert_ok(tbp_ask_for_error(&settings, kernel, stop->aim, &diag));
        TBP_AUTO(planned) made = plan_for(profile, &settings);
        tbp_prospect total = tbp_prospect_total(stop->kernels, KERNELS);
        assert_near(made.plan->predicted_width, tbp_prospect_error(&total), 1e-9);
        assert_near(tbp_plan_sample_percent(made.plan), tbp_prospect_sample(&total), 1e-9);
        assert_int_equal(made.plan->slices.count, total.slices);
        if (kernel != TBP_NONE)
            assert_others_stay(&start, &made, kernel);
        if (i) {
            assert_true(tbp_prospect_error(&stop->own) < tbp_prospect_error(&stop[-1].own));
            assert_true(stop->own.simulated_work > stop[-1].own.simulated_work);
        }
    }
}

TEST(every_stop_of_the_curve_is_the_plan_that_its_error_gives)
{
    assert_stops_come_true(TBP_NONE);
}

TEST(so_is_every_stop_of_a_kernels_curve_and_the_others_stay)
{
    assert_stops_come_true(1);
}

TEST(a_kernel_reaches_half_its_error_and_follows_the_plan_again)
{
    tbp_profile *profile = program();
    TBP_AUTO(tbp_settings) settings = automatic(profile);
    TBP_AUTO(planned) before = plan_for(profile, &settings);
    double half = tbp_prospect_error(&before.sample->prospects[0]) / 2;

    assert_ok(tbp_ask_for_error(&settings, 0, half, &diag));
    TBP_AUTO(planned) after = plan_for(profile, &settings);
    assert_near(tbp_prospect_error(&after.sample->prospects[0]), 0.9 * half, 0.1 * half);
    assert_true(after.plan->predicted_width < before.plan->predicted_width);

    assert_ok(tbp_ask_for_error(&settings, 0, 0, &diag));
    assert_int_equal(settings.overrides.count, 0);
}

TEST(a_split_costs_a_launch_and_buys_error_and_a_join_does_the_reverse)
{
    tbp_profile *profile = program();
    TBP_AUTO(tbp_settings) settings = automatic(profile);
    TBP_AUTO(planned) before = plan_for(profile, &settings);
    size_t drawn = tbp_launch_to_split(before.study, tbp_cluster_of(before.sample, 0));
    assert_ptr_equal(tbp_cluster_of(before.sample, drawn), tbp_cluster_of(before.sample, 0));

    assert_ok(tbp_override_add(&settings, (tbp_override){TBP_DRAW, .subject = drawn}, &diag));
    TBP_AUTO(planned) split = plan_for(profile, &settings);
    assert_int_equal(tbp_cluster_of(split.sample, drawn)->representative, drawn);
    assert_int_equal(split.plan->slices.count, before.plan->slices.count + 1);
    assert_true(split.plan->predicted_width < before.plan->predicted_width);
    assert_others_stay(&before, &split, 0);

    size_t last = LAUNCHES - KERNELS;
    assert_ptr_not_equal(tbp_cluster_of(split.sample, 0), tbp_cluster_of(split.sample, last));
    assert_ok(tbp_override_add(&settings, (tbp_override){TBP_JOIN, 0, .other = last}, &diag));
    TBP_AUTO(planned) joined = plan_for(profile, &settings);
    assert_ptr_equal(tbp_cluster_of(joined.sample, 0), tbp_cluster_of(joined.sample, last));
    assert_int_equal(joined.plan->slices.count, before.plan->slices.count);
    assert_true(joined.plan->predicted_width > split.plan->predicted_width);
    assert_others_stay(&before, &joined, 0);

    /* The weights still stand for all the work, and no more. */
    double work = 0;
    for (const tbp_cluster *one = joined.sample->clusters.items;
         one < TBP_END(&joined.sample->clusters); one++)
        work += one->weight * (double)tbp_value(profile, one->representative, TBP_DURATION_NS);
    assert_near(work / (double)joined.plan->work, 1, 1e-6);
}

TEST(the_papers_thresholds_get_an_error_that_falls_with_them)
{
    tbp_profile *profile = program();
    TBP_AUTO(tbp_settings) settings = four_slots(profile, 1 << 20);
    const double thresholds[] = {2, 0.2, 0.02};
    double last = INFINITY;
    for (size_t i = 0; i < TBP_COUNT_OF(thresholds); i++) {
        settings.thresholds[TBP_INTER] = thresholds[i];
        TBP_AUTO(planned) made = plan_for(profile, &settings);
        assert_false(made.plan->has_interval);
        assert_true(made.plan->predicted_width < last);
        last = made.plan->predicted_width;

        TBP_AUTOFREE tbp_prospect *quick = tbp_predict_thresholds(made.study, &settings, &diag);
        assert_ok(quick);
        for (size_t kernel = 0; kernel < KERNELS; kernel++)
            assert_same(&quick[kernel], &made.sample->prospects[kernel]);
    }
}

RUN_TESTS(CASE(every_stop_of_the_curve_is_the_plan_that_its_error_gives),
          CASE(so_is_every_stop_of_a_kernels_curve_and_the_others_stay),
          CASE(a_kernel_reaches_half_its_error_and_follows_the_plan_again),
          CASE(a_split_costs_a_launch_and_buys_error_and_a_join_does_the_reverse),
          CASE(the_papers_thresholds_get_an_error_that_falls_with_them))
