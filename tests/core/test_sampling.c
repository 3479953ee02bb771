#include "core/profile/builder.h"
#include "core/sampling/methods/thresholds.h"
#include "core/sampling/settings_file.h"
#include "tests/support/synthetic.h"

static const uint64_t HUGE_L2 = 1 << 30;

static const char counters[] = "kernel,warp_insts\na,100\na,102\na,106\nb,100\na,200\na,204\n";

static tbp_settings defaults_for(const tbp_profile *profile)
{
    return four_slots(profile, HUGE_L2);
}

static void add(tbp_settings *settings, tbp_override added)
{
    assert_ok(tbp_override_add(settings, added, &diag));
}

/* A letter for each epoch: own, warm-up, measured, or a dot for skipped. */
static const char *roles(const tbp_profile *profile, const tbp_settings *settings)
{
    planned made = plan_for(profile, settings);
    const tbp_layout *layout = &made.sample->clusters.items[0].layout;
    const char *text = "";
    for (size_t epoch = 0; layout->epochs && epoch < layout->epochs->count; epoch++)
        text = text_of("%s%c", text, "owm."[layout->roles[epoch]]);
    planned_free(&made);
    return text;
}

TEST(figure_6_of_the_paper_gives_blocks_0_to_7_and_16_to_31)
{
    tbp_profile *profile = profile_of_runs((run_of_blocks[]){
        {11, 100, 20}, {1, 500, 100}, {3, 100, 20}, {1, 400, 80}, {16, 100, 30}, {0}});
    tbp_settings settings = defaults_for(profile);
    planned made = plan_for(profile, &settings);
    assert_ok(made.plan);
    const tbp_slice *slice = &made.plan->slices.items[0];
    assert_int_equal(slice->regions.count, 2);
    assert_memory_equal(&slice->regions.items[0].blocks, (&(tbp_range){0, 7}), sizeof(tbp_range));
    assert_memory_equal(&slice->regions.items[1].blocks, (&(tbp_range){16, 31}), sizeof(tbp_range));
    planned_free(&made);
}

TEST(each_region_is_warmed_measured_and_closed)
{
    tbp_profile *profile =
        profile_of_runs((run_of_blocks[]){{32, 100, 20}, {20, 100, 60}, {26, 100, 5}, {0}});
    tbp_settings settings = defaults_for(profile);
    assert_string_equal(roles(profile, &settings), "wwmm...o"
                                                   "ooooo"
                                                   "wwmm.o"
                                                   "o");
    settings.thresholds[TBP_INTRA] = 5;
    assert_string_equal(roles(profile, &settings), "wwmm..............oo");
    add(&settings, (tbp_override){TBP_FORCE_BLOCKS, 0, .blocks = {26, 29}});
    assert_string_equal(roles(profile, &settings), "wwmm..oo..........oo");
    settings.thresholds[TBP_INTRA] = TBP_OFF;
    assert_string_equal(roles(profile, &settings), "");
    tbp_settings_free(&settings);
}

TEST(warm_up_lasts_until_l2_has_been_filled_one_and_a_half_times)
{
    tbp_profile *profile = profile_of_runs((run_of_blocks[]){{48, 100, 25}, {0}});
    tbp_settings settings = four_slots(profile, 400 * 32);
    assert_string_equal(roles(profile, &settings), "wwwwwwmm...o");
    settings.gpu.limits[TBP_GPU_L2_BYTES] = 1200 * 32; /* all that the launch touches */
    assert_string_equal(roles(profile, &settings), "wwmm.......o");
}

TEST(the_launch_nearest_the_centre_stands_for_its_cluster_by_instructions)
{
    tbp_profile *profile = import(write_text("t.csv", counters));
    tbp_settings settings = defaults_for(profile);
    assert_string_equal(representatives(profile, &settings), "1 1 1 3 4 4");
    planned made = plan_for(profile, &settings);
    assert_ok(made.plan);
    assert_near(made.plan->slices.items[0].weight, 308.0 / 102, 1e-12);
    assert_near(tbp_sample_percent(made.sample), 100.0 * 402 / 812, 1e-9);
    assert_contains(made.plan->warnings.strings.items[0], "clustered on launch counters");
    planned_free(&made);
}

