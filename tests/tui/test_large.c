/* What the browser does otherwise for a large profile must end as it does for a small one. */
#include "core/profile/builder.h"
#include "core/profile/file.h"
#include "core/sampling/method.h"
#include "tests/tui/driver.h"
#include "tui/browser/planning.h"
#include "tui/views/listing.h"
#include "tui/views/navigation.h"
#include "tui/workspace/tasks.h"

enum { LAUNCHES = 20000, KERNELS = 3 };

static const char *save_large_profile(void)
{
    static const char *const names[] = {"beta", "Alpha", "gamma"};
    uint64_t seed = 1;
    tbp_builder *builder = tbp_builder_new("table", &diag);
    assert_ok(builder);
    for (size_t i = 0; i < LAUNCHES; i++) {
        tbp_launch launch = tbp_launch_of(names[i % 3]);
        launch.values[TBP_WARP_INSTS] = (1 + i % 3) * (1000 + next_random(&seed) % 1000) * 10000;

        launch.values[TBP_REGS] = i % 7 ? i % 50 : TBP_UNKNOWN;
        assert_ok(tbp_builder_add(builder, &launch, NULL, &diag));
    }
    tbp_profile *profile = tbp_builder_finish(builder);
    assert_ok(tbp_profile_save(profile, "large.tbp", &diag));
    tbp_profile_free(profile);
    return "large.tbp";
}

static void assert_analysis_is_of_the_draft(void)
{
    const tbp_analysis *shown = app->work.state;
    tbp_analysis *fresh = tbp_analysis_new(shown->doc, &app->work.history.draft, shown, &diag);
    assert_ok(fresh);
    assert_true(tbp_settings_equal(&shown->settings, &fresh->settings));
    assert_memory_equal(shown->sample->cluster_of, fresh->sample->cluster_of,
                        LAUNCHES * sizeof *fresh->sample->cluster_of);
    tbp_analysis_free(fresh);
}

TEST(kernels_show_before_the_plan_and_keys_wait_for_it)
{
    static const browser_options no_options;
    start("", 80, 24); /* for its home */
    stop();
    app = browser_new(&no_options, save_large_profile(), &diag);
    assert_ok(app && canvas_resize(&app->work.screen, 80, 24, &diag));
    /* Takes in the glimpse alone, however quickly the rest is read. */
    const task_kind *glimpsing = app->work.tasks->kind;
    require(worker_join(&app->work.tasks->worker));
    app->work.tasks->kind = NULL;
    glimpsing->finish(&app->work, app->work.tasks->data, TASK_DONE, "");
    browser_key(app, DOWN_KEY);
    browser_key(app, '2');
    browser_draw(app);
    assert_shows("20,000 launches of 3 kernels");
    assert_shows("▸Alpha");
    assert_shows("1 key waits");
    settle();
    assert_shows("[2 Launches]");
    assert_int_equal(app->work.launch, 1);
}

/* What the preview says of each kernel is what the plan then comes to. */
static void assert_preview_comes_true(void)
{
    tbp_prospect previewed[KERNELS];
    assert_true(is_previewing(&app->work));
    assert_false(tbp_settings_equal(&app->work.state->settings, &app->work.history.draft));
    memcpy(previewed, shown_prospects(&app->work), sizeof previewed);
    press("Enter");

    assert_false(is_previewing(&app->work));
    assert_analysis_is_of_the_draft();
    for (size_t kernel = 0; kernel < KERNELS; kernel++) {
        const tbp_prospect *planned = &app->work.state->sample->prospects[kernel];
        assert_near(tbp_prospect_sample(&previewed[kernel]), tbp_prospect_sample(planned), 1e-9);
        assert_near(tbp_prospect_error(&previewed[kernel]), tbp_prospect_error(planned), 1e-9);
    }
}

TEST(a_threshold_is_previewed_and_planned_at_enter)
{
    diag.threads = 2;
    start(save_large_profile(), 80, 24);
    assert_ok(tbp_choose_method(&app->work.history.draft, "tbpoint", &diag));
    press("t Right");
    assert_shows("what each kernel would cost");
    assert_preview_comes_true();
    assert_near(app->work.state->settings.thresholds[TBP_INTER], 0.12, 0);

    /* Keys that outrun the worker, and a new study meanwhile. */
    press("t");
    for (int key = 0; key < 9; key++) {
        browser_key(app, key % 3 ? LEFT_KEY : RIGHT_KEY);
        run_tasks(app, key % 2);
    }
    app->work.history.draft.selection.launches.last = LAUNCHES / 2;
    press("Enter");
    assert_near(app->work.state->settings.thresholds[TBP_INTER], 0.06, 0);
    assert_analysis_is_of_the_draft();
}

TEST(the_dial_is_previewed_and_planned_at_enter)
{
    start(save_large_profile(), 80, 24);
    double width = app->work.state->sample->predicted_width;
    press("d Left Left");

    assert_preview_comes_true();
    assert_true(app->work.state->sample->predicted_width > width);

    press("Down D Right");
    assert_preview_comes_true();
}

static void sort_by(const char *key)
{
    list *rows = current_list(&app->work);
    int index = 0;
    while (strcmp(rows->source.kind->columns[index].key, key) != 0)
        index++;
    navigation_event(&app->work, &(event){.action = ACT_CLICK_TITLE, .argument = (size_t)index});
}

TEST(a_large_table_is_arranged_by_the_worker)
{
    start(save_large_profile(), 80, 24);
    press("2");
    sort_by("regs");
    const list *rows = current_list(&app->work);
    assert_true(rows->awaits_arranging);
    assert_int_equal(rows->rows.items[0], 0);
    settle();
    assert_int_equal(rows->rows.items[0], 99); /* 49 has none */
    assert_int_equal(rows->rows.items[LAUNCHES - 1], 19999);

    sort_by("kernel");
    assert_int_equal(current_list(&app->work)->rows.items[0], 99);
    settle();
    assert_int_equal(rows->rows.items[0], 1);
    assert_int_equal(rows->rows.items[LAUNCHES - 1], 19997);

    press("/");
    for (const char *typed = "gamma regs=2"; *typed; typed++) {
        browser_key(app, *typed);
        run_tasks(app, 0);
    }
    press("Enter");
    assert_shows("115 of 20,000");

    /* The sort either finishes first or is dropped, and is never tried for ever. */
    sort_by("regs");
    start_needed_task(app);
    browser_interrupt(app);
    assert_true(app->work.tasks->is_abandoned);
    settle();
    assert_int_equal(rows->rows.count, rows->sorted ? 115 : LAUNCHES);
}

RUN_TESTS(BROWSER_CASE(kernels_show_before_the_plan_and_keys_wait_for_it),
          BROWSER_CASE(a_threshold_is_previewed_and_planned_at_enter),
          BROWSER_CASE(the_dial_is_previewed_and_planned_at_enter),
          BROWSER_CASE(a_large_table_is_arranged_by_the_worker))
