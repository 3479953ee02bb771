/* The browser's life, and the way of an event through it. */
#include "tui/browser/browser.h"

#include "tui/base/open.h"
#include "tui/base/text_width.h"
#include "tui/browser/dialling.h"
#include "tui/browser/exporting.h"
#include "tui/browser/glimpse.h"
#include "tui/browser/opening.h"
#include "tui/browser/overrides.h"
#include "tui/browser/questions.h"
#include "tui/browser/saving.h"
#include "tui/browser/simulating.h"
#include "tui/browser/tuning.h"
#include "tui/views/listing.h"
#include "tui/views/navigation.h"
#include "tui/views/results.h"
#include "tui/workspace/config.h"
#include "tui/workspace/dialog.h"
#include "tui/workspace/simulation.h"
#include "tui/workspace/status.h"
#include "tui/workspace/tasks.h"

#include <malloc.h>

/* The workspace only points at these, so that its users need not know them all. */
typedef struct {
    browser app;
    user_config config;
    dialog dialog;
    task_runner tasks;
    simulation run;
} whole_browser;

static void show_warning(void *work, const char *message)
{
    complain(work, "%s", message);
}

static bool apply_preferences(browser *app, const browser_options *options)
{
    workspace *work = &app->work;
    user_config *own = work->config;
    if (!user_config_load(own, &work->diag))
        return false;
    own->mouse &= !options->no_mouse;
    work->screen.unicode = locale_is_utf8() && !own->ascii && !options->ascii;

    if (options->theme)
        return theme_load(&app->theme, options->theme, &work->diag);
    if (*own->theme.text) {
        if (theme_load(&app->theme, own->theme.text, &work->diag))
            return true;
        complain(work, "%s", work->diag.error);
    }
    const char *no_colour = getenv("NO_COLOR");
    return theme_load(&app->theme, no_colour && *no_colour ? "monochrome" : "default", &work->diag);
}

/* Left alone, glibc would keep each thread's freed columns of a million rows for that thread. */
static void give_back_large_blocks(void)
{
#ifdef M_MMAP_THRESHOLD
    mallopt(M_MMAP_THRESHOLD, 256 << 10);
#endif
}

browser *browser_new(const browser_options *options, const char *path, tbp_diag *diag)
{
    whole_browser *whole = tbp_alloc(1, sizeof *whole, diag);
    if (!whole)
        return NULL;

    give_back_large_blocks();
    browser *app = &whole->app;
    workspace *work = &app->work;
    app->options = &options->open;
    *work = (workspace){.diag = {.warn = show_warning, .listener = work, .threads = diag->threads},
                        .config = &whole->config,
                        .dialog = &whole->dialog,
                        .tasks = &whole->tasks,
                        .run = &whole->run};
    if (!worker_init(&whole->tasks.worker, &work->diag) || !apply_preferences(app, options)) {
        tbp_set_error(diag, "%s", work->diag.error);
        browser_free(app);
        return NULL;
    }

    if (path)
        open_profile(work, path);
    else
        open_picker(work);
    return app;
}

void browser_free(browser *app)
{
    if (!app)
        return;

    workspace *work = &app->work;
    stop_task(work, TASK_SUPERSEDED);
    close_dialog(work);
    close_workspace(work);
    worker_free(&work->tasks->worker);
    user_config_free(work->config);
    canvas_free(&work->screen);
    free(app);
}

static void show_help(workspace *work)
{
    open_page(work, "Keys", NULL);
    for (action_id id = 0; id < ACTION_COUNT; id++) {
        if (actions[id].section && id)
            add_line(work, ROLE_TEXT, NULL, "%s", "");
        if (actions[id].section)
            add_line(work, ROLE_TITLE, NULL, "%s", actions[id].section);
        add_line(work, ROLE_TEXT, keymap_keys(&work->config->keys, id, 3).text, "%s",
                 actions[id].help);
    }
}

static void quit(workspace *work)
{
    work->quit = true;
}

static void general_event(workspace *work, const event *what)
{
    switch (what->action) {
    case ACT_HELP:
        show_help(work);
        break;
    case ACT_QUIT:
        leave_workspace(work, quit);
        break;
    case ACT_OPEN_FILE:
        leave_workspace(work, open_picker);
        break;
    case ACT_SAVE:
        ask_to_save(work);
        break;
    case ACT_EXPORT:
        ask_to_export(work);
        break;
    case ACT_WRITE_TABLE:
        ask_to_write_table(work);
        break;
    case ACT_RUN:
        ask_to_simulate(work);
        break;
    case ACT_MARK:
        mark_baseline(work);
        break;
    case ACT_COMPARE:
        show_comparison(work);
        break;
    case ACT_WHY:
        show_why(work);
        break;
    default:
        if (what->key && what->action < ACTION_COUNT && what->action > ACT_BACK)
            complain(work, "%s does nothing in this view; %s lists the keys",
                     name_of_key(what->key).text, key_for(work, ACT_HELP).text);
    }
}

static void modal_event(workspace *work, const event *what)
{
    if (what->action != ACT_BACK && what->action != ACT_QUIT) {
        if (browser_of(work)->glimpse)
            glimpse_event(work, what);
        return;
    }
    stop_task(work, TASK_CANCELLED);
    if (what->action == ACT_QUIT)
        leave_workspace(work, quit);
}

