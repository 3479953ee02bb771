/* Tuning the default method in the browser: it stays the method, and keeps its error. */
#include "core/sampling/method.h"
#include "tests/tui/driver.h"

static const tbp_sample *shown(void)
{
    return app->work.state->sample;
}

static double error_of(size_t kernel)
{
    return tbp_prospect_error(&shown()->prospects[kernel]);
}

TEST(the_dial_trades_sample_for_error_and_escape_takes_it_back)
{
    start("", 80, 24);
    double error = shown()->predicted_width, sample = tbp_sample_percent(shown());
    press("d Right");
    assert_true(tbp_is_automatic(&app->work.state->settings));
    assert_true(shown()->predicted_width < error && tbp_sample_percent(shown()) > sample);

    press("Left Left Left");
    assert_true(shown()->predicted_width > error && tbp_sample_percent(shown()) < sample);
    press("Home Left");
    assert_shows("No plan is smaller");
    press("Esc");
    assert_near(shown()->predicted_width, error, 0);

    press("d 3 Enter");
    assert_near(app->work.state->settings.error, 3, 0);
    press("u");
    assert_near(shown()->predicted_width, error, 0);
}

TEST(the_dial_of_a_kernel_moves_no_other)
{
    start("", 160, 50);
    size_t kernel = tbp_value(app->work.doc->profile, app->work.launch, TBP_KERNEL);
    size_t others = shown()->clusters.count - shown()->prospects[kernel].slices;
    double error = error_of(kernel);
    press("D Right Right Enter");
    assert_true(error_of(kernel) < error);
    assert_int_equal(shown()->clusters.count - shown()->prospects[kernel].slices, others);
    assert_shows("1 override");
}

TEST(keys_that_come_before_the_curve_wait_for_it)
{
    start("", 80, 24);
    double error = shown()->predicted_width;
    browser_key(app, 'd');
    browser_key(app, RIGHT_KEY);
    browser_key(app, ENTER_KEY);
    settle();
    assert_false(app->tuner.active);
    assert_true(shown()->predicted_width < error);
}

TEST(split_merge_pin_and_force_say_what_they_cost_and_buy)
{
    static const char *const steps[][2] = {{"Enter G x", "is split: sample 20.0% to "},
                                           {"Enter G m", "are merged: sample 20.0% to "},
                                           {"2 p", "is pinned: sample 19.994% to "},
                                           {"2 f", "is forced: sample 19.994% to "}};
    for (size_t i = 0; i < TBP_COUNT_OF(steps); i++) {
        start("", 80, 24);
        press(steps[i][0]);
        assert_shows(steps[i][1]);
        assert_shows("%, error 4.");
        assert_true(tbp_is_automatic(&app->work.state->settings));
        assert_int_equal(app->work.state->settings.overrides.count, 1);
    }
}

TEST(why_gives_the_reason_for_a_draw_and_the_traits)
{
    start("", 80, 24);
    press("2 y");
    assert_shows("is not drawn");
    assert_shows("requests an inst");
    press("Esc p y");
    assert_shows("pinned");
}

TEST(a_threshold_keeps_a_predicted_error)
{
    start(write_text("t.csv", "kernel,grid_x,duration_ns\nk,10,10000\nk,11,11000\nk,90,90000\n"),
          80, 24);
    press("t Right Enter");
    assert_true(tbp_uses_thresholds(&app->work.state->settings));
    assert_shows("(predicted)");
}

RUN_TESTS(BROWSER_CASE(the_dial_trades_sample_for_error_and_escape_takes_it_back),
          BROWSER_CASE(the_dial_of_a_kernel_moves_no_other),
          BROWSER_CASE(keys_that_come_before_the_curve_wait_for_it),
          BROWSER_CASE(split_merge_pin_and_force_say_what_they_cost_and_buy),
          BROWSER_CASE(why_gives_the_reason_for_a_draw_and_the_traits),
          BROWSER_CASE(a_threshold_keeps_a_predicted_error))
