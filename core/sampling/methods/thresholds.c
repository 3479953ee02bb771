#include "core/sampling/methods/thresholds.h"

#include "core/sampling/auto/prediction.h"
#include "core/sampling/method.h"

#include <string.h>

typedef TBP_VECTOR(double) value_list;

double tbp_knob_value(const tbp_settings *settings, tbp_knob knob)
{
    return tbp_kernel_threshold(settings, knob.kernel, knob.threshold);
}

bool tbp_knob_set(tbp_settings *settings, tbp_knob knob, double value, tbp_diag *diag)
{
    tbp_use_thresholds(settings);
    if (knob.kernel == TBP_NONE) {
        settings->thresholds[knob.threshold] = value;
        return true;
    }
    tbp_override own = {TBP_KERNEL_THRESHOLD + knob.threshold, knob.kernel, .value = value};
    return tbp_override_add(settings, own, diag);
}

static tbp_sample *sample_with(const tbp_study *study, const tbp_settings *settings, tbp_knob knob,
                               double value, tbp_diag *diag)
{
    TBP_AUTO(tbp_settings) changed = {0};
    bool ok =
        tbp_settings_copy(&changed, settings, diag) && tbp_knob_set(&changed, knob, value, diag);
    return ok ? tbp_sample_new(study, &changed, diag) : NULL;
}

bool tbp_prospect_at(const tbp_study *study, const tbp_settings *settings, tbp_knob knob,
                     double value, tbp_prospect *total, tbp_diag *diag)
{
    TBP_AUTO(tbp_settings) changed = {0};
    if (!tbp_settings_copy(&changed, settings, diag) || !tbp_knob_set(&changed, knob, value, diag))
        return false;

    TBP_AUTOFREE tbp_prospect *kernels = tbp_predict_thresholds(study, &changed, diag);
    if (kernels)
        *total = tbp_prospect_total(kernels, study->profile->kernels.strings.count);
    return kernels != NULL;
}

static bool is_skipped(const tbp_layout *layout, size_t epoch)
{
    return layout->roles[epoch] == TBP_ROLE_SKIPPED;
}

static bool same_choice(const tbp_cluster *a, const tbp_cluster *b)
{
    if (a->representative != b->representative || a->count != b->count ||
        a->layout.skipped_blocks != b->layout.skipped_blocks)
        return false;
    for (size_t epoch = 0; a->layout.skipped_blocks && epoch < a->layout.epochs->count; epoch++)
        if (is_skipped(&a->layout, epoch) != is_skipped(&b->layout, epoch))
            return false;
    return true;
}

static bool same_choices(const tbp_sample *a, const tbp_sample *b)
{
    bool same = a->clusters.count == b->clusters.count;
    for (size_t i = 0; same && i < a->clusters.count; i++)
        same = same_choice(&a->clusters.items[i], &b->clusters.items[i]);
    return same;
}

static bool turns_with(const tbp_settings *settings, tbp_knob knob, size_t kernel)
{
    if (knob.kernel != TBP_NONE)
        return knob.kernel == kernel;
    return !tbp_override_find(settings, TBP_KERNEL_THRESHOLD + knob.threshold, kernel);
}

static bool add_heights(value_list *steps, const tbp_dendrogram *tree, tbp_diag *diag)
{
    for (size_t merge = 1; merge < tree->leaf_count; merge++)
        if (!TBP_PUSH(steps, tree->heights[merge], diag))
            return false;
    return true;
}

static bool add_epoch_steps(value_list *steps, const tbp_epochs *epochs, tbp_threshold threshold,
                            tbp_diag *diag)
{
    if (!epochs)
        return false;
    if (threshold == TBP_INTRA)
        return add_heights(steps, &epochs->tree, diag);
    for (size_t epoch = 0; epoch < epochs->tree.point_count; epoch++)
        if (!TBP_PUSH(steps, epochs->items[epoch].variation, diag))
            return false;
    return true;
}

static int compare_reals(const void *left, const void *right)
{
    return TBP_COMPARE(*(const double *)left, *(const double *)right);
}