static bool results_event(workspace *work, const event *what)
{
    action_id id = what->action;
    if (id == ACT_RESULTS && !work->results && work->doc && is_demo(work->doc)) {
        open_designs_demo(work); /* the first demo has no results of its own */
        return true;
    }
    if (current_place(work)->view != VIEW_RESULTS || !work->results)
        return false;

    bool has_row = current_list(work)->rows.count;
    if (id == ACT_CLICK_ROW && what->argument == current_list(work)->cursor)
        id = ACT_OPEN;
    if (id == ACT_RUN)
        ask_to_run_results(work, false);
    else if (id == ACT_REFINE)
        ask_to_refine(work);
    else if (id == ACT_OPEN && is_on_kernels_page(work) && has_row)
        open_planned(work, (place){VIEW_CLUSTERS, result_kernel(work), TBP_NONE});
    else if (!work->state && id >= ACT_KERNELS && id <= ACT_PHASES)
        open_planned(work, (place){id - ACT_KERNELS, TBP_NONE, TBP_NONE});
    else
        return false;
    return true;
}

/* Without a profile there is neither another view, nor a plan to tune. */
static bool needs_profile(action_id id)
{
    return (id >= ACT_KERNELS && id <= ACT_NEXT_VIEW) || (id >= ACT_METHOD && id <= ACT_SAVE) ||
           id == ACT_RUN || id == ACT_SPEED;
}

/* Each handler gives false for what it leaves to the next. */
static bool offer_to_handlers(workspace *work, const event *what)
{
    current_list(work);
    if (work->space)
        return current_view(work)->event(work, what) || preference_event(work, what);
    if (work->state)
        return tuning_event(work, what) || results_event(work, what) ||
               current_view(work)->event(work, what) || navigation_event(work, what) ||
               override_event(work, what) || preference_event(work, what);

    if (results_event(work, what))
        return true;
    if (needs_profile(what->action)) {
        complain(work, "That needs a profile; %s opens %s", key_for(work, ACT_OPEN).text,
                 work->results ? "the plan's" : "a run first");
        return true;
    }
    return current_view(work)->event(work, what) || navigation_event(work, what) ||
           preference_event(work, what);
}

static void handle(workspace *work, const event *what)
{
    *work->message = '\0';
    work->awaits_cost = false;
    if (what->action == ACT_REPAINT && work->dialog->kind != PROMPT)
        browser_of(work)->repaint = true;
    else if (is_modal(work))
        modal_event(work, what);
    else if (work->dialog->kind)
        dialog_event(work, what);
    else if (is_open(work) && !offer_to_handlers(work, what))
        general_event(work, what);
}

void browser_key(browser *app, int key)
{
    workspace *work = &app->work;
    action_id id = keymap_action(&work->config->keys, key);
    if (!awaits_curve(work) || work->dialog->kind) {
        handle(work, &(event){.action = id, .key = key});
    } else if (id == ACT_BACK) {
        app->kept_key_count = 0;
        handle(work, &(event){.action = id, .key = key});
    } else if (app->kept_key_count < KEYS_KEPT) {
        app->kept_keys[app->kept_key_count++] = key;
    }
}

void browser_click(browser *app, int x, int y)
{
    workspace *work = &app->work;
    const hotspot *spot = find_hotspot(&work->screen, x, y);
    if (!spot)
        return;
    event click = {spot->action, 0, spot->argument, x - spot->where.x, spot->where.width};
    if (work->dialog->kind == PROMPT && (click.action == ACT_OPEN || click.action == ACT_BACK))
        click.key = click.action == ACT_OPEN ? ENTER_KEY : ESCAPE_KEY;
    handle(work, &click);
}

void browser_release(browser *app, int x, int y)
{
    workspace *work = &app->work;
    const hotspot *spot = find_hotspot(&work->screen, x, y);
    const tuner *panel = &browser_of(work)->tuner;
    if (!spot || !panel->active)
        return;
    if (panel->is_on_dial
            ? spot->action == ACT_CLICK_DIAL
            : spot->action == ACT_CLICK_SLIDER && panel->knob.threshold == spot->argument)
        browser_click(app, x, y);
}

void browser_wheel(browser *app, int x, int y, int direction)
{
    workspace *work = &app->work;
    const hotspot *spot = find_hotspot(&work->screen, x, y);
    action_id id = direction > 0 ? ACT_DOWN : ACT_UP;
    if (spot && work->state &&
        (spot->action == ACT_CLICK_SLIDER || spot->action == ACT_CLICK_LABEL)) {
        handle(work, &(event){.action = ACT_CLICK_LABEL, .argument = spot->argument});
        id = direction > 0 ? ACT_LEFT : ACT_RIGHT;
    } else if (spot && spot->action == ACT_CLICK_DIAL) {
        if (!app->tuner.active || !app->tuner.is_on_dial)
            handle(work, &(event){.action = ACT_DIAL});
        id = direction > 0 ? ACT_LEFT : ACT_RIGHT;
    } else if (spot && spot->action == ACT_CLICK_PLOT) {
        id = direction > 0 ? ACT_ZOOM_OUT : ACT_ZOOM_IN;
    }
    handle(work, &(event){.action = id});
}

void browser_interrupt(browser *app)
{
    workspace *work = &app->work;
    if (work->tasks->kind) {
        (work->tasks->kind->modal ? stop_task : abandon_task)(work, TASK_CANCELLED);
        say(work, "Cancelled");
    } else if (work->dialog->kind || browser_of(work)->tuner.active) {
        handle(work, &(event){.action = ACT_BACK, .key = ESCAPE_KEY});
    } else {
        leave_workspace(work, quit);
    }
}
