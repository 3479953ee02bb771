#include "tests/tui/driver.h"

/* Time falls with the tile, and doubles without padding. */
static void start_on_space(int width, int height)
{
    const char *text = "tile,padding,status,time_ms,efficiency,utilization\n9,0,Failed,,,\n";
    for (int tile = 1; tile <= 12; tile++)
        for (int padding = 0; padding < 2; padding++)
            text = text_of("%s%d,%d,Ok,%d,%d,%d\n", text, tile, padding,
                           (40 - tile) * (2 - padding), tile, 20 - tile + 2 * padding);
    start(write_text("space.csv", text), width, height);
}

TEST(a_node_filters_the_table_and_folds)
{
    start_on_space(80, 24);
    assert_shows("auto on time_ms, from 24 rows");
    assert_shows("1 of 25");
    press("Down");
    assert_shows("of 13");
    assert_shows("tile <= 6");
    press("Left Down Left");
    assert_hides("tile <= 6");
    press("b");
    assert_shows("tile > 6 and padding = 1");
    press("w Enter");
    assert_contains(read_text("configurations-table.csv", NULL), "\n25,12,1,28,");
    press("Esc");
    assert_shows("of 25");
    click("padding = 0", 0);
    assert_shows("of 13");
}

TEST(each_picture_can_be_reached_and_the_error_stays)
{
    static const char *const steps[][2] = {{"]", "time_ms by tile"},
                                           {"[", "time_ms by padding"},
                                           {"v", "12 front"},
                                           {"v", "Importance"},
                                           {"n", "To measure next"},
                                           {"Esc y", "best subspace"},
                                           {"Esc Tab Tab Down Enter", "predicted"},
                                           {"Esc t Down Down Enter", "starchart on time_ms"}};
    start_on_space(80, 24);
    for (size_t i = 0; i < TBP_COUNT_OF(steps); i++) {
        press(steps[i][0]);
        assert_shows(steps[i][1]);
        assert_shows("held-out error");
    }
    resize(160, 50);
    assert_shows("time_ms by padding");
    assert_shows("12 front");
}

TEST(a_table_without_times_can_still_be_carved)
{
    start(write_text("t.csv", "tile,efficiency,utilization\n1,1,9\n2,2,4\n4,1,3\n"), 80, 24);
    assert_shows("kept 2 of 3");
    assert_shows("dominated");
    press("/");
    type("carving=front");
    assert_hides("dominated");
}

TEST(the_open_table_is_not_overwritten)
{
    start_on_space(80, 24);
    press("w Ctrl-U");
    type("space.csv");
    press("Enter y");
    assert_contains(read_text("space.csv", NULL), "tile,padding,status");
    assert_shows("that is an input");
}

TEST(no_key_or_size_breaks_it)
{
    static const char *const keys[] = {"Up", "Down", "Left", "Right", "Enter", "Esc", "Tab", "End",
                                       "v",  "]",    "+",    "-",     "b",     "n",   "s",   "i",
                                       "e",  "r",    "1",    "u",     "S",     "o",   "?",   "y"};
    uint64_t seed = 1;
    start_on_space(80, 24);
    for (int step = 0; step < 400; step++) {
        press(keys[next_random(&seed) % TBP_COUNT_OF(keys)]);
        browser_click(app, (int)(next_random(&seed) % 160), (int)(next_random(&seed) % 18));
        if (step % 8 == 0)
            resize(1 + (int)(next_random(&seed) % 160), 1 + (int)(next_random(&seed) % 50));
    }
    resize(80, 24);
    assert_shows("held-out error");
}

RUN_TESTS(BROWSER_CASE(a_node_filters_the_table_and_folds),
          BROWSER_CASE(each_picture_can_be_reached_and_the_error_stays),
          BROWSER_CASE(a_table_without_times_can_still_be_carved),
          BROWSER_CASE(the_open_table_is_not_overwritten), BROWSER_CASE(no_key_or_size_breaks_it))
