/* How much each parameter matters, and which way. */
#include "core/space/exploration.h"

#include <string.h>

enum { PROBED_ROWS = 128, CURVE_ROWS = 32 };

static const double *training_row(const tbp_exploration *found, size_t index)
{
    return tbp_configuration_at(found->space, found->training.rows[index % found->training.count]);
}

/* On the scale that was fitted, since a factor of two matters alike for fast and slow. */
static double predict_with(const tbp_exploration *found, size_t index, size_t parameter,
                           double value)
{
    double configuration[TBP_PARAMETERS_MAX];
    memcpy(configuration, training_row(found, index),
           found->space->parameter_count * sizeof *configuration);
    configuration[parameter] = value;
    double predicted = tbp_predict_response(&found->predictor, configuration);
    return found->predictor.settings.log ? log(predicted) : predicted;
}

/* Total effects (Jansen, 1999): how predictions move when a parameter is taken from another row. */
static void probe_predictor(const tbp_exploration *found, double *shares)
{
    double total = 0;
    for (size_t i = 0; i < PROBED_ROWS; i++) {
        size_t other = i + 1 + i / found->training.count;
        double before = predict_with(found, i, 0, training_row(found, i)[0]);
        for (size_t p = 0; p < found->space->parameter_count; p++) {
            double change = predict_with(found, i, p, training_row(found, other)[p]) - before;
            shares[p] += change * change;
            total += change * change;
        }
    }
    for (size_t p = 0; total > 0 && p < found->space->parameter_count; p++)
        shares[p] /= total;
}

static void credit_splits(const tbp_tree *tree, double *shares)
{
    const tbp_tree_node *nodes = tree->items;
    for (const tbp_tree_node *node = nodes; node < TBP_END(tree); node++)
        if (node->left)
            shares[node->input.parameter] +=
                (node->squared_error - nodes[node->left].squared_error -
                 nodes[node->left + 1].squared_error) /
                nodes[0].squared_error;
}

static bool credit_terms(tbp_exploration *found, const tbp_stargazer *model, tbp_diag *diag)
{
    for (size_t i = 0; i < model->terms.count; i++) {
        const tbp_term *term = &model->terms.items[i];
        double gain = term->r_squared - (i ? term[-1].r_squared : 0);
        if (!TBP_PUSH(&found->effects, ((tbp_effect){term->parameter, term->partner, 100 * gain}),
                      diag))
            return false;
    }
    return true;
}

static int compare_effects(const void *left, const void *right)
{
    const tbp_effect *a = left, *b = right;
    return a->percent != b->percent ? TBP_COMPARE(b->percent, a->percent)
                                    : TBP_COMPARE(a->parameter, b->parameter);
}

bool tbp_find_effects(tbp_exploration *found, tbp_diag *diag)
{
    const tbp_stargazer *stargazer = tbp_stargazer_of(found);
    double shares[TBP_PARAMETERS_MAX] = {0};
    bool ok = !stargazer || credit_terms(found, stargazer, diag);
    if (tbp_is_starchart(found))
        credit_splits(&found->tree, shares);
    else if (!stargazer)
        probe_predictor(found, shares);
    for (size_t p = 0; ok && !stargazer && p < found->space->parameter_count; p++)
        ok = TBP_PUSH(&found->effects, ((tbp_effect){p, TBP_NO_PARAMETER, 100 * shares[p]}), diag);
    tbp_sort(found->effects.items, found->effects.count, sizeof(tbp_effect), compare_effects);
    return ok;
}

static double mean_with(const tbp_exploration *found, size_t parameter, double value)
{
    size_t rows = TBP_MIN(found->training.count, (size_t)CURVE_ROWS);
    double mean = 0;
    for (size_t i = 0; i < rows; i++)
        mean += predict_with(found, i, parameter, value) / (double)rows;
    return found->predictor.settings.log ? exp(mean) : mean;
}

void tbp_trace_curves(tbp_exploration *found)
{
    for (size_t p = 0; p < found->space->parameter_count; p++) {
        const tbp_space_parameter *parameter = &found->space->parameters[p];
        tbp_curve *curve = &found->curves[p];
        curve->count = TBP_MIN(parameter->level_count, (size_t)TBP_CURVE_POINTS);
        for (size_t i = 0; i < curve->count; i++) {
            curve->values[i] =
                parameter->levels[i * (parameter->level_count - 1) / (curve->count - 1)];
            curve->responses[i] = mean_with(found, p, curve->values[i]);
        }
    }
}
