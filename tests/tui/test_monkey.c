/* Seeded random keys, clicks and resizes. The sanitizers find most of what this is for. */
#include "tests/tui/driver.h"
#include "tui/base/open.h"
#include "tui/views/view.h"
#include "tui/workspace/config.h"
#include "tui/workspace/dialog.h"
#include "tui/workspace/tasks.h"

enum { EVENTS = 100000, PROFILES = 3, REOPEN_EVERY = 2500 };

static int random_key(uint64_t *seed)
{
    const keymap *keys = &app->work.config->keys;
    uint64_t draw = next_random(seed);
    if (app->work.dialog->kind && draw % 4 == 0)
        return draw % 8 ? ENTER_KEY : ESCAPE_KEY;
    if (draw % 10 == 1)
        return (int)(1 + next_random(seed) % 0x7f);
    if (draw % 100 == 3)
        return draw % 200 == 3 ? L'漢' : DELETE_KEY;
    return keys->items[next_random(seed) % keys->count].key;
}

/* Files must stay in the test's folder, so no path may hold a slash, and the picker stays shut. */
static bool is_harmless(int key)
{
    if (app->work.dialog->kind == PROMPT)
        return key != '/' && !(key == '.' && strchr(app->work.dialog->line.text, '.'));
    action_id id = keymap_action(&app->work.config->keys, key);
    return id != ACT_OPEN_FILE &&
           !(id == ACT_RESULTS && is_demo(app->work.doc)); /* it opens the other demo */
}

static void random_event(uint64_t *seed)
{
    uint64_t draw = next_random(seed) % 100;
    int x = (int)(next_random(seed) % 170), y = (int)(next_random(seed) % 55);
    if (draw < 2)
        assert_ok(canvas_resize(&app->work.screen, 1 + (draw ? x : x % 30), 1 + (draw ? y : y % 12),
                                &diag));
    else if (draw < 7)
        browser_click(app, x % app->work.screen.width, y % app->work.screen.height);
    else if (draw < 9)
        browser_wheel(app, x % app->work.screen.width, y % app->work.screen.height,
                      draw % 2 ? 1 : -1);
    else if (draw < 10)
        browser_interrupt(app);
    else if (is_harmless(x = random_key(seed)))
        browser_key(app, x);
}

static void run_monkey(const char *path, uint64_t seed)
{
    unsigned views_seen = 0;
    setenv("PATH", "/nonexistent", true); /* a word typed as the simulator must name no program */
    for (int i = 0; i <= EVENTS / PROFILES; i++) {
        if (i % REOPEN_EVERY == 0)
            start(path, 80, 24);
        random_event(&seed);
        require(!app->work.failed && app->work.state);
        app->work.quit = false;
        /* Most events meet work that is still running, as quick typing does. */
        run_tasks(app, next_random(&seed) % 16 &&
                               !(app->work.tasks->kind && app->work.tasks->kind->modal)
                           ? 0
                           : -1);
        browser_draw(app);
        require(app->work.launch < app->work.doc->profile->launch_count);
        views_seen |= 1U << current_place(&app->work)->view;
    }
    settle();
    assert_true(tbp_settings_equal(&app->work.history.draft, &app->work.state->settings));
    assert_int_equal(views_seen | (unsigned)!*path << VIEW_RESULTS, (1U << TAB_COUNT) - 1);
}

TEST(on_the_demo)
{
    run_monkey("", 1);
}

TEST(on_one_launch)
{
    const char *rows = "launch,block,thread_insts,warp_insts,mem_requests\n";
    for (int block = 0; block < 35; block++)
        rows = text_of("%s0,%d,%d,%d,%d\n", rows, block, 64 * block, 2 * block, block % 3);
    write_text("one/blocks.csv", rows);
    write_text("one/launches.csv", "kernel,grid_x,grid_y,block_x\n漢字\x1b[2J,7,5,1024\n");
    run_monkey("one", 2);
}

TEST(on_durations_only)
{
    const char *rows = "kernel,duration_ns\n";
    for (int launch = 0; launch < 60; launch++)
        rows = text_of("%sk%d,%d\n", rows, launch % 4, launch % 4 * (1000 + launch * launch));
    run_monkey(write_text("durations.csv", rows), 3);
}

RUN_TESTS(BROWSER_CASE(on_the_demo), BROWSER_CASE(on_one_launch), BROWSER_CASE(on_durations_only))
