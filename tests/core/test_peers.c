#include "core/evaluate/evaluation.h"
#include "core/evaluate/ideal_simpoint.h"
#include "core/profile/builder.h"
#include "core/results/truth.h"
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

static const char *const peers[] = {"random", "systematic", "simpoint", "pks", "sieve", "stem"};

static const char *picked(const char *table, const char *method)
{
    tbp_profile *profile = import(write_text("picked.csv", table));
    tbp_settings settings = settings_for(profile, method);
    return representatives(profile, &settings);
}

static double weight_of(const planned *made, size_t launch)
{
    return tbp_cluster_of(made->sample, launch)->weight;
}

TEST(blind_methods_give_every_launch_the_same_chance)
{
    enum { LAUNCHES = 10, SEEDS = 600 };
    tbp_profile *profile = three_kernels(LAUNCHES);
    for (size_t method = 0; method < 2; method++) {
        tbp_settings settings = settings_for(profile, peers[method]);
        double weights[LAUNCHES] = {0};
        settings.budget = 35;
        for (settings.seed = 1; settings.seed <= SEEDS; settings.seed++) {
            planned made = plan_for(profile, &settings);
            const tbp_cluster *clusters = made.sample->clusters.items;
            assert_int_equal(made.sample->clusters.count, 3);
            for (size_t i = 0; i < 3; i++)
                weights[clusters[i].representative] += clusters[i].weight / SEEDS;
            if (method)
                assert_in_range(clusters[1].representative - clusters[0].representative, 3, 4);
            planned_free(&made);
        }
        for (size_t launch = 0; launch < LAUNCHES; launch++)
            assert_near(weights[launch], 1, 0.2);
    }
}

TEST(every_peer_obeys_exclusions_selections_and_pins)
{
    tbp_profile *profile = three_kernels(60);
    for (size_t method = 0; method < TBP_COUNT_OF(peers); method++) {
        tbp_settings settings = settings_for(profile, peers[method]);
        settings.selection.launches = (tbp_range){6, 50};
        assert_ok(tbp_override_add(&settings, (tbp_override){TBP_EXCLUDE, .subject = 1}, &diag));
        assert_ok(tbp_override_add(&settings, (tbp_override){TBP_PIN, .subject = 30}, &diag));
        planned made = plan_for(profile, &settings);
        for (size_t launch = 0; launch < 60; launch++) {
            const tbp_cluster *cluster = tbp_cluster_of(made.sample, launch);
            assert_int_equal(cluster != NULL, launch >= 6 && launch <= 50 && launch % 3 != 1);
            require(!cluster || tbp_cluster_of(made.sample, cluster->representative) == cluster);
        }
        assert_int_equal(tbp_cluster_of(made.sample, 30)->count, 1);
        assert_near(weight_of(&made, 30), 1, 0);
        planned_free(&made);
        tbp_settings_free(&settings);
    }
}

TEST(no_peer_picks_a_launch_that_would_abort)
{
    tbp_builder *builder = tbp_builder_new("table", &diag);
    for (size_t i = 0; i < 8; i++) {
        tbp_launch launch = tbp_launch_of("k");
        launch.values[TBP_WARP_INSTS] = launch.values[TBP_DURATION_NS] = 100;
        launch.values[TBP_FLAGS] = i == 5 ? 0 : TBP_FLAG_UNSIMULABLE;
        assert_ok(builder && tbp_builder_add(builder, &launch, NULL, &diag));
    }
    tbp_profile *profile = tbp_builder_finish(builder);
    for (size_t method = 0; method < TBP_COUNT_OF(peers); method++) {
        tbp_settings settings = settings_for(profile, peers[method]);
        assert_string_equal(representatives(profile, &settings), "5 5 5 5 5 5 5 5");
        settings.selection.launches.last = 4;
        planned made = plan_for(profile, &settings);
        assert_fails(made.plan, "would abort");
        planned_free(&made);
    }
    tbp_profile_free(profile);
}

TEST(a_method_names_the_input_that_it_lacks)
{
    static const char *const cases[][3] = {{"stem", "warp_insts", "measured durations"},
                                           {"pks", "warp_insts", "measured durations"},
                                           {"pks", "duration_ns", "warp instruction counts"},
                                           {"sieve", "duration_ns", "warp instruction counts"},
                                           {"simpoint", "duration_ns", "warp instruction counts"}};
    for (size_t i = 0; i < TBP_COUNT_OF(cases); i++) {
        tbp_profile *profile =
            import(write_text("t.csv", text_of("kernel,%s\nk,5\n", cases[i][1])));
        tbp_settings settings = settings_for(profile, cases[i][0]);
        tbp_study *study = tbp_study_new(profile, &settings.gpu, &settings.selection, &diag);
        assert_ok(study);
        assert_fails(tbp_sample_new(study, &settings, &diag),
                     text_of("%s needs %s", cases[i][0], cases[i][2]));
        tbp_study_free(study);
    }
}

