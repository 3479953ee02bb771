#include "core/sampling/auto/curve.h"

#include "core/sampling/auto/accounts.h"
#include "core/sampling/auto/constants.h"
#include "core/sampling/auto/forecast.h"
#include "core/sampling/method.h"

/* Three stops halve the sampling error. The curve ends where that is a quarter of the fixed one. */
static const double STOPS_A_HALVING = 3, LAST_SHARE = 0.25, WIDEST_AIM = 100;

/* No stop follows one of more slices. */
enum { MOST_SLICES = 50000 };

typedef struct {
    tbp_spending spending;
    tbp_settings aimed;
    size_t kernel, kernel_count;
    const tbp_prospect *current;
} tracing;

static bool is_tuned(const tracing *in, const tbp_settings *settings, size_t kernel)
{
    if (in->kernel != TBP_NONE)
        return kernel == in->kernel;
    return !tbp_override_find(settings, TBP_KERNEL_ERROR, kernel);
}

static bool add_stop(const tracing *in, tbp_error_curve *curve, tbp_diag *diag)
{
    tbp_prospect *kernels = tbp_alloc(in->kernel_count, sizeof *kernels, diag);
    if (!kernels)
        return false;

    tbp_add_prospects(&in->spending, kernels);
    for (size_t kernel = 0; kernel < in->kernel_count; kernel++)
        if (!is_tuned(in, &in->aimed, kernel))
            kernels[kernel] = in->current[kernel];

    tbp_prospect own = in->kernel == TBP_NONE ? tbp_prospect_total(kernels, in->kernel_count)
                                              : kernels[in->kernel];
    if (curve->count && own.simulated_work == curve->stops[curve->count - 1].own.simulated_work)
        free(kernels);
    else
        curve->stops[curve->count++] = (tbp_stop){in->aimed.error, kernels, own};
    return true;
}

static double width_of(const tracing *in, double deviation)
{
    return tbp_predicted_width(deviation, fmax(in->spending.size, 1));
}

/* With the fewest digits that keep its part above the fixed error within a few percent. */
static double short_aim(double sampling, double fixed)
{
    double aim = hypot(sampling, fixed), rounded = 0;
    for (int digits = 2; fabs(rounded - aim) > (aim - fixed) / 16 && digits < 15; digits++)
        rounded = tbp_round_threshold(aim, digits);
    return fmin(rounded, WIDEST_AIM);
}

static bool trace(tracing *in, tbp_error_curve *curve, tbp_diag *diag)
{
    double fixed = width_of(in, in->spending.cold), last = fmax(LAST_SHARE * fixed, FINEST_WIDTH);
    double first = fmin(width_of(in, sqrt(fmax(in->spending.variance, 0))), WIDEST_AIM);

    /* The first aim is wide enough to buy nothing. */
    for (int step = -1; curve->count < TBP_STOPS_MAX; step++) {
        double sampling = fmax(first * exp2(-step / STOPS_A_HALVING), last);
        in->aimed.error = short_aim(sampling, fixed);
        if (!tbp_spend(&in->spending, tbp_aim_of_spending(&in->spending).wanted, INFINITY, diag) ||
            !add_stop(in, curve, diag))
            return false;
        if (sampling == last || curve->stops[curve->count - 1].own.slices > MOST_SLICES)
            break;
    }
    return true;
}

static bool has_edits(const tracing *in, const tbp_settings *settings)
{
    const tbp_profile *profile = in->spending.study->profile;
    for (const tbp_override *one = settings->overrides.items; one < TBP_END(&settings->overrides);
         one++)
        if ((one->kind == TBP_DRAW || one->kind == TBP_JOIN) &&
            is_tuned(in, settings, tbp_value(profile, one->subject, TBP_KERNEL)))
            return true;
    return false;
}

bool tbp_trace_curve(const tbp_study *study, const tbp_settings *settings, size_t kernel,
                     const tbp_prospect *current, tbp_error_curve *curve, tbp_diag *diag)
{
    tracing in = {.aimed = tbp_aiming_at(settings, WIDEST_AIM),
                  .kernel = kernel,
                  .kernel_count = study->profile->kernels.strings.count,
                  .current = current};
    *curve = (tbp_error_curve){0};
    bool ok = tbp_start_spending(&in.spending, study, &in.aimed, kernel, NULL, diag) &&
              trace(&in, curve, diag);

    curve->is_exact = ok && !has_edits(&in, settings);
    tbp_spending_free(&in.spending);
    return ok;
}

void tbp_error_curve_free(tbp_error_curve *curve)
{
    for (size_t i = 0; i < curve->count; i++)
        free(curve->stops[i].kernels);
    curve->count = 0;
}

double tbp_asked_error(const tbp_settings *settings, size_t kernel)
{
    const tbp_override *own = tbp_override_find(settings, TBP_KERNEL_ERROR, kernel);
    if (kernel == TBP_NONE)
        return settings->error;
    return own ? own->value : 0;
}

bool tbp_ask_for_error(tbp_settings *settings, size_t kernel, double error, tbp_diag *diag)
{
    if (!tbp_is_automatic(settings) || kernel == TBP_NONE)
        settings->budget = 0;
    if (!tbp_choose_method(settings, TBP_DEFAULT_METHOD, diag))
        return false;

    const tbp_override *own = tbp_override_find(settings, TBP_KERNEL_ERROR, kernel);
    if (kernel == TBP_NONE)
        settings->error = error;
    else if (error > 0)
        return tbp_override_add(settings, (tbp_override){TBP_KERNEL_ERROR, kernel, .value = error},
                                diag);
    else if (own)
        tbp_override_remove(settings, own);
    return true;
}
