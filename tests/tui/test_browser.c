#include "core/io/path.h"
#include "tests/tui/driver.h"
#include "tui/browser/recovery.h"
#include "tui/views/listing.h"
#include "tui/workspace/dialog.h"

static const char table_text[] = "kernel,grid_x,warp_insts,duration_ns\n"
                                 "alpha,10,100,900\nalpha,10,102,1000\nalpha,10,106,1100\n"
                                 "beta,2000,100,50\nalpha,20,200,2000\nalpha,20,204,2100\n";

static void start_small(void)
{
    start_by_the_paper(write_text("t.csv", table_text), 100, 30);
}

static double inter(void)
{
    return app->work.state->settings.thresholds[TBP_INTER];
}

static void replace_text(const char *text)
{
    press("Ctrl-U");
    type(text);
    press("Enter");
}

TEST(the_header_follows_each_key_and_escape_takes_it_back)
{
    start_small();
    assert_shows("3 of 6 launches");
    assert_shows("on own durations");
    press("t End");
    assert_shows("2 of 6 launches");
    press("Home");
    assert_shows("6 of 6 launches");
    press("Esc");
    assert_shows("3 of 6 launches");
    assert_hides("unsaved");
}

TEST(thresholds_move_by_typing_by_mouse_and_to_the_next_change)
{
    start_small();
    press("t 0 . 0 2");
    assert_shows("5 of 6 launches");
    press("Enter");
    assert_near(inter(), 0.02, 0);
    press("t n");
    assert_shows("4 of 6 launches");
    click("●", 6);
    assert_true(inter() > 0.03);
    press("Enter u");
    assert_near(inter(), 0.02, 0);
    press("u u");
    assert_shows("Nothing to undo");
    press("U");
    assert_near(inter(), 0.02, 0);
}

TEST(an_aim_is_one_key_away_and_so_is_the_papers_method)
{
    start(write_text("t.csv", table_text), 100, 30);
    assert_shows("(predicted)");
    press("a Enter 9 0 Enter");
    assert_shows("method auto, budget 90%");
    press("t Right Enter");
    assert_shows("on own durations");
    assert_string_equal(app->work.state->settings.method, "tbpoint");
    press("u");
    assert_near(app->work.state->settings.budget, 90, 0);
    press("a j Enter x Enter");
    assert_shows("no number above 0");
    assert_near(app->work.state->settings.budget, 90, 0);
}

TEST(one_kernel_can_have_its_own_threshold)
{
    start_small();
    press("T Home Enter");
    assert_near(inter(), 0.1, 0);
    assert_shows("6 of 6 launches");
    press("T 0 . 1 Enter");
    assert_int_equal(app->work.state->settings.overrides.count, 0);
}

TEST(every_override_changes_the_plan_and_can_be_undone)
{
    static const char *const cases[][2] = {
        {"2 p", "* pinned"},
        {"2 f", "4 of 6 launches"},
        {"3 x", "4 of 6 launches"},
        {"3 m", "2 of 6 launches"},
        {"3 Space G m x", "3 of 6 launches"},
        {"X", "99.3% left out"},
        {"3 m t End Enter x", "3 of 6 launches"},
        {"L Enter Ctrl-U 3 - Enter", "2 of 3 launches"},
        {"c k Enter", "on fermi"},
    };
    for (size_t i = 0; i < TBP_COUNT_OF(cases); i++) {
        start_small();
        press(cases[i][0]);
        assert_shows(cases[i][1]);
        assert_true(app->work.history.position > 0);
        press("u u u");
        assert_shows("3 of 6 launches");
        assert_hides("unsaved");
    }
}

TEST(a_block_range_can_be_forced)
{
    start_by_the_paper("", 80, 24);
    press("4 l l l l l Space l l f");
    const tbp_slice *slice = &app->work.state->plan->slices.items[2];
    assert_int_equal(slice->blocks.count, 3);
    assert_memory_equal(&slice->blocks.items[1], (&(tbp_range){80, 127}), sizeof(tbp_range));
    press("f");
    assert_hides("unsaved");
}

TEST(blocks_zoom_to_one_block_and_a_grid_is_a_heat_map)
{
    const char *rows = "launch,block,thread_insts,warp_insts,mem_requests\n";
    for (int block = 0; block < 6; block++)
        rows = text_of("%s0,%d,32,%d,1\n", rows, block, block == 5 ? 977 : 10);
    write_text("grid/blocks.csv", rows);
    write_text("grid/launches.csv", "kernel,grid_x,grid_y\nk,3,2\n");
    start("grid", 80, 24);
    press("4 v");
    assert_shows("3x2 grid");
    assert_shows("░░░░░░░░████");
    press("v Enter G");
    assert_shows("▸     0      5            32         977");
}

