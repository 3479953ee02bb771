#include "core/estimate/breakdown.h"

#include "core/estimate/stretching.h"
#include "core/plan/recall.h"
#include "core/profile/timeline.h"

/* So many simulated launches on either side, in order of work, are compared by their grids too. */
enum { NEIGHBOURS = 4 };

typedef struct {
    uint64_t kernel; /* the profile's */
    double work, blocks;
    double rate; /* cycles over work */
} donor;

/* By the profile's kernel. */
typedef struct {
    uint64_t launches;       /* that the plan covers */
    double latency;          /* of each */
    double unseen, forecast; /* the cycles of those not simulated: projected, and by their rates */
    size_t first_donor, donors;
    uint64_t selected;
} kernel_share;

typedef struct {
    const tbp_plan *plan;
    const tbp_profile *profile;
    tbp_selection selection;
    kernel_share *kernels;
    TBP_VECTOR(donor) donors;
    double *cycles; /* by launch, less launch latency; NaN for one that is left out */
} sharing;

static void sharing_free(sharing *in)
{
    free(in->kernels);
    free(in->donors.items);
    free(in->cycles);
}

static donor describe(const sharing *in, size_t launch)
{
    return (donor){tbp_value(in->profile, launch, TBP_KERNEL),
                   fmax(tbp_real(tbp_work_in(in->profile, in->plan->work_unit, launch)), 1),
                   fmax(tbp_real(tbp_value(in->profile, launch, TBP_BLOCKS)), 1), 0};
}

static int compare_donors(const void *left, const void *right)
{
    const donor *a = left, *b = right;
    if (a->kernel != b->kernel)
        return TBP_COMPARE(a->kernel, b->kernel);
    return a->work != b->work ? TBP_COMPARE(a->work, b->work) : TBP_COMPARE(a->rate, b->rate);
}

static bool take_slices(sharing *in, const tbp_projection *projection, tbp_diag *diag)
{
    for (size_t i = 0; i < in->plan->slices.count; i++) {
        const tbp_slice *slice = &in->plan->slices.items[i];
        const tbp_plan_kernel *kernel = &in->plan->kernels.items[slice->kernel];
        if (kernel->mixed)
            return tbp_fail(diag, "the method %s mixes kernels in its clusters", in->plan->method);
        if (slice->warmup)
            continue;

        donor added = describe(in, slice->launch);
        kernel_share *share = &in->kernels[added.kernel];
        double latency = fmax(projection->kernel_activity[slice->kernel].latency_cycles, 0);
        if (!share->donors++) {
            share->launches = kernel->launches;
            share->latency = latency / fmax((double)kernel->launches, 1);
            share->unseen = projection->kernel_cycles[slice->kernel] - latency;
        }

        share->unseen -= in->cycles[slice->launch] = projection->busy_cycles[i];
        added.rate = projection->busy_cycles[i] / added.work;
        if (!TBP_PUSH(&in->donors, added, diag))
            return false;
    }

    tbp_sort(in->donors.items, in->donors.count, sizeof(donor), compare_donors);
    for (size_t i = in->donors.count; i--;)
        in->kernels[in->donors.items[i].kernel].first_donor = i;
    return true;
}

static double factor_between(double a, double b)
{
    return a > b ? a / b : b / a;
}

static double forecast_cycles(const sharing *in, size_t launch)
{
    if (!in->donors.items)
        return 0;

    donor own = describe(in, launch);
    const kernel_share *share = &in->kernels[own.kernel];
    const donor *donors = in->donors.items + share->first_donor;
    size_t low = 0, high = share->donors;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (donors[middle].work < own.work)
            low = middle + 1;
        else
            high = middle;
    }

    double least = INFINITY;
    for (size_t i = low - TBP_MIN(low, NEIGHBOURS); i < TBP_MIN(low + NEIGHBOURS, share->donors);
         i++) {
        double apart =
            factor_between(own.work, donors[i].work) * factor_between(own.blocks, donors[i].blocks);
        if (apart < least) {
            least = apart;
            own.rate = donors[i].rate;
        }
    }
    return own.rate * own.work;
}

static kernel_share *share_of(const sharing *in, size_t launch)
{
    return &in->kernels[tbp_value(in->profile, launch, TBP_KERNEL)];
}