TEST(without_counters_shape_and_duration_are_used)
{
    tbp_profile *profile = import(
        write_text("t.csv", "kernel,grid_x,duration_ns\na,8,0\na,8,0\na,64,0\nb,8,50\nb,8,90\n"));
    tbp_settings settings = defaults_for(profile);
    assert_string_equal(representatives(profile, &settings), "0 0 2 3 4");
    planned made = plan_for(profile, &settings);
    assert_ok(made.plan);
    assert_near(made.plan->slices.items[0].weight, 2, 0);
    assert_contains(made.plan->warnings.strings.items[0], "shape and duration");
    planned_free(&made);
}

TEST(launches_measured_differently_never_share_a_cluster)
{
    tbp_profile *profile = import(write_text("t.csv", "kernel,warp_insts\na,\na,5\na,\na,5\n"));
    tbp_settings settings = defaults_for(profile);
    assert_string_equal(representatives(profile, &settings), "0 1 0 1");
}

TEST(a_plan_can_be_limited_and_a_level_switched_off)
{
    tbp_profile *profile = import(write_text("t.csv", counters));
    tbp_settings settings = defaults_for(profile);
    settings.selection.launches = (tbp_range){2, 99};
    assert_string_equal(representatives(profile, &settings), "- - 2 3 4 4");
    settings.thresholds[TBP_INTER] = TBP_OFF;
    add(&settings, (tbp_override){TBP_EXCLUDE, .subject = 1});
    assert_string_equal(representatives(profile, &settings), "- - 2 - 4 5");
    add(&settings, (tbp_override){TBP_EXCLUDE, .subject = 0});
    planned made = plan_for(profile, &settings);
    assert_fails(made.plan, "no launch is left");
    planned_free(&made);
    tbp_settings_free(&settings);
}

TEST(each_override_does_what_it_says)
{
    static const struct {
        tbp_override override;
        const char *expected;
    } cases[] = {
        {{TBP_PIN, .subject = 2}, "2 2 2 3 4 4"},
        {{TBP_FORCE, .subject = 1}, "0 1 0 3 4 4"},
        {{TBP_SPLIT, 0, .other = 2}, "0 0 2 3 4 4"},
        {{TBP_MERGE, 0, .other = 5}, "2 2 2 3 2 2"},
        {{TBP_KERNEL_THRESHOLD + TBP_INTER, 0, .value = 0.02}, "0 0 2 3 4 5"},
    };
    tbp_profile *profile = import(write_text("t.csv", counters));
    for (size_t i = 0; i < TBP_COUNT_OF(cases); i++) {
        tbp_settings settings = defaults_for(profile);
        add(&settings, cases[i].override);
        assert_string_equal(representatives(profile, &settings), cases[i].expected);
        tbp_settings_free(&settings);
    }
}

TEST(a_launch_that_would_abort_is_never_a_representative)
{
    tbp_builder *builder = tbp_builder_new("test", &diag);
    for (int i = 0; i < 3; i++) {
        tbp_launch launch = tbp_launch_of(i < 2 ? "a" : "b");
        launch.values[TBP_FLAGS] = i == 1 ? 0 : TBP_FLAG_UNSIMULABLE;
        assert_ok(builder && tbp_builder_add(builder, &launch, NULL, &diag));
    }
    tbp_profile *profile = tbp_builder_finish(builder);
    tbp_settings settings = defaults_for(profile);
    planned made = plan_for(profile, &settings);
    assert_fails(made.plan, "--skip-unsimulable");
    planned_free(&made);
    settings.skip_unsimulable = true;
    assert_string_equal(representatives(profile, &settings), "1 1 -");
    tbp_profile_free(profile);
}

static double next_change(const planned *made, const tbp_settings *settings, int direction)
{
    double value;
    assert_ok(tbp_next_change(made->study, settings, (tbp_knob){TBP_INTER, TBP_NONE}, direction,
                              &value, &diag));
    return value;
}

/* The mean is 142.4, so the merges are at 2, 4, 6 and 104 of that. */
TEST(the_next_change_is_just_past_the_next_merge)
{
    tbp_profile *profile = import(write_text("t.csv", counters));
    tbp_settings settings = defaults_for(profile);
    planned made = plan_for(profile, &settings);
    assert_near(next_change(&made, &settings, 1), 0.74, 0);
    assert_near(next_change(&made, &settings, -1), 0.042, 0);
    settings.thresholds[TBP_INTER] = 0.74;
    assert_true(isnan(next_change(&made, &settings, 1)));
    planned_free(&made);
}