/* From 0 up, every value at which a cut or an outlier changes. */
static bool list_steps(const tbp_sample *sample, const tbp_settings *settings, tbp_knob knob,
                       value_list *steps, tbp_diag *diag)
{
    const tbp_study *study = sample->study;
    bool ok = TBP_PUSH(steps, 0, diag);
    for (size_t i = 0; ok && knob.threshold == TBP_INTER && i < study->groups.count; i++)
        if (turns_with(settings, knob, study->groups.items[i].kernel))
            ok = add_heights(steps, &study->groups.items[i].tree, diag);
    for (size_t i = 0; ok && knob.threshold != TBP_INTER && i < sample->clusters.count; i++) {
        const tbp_cluster *cluster = &sample->clusters.items[i];
        if (turns_with(settings, knob, cluster->kernel) &&
            tbp_has_blocks(study->profile, cluster->representative))
            ok = add_epoch_steps(steps, tbp_study_epochs(study, cluster->representative, diag),
                                 knob.threshold, diag);
    }
    tbp_sort(steps->items, steps->count, sizeof *steps->items, compare_reals);
    return ok;
}

/* A short number in [low, high), near the end that `direction` comes from; NaN if none fits. */
static double short_value(double low, double high, int direction)
{
    double edge = direction > 0 ? low : high;
    for (int digits = 2; low < high && digits <= 15; digits++) {
        double value = tbp_round_threshold(edge, digits);
        if (value < low || value >= high)
            value = tbp_round_threshold(
                value + direction * pow(10, floor(log10(edge)) + 1 - digits), digits);
        if (value >= low && value < high)
            return value;
    }
    return NAN;
}

static bool find_change(const tbp_sample *current, const tbp_settings *settings, tbp_knob knob,
                        int direction, const value_list *steps, double *value, tbp_diag *diag)
{
    double from = tbp_knob_value(settings, knob);
    if (from == TBP_OFF && knob.threshold == TBP_VARIATION)
        from = TBP_THRESHOLD_MAX;
    for (size_t tried = 0; tried < steps->count; tried++) {
        size_t at = direction > 0 ? tried : steps->count - 1 - tried;
        double low = steps->items[at];
        double high = at + 1 < steps->count ? steps->items[at + 1] : TBP_THRESHOLD_MAX;
        double candidate =
            (direction > 0 ? low > from : high <= from) ? short_value(low, high, direction) : NAN;
        if (isnan(candidate))
            continue;

        tbp_sample *sample = sample_with(current->study, settings, knob, candidate, diag);
        if (!sample)
            return false;

        bool same = same_choices(sample, current);
        tbp_sample_free(sample);
        if (!same) {
            *value = candidate;
            break;
        }
    }
    return true;
}

bool tbp_next_change(const tbp_study *study, const tbp_settings *settings, tbp_knob knob,
                     int direction, double *value, tbp_diag *diag)
{
    TBP_AUTOFREE value_list steps = {0};
    TBP_AUTOPTR(tbp_sample) current = tbp_sample_new(study, settings, diag);
    *value = NAN;
    return current && list_steps(current, settings, knob, &steps, diag) &&
           find_change(current, settings, knob, direction, &steps, value, diag);
}

bool tbp_fit_budget(const tbp_study *study, tbp_settings *settings, tbp_diag *diag)
{
    enum { STEPS_PER_DOUBLING = 4, TIGHTEST = -5 * 4, LOOSEST = 6 * 4 };
    double percent = settings->budget;
    if (percent == 0 || !tbp_uses_thresholds(settings))
        return true;

    settings->budget = 0;
    tbp_settings tried = *settings; /* shares the overrides, and only reads them */
    double start[TBP_THRESHOLD_COUNT], least = INFINITY;
    memcpy(start, settings->thresholds, sizeof start);
    for (int step = TIGHTEST; step <= LOOSEST && least > percent; step++) {
        for (int i = 0; i < TBP_THRESHOLD_COUNT; i++) {
            double scaled = start[i] * exp2((double)step / STEPS_PER_DOUBLING);
            if (start[i] != TBP_OFF)
                tried.thresholds[i] = tbp_round_threshold(fmin(scaled, TBP_THRESHOLD_MAX), 2);
        }

        TBP_AUTOPTR(tbp_sample) sample = tbp_sample_new(study, &tried, diag);
        if (!sample)
            return false;

        if (tbp_sample_percent(sample) < least) {
            least = tbp_sample_percent(sample);
            memcpy(settings->thresholds, tried.thresholds, sizeof tried.thresholds);
        }
    }

    if (least > percent)
        tbp_warn(diag, "no thresholds reach a sample of %g%%; these give the smallest, %.3g%%",
                 percent, least);
    return true;
}
