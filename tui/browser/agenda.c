/* Which task runs next: whatever the screen still lacks, the most urgent first. */
#include "tui/browser/browser.h"

#include "tui/browser/dialling.h"
#include "tui/browser/planning.h"
#include "tui/browser/simulating.h"
#include "tui/browser/thresholds.h"
#include "tui/views/listing.h"
#include "tui/workspace/tasks.h"

#include <string.h>

void start_needed_task(browser *app)
{
    workspace *work = &app->work;
    if (!is_open(work) || work->quit || is_modal(work))
        return;
    if (work->state && (work->tasks->is_abandoned || keep_planning(work) || keep_arranging(work)))
        return;
    if (awaits_curve(work) && keep_tracing(work))
        return;

    if (current_view(work)->prepare && !(work->state && is_previewing(work)))
        current_view(work)->prepare(work);
    if (!work->state || keep_tracing(work) || work->tasks->kind)
        return;

    if (app->thresholds_shown && app->tuner.curves_state == CURVES_STALE)
        start_curves(work);
}

/* One of them may open another profile, and so keep keys anew. */
static void press_kept_keys(browser *app)
{
    int keys[KEYS_KEPT], count = app->kept_key_count;
    memcpy(keys, app->kept_keys, sizeof keys);
    app->kept_key_count = 0;
    for (int i = 0; i < count; i++)
        browser_key(app, keys[i]);
}

void run_tasks(browser *app, int milliseconds)
{
    workspace *work = &app->work;
    double deadline = tbp_seconds_now() + milliseconds / 1e3;
    follow_simulation(work);
    for (task_runner *tasks = work->tasks;;) {
        if (!app->glimpse)
            press_kept_keys(app);
        start_needed_task(app);

        int left = tasks->is_in_background ? 0 : (int)fmax(0, 1e3 * (deadline - tbp_seconds_now()));
        if (!tasks->kind || !worker_wait(&tasks->worker, milliseconds < 0 ? -1 : left))
            return;
        finish_task(work, tasks->is_abandoned ? tasks->abandoned_as : TASK_FAILED);
    }
}
