#include "tui/views/folding.h"

#include "tui/workspace/status.h"

static const list *own_list(const workspace *work)
{
    return &work->views->lists[current_place(work)->view];
}

void follow_arrangement(const workspace *work, phase_tree *tree)
{
    tree->ignores_folds = *own_list(work)->filter_text;
    tree->is_flat = tree->ignores_folds || own_list(work)->sorted;
}

static void fold(phase_tree *tree, size_t *row)
{
    const tbp_phase *own = &tree->phases->all.items[*row];
    if (tree->is_open[*row] && own->end > *row + 1)
        tree->is_open[*row] = false;
    else if (own->parent != TBP_NO_PHASE && own->parent != tree->root)
        *row = own->parent;
}

/* The phase that was the root gets the cursor, and the way to it is unfolded. */
static void go_up(phase_tree *tree, size_t *row)
{
    const tbp_phase *all = tree->phases->all.items;
    *row = tree->root;
    for (size_t phase = all[*row].parent; phase != TBP_NO_PHASE; phase = all[phase].parent)
        tree->is_open[phase] = true;
    tree->root = all[*row].depth > 1 ? all[*row].parent : TBP_NO_PHASE;
}

bool folding_event(workspace *work, phase_tree *tree, const double *costs, size_t *row,
                   action_id id)
{
    size_t costliest = costliest_child(tree->phases, costs, *row);
    if (id == ACT_LEFT) {
        fold(tree, row);
    } else if (id == ACT_RIGHT) {
        tree->is_open[*row] = true;
    } else if (id == ACT_NEXT && costliest == TBP_NO_PHASE) {
        say(work, "It has no phases inside");
    } else if (id == ACT_NEXT) {
        tree->is_open[*row] = true;
        say(work, "The costliest in %s is %s: %s of it", phase_label(tree->phases, *row).text,
            phase_label(tree->phases, costliest).text,
            format_percent(100 * costs[costliest] / costs[*row]).text);
        *row = costliest;
    } else if (id == ACT_OPEN && costliest != TBP_NO_PHASE) {
        tree->root = (*row)++;
    } else if (id == ACT_BACK && tree->root != TBP_NO_PHASE && !*own_list(work)->filter_text) {
        go_up(tree, row);
    } else {
        return false;
    }
    work->list_is_stale = true;
    return true;
}

tbp_phase_id tree_title(const phase_tree *tree)
{
    tbp_phase_id title = {"phases"};
    if (tree->root == TBP_NO_PHASE)
        return title;

    tbp_phase_kind kind = tree->phases->all.items[tree->root].kind;
    bool has_label = kind == TBP_PHASE_REPEAT || kind == TBP_PHASE_TURN;
    snprintf(title.text, sizeof title.text, "phases › %.900s%s%s",
             tbp_id_of_phase(tree->phases, tree->root).text, has_label ? ": " : "",
             has_label ? phase_label(tree->phases, tree->root).text : "");
    return title;
}