TEST(sieve_has_three_tiers)
{
    assert_string_equal(picked("kernel,warp_insts\na,7\nb,7\na,7\nb,7\n", "sieve"), "0 1 0 1");
    /* 110 is the commonest count overall, but 104 among the launches of the commonest size. */
    assert_string_equal(picked("kernel,grid_x,block_x,warp_insts\na,1,32,110\na,2,32,110\n"
                               "a,3,32,110\na,3,32,104\na,3,32,104\n",
                               "sieve"),
                        "3 3 3 3 3");
    assert_string_equal(
        picked("kernel,warp_insts\na,1000\na,90000\na,1003\na,1001\na,90002\na,1002\na,1002\n",
               "sieve"),
        "5 4 5 5 4 5 5");
    /* At the first cut's scale the two small ones are one hill. */
    assert_string_equal(picked("kernel,warp_insts\na,100\na,900\na,9000000\n", "sieve"), "0 1 2");
}

TEST(pks_takes_the_fewest_clusters_within_five_percent)
{
    static const char small[] = "kernel,warp_insts,duration_ns\na,100,100\nb,101,100\n";
    assert_string_equal(picked(text_of("%sa,900,104\nb,901,104\n", small), "pks"), "0 0 0 0");
    assert_string_equal(picked(text_of("%sa,900,900\nb,901,910\n", small), "pks"), "0 0 2 2");
    assert_string_equal(picked(text_of("%sa,900,900\nb,901,2000\n", small), "pks") + 4, "2 3");
    assert_string_equal(picked("kernel,warp_insts,duration_ns,inst_executed_shared_loads\n"
                               "a,9,10,0\na,9,50,4\na,9,10,0\na,9,50,4\n",
                               "pks"),
                        "0 1 0 1");
}

TEST(stem_splits_by_duration_and_drops_no_part)
{
    assert_string_equal(picked("kernel,duration_ns\nzero,1\nk(int),500\nother,500\n", "stem"),
                        "0 1 2");
    const char *reps = picked("kernel,duration_ns\nk(int),500\nk(float),500\n", "stem");
    assert_int_equal(reps[0], reps[2]);

    const char *table = "kernel,duration_ns\n";
    for (int i = 0; i < 200; i++)
        table = text_of("%sk,%d\n", table, i % 2 ? 100000 : 980 + 40 * (i / 2 % 2));
    tbp_profile *profile = import(write_text("t.csv", table));
    tbp_settings settings = settings_for(profile, "stem");
    planned made = plan_for(profile, &settings);
    assert_near(weight_of(&made, 1), 100, 0);
    /* Halves of equal durations cost nothing by the bound, so ROOT splits all the same. */
    assert_near(weight_of(&made, 0), 50, 0);
    assert_int_equal(made.sample->clusters.count, 3);
    planned_free(&made);
}

TEST(stem_spends_a_budget)
{
    tbp_profile *profile = three_kernels(300);
    tbp_settings settings = settings_for(profile, "stem");
    for (int budget = 5; budget <= 45; budget += 20) {
        settings.budget = budget;
        planned made = plan_for(profile, &settings);
        assert_near(tbp_sample_percent(made.sample) / budget, 0.85, 0.2);
        planned_free(&made);
    }
}

TEST(k_means_finds_a_rare_giant_in_a_cloud_too_large_to_fit_whole)
{
    enum { POINTS = 20000 };
    tbp_cloud cloud = {.axes = 1};
    for (size_t i = 0; i < POINTS; i++) {
        double row = i == 777 ? 1e4 : (double)(i % 2) * 10 + (double)i / POINTS;
        assert_ok(tbp_cloud_add(&cloud, &row, 1, &diag));
    }
    tbp_means means;
    gsl_rng *random = tbp_random_new(1, &diag);
    assert_ok(tbp_fit_means(&cloud, 3, random, &means, &diag));
    assert_near(means.weights[tbp_nearest_mean(&means, &cloud, 777).centre], 1, 0);
    assert_near(means.weights[tbp_nearest_mean(&means, &cloud, 0).centre], POINTS / 2.0, 0);
    tbp_cloud_free(&cloud);
    gsl_rng_free(random);
}