/* A plan that covers fewer of a kernel's launches than it selects has skipped those that abort. */
static void mark_unseen(const sharing *in, bool *is_unseen)
{
    for (size_t launch = 0; launch < in->profile->launch_count; launch++) {
        is_unseen[launch] =
            share_of(in, launch)->donors && tbp_is_selected(&in->selection, in->profile, launch);
        share_of(in, launch)->selected += is_unseen[launch];
    }

    for (size_t launch = 0; launch < in->profile->launch_count; launch++) {
        kernel_share *share = share_of(in, launch);
        bool is_skipped = is_unseen[launch] && share->selected > share->launches &&
                          tbp_has_flag(in->profile, launch, TBP_FLAG_UNSIMULABLE);
        share->selected -= is_skipped;
        is_unseen[launch] &= !is_skipped && isnan(in->cycles[launch]);
    }
}

static bool share_out(const sharing *in, tbp_diag *diag)
{
    size_t count = in->profile->launch_count;
    TBP_AUTOFREE bool *is_unseen = tbp_alloc(count, sizeof *is_unseen, diag);
    if (!is_unseen)
        return false;

    mark_unseen(in, is_unseen);
    for (size_t launch = 0; launch < count; launch++)
        if (is_unseen[launch])
            share_of(in, launch)->forecast += in->cycles[launch] = forecast_cycles(in, launch);

    /* The cache model may have corrected a kernel down to less than its simulated launches. */
    for (size_t launch = 0; launch < count; launch++) {
        const kernel_share *share = share_of(in, launch);
        if (is_unseen[launch] && share->forecast > 0)
            in->cycles[launch] *= fmax(share->unseen, 0) / share->forecast;
    }
    return true;
}

static double cycles_of(const void *context, size_t launch)
{
    const sharing *in = context;
    return isnan(in->cycles[launch]) ? 0 : in->cycles[launch] + share_of(in, launch)->latency;
}

static double is_covered(const void *context, size_t launch)
{
    return !isnan(((const sharing *)context)->cycles[launch]);
}

static bool lay_on_timeline(const sharing *in, double clock_ghz, tbp_breakdown *breakdown,
                            tbp_diag *diag)
{
    if (!tbp_has_timeline(in->profile))
        return true;
    breakdown->clock_ghz = isnan(clock_ghz) ? tbp_mean_clock(in->profile, in->cycles) : clock_ghz;
    return tbp_stretch_timeline(in->profile, &in->selection, in->cycles, breakdown->clock_ghz,
                                &breakdown->timeline_cycles, diag);
}

bool tbp_break_down(const tbp_plan *plan, const tbp_projection *projection,
                    const tbp_phases *phases, const tbp_breakdown *baseline,
                    tbp_breakdown *breakdown, tbp_diag *diag)
{
    const tbp_profile *profile = phases->profile;
    *breakdown = (tbp_breakdown){.timeline_cycles = NAN, .clock_ghz = NAN};
    TBP_AUTO(tbp_settings) settings = {0};
    TBP_AUTO(sharing) in = {
        plan, profile, .cycles = tbp_alloc(profile->launch_count, sizeof(double), diag),
        .kernels = tbp_alloc(profile->kernels.strings.count, sizeof(kernel_share), diag)};
    if (!in.cycles || !in.kernels || !tbp_recall_settings(plan, profile, &settings, diag))
        return false;

    in.selection = settings.selection;
    for (size_t launch = 0; launch < profile->launch_count; launch++)
        in.cycles[launch] = NAN;
    if (!take_slices(&in, projection, diag) || !share_out(&in, diag))
        return false;

    breakdown->phase_cycles = tbp_sum_by_phase(phases, cycles_of, &in, diag);
    breakdown->phase_launches = tbp_sum_by_phase(phases, is_covered, &in, diag);
    double clock_ghz =
        baseline && isnan(projection->clock_ghz) ? baseline->clock_ghz : projection->clock_ghz;
    return breakdown->phase_cycles && breakdown->phase_launches &&
           lay_on_timeline(&in, clock_ghz, breakdown, diag);
}

void tbp_breakdown_free(tbp_breakdown *breakdown)
{
    free(breakdown->phase_cycles);
    free(breakdown->phase_launches);
    *breakdown = (tbp_breakdown){0};
}
