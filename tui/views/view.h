/* The views, behind one table of callbacks. Each shows one table, and pictures beside it. */
#ifndef TUI_VIEWS_VIEW_H
#define TUI_VIEWS_VIEW_H

#include "tui/widgets/list.h"
#include "tui/widgets/plot.h"
#include "tui/workspace/workspace.h"

typedef enum {
    VIEW_KERNELS,
    VIEW_LAUNCHES,
    VIEW_CLUSTERS,
    VIEW_BLOCKS,
    VIEW_PLAN,
    VIEW_EXPLAIN,
    VIEW_COMPARE,
    VIEW_PHASES,
    VIEW_RESULTS, /* also stands alone, without a profile */
    VIEW_DIFF,
    VIEW_SPACE, /* of a table of configurations; the others are of a profile, and have tabs */
    VIEW_COUNT,
    TAB_COUNT = VIEW_SPACE
} view_id;

typedef struct {
    const char *name;
    const char *contents; /* the end of its breadcrumb */
    const key_hint *hints;
    table (*table)(workspace *work);
    /* Between the workspace's cursor and a row of the table. */
    size_t (*selected_row)(const workspace *work);
    void (*select)(workspace *work, size_t row);
    void (*draw)(workspace *work, list *rows, area in);
    bool (*event)(workspace *work, const event *what);

    /* The rest may be left out. */
    size_t state_size;                                   /* of what it remembers; zeroed at first */
    void (*outdate)(void *state);                        /* the analysis is about to be replaced */
    void (*done)(void *state);                           /* frees what the state holds */
    void (*prepare)(workspace *work);                    /* starts a task for what it lacks */
    const key_hint *(*hints_for)(const workspace *work); /* if they vary */
    row_test *in_scope;                                  /* given the workspace */
    bool (*has_other_rows)(const workspace *work);       /* which are of no kernel */
    bool (*has_content)(const workspace *work);          /* without any, it has no tab */
    void (*draw_heading)(const workspace *work, area title, area headline); /* in place of tabs */
} view;

extern const view kernels_view, launches_view, clusters_view, blocks_view, plan_view, explain_view;
extern const view compare_view, phases_view, results_view, diff_view, space_view;
extern const view *const views[VIEW_COUNT];

/* A step of the way down: a view, and what it is limited to. Either may be TBP_NONE. */
typedef struct {
    view_id view;
    size_t kernel;
    size_t cluster_of; /* a launch, since clusters come and go with the thresholds */
} place;

typedef struct view_stack {
    place trail[VIEW_COUNT];
    int depth;
    list lists[VIEW_COUNT];
    size_t list_loads;
    void *states[VIEW_COUNT];
    bool *in_phase; /* by launch, while the Launches view shows one phase; otherwise NULL */
    short_text phase_name;
} view_stack;

/* For a file just opened. Close them even after a failure. */
bool open_views(workspace *work);
void outdate_views(workspace *work);
void close_views(workspace *work);

const place *current_place(const workspace *work);
const view *current_view(const workspace *work);
void go_to(workspace *work, place next);

/* To the Launches view, with only these in it. */
void go_to_launches(workspace *work, const uint32_t *launches, size_t count, short_text name);

bool has_tab(const workspace *work, view_id id);

/* For a view whose rows are not launches: its `has_other_rows`, and the keys that it must swallow.
 */
bool has_no_launches(const workspace *work);
static inline bool acts_on_launch(action_id id)
{
    return (id >= ACT_PIN && id <= ACT_EXCLUDE) || id == ACT_SELECT;
}

/* Draws a view's main box, with the breadcrumb as its title. */
area put_view_box(const workspace *work, area in);

/* Neighbouring clusters of one kernel get different colours. */
role cluster_role(const tbp_sample *sample, size_t launch);

#endif
