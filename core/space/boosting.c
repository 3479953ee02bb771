/* Stochastic gradient boosting (Friedman, 2002), over the parameters and what pairs of them make.
 */
#include "core/space/tree.h"

#include <gsl/gsl_randist.h>

enum { TREE_COUNT = 300, MOST_ROWS_PER_TREE = 1000, DEPTH = 5, LEAF_ROWS = 3 };

static const double learning_rate = 0.04;

typedef struct {
    double mean;
    tbp_tree trees[TREE_COUNT];
} ensemble;

static void free_ensemble(void *fitted)
{
    for (size_t i = 0; fitted && i < TREE_COUNT; i++)
        free(((ensemble *)fitted)->trees[i].items);
    free(fitted);
}

static bool grow_all(ensemble *model, const tbp_examples *examples, tbp_nursery *nursery,
                     const tbp_tree_rules *rules, tbp_diag *diag)
{
    size_t count = examples->count, drawn = TBP_MIN(count - count / 3, (size_t)MOST_ROWS_PER_TREE);
    double *residuals = tbp_alloc(count, sizeof *residuals, diag);
    size_t *members = tbp_alloc(count, sizeof *members, diag);
    bool ok = residuals && members;
    for (size_t i = 0; i < count; i++)
        model->mean += examples->targets[i] / (double)count;
    for (size_t i = 0; ok && i < count; i++) {
        members[i] = i;
        residuals[i] = examples->targets[i] - model->mean;
    }
    for (tbp_tree *tree = model->trees; ok && tree < model->trees + TREE_COUNT; tree++) {
        gsl_ran_shuffle(rules->random, members, count, sizeof *members);
        ok = tbp_grow_tree(nursery, members, drawn, residuals, rules, tree, diag);
        for (size_t i = 0; ok && i < count; i++)
            residuals[i] -= learning_rate * tbp_leaf_of(tree, tbp_example(examples, i))->mean;
    }
    free(members);
    free(residuals);
    return ok;
}

static void *fit(const tbp_examples *examples, const tbp_fit_settings *settings, tbp_diag *diag)
{
    const tbp_design_space *space = examples->space;
    tbp_inputs inputs = {0};
    bool ok = tbp_add_plain_inputs(space, &inputs, diag) &&
              tbp_add_alignment_inputs(space, &inputs, diag) &&
              tbp_add_pair_inputs(space, &inputs, diag);
    tbp_tree_rules rules = {.least_rows_to_split = 2 * LEAF_ROWS,
                            .least_leaf_rows = LEAF_ROWS,
                            .most_depth = DEPTH,
                            .cuts_between = true,
                            .drawn_inputs = tbp_divide_up(inputs.count, 4),
                            .random = tbp_space_random(settings->seed, diag)};
    tbp_nursery *nursery = ok && rules.random ? tbp_nursery_new(examples, &inputs, diag) : NULL;
    ensemble *model = nursery ? tbp_alloc(1, sizeof *model, diag) : NULL;
    if (model && !grow_all(model, examples, nursery, &rules, diag)) {
        free_ensemble(model);
        model = NULL;
    }
    tbp_nursery_free(nursery);
    gsl_rng_free(rules.random);
    free(inputs.items);
    return model;
}

static double predict(const void *fitted, const double *configuration)
{
    const ensemble *model = fitted;
    double sum = 0;
    for (size_t i = 0; i < TREE_COUNT; i++)
        sum += tbp_leaf_of(&model->trees[i], configuration)->mean;
    return model->mean + learning_rate * sum;
}

const tbp_learner tbp_boosting_learner = {"boosted trees", SIZE_MAX, fit, predict, free_ensemble};