TEST(a_budget_gives_the_tightest_thresholds_that_fit)
{
    tbp_profile *profile = import(write_text("t.csv", counters));
    tbp_settings settings = defaults_for(profile);
    planned made = plan_for(profile, &settings);
    settings.budget = 70;
    assert_ok(tbp_fit_budget(made.study, &settings, &diag));
    assert_string_equal(representatives(profile, &settings), "0 0 2 3 4 4");
    assert_string_equal(warnings, "");
    settings.budget = 1;
    assert_ok(tbp_fit_budget(made.study, &settings, &diag));
    assert_contains(warnings, "no thresholds reach a sample of 1%");
    planned_free(&made);
}

TEST(settings_survive_their_file)
{
    tbp_profile *profile =
        import(write_text("t.csv", "kernel,grid_x\n\"a\nb = 1\",9\n\"a\nb = 1\",9\n"));
    tbp_settings saved = defaults_for(profile), loaded;
    saved.thresholds[TBP_INTRA] = TBP_OFF;
    saved.thresholds[TBP_INTER] = 0.123456789012345;
    saved.selection.launches.first = 1;
    saved.keeps_loops = true;
    assert_ok(tbp_select(&saved.selection, TBP_BY_RANGE, " step #1 ;\n", &diag));
    for (tbp_override_kind kind = 0; kind < TBP_OVERRIDE_KIND_COUNT; kind++)
        if (kind != TBP_ITERATIONS) /* a table has no loops */
            add(&saved, (tbp_override){kind,
                                       0,
                                       kind == TBP_SPLIT || kind == TBP_MERGE || kind == TBP_JOIN,
                                       {0, kind == TBP_FORCE_BLOCKS ? 5 : 0},
                                       kind >= TBP_KERNEL_ERROR ? 0.5 : 0});
    assert_ok(tbp_settings_save(&saved, profile, "s", &diag) &&
              tbp_settings_init(&loaded, profile, &diag) &&
              tbp_settings_load(&loaded, profile, "s", &diag));
    assert_true(tbp_settings_equal(&saved, &loaded));
    assert_fails(tbp_settings_load(&loaded, import(write_text("u.csv", counters)), "s", &diag),
                 "another profile");
    tbp_settings_free(&saved);
    tbp_settings_free(&loaded);
}

TEST(bad_settings_are_named)
{
    static const char *const cases[][2] = {
        {"\n inter = fast", "s:2: \"fast\" is no threshold"},
        {"pin = 6", "no launch 6"},
        {"pin = 1 2", "pin = LAUNCH"},
        {"merge = 2 3", "of one kernel"},
        {"exclude_kernel = 2", "no kernel 2"},
        {"version = 2", "upgrade"},
        {"intre = 1", "no setting"},
        {"inter 1", "s:1: expected `key = value`"},
        {"[gpu]\nsms = 4", "warp_size is missing"},
        {"", "no settings"},
    };
    tbp_profile *profile = import(write_text("t.csv", counters));
    for (size_t i = 0; i < TBP_COUNT_OF(cases); i++) {
        tbp_settings settings = defaults_for(profile);
        assert_fails(tbp_settings_load(&settings, profile, write_text("s", cases[i][0]), &diag),
                     cases[i][1]);
    }
}

RUN_TESTS(CASE(figure_6_of_the_paper_gives_blocks_0_to_7_and_16_to_31),
          CASE(each_region_is_warmed_measured_and_closed),
          CASE(warm_up_lasts_until_l2_has_been_filled_one_and_a_half_times),
          CASE(the_launch_nearest_the_centre_stands_for_its_cluster_by_instructions),
          CASE(without_counters_shape_and_duration_are_used),
          CASE(launches_measured_differently_never_share_a_cluster),
          CASE(a_plan_can_be_limited_and_a_level_switched_off),
          CASE(each_override_does_what_it_says),
          CASE(a_launch_that_would_abort_is_never_a_representative),
          CASE(the_next_change_is_just_past_the_next_merge),
          CASE(a_budget_gives_the_tightest_thresholds_that_fit), CASE(settings_survive_their_file),
          CASE(bad_settings_are_named))