TEST(the_selection_survives_sorting_and_filtering)
{
    start_small();
    press("2 j");
    click("warp insts", 1);
    assert_shows("▼warp insts");
    assert_int_equal(app->work.launch, 1);
    assert_int_equal(current_list(&app->work)->cursor, 3);
    static const struct {
        const char *text;
        size_t rows;
    } filters[] = {{"BET", 1},
                   {"blocks>1k", 1},
                   {"alpha duration >= 2us", 2},
                   {"blocks>", 6},
                   {"kernel!=alpha", 1},
                   {"kernel=al", 0},
                   {"alpha warp insts > 105", 3},
                   {"4", 2},
                   {"zzz", 0}};
    for (size_t i = 0; i < TBP_COUNT_OF(filters); i++) {
        press("/");
        type(filters[i].text);
        assert_int_equal(current_list(&app->work)->rows.count, filters[i].rows);
        press("Esc");
    }
}

TEST(a_table_is_written_as_shown_and_never_over_a_file_unasked)
{
    start_small();
    press("2 / b e t a Enter w");
    replace_text(write_text("out.csv", "precious"));
    press("Enter");
    assert_string_equal(read_text("out.csv", NULL), "precious");
    press("w");
    replace_text("out.csv");
    press("y");
    assert_contains(read_text("out.csv", NULL), "graph_node\n3,beta,3,representative,2000,");
    press("w");
    replace_text("t.csv");
    press("y");
    assert_shows("that is an input");
}

TEST(why_names_the_feature_and_the_baseline_compares)
{
    start_small();
    press("3 y");
    assert_shows("more than inter 0.10");
    press("Esc b t End Enter B");
    assert_shows("0.10                             5.00");
}

TEST(unsaved_tuning_is_asked_about_saved_and_offered_again)
{
    start_small();
    press("t End Enter q");
    assert_shows("not saved");
    press("c");
    assert_false(app->work.quit);
    press("q s");
    replace_text("elsewhere.txt");
    assert_true(app->work.quit);
    start("t.csv", 100, 30);
    assert_shows("elsewhere.txt");
    press("Enter");
    assert_near(inter(), 5, 0);
    press("q");
    assert_true(app->work.quit);
}

TEST(a_recovery_copy_is_offered_until_it_is_dealt_with)
{
    start_small();
    press("t End");
    char *copy = save_recovery_copy(&app->work);
    require(copy);
    start("t.csv", 100, 30);
    assert_shows("Recover unsaved tuning");
    press("Enter");
    assert_near(inter(), 5, 0);
    assert_true(tbp_path_exists(copy));
    press("S Enter");
    assert_false(tbp_path_exists(copy));
    free(copy);
}

TEST(keys_can_be_rebound_and_help_follows)
{
    write_text(".config/tbpoint/config.ini", "[keys]\r\n  tune = Ctrl-T q\r\nfly = z\r\n");
    start_small();
    assert_shows("config.ini:3: \"fly\" is no action");
    assert_shows("Ctrl-T tune");
    press("q");
    assert_true(app->tuner.active);
    press("Esc ? PgDn");
    assert_shows("Ctrl-T q");
}

TEST(themes_switch_live_and_users_can_add_theirs)
{
    write_text(".config/tbpoint/themes/mine.ini", "bar = 200/red on blue bold\n");
    setenv("NO_COLOR", "1", true);
    start_small();
    for (int look = 0; look < ROLE_COUNT; look++)
        assert_int_equal(app->theme.styles[look].foreground.rich, OWN_COLOUR);
    press("C G");
    assert_memory_equal(&app->theme.styles[ROLE_BAR], (&(role_style){{200, 1}, {4, 4}, STYLE_BOLD}),
                        sizeof(role_style));
    for (int i = 0; i < 5; i++) {
        press("k");
        assert_string_equal(app->work.message, "");
    }
    press("Esc");
    assert_string_equal(app->theme.name, "monochrome");
}

TEST(control_characters_are_hidden_and_wide_ones_line_up)
{
    start(write_text("t.csv", "kernel,duration_ns\n漢字,5\n\"a\x1b\n\xc2\x9b\",5\n"), 80, 24);
    assert_shows("▸漢字   50.0%");
    assert_shows(" a???   50.0%");
}

TEST(the_picker_offers_the_demo_and_survives_a_bad_file)
{
    write_text("folder/bad.txt", "words");
    write_text("folder/good.csv", table_text);
    start(NULL, 80, 24);
    assert_shows("[demo]");
    click("folder/", 0);
    click("bad.txt", 0);
    assert_shows("not a profile");
    press("Esc");
    press("/ f o l d e r / Enter / g o o d Enter");
    assert_shows("good.csv on v100");
    press("O Enter");
    assert_shows("against full run");
}

