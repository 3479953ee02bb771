/*
 * press_keys PROFILE [OPTION...] < SCRIPT: drives the browser as terminal.c does, at 160x50.
 * A line of the script is a key's name and the milliseconds to rest after its finished frame.
 * Prints, for opening and then for each key, the seconds to the first frame and to the finished
 * one.
 */
#include "core/base/parallel.h"
#include "tui/browser/browser.h"
#include "tui/browser/planning.h"
#include "tui/browser/terminal.h"
#include "tui/commands/command.h"
#include "tui/widgets/keys.h"
#include "tui/workspace/tasks.h"

#include <locale.h>
#include <string.h>

static bool is_finished(browser *app)
{
    const workspace *work = &app->work;
    return work->state && shows_draft(work) &&
           !(app->work.tasks->kind && app->work.tasks->kind->title);
}

static void draw_frame(browser *app, int wait_ms)
{
    run_tasks(app, wait_ms);
    browser_draw(app);
    start_needed_task(app);
}

static void time_frames(browser *app, double start)
{
    draw_frame(app, FRAME_WAIT_MS);
    double first = tbp_seconds_now();
    while (!app->work.quit && !is_finished(app)) {
        worker_wait(&app->work.tasks->worker, PROGRESS_MS);
        draw_frame(app, 0);
    }
    printf("%.6f %.6f\n", first - start, tbp_seconds_now() - start);
}

static void rest(browser *app, double seconds)
{
    for (double end = tbp_seconds_now() + seconds; tbp_seconds_now() < end;)
        if (worker_wait(&app->work.tasks->worker, (int)ceil(1e3 * (end - tbp_seconds_now()))))
            draw_frame(app, 0);
}

static void follow_script(browser *app)
{
    char line[64];
    time_frames(app, tbp_seconds_now());
    while (!app->work.quit && fgets(line, sizeof line, stdin)) {
        char *pause = line;
        int key = key_named(strsep(&pause, " "));
        double start = tbp_seconds_now();
        browser_key(app, key);
        time_frames(app, start);
        rest(app, pause ? strtod(pause, NULL) / 1e3 : 0);
    }
}

int main(int argc, char **argv)
{
    tbp_diag diag = {.threads = tbp_core_count(), .error = "usage: press_keys PROFILE < SCRIPT"};
    invocation call = {0};
    setlocale(LC_CTYPE, "C.UTF-8");
    bool ok = parse_invocation(argc, argv, PLANNING_OPTIONS, false, &call, &diag) &&
              call.arguments.count == 1;
    browser_options options = {.open = {import_options(&call), .choices = choices_as_asked(&call)}};
    browser *app = ok ? browser_new(&options, call.arguments.items[0], &diag) : NULL;
    ok = app && canvas_resize(&app->work.screen, 160, 50, &diag);
    if (ok)
        follow_script(app);
    if (!ok || app->work.failed)
        fprintf(stderr, "%s\n", ok ? app->work.diag.error : diag.error);
    ok = ok && !app->work.failed;
    browser_free(app);
    invocation_free(&call);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
