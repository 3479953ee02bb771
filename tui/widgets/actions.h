/* Every action, named and described once. Dispatch, help,
 * the key bar and the manual follow this. */
#ifndef TUI_WIDGETS_ACTIONS_H
#define TUI_WIDGETS_ACTIONS_H

#include "core/base/memory.h"
#include "tui/widgets/keys.h"

/* X(id, section that starts here, name in the config file, default keys, help) */
#define ACTIONS(X)                                                                                 \
    X(UP, "Moving", "up", "Up k", "previous row")                                                  \
    X(DOWN, NULL, "down", "Down j", "next row")                                                    \
    X(LEFT, NULL, "left", "Left h", "earlier launch, epoch or block; fold; lower a slider")        \
    X(RIGHT, NULL, "right", "Right l", "later one; a cluster's members; unfold; raise a slider")   \
    X(PAGE_UP, NULL, "page_up", "PgUp Ctrl-B", "previous page")                                    \
    X(PAGE_DOWN, NULL, "page_down", "PgDn Ctrl-F", "next page")                                    \
    X(FIRST, NULL, "first", "Home g", "first row; lowest threshold")                               \
    X(LAST, NULL, "last", "End G", "last row; highest threshold")                                  \
    X(NEXT, NULL, "next", "n", "next representative or change; half the error; costliest phase")   \
    X(PREVIOUS, NULL, "previous", "N", "the previous one")                                         \
    X(OPEN, NULL, "open", "Enter", "drill down; keep the tuned value")                             \
    X(BACK, NULL, "back", "Esc Backspace", "go back; cancel")                                      \
    X(KERNELS, "Views", "kernels", "1", "kernels, by cost")                                        \
    X(LAUNCHES, NULL, "launches", "2", "launches, under a timeline")                               \
    X(CLUSTERS, NULL, "clusters", "3", "clusters, scatter plot and dendrogram")                    \
    X(BLOCKS, NULL, "blocks", "4", "one launch's epochs, regions and loops")                       \
    X(PLAN, NULL, "plan", "5", "the plan and its cost")                                            \
    X(EXPLAIN, NULL, "explain", "6", "why a kernel takes its time, and what would help")           \
    X(METHODS, NULL, "methods", "7", "every method's error and sample")                            \
    X(PHASES, NULL, "phases", "8", "steps, layers and ranges, over a timeline")                    \
    X(RESULTS, NULL, "results", "9", "the projection, its speed-up and its doubt")                 \
    X(DIFF, NULL, "diff", "0", "this profile against another")                                     \
    X(NEXT_VIEW, NULL, "next_view", "Tab", "next view, also while tuning")                         \
    X(DETAILS, "Looking", "details", "i", "the full kernel name and every value of the row")       \
    X(FILTER, NULL, "filter", "/", "filter by text or expression, as in blocks>1000")              \
    X(SORT, NULL, "sort", "s", "sort by a column; again to reverse")                               \
    X(ZOOM_IN, NULL, "zoom_in", "+ =", "zoom in")                                                  \
    X(ZOOM_OUT, NULL, "zoom_out", "-", "zoom out")                                                 \
    X(X_AXIS, NULL, "x_axis", "[", "change the scatter plot's x feature; earlier in the timeline") \
    X(Y_AXIS, NULL, "y_axis", "]", "change its y feature; later")                                  \
    X(PICTURE, NULL, "picture", "v",                                                               \
      "another picture or page: heat map, jobs, budgets, lanes, counters")                         \
    X(SELECT, NULL, "select", "Space",                                                             \
      "select a launch to compare or merge, or start a block range")                               \
    X(WHY, NULL, "why", "y",                                                                       \
      "why is this launch drawn, or apart from another? In the plan, all warnings")                \
    X(ASSUME, NULL, "assume", "E", "in Explain, edit the assumptions and the GPU")                 \
    X(FAITHFUL, NULL, "faithful", "F", "in Explain, the published MWP/CWP or the modern one")      \
    X(METHOD, "Tuning", "method", "a", "aim at a budget or an error, or choose another method")    \
    X(DIAL, NULL, "dial", "d",                                                                     \
      "move along the curve of error against sample; digits type an error")                        \
    X(DIAL_KERNEL, NULL, "dial_kernel", "D", "dial this kernel's own error")                       \
    X(TUNE, NULL, "tune", "t", "move the paper's thresholds; digits type a value")                 \
    X(TUNE_KERNEL, NULL, "tune_kernel", "T", "the same, for this kernel alone")                    \
    X(PIN, NULL, "pin", "p", "make this launch its cluster's representative, or undo that")        \
    X(SPLIT, NULL, "split", "x", "split this cluster in two")                                      \
    X(MERGE, NULL, "merge", "m", "merge it with the selected or nearest one")                      \
    X(FORCE, NULL, "force", "f", "simulate this launch or block range anyway, or undo that")       \
    X(ITERATIONS, NULL, "iterations", "I", "in Blocks, choose the iterations that a loop keeps")   \
    X(EXCLUDE, NULL, "exclude", "X", "leave this kernel out, or take it back")                     \
    X(SKIP_UNSIMULABLE, NULL, "skip_unsimulable", "A",                                             \
      "leave out the clusters that would abort, or not")                                           \
    X(ONLY, NULL, "only", "L",                                                                     \
      "look only at some launches, devices, ranks, streams or NVTX ranges")                        \
    X(ONLY_PHASE, NULL, "only_phase", "P", "in Phases, plan only this one")                        \
    X(GPU, NULL, "gpu", "c", "change the target GPU")                                              \
    X(UNDO, NULL, "undo", "u", "undo")                                                             \
    X(REDO, NULL, "redo", "U Ctrl-R", "redo")                                                      \
    X(MARK, NULL, "mark", "b", "mark these settings as the baseline")                              \
    X(COMPARE, NULL, "compare", "B", "compare with the baseline")                                  \
    X(EXPORT, "Files", "export", "e", "export the plan")                                           \
    X(SAVE, NULL, "save", "S", "save the tuning")                                                  \
    X(WRITE_TABLE, NULL, "write_table", "w", "write this table as CSV")                            \
    X(OPEN_FILE, NULL, "open_file", "O", "open another profile, plan or folder")                   \
    X(RUN, "Simulating", "run", "r", "run the plan on a simulator, or stop its jobs")              \
    X(REFINE, NULL, "refine", "R", "in Results, simulate more of this kernel")                     \
    X(SPEED, NULL, "speed", "o", "set the simulator's speed")                                      \
    X(THEME, "Program", "theme", "C", "change the colours")                                        \
    X(MOUSE, NULL, "mouse", "M", "hand the mouse to the terminal, or take it back")                \
    X(REPAINT, NULL, "repaint", "Ctrl-L", "repaint the screen")                                    \
    X(HELP, NULL, "help", "? F1", "list the keys")                                                 \
    X(QUIT, NULL, "quit", "q", "quit")

