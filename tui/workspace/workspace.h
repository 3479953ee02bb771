/*
 * What every view and key handler is given: the open file, the cursor, and the way to the status
 * line, dialogs and tasks. Each of those has its own header, for whoever uses it.
 */
#ifndef TUI_WORKSPACE_WORKSPACE_H
#define TUI_WORKSPACE_WORKSPACE_H

#include "collectors/import/import.h"
#include "core/session/choices.h"
#include "core/session/space_document.h"
#include "tui/widgets/canvas.h"
#include "tui/workspace/history.h"

/* How a file is to be opened. Zeroed, it asks for nothing. */
typedef struct {
    tbp_import_options import;
    const char *truth;
    const char *profile; /* a plan's, if it has moved */
    tbp_texts more; /* after a plan or a run, results; after a profile, one to compare it with */
    tbp_choices choices;
    tbp_texts assumptions;
    size_t seeds;
    tbp_column_choice columns;
} open_options;

typedef struct workspace {
    /* These outlast the open file. */
    tbp_diag diag;
    canvas screen;
    struct user_config *config;
    struct dialog *dialog;
    struct task_runner *tasks;
    struct simulation *run;
    struct view_stack *views;
    char message[TBP_MESSAGE_MAX];
    role message_look;
    bool awaits_cost; /* the message is of a change, and is to say what that has cost and bought */
    bool quit;
    bool failed; /* quit because of diag.error */

    const open_options *options; /* that it was opened with */
    tbp_pool notes;              /* the warnings from opening it */
    tbp_space_document *space;   /* a table of configurations, in place of a profile */
    tbp_document *doc;
    tbp_analysis *state; /* NULL until a profile is open; may lag behind history.draft */
    history history;
    struct opened_experiment *experiment; /* either may be there without a profile, or be NULL */
    struct opened_run *results;

    size_t launch;   /* under the cursor in every view; its kernel and cluster follow from it */
    size_t selected; /* another launch, picked for comparing or merging, or TBP_NONE */
    bool list_is_stale;
} workspace;

static inline bool is_open(const workspace *work)
{
    return work->state || work->space || work->results || work->experiment;
}

/* Whether analysing takes long enough to notice. */
static inline bool is_large(const workspace *work)
{
    enum { LARGE_FROM = 20000 };
    return work->state && work->doc->profile->launch_count >= LARGE_FROM;
}

static inline size_t current_kernel(const workspace *work)
{
    return tbp_value(work->doc->profile, work->launch, TBP_KERNEL);
}

static inline const tbp_cluster *current_cluster(const workspace *work)
{
    return tbp_cluster_of(work->state->sample, work->launch);
}

#endif
