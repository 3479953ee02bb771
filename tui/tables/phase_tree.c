#include "tui/tables/phases.h"

#include <string.h>

/* A phase with more children stays folded at first. */
enum { FEW_CHILDREN = 12 };

size_t costliest_child(const tbp_phases *phases, const double *costs, size_t phase)
{
    const tbp_phase *all = phases->all.items;
    size_t best = TBP_NO_PHASE;
    for (size_t child = phase + 1; child < all[phase].end; child = all[child].end)
        if (best == TBP_NO_PHASE || costs[child] > costs[best])
            best = child;
    return best;
}

static bool has_few_children(const tbp_phase *all, size_t phase)
{
    size_t count = 0;
    for (size_t child = phase + 1; child < all[phase].end; child = all[child].end)
        count++;
    return count <= FEW_CHILDREN;
}

bool phase_tree_init(phase_tree *tree, const tbp_phases *phases, const double *costs,
                     tbp_diag *diag)
{
    const tbp_phase *all = phases->all.items;
    *tree = (phase_tree){phases, tbp_alloc(phases->all.count, sizeof(bool), diag),
                         .root = TBP_NO_PHASE};
    for (size_t root = 0; tree->is_open && root < phases->all.count; root = all[root].end) {
        size_t phase = root;
        do {
            tree->is_open[phase] = true;
            phase = costliest_child(phases, costs, phase);
        } while (phase != TBP_NO_PHASE && has_few_children(all, phase));
    }
    return tree->is_open != NULL;
}

void phase_tree_free(phase_tree *tree)
{
    free(tree->is_open);
    free(tree->rows.items);
    *tree = (phase_tree){0};
}

void unfold_all(phase_tree *tree)
{
    memset(tree->is_open, true, tree->phases->all.count);
}

bool list_phases(phase_tree *tree, tbp_diag *diag)
{
    const tbp_phase *all = tree->phases->all.items;
    bool is_whole = tree->root == TBP_NO_PHASE;
    size_t end = is_whole ? tree->phases->all.count : all[tree->root].end;
    tree->rows.count = 0;
    for (size_t phase = is_whole ? 0 : tree->root + 1; phase < end;
         phase = tree->is_open[phase] || tree->ignores_folds ? phase + 1 : all[phase].end)
        if (!TBP_PUSH(&tree->rows, phase, diag))
            return false;
    return true;
}

short_text phase_label(const tbp_phases *phases, size_t phase)
{
    const tbp_phase *own = &phases->all.items[phase];
    switch (own->kind) {
    case TBP_PHASE_PROGRAM:
        if (!phases->paths.strings.count)
            return (short_text){"whole program"};
        return phase ? (short_text){"by range"} : (short_text){"by repetition"};
    case TBP_PHASE_REPEAT:
        return format_short("%s x %s", format_count(own->turns).text,
                            format_count(own->period).text);
    case TBP_PHASE_TURN:
        if (own->range != TBP_NO_PHASE)
            return format_short("turn %u, %s", own->number + 1, tbp_range_name(phases, own->range));
        return format_short("turn %u", own->number + 1);
    case TBP_PHASE_RANGE:
        return format_short("%s", tbp_range_name(phases, phase));
    default:
        return format_short("%s", tbp_id_of_phase(phases, phase).text);
    }
}

cell phase_name_cell(const phase_tree *tree, size_t phase)
{
    enum { INDENT = 2, DEEPEST = 10 };
    const tbp_phase *all = tree->phases->all.items;
    short_text label = phase_label(tree->phases, phase);
    if (tree->is_flat && all[phase].kind == TBP_PHASE_RANGE)
        return phase_id_cell(tree->phases, phase);
    if (tree->is_flat)
        return (cell){.own = label};

    uint32_t depth =
        all[phase].depth - (tree->root == TBP_NO_PHASE ? 0 : all[tree->root].depth + 1);
    const char *mark = tree->is_open[phase] ? "-" : "+";
    return (cell){.own = format_short("%*s%s %s", INDENT * (int)TBP_MIN(depth, DEEPEST), "",
                                      all[phase].end > phase + 1 ? mark : " ", label.text)};
}

cell phase_id_cell(const tbp_phases *phases, size_t phase)
{
    const tbp_phase *own = &phases->all.items[phase];
    if (own->kind == TBP_PHASE_RANGE)
        return text_cell(phases->paths.strings.items[own->number]);
    return (cell){.own = format_short("%s", tbp_id_of_phase(phases, phase).text)};
}