TEST(a_full_run_of_another_gpu_is_not_passed_off_as_the_truth)
{
    start("", 100, 30);
    const char *small_gpu = "sms = 2\nwarp_size = 32\nthreads_per_sm = 1024\nblocks_per_sm = 16\n"
                            "registers_per_sm = 65536\nshared_bytes_per_sm = 0\nl2_bytes = 0\n";
    press("c G Enter");
    replace_text(write_text("small.ini", small_gpu));
    press("5");
    assert_shows("the full run is of another GPU");
    assert_hides("against full run");
    press("c j j j Enter");
    assert_hides("against full run");
}

TEST(a_second_lost_terminal_keeps_the_first_ones_copy)
{
    start_small();
    press("t End");
    char *copy = save_recovery_copy(&app->work);
    require(copy && rename(copy, text_of("%s.earlier.recovered", copy)) == 0);
    free(copy);
    press("Home");
    free(save_recovery_copy(&app->work));
    start("t.csv", 100, 30);
    assert_int_equal(app->work.dialog->entries.count, 4);
    press("G Enter");
    start("t.csv", 100, 30);
    assert_hides("tuned before");
}

TEST(metrics_sort_and_filter_and_ranges_select)
{
    start(source_path("tests/fixtures/profilers/ncu-long.csv"), 100, 30);
    press("2 /");
    type("L2: Hit Rate>15");
    assert_int_equal(current_list(&app->work)->rows.count, 1);
    assert_shows("L2: Hit Rate (%)");
    press("Esc s / b y t e Enter");
    assert_int_equal(current_list(&app->work)->rows.items[0], 1);
    press("L G Enter G Enter");
    assert_shows("left out");
    assert_int_equal(current_list(&app->work)->rows.count, 1);
    assert_string_equal(app->work.state->settings.selection.wanted[TBP_BY_RANGE], "forward");
}

TEST(every_public_export_opens_in_every_view)
{
    size_t opened = 0;
    char *rows = (char *)read_text(shared_path("data/profiles/expected.csv"), NULL);
    for (strsep(&rows, "\n"); rows && *rows;) {
        char *row = strsep(&rows, "\n");
        if (strstr(row, "refuse:"))
            continue;
        start(shared_path(text_of("data/profiles/%s", strsep(&row, ","))), 80, 24);
        require(app->work.state && app->work.state->plan);
        for (view_id id = 0; id <= VIEW_PHASES; id++) {
            press(text_of("%d", id + 1));
            assert_shows(text_of("[%d %s]", id + 1, views[id]->name));
            assert_true(id == VIEW_BLOCKS || current_list(&app->work)->rows.count);
        }
        opened++;
    }
    assert_true(opened > 0);
}

TEST(other_formats_are_exported_from_the_dialog)
{
    start_small();
    press("e / s i m p o i n t Enter Enter");
    assert_shows("Wrote simpoint");
    tbp_plan *plan = tbp_plan_load("simpoint/tbpoint-plan.json", &diag);
    assert_ok(plan);
    assert_string_equal(plan->profile_hint, "../t.csv");
    tbp_plan_free(plan);
    press("e j Enter Enter");
    assert_shows("program's traces");
}

RUN_TESTS(BROWSER_CASE(a_second_lost_terminal_keeps_the_first_ones_copy),
          BROWSER_CASE(metrics_sort_and_filter_and_ranges_select),
          BROWSER_CASE(every_public_export_opens_in_every_view),
          BROWSER_CASE(other_formats_are_exported_from_the_dialog),
          BROWSER_CASE(the_header_follows_each_key_and_escape_takes_it_back),
          BROWSER_CASE(thresholds_move_by_typing_by_mouse_and_to_the_next_change),
          BROWSER_CASE(an_aim_is_one_key_away_and_so_is_the_papers_method),
          BROWSER_CASE(one_kernel_can_have_its_own_threshold),
          BROWSER_CASE(every_override_changes_the_plan_and_can_be_undone),
          BROWSER_CASE(a_block_range_can_be_forced),
          BROWSER_CASE(blocks_zoom_to_one_block_and_a_grid_is_a_heat_map),
          BROWSER_CASE(the_selection_survives_sorting_and_filtering),
          BROWSER_CASE(a_table_is_written_as_shown_and_never_over_a_file_unasked),
          BROWSER_CASE(why_names_the_feature_and_the_baseline_compares),
          BROWSER_CASE(unsaved_tuning_is_asked_about_saved_and_offered_again),
          BROWSER_CASE(a_recovery_copy_is_offered_until_it_is_dealt_with),
          BROWSER_CASE(keys_can_be_rebound_and_help_follows),
          BROWSER_CASE(themes_switch_live_and_users_can_add_theirs),
          BROWSER_CASE(control_characters_are_hidden_and_wide_ones_line_up),
          BROWSER_CASE(the_picker_offers_the_demo_and_survives_a_bad_file),
          BROWSER_CASE(a_full_run_of_another_gpu_is_not_passed_off_as_the_truth))
