/* The views, behind one table of callbacks. Each shows one table, and pictures beside it. */
#ifndef TUI_VIEWS_VIEW_H
#define TUI_VIEWS_VIEW_H

#include "tui/tables/scores.h"
#include "tui/tables/tables.h"
#include "tui/views/explain.h"
#include "tui/widgets/list.h"
#include "tui/widgets/plot.h"

typedef struct browser browser;
typedef struct workspace workspace;
typedef struct space_browsing space_browsing;

typedef enum {
    VIEW_KERNELS,
    VIEW_LAUNCHES,
    VIEW_CLUSTERS,
    VIEW_BLOCKS,
    VIEW_PLAN,
    VIEW_EXPLAIN,
    VIEW_COMPARE,
    VIEW_COUNT
} view_id;

typedef struct {
    const char *name;
    const char *contents; /* the end of its breadcrumb */
    const key_hint *hints;
    const key_hint *(*hints_for)(const workspace *work); /* instead, if they vary */
    table (*table)(workspace *work);
    row_test *in_scope; /* given the workspace; may be NULL */
    /* Between the workspace's cursor and a row of the table. */
    size_t (*selected_row)(const workspace *work);
    void (*select)(workspace *work, size_t row);
    void (*prepare)(browser *app); /* starts a task for what it lacks; may be NULL */
    void (*draw)(browser *app, list *rows, area in);
    bool (*event)(browser *app, const event *what);
} view;

extern const view kernels_view, launches_view, clusters_view, blocks_view, plan_view, explain_view;
extern const view compare_view;
extern const view *const views[VIEW_COUNT];

/* One launch's blocks and layout, loaded off the drawing thread. */
typedef struct {
    launch_blocks counts;
    tbp_layout layout;
    stretches stretches;
} inspection;

typedef struct {
    inspection *inspected; /* NULL while it loads, and when it failed */
    bool failed;
    size_t launch; /* that the rest is about */
    uint64_t cursor, range_start;
    bool has_range, heat_map;
    window zoom;
} blocks_state;

typedef struct {
    bool is_settled; /* the scores are made, or were given up */
    tbp_settings scored_with;
    tbp_scores scores;
    score_rows rows;
    size_t row;
    bool with_budgets;
} compare_state;

/* What views remember between frames. Zeroed, each is at its start. */
typedef struct {
    window timeline;
    int axis_steps[2];
    blocks_state blocks;
    explain_state explain;
    compare_state compare;
} view_states;

/* For when the analysis that it was made from goes. */
void forget_inspection(blocks_state *blocks);

void forget_scores(compare_state *compare);

/* The pictures, each in a file of its own. */
void draw_timeline(workspace *work, area in);
void draw_scatter(const workspace *work, area in);
void draw_dendrogram(const workspace *work, area in);
void draw_strips(workspace *work, area in);
void draw_heat_map(const workspace *work, area in);
void draw_trade_off(const list *shown, area in); /* of a table of scores */

enum { STRIP_LABEL_WIDTH = 11, STRIPS_HEIGHT = 7, TALL_STRIPS_HEIGHT = 16 };

/* Whether the Blocks view is zoomed in far enough to show single blocks. */
bool shows_single_blocks(const blocks_state *blocks);

/* Neighbouring clusters of one kernel get different colours. */
role cluster_role(const tbp_sample *sample, size_t launch);

#endif