#define ACTION_ID(id, ...) ACT_##id,

typedef enum {
    ACTIONS(ACTION_ID) ACTION_COUNT,
    /* These have no keys. */
    ACT_NONE = ACTION_COUNT,
    ACT_CLICK_ROW,
    ACT_CLICK_TITLE,
    ACT_CLICK_PLOT,
    ACT_CLICK_LABEL,
    ACT_CLICK_SLIDER,
    ACT_CLICK_DIAL,
} action_id;

typedef struct {
    const char *section, *name, *keys, *help;
} action;

extern const action actions[ACTION_COUNT];

typedef struct {
    action_id action;
    int key; /* 0 for the mouse */
    size_t argument;
    int x, width; /* of a click, within its hotspot */
} event;

/* An entry of the key bar. Lists of them end in one without a label. */
typedef struct {
    action_id action;
    const char *label;
} key_hint;

typedef struct {
    int key;
    action_id action;
} binding;

typedef TBP_VECTOR(binding) keymap;

bool keymap_init(keymap *keys, tbp_diag *diag);
/* Replaces the keys of the named action, taking them from any other. */
bool keymap_bind(keymap *keys, const char *name, const char *key_names, tbp_diag *diag);
action_id keymap_action(const keymap *keys, int key);
/* Up to `most` of an action's keys, with spaces between. */
short_text keymap_keys(const keymap *keys, action_id id, int most);

/* Applies a movement to a position among `count`; false for any other action. */
bool move_within(size_t *position, size_t count, int page, action_id id);

#endif
