#include "core/phase/ranges.h"

#include <stdio.h>
#include <string.h>

/* By path, with the whole program's empty one first. A parent comes before its children. */
typedef struct {
    uint32_t parent;
    uint32_t launches, ranges; /* in it at any depth; it is one of its own ranges */
    uint32_t phase;
    uint32_t next_launch, next_phase; /* where its next child goes */
} range_node;

typedef struct {
    tbp_phases *phases;
    TBP_VECTOR(range_node) nodes;
    uint32_t *node_of_text; /* 0 until the text has been seen */
} range_tree;

static void range_tree_free(range_tree *tree)
{
    free(tree->nodes.items);
    free(tree->node_of_text);
}

static bool add_node(range_tree *tree, const char *path, uint32_t *node, tbp_diag *diag)
{
    size_t number;
    if (!tbp_pool_add(&tree->phases->paths, path, &number, diag) ||
        (number == tree->nodes.count &&
         !TBP_PUSH(&tree->nodes, (range_node){.parent = *node}, diag)))
        return false;
    *node = (uint32_t)number;
    return true;
}

static bool add_path(range_tree *tree, const char *text, uint32_t *node, tbp_diag *diag)
{
    tbp_phase_id path;
    snprintf(path.text, sizeof path.text, "%s", text);
    for (char *end = path.text; (end = strstr(end, TBP_RANGE_SEPARATOR));
         end += strlen(TBP_RANGE_SEPARATOR)) {
        *end = '\0';
        if (!add_node(tree, path.text, node, diag))
            return false;
        *end = *TBP_RANGE_SEPARATOR;
    }
    return add_node(tree, path.text, node, diag);
}

static uint32_t node_of(const range_tree *tree, size_t launch)
{
    uint64_t text = tbp_value(tree->phases->profile, launch, TBP_RANGE);
    return tbp_known(text) ? tree->node_of_text[text] : 0;
}

static bool count_launches(range_tree *tree, tbp_diag *diag)
{
    const tbp_profile *profile = tree->phases->profile;
    for (size_t i = 0; i < profile->launch_count; i++) {
        size_t launch = tree->phases->launches[i];
        uint64_t text = tbp_value(profile, launch, TBP_RANGE);
        if (tbp_known(text) && !tree->node_of_text[text] &&
            !add_path(tree, profile->texts.strings.items[text], &tree->node_of_text[text], diag))
            return false;
        tree->nodes.items[node_of(tree, launch)].launches++;
    }

    range_node *nodes = tree->nodes.items;
    for (size_t i = tree->nodes.count; i--;) {
        nodes[i].ranges++;
        if (i) {
            nodes[nodes[i].parent].launches += nodes[i].launches;
            nodes[nodes[i].parent].ranges += nodes[i].ranges;
        }
    }
    return true;
}

static void place_nodes(range_tree *tree)
{
    tbp_phases *phases = tree->phases;
    range_node outside = {.phase = TBP_NO_PHASE,
                          .next_launch = (uint32_t)phases->profile->launch_count,
                          .next_phase = (uint32_t)phases->all.count};
    for (uint32_t i = 0; i < tree->nodes.count; i++) {
        range_node *node = &tree->nodes.items[i];
        range_node *parent = i ? &tree->nodes.items[node->parent] : &outside;
        node->phase = parent->next_phase;
        node->next_phase = node->phase + 1;
        node->next_launch = parent->next_launch;
        parent->next_phase += node->ranges;
        parent->next_launch += node->launches;

        phases->all.items[node->phase] = (tbp_phase){
            .kind = i ? TBP_PHASE_RANGE : TBP_PHASE_PROGRAM,
            .parent = parent->phase,
            .depth = i ? phases->all.items[parent->phase].depth + 1 : 0,
            .end = parent->next_phase,
            .first = node->next_launch,
            .count = node->launches,
            .number = i,
            .range = TBP_NO_PHASE,
        };
    }
    phases->all.count += tree->nodes.count;

    /* A range's own launches follow those of its children. */
    for (size_t i = 0, count = phases->profile->launch_count; i < count; i++)
        phases->launches[tree->nodes.items[node_of(tree, phases->launches[i])].next_launch++] =
            phases->launches[i];
}

static bool is_within(const range_tree *tree, size_t launch, uint32_t phase)
{
    uint32_t own = tree->nodes.items[node_of(tree, launch)].phase;
    return phase <= own && own < tree->phases->all.items[phase].end;
}

/* Nine tenths of either's launches must be the other's too. */
static uint32_t range_of_turn(const range_tree *tree, size_t turn)
{
    const tbp_phase *all = tree->phases->all.items;
    const uint32_t *launches = tbp_phase_launches(tree->phases, turn);
    size_t count = all[turn].count, shared = 0;
    uint32_t range = tree->nodes.items[node_of(tree, launches[count / 2])].phase;
    while (all[range].kind == TBP_PHASE_RANGE && 10 * (size_t)all[range].count < 9 * count)
        range = all[range].parent;
    if (all[range].kind != TBP_PHASE_RANGE || 9 * (size_t)all[range].count > 10 * count)
        return TBP_NO_PHASE;

    for (size_t i = 0; i < count; i++)
        shared += is_within(tree, launches[i], range);
    return 10 * shared >= 9 * TBP_MAX(count, all[range].count) ? range : TBP_NO_PHASE;
}

bool tbp_add_ranges(tbp_phases *phases, tbp_diag *diag)
{
    TBP_AUTO(range_tree) tree = {
        phases,
        .node_of_text = tbp_alloc(phases->profile->texts.strings.count, sizeof(uint32_t), diag)};
    size_t before = phases->all.count;
    if (!tree.node_of_text || !add_node(&tree, "", &(uint32_t){0}, diag) || !tree.nodes.items ||
        !count_launches(&tree, diag) || !TBP_RESERVE(&phases->all, before + tree.nodes.count, diag))
        return false;

    place_nodes(&tree);
    for (size_t i = 0; i < before; i++)
        if (phases->all.items[i].kind == TBP_PHASE_TURN)
            phases->all.items[i].range = range_of_turn(&tree, i);
    return true;
}
