/*
 * The browser, without a terminal: events go in and a canvas comes out. terminal.c connects it to
 * curses, and tests drive it directly.
 */
#ifndef TUI_BROWSER_BROWSER_H
#define TUI_BROWSER_BROWSER_H

#include "core/sampling/tuning.h"
#include "tui/browser/config.h"
#include "tui/browser/dialog.h"
#include "tui/browser/history.h"
#include "tui/browser/tasks.h"
#include "tui/browser/theme.h"
#include "tui/commands/options.h"
#include "tui/views/view.h"
#include "tui/widgets/slider.h"

#include <time.h>

/* A step of the way down: a view, and what it is limited to. Either may be TBP_NONE. */
typedef struct {
    view_id view;
    size_t kernel;
    size_t cluster_of; /* a launch, since clusters come and go with the thresholds */
} place;

typedef struct {
    bool active;
    tbp_knob knob;
    enum { CURVES_STALE, CURVES_READY, CURVES_FAILED } curves_state;
    double curves[TBP_THRESHOLD_COUNT][SLIDER_STOPS];
    double before_typing;
} tuner;

/* What is remembered of marked settings. */
typedef struct {
    bool set;
    tbp_settings settings;
    double sample_percent;
    size_t slices;
    char error[SENTENCE_MAX];
} baseline;

/* All that belongs to the open profile. */
struct workspace {
    document *doc;
    analysis *state; /* NULL until a profile is open; may lag behind history.draft */
    history history;
    tbp_pool notes; /* the warnings from opening it */
    tuner tuner;
    baseline baseline;
    char *saved_path, *recovered_from;
    struct timespec saved_time;
    void (*leave)(browser *app); /* what follows the question about unsaved tuning */

    size_t launch;   /* under the cursor in every view; its kernel and cluster follow from it */
    size_t selected; /* another launch, picked for comparing or merging, or TBP_NONE */
    place trail[VIEW_COUNT];
    int depth;
    list lists[VIEW_COUNT];
    bool list_is_stale;
    view_states views;
};

struct browser {
    const invocation *call; /* its options apply to the first profile opened */
    config config;
    theme theme;
    canvas screen;
    tbp_diag diag;
    workspace work;
    task_runner tasks;
    dialog dialog;
    char remembered[EDITOR_MAX]; /* what one dialog hands to the next */
    char message[TBP_MESSAGE_MAX];
    role message_look;
    bool panel_shown;
    bool repaint, quit;
    bool failed; /* quit because of diag.error */
};

/* Opens `path`; "" is the demo, and NULL the file picker. */
browser *browser_new(const invocation *call, const char *path, tbp_diag *diag);
void browser_free(browser *app);

void browser_key(browser *app, int key);
void browser_click(browser *app, int x, int y);
void browser_wheel(browser *app, int x, int y, int direction);
/* Ctrl-C: cancels what is going on, or else quits. */
void browser_interrupt(browser *app);

/* frame.c */
void browser_draw(browser *app);

/* Shown until the next key. */
void say(browser *app, const char *format, ...) TBP_PRINTF(2, 3);
void complain(browser *app, const char *format, ...) TBP_PRINTF(2, 3);
/* For messages too long for one line. */
void show_error(browser *app, const char *message);
/* The first key of an action, for use in messages. */
short_text key_for(const browser *app, action_id id);

/* navigation.c */
const view *current_view(const workspace *work);
const place *current_place(const workspace *work);
/* Loaded, with its cursor on work->launch where that is possible. */
list *current_list(browser *app);
void go_to(workspace *work, place next);
size_t current_kernel(const workspace *work);
const tbp_cluster *current_cluster(const workspace *work);
/* Draws a view's main box, with the breadcrumb as its title. */
area put_view_box(const workspace *work, area in);
bool navigation_event(browser *app, const event *what);

/* tuning.c */
bool tuning_event(browser *app, const event *what);
void draw_tuning_panel(browser *app, area in);
void start_curves(browser *app);
/* Makes the draft an undoable step, if `ok`; otherwise reports diag.error and discards it. */
void keep_change(browser *app, bool ok);

/* overrides.c */
bool override_event(browser *app, const event *what);
void toggle_forced_blocks(browser *app, tbp_range blocks);
/* The selected launch, or else the representative of the nearest cluster; TBP_NONE if neither. */
size_t other_launch(const workspace *work);

/* selecting.c */
void ask_for_selection(browser *app);

/* comparison.c */
void mark_baseline(browser *app);
void show_comparison(browser *app);

/* why.c */
void show_why(browser *app);

/* preferences.c */
bool preference_event(browser *app, const event *what);

/* opening.c */
void open_profile(browser *app, const char *path);
void open_picker(browser *app);
void close_workspace(workspace *work);

/* saving.c */
void ask_to_save(browser *app);
void offer_saved_tuning(browser *app);
/* Runs `leave` at once, or after asking what to do with unsaved tuning. */
void leave_workspace(browser *app, void (*leave)(browser *app));
/* For a lost terminal. Returns the copy's path, or NULL if none was needed or possible. */
char *save_recovery_copy(browser *app);

/* exporting.c */
void ask_to_export(browser *app);
void ask_to_write_table(browser *app);
/* Replaces a leading "~/". For the caller to free. */
char *expand_home(const char *path, tbp_diag *diag);

#endif
