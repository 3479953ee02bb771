#include "core/estimate/projection.h"
#include "tests/support/synthetic.h"

/* Ten epochs of four blocks, of which 0-3 and 9 are kept. Epochs 5-8 hold twice the work. */
static const char *save_plan(void)
{
    tbp_profile *profile =
        profile_of_runs((run_of_blocks[]){{20, 100, 20}, {16, 200, 40}, {4, 100, 20}, {0}});
    tbp_settings settings = four_slots(profile, 1 << 30);
    planned made = plan_for(profile, &settings);
    assert_ok(made.plan && tbp_plan_save(made.plan, "plan.json", &diag));
    planned_free(&made);
    return read_text("plan.json", NULL);
}

/* After 500 cycles of latency each kept epoch takes its duration, and the drain takes 7. */
static const char *results_of(const int durations[5])
{
    const char *text = "slice,block,start_cycle,end_cycle\n";
    int now = 500;
    for (int epoch = 0; epoch < 5; now += durations[epoch++])
        for (int i = 0; i < 4; i++)
            text = text_of("%s0,%d,%d,%d\n", text, (epoch < 4 ? 4 * epoch : 36) + i, now,
                           now + durations[epoch]);
    return text_of("%s0,,0,%d\n", text, now + 7);
}

static const char *replaced(const char *text, const char *old, const char *new)
{
    const char *at = strstr(text, old);
    require(at);
    return text_of("%.*s%s%s", (int)(at - text), text, new, at + strlen(old));
}

static size_t unsettled_count;

/* NaN on failure. */
static double project(const char *results_text)
{
    tbp_plan *plan = tbp_plan_load("plan.json", &diag);
    assert_ok(plan);
    tbp_timings results;
    tbp_projection projection = {0};
    tbp_stream *stream = tbp_stream_open(write_text("results.csv", results_text), &diag);
    assert_ok(stream && tbp_timings_init(&results, plan->slices.count, &diag));
    bool ok = tbp_timings_read_csv(&results, stream, "slice", NULL, &diag);
    tbp_timings_sort(&results);
    double cycles =
        ok && tbp_project(plan, &results, NULL, &projection, &diag) ? projection.cycles : NAN;
    unsettled_count = projection.unsettled.count;
    tbp_projection_free(&projection);
    tbp_timings_free(&results);
    tbp_stream_close(stream);
    tbp_plan_free(plan);
    return cycles;
}

TEST(skipped_blocks_run_at_the_measured_rate_and_latency_counts_once)
{
    assert_contains(save_plan(), "\"blocks\": [[0, 15], [36, 39]]");
    assert_near(project(results_of((int[]){300, 200, 100, 100, 50})), 500 + 750 + 100 + 4 * 200 + 7,
                1e-9);
    assert_int_equal(unsettled_count, 0);
    assert_string_equal(warnings, "");
}

TEST(a_long_early_block_hides_skipped_work)
{
    save_plan();
    const char *results =
        replaced(results_of((int[]){100, 100, 100, 100, 100}), "0,0,500,600", "0,0,500,9500");
    results = replaced(results, "0,,0,1007", "0,,0,9507");
    assert_near(project(results), 9507, 1e-9);
}

TEST(the_ten_percent_rule_names_a_region_that_is_still_changing)
{
    save_plan();
    project(results_of((int[]){100, 100, 109, 100, 100}));
    assert_int_equal(unsettled_count, 0);
    project(results_of((int[]){100, 100, 111, 100, 100}));
    assert_int_equal(unsettled_count, 1);
}

TEST(a_length_of_zero_is_valid)
{
    save_plan();
    assert_near(project(results_of((int[]){0, 0, 0, 0, 0})), 507, 0);
}

TEST(results_that_do_not_match_are_an_error)
{
    static const char *const cases[][3] = {
        {"0,,0,1007\n", "", "missing for 1 of 1 slices"},
        {"0,5,600,700\n", "", "planned block 5 is missing"},
        {"0,5,600,700\n", "0,5,600,700\n0,5,600,700\n", "block 5 is there twice"},
        {"0,5,600,700\n", "0,5,600,700\n0,20,600,700\n", "21 blocks, but 20 were planned"},
        {"0,5,600,700\n", "0,5,600,700\n0,40,600,700\n", "no block 40"},
        {"0,5,600,700\n", "0,5,600,7000\n", "outside the slice"},
        {"0,5,600,700\n", "0,5,700,600\n", "results.csv:7: end_cycle is before"},
        {"0,5,600,700\n", "1,,0,9\n", "there is no slice 1"},
        {"0,5,600,700\n", "0,,0,9\n", "length given twice"},
        {"end_cycle", "finish", "no header row"},
    };
    save_plan();
    const char *good = results_of((int[]){100, 100, 100, 100, 100});
    for (size_t i = 0; i < TBP_COUNT_OF(cases); i++)
        assert_fails(!isnan(project(replaced(good, cases[i][0], cases[i][1]))), cases[i][2]);
}

TEST(a_plan_survives_its_file)
{
    const char *text = save_plan();
    tbp_plan *plan = tbp_plan_load(
        write_text("edited.json", text_of("\xef\xbb\xbf%s", replaced(text, "\n", "\r\n"))), &diag);
    assert_ok(plan && tbp_plan_save(plan, "again.json", &diag));
    assert_string_equal(read_text("again.json", NULL), text);
    tbp_plan_free(plan);
}

TEST(badly_edited_plans_are_refused)
{
    static const char *const cases[][3] = {
        {"\"version\": 1", "\"version\": 3", "upgrade"},
        {"tbpoint-plan", "other", "not a plan"},
        {"\"job\": 0,", "\"job\": 0", "not valid JSON"},
        {"[36, 39]]", "[36, 40]]", "slice 0: \"blocks\" must run upwards"},
        {"[36, 39]]", "[15, 39]]", "not overlap"},
        {"[[0, 15]", "[[0, 11]", "include every measured block"},
        {"\"measured\": [8, 15]", "\"measured\": [9, 15]", "whole epochs"},
        {"\"measured\": [8, 15]", "\"measured\": null", "every block outside"},
        {"\"weight\": 1.0", "\"weight\": -1", "\"weight\" must be a number"},
        {"\"kernel\": 0", "\"kernel\": 1", "\"kernel\" must"},
        {"\"epoch_blocks\": 4", "\"epoch_blocks\": 0", "\"epoch_blocks\" must"},
        {"[400, ", "[", "a number for each epoch"},
        {"\"job\": 0,", "\"job\": 0, \"warmup\": true,", "stand for exactly"},
    };
    const char *good = save_plan();
    for (size_t i = 0; i < TBP_COUNT_OF(cases); i++)
        assert_fails(
            tbp_plan_load(write_text("bad.json", replaced(good, cases[i][0], cases[i][1])), &diag),
            cases[i][2]);
}

RUN_TESTS(CASE(skipped_blocks_run_at_the_measured_rate_and_latency_counts_once),
          CASE(a_long_early_block_hides_skipped_work),
          CASE(the_ten_percent_rule_names_a_region_that_is_still_changing),
          CASE(a_length_of_zero_is_valid), CASE(results_that_do_not_match_are_an_error),
          CASE(a_plan_survives_its_file), CASE(badly_edited_plans_are_refused))