TEST(the_bic_counts_noisy_phases)
{
    enum { INTERVALS = 120, PHASES = 4 };
    tbp_code_interval intervals[INTERVALS];
    uint8_t labels[INTERVALS];
    gsl_rng *random = tbp_random_new(1, &diag);
    for (size_t i = 0; i < INTERVALS; i++) {
        intervals[i].length = 1;
        for (size_t axis = 0; axis < TBP_CODE_AXES; axis++)
            intervals[i].code.at[axis] = (axis == i % PHASES) + gsl_ran_gaussian(random, 0.01);
    }
    tbp_code_clusters phases;
    assert_ok(
        tbp_cluster_code_vectors((tbp_code_intervals){INTERVALS, tbp_listed_interval, intervals},
                                 random, &phases, labels, &diag));
    assert_int_equal(phases.count, PHASES);
    for (size_t i = 0; i < INTERVALS; i++)
        assert_int_equal(phases.items[labels[i]].interval % PHASES, i % PHASES);
    gsl_rng_free(random);
}

/* One warp that jumps to `target`; every count is the same whatever that is. */
static void write_trace(int id, unsigned target)
{
    write_text(text_of("traces/kernel-%d.traceg", id),
               text_of("-kernel name = k\n-kernel id = %d\n-grid dim = (1,1,1)\n"
                       "-block dim = (32,1,1)\n-shmem = 0\n-nregs = 8\n-binary version = 75\n"
                       "-accelsim tracer version = 3\n\n#traces format\n#BEGIN_TB\n"
                       "thread block = 0,0,0\nwarp = 0\ninsts = 3\n0000 ffffffff 0 BRA 0 0\n"
                       "%04x ffffffff 1 R1 MOV 0 0\n%04x ffffffff 0 EXIT 0 0\n#END_TB\n",
                       id, target, target + 16));
}

TEST(simpoint_tells_launches_apart_by_their_basic_blocks)
{
    for (int id = 1; id <= 4; id++)
        write_trace(id, id % 2 ? 0x100 : 0x200);
    write_text("traces/kernelslist.g",
               "kernel-1.traceg\nkernel-2.traceg\nkernel-3.traceg\nkernel-4.traceg\n");
    tbp_profile *profile = import("traces");
    tbp_settings settings = settings_for(profile, "simpoint");
    assert_string_equal(representatives(profile, &settings), "0 1 0 1");
    require(rename("traces", "moved") == 0);
    assert_string_equal(representatives(profile, &settings), "0 0 0 0");
    assert_contains(warnings, "no basic blocks");
}

TEST(ideal_simpoint_cuts_a_full_run_by_instructions)
{
    /* One block after the other: 100 quick ones, then 100 that ask for memory and are slow. */
    tbp_profile *profile = profile_of_runs((run_of_blocks[]){{100, 50, 0}, {100, 50, 40}, {0}});
    tbp_settings settings = settings_for(profile, "tbpoint");
    tbp_timings truth;
    assert_ok(tbp_timings_init(&truth, 1, &diag));
    uint64_t now = 0;
    for (uint64_t block = 0; block < 200; block++) {
        tbp_block_time time = {block, now, now + (block < 100 ? 16 : 64)};
        assert_ok(TBP_PUSH(&truth.items[0].blocks, time, &diag));
        truth.items[0].end = now = time.end;
    }
    planned made = plan_for(profile, &settings);
    tbp_timed_intervals units;
    assert_ok(tbp_cut_full_run(&units, made.study, &settings, &truth, &diag));
    assert_int_equal(units.intervals.count, 200);
    assert_near(units.cycles.items[99], 16, 1e-9);
    assert_near(units.cycles.items[100], 64, 1e-9);

    tbp_scores scores = {0};
    assert_ok(
        tbp_evaluate(&(tbp_evaluation){made.study, &settings, &truth, .seeds = 2}, &scores, &diag));
    const tbp_score *ideal = &scores.items[scores.count - 1];
    assert_near(ideal->error_percent, 0, 1e-9);
    assert_near(ideal->sample_percent, 1, 1e-9);
    tbp_scores_free(&scores);
    tbp_timed_intervals_free(&units);
    tbp_timings_free(&truth);
    planned_free(&made);
}

RUN_TESTS(CASE(a_cluster_of_several_kernels_counts_towards_each),
          CASE(blind_methods_give_every_launch_the_same_chance),
          CASE(every_peer_obeys_exclusions_selections_and_pins),
          CASE(no_peer_picks_a_launch_that_would_abort),
          CASE(a_method_names_the_input_that_it_lacks), CASE(sieve_has_three_tiers),
          CASE(pks_takes_the_fewest_clusters_within_five_percent),
          CASE(stem_splits_by_duration_and_drops_no_part), CASE(stem_spends_a_budget),
          CASE(k_means_finds_a_rare_giant_in_a_cloud_too_large_to_fit_whole),
          CASE(the_bic_counts_noisy_phases),
          CASE(simpoint_tells_launches_apart_by_their_basic_blocks),
          CASE(ideal_simpoint_cuts_a_full_run_by_instructions))
