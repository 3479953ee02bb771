#include "core/sampling/auto/trimming.h"

#include "core/sampling/auto/aim.h"
#include "core/sampling/auto/constants.h"
#include "core/sampling/auto/forecast.h"
#include "core/sampling/auto/slicing.h"

#include <string.h>

typedef struct {
    tbp_slicing slicing;
    double stands_for; /* its weight times its expected time */
    double price;      /* the plan's work for each warp instruction */
    size_t kernel;
} launch_state;

/* Loop cuts err alike in all launches of a kernel, and are lengthened together. */
typedef struct {
    double error, error_if_lengthened, cost;
} kernel_state;

typedef struct {
    launch_state *launches;
    kernel_state *kernels;
    size_t count, kernel_count;
    double time, work;                      /* of the whole program */
    double launch_variance, block_variance; /* of that time */
    double cold, spent;
} allocation;

static double gain_of(const launch_state *one)
{
    return pow(one->stands_for, 2) *
           (one->slicing.now.slice_variance - one->slicing.next.slice_variance);
}

/* Gives the variance that comes of all loop cuts. */
static double sum_up_loops(allocation *all)
{
    memset(all->kernels, 0, all->kernel_count * sizeof *all->kernels);
    for (const launch_state *one = all->launches; one < all->launches + all->count; one++) {
        kernel_state *kernel = &all->kernels[one->kernel];
        kernel->error += one->stands_for * one->slicing.loops.deviation;
        kernel->error_if_lengthened += one->stands_for * one->slicing.longer_loops.deviation;
        kernel->cost += tbp_lengthening_cost(&one->slicing) * one->price;
    }

    double variance = 0;
    for (size_t kernel = 0; kernel < all->kernel_count; kernel++)
        variance += pow(all->kernels[kernel].error, 2);
    return variance;
}

/* One more window of a launch, or longer loops in all launches of its kernel. */
typedef struct {
    launch_state *launch; /* NULL when nothing fits */
    bool is_window;
    double worth, cost;
} offer;

static offer best_offer(const allocation *all, double room)
{
    offer best = {0};
    for (launch_state *one = all->launches; one < all->launches + all->count; one++) {
        const kernel_state *kernel = &all->kernels[one->kernel];
        double window = tbp_window_cost(&one->slicing);
        double loop_gain = pow(kernel->error, 2) - pow(kernel->error_if_lengthened, 2);
        const offer offers[] = {
            {one, true, gain_of(one) / (window + 1), window * one->price},
            {one, false, loop_gain / (kernel->cost / one->price + 1), kernel->cost}};
        for (size_t i = 0; i < TBP_COUNT_OF(offers); i++)
            if (offers[i].cost <= room && offers[i].worth > best.worth)
                best = offers[i];
    }
    return best;
}

static bool add_window(allocation *all, launch_state *one, tbp_diag *diag)
{
    double variance_before = one->slicing.now.slice_variance;
    if (!tbp_slicing_extend(&one->slicing, diag))
        return false;
    all->block_variance -=
        pow(one->stands_for, 2) * (variance_before - one->slicing.now.slice_variance);
    return true;
}

static void lengthen_loops(const allocation *all, size_t kernel)
{
    for (launch_state *one = all->launches; one < all->launches + all->count; one++)
        if (one->kernel == kernel)
            tbp_slicing_shorten(&one->slicing, tbp_lengthened(one->slicing.shortening));
}

static bool spend(allocation *all, double wanted, double limit, tbp_diag *diag)
{
    while (all->block_variance + sum_up_loops(all) > pow(wanted * all->time, 2)) {
        offer best = best_offer(all, limit - all->spent);
        if (!best.launch)
            break;

        all->spent += best.cost;
        if (!tbp_progress(diag, "spending the budget", 0, 0) ||
            (best.is_window && !add_window(all, best.launch, diag)))
            return false;
        if (!best.is_window)
            lengthen_loops(all, best.launch->kernel);
    }
    return true;
}

static bool start_launches(allocation *all, const tbp_study *study, const tbp_settings *settings,
                           const tbp_trimmed_launch *launches, gsl_rng *random, tbp_diag *diag)
{
    for (size_t launch = 0; launch < all->count; launch++) {
        launch_state *one = &all->launches[launch];
        if (!tbp_slicing_init(&one->slicing, tbp_shortening_of(study, settings), launch, random,
                              diag))
            return false;

        double time = tbp_forecast_launch(study, launch).size;
        one->kernel = tbp_value(study->profile, launch, TBP_KERNEL);
        one->stands_for = launches[launch].weight * time;
        all->time += one->stands_for;
        one->price = launches[launch].work / fmax((double)tbp_work(study, launch), 1);
        all->launch_variance += pow(launches[launch].deviation * time, 2);
        all->block_variance += pow(one->stands_for, 2) * one->slicing.now.slice_variance;
        all->cold += one->stands_for * tbp_forecast_cold_start(study, launch);
        all->spent += tbp_slicing_cost(&one->slicing) * one->price;
    }
    return true;
}

static bool trim(allocation *all, const tbp_study *study, const tbp_settings *settings,
                 tbp_trimmed_launch *launches, gsl_rng *random, tbp_diag *diag)
{
    if (!start_launches(all, study, settings, launches, random, diag))
        return false;

    double fixed = hypot(sqrt(all->launch_variance), all->cold) / fmax(all->time, 1);
    tbp_aim aim = tbp_aim_for(settings, study, all->work, fixed);
    if (!tbp_has_aim(settings)) {
        /* More windows would be lost in the error of the first stage. */
        double negligible = NEGLIGIBLE * sqrt(all->launch_variance) / fmax(all->time, 1);
        aim.wanted = fmax(aim.wanted, negligible);
    }
    if (!spend(all, aim.workable, INFINITY, diag) || !spend(all, aim.wanted, aim.limit, diag))
        return false;

    for (size_t launch = 0; launch < all->count; launch++) {
        tbp_slicing *slicing = &all->launches[launch].slicing;
        launches[launch].cold_start = tbp_slicing_cold_start(slicing);
        if (!tbp_slicing_finish(slicing, &launches[launch].layout, diag))
            return false;
    }
    return true;
}

bool tbp_trim_launches(const tbp_study *study, const tbp_settings *settings,
                       tbp_program_size program, tbp_trimmed_launch *launches,
                       double *predicted_width, tbp_diag *diag)
{
    size_t count = study->profile->launch_count, kernels = study->profile->kernels.strings.count;
    allocation all = {.launches = tbp_alloc(count, sizeof(launch_state), diag),
                      .kernels = tbp_alloc(kernels, sizeof(kernel_state), diag),
                      .count = count,
                      .kernel_count = kernels,
                      .work = program.work};
    gsl_rng *random = tbp_random_new(settings->seed, diag);
    bool ok = all.launches && all.kernels && random &&
              trim(&all, study, settings, launches, random, diag);

    double idle = (double)program.launches *
                  (double)tbp_known_or(study->gpu.limits[TBP_GPU_LAUNCH_LATENCY], 0);
    double variance = all.launch_variance + fmax(all.block_variance, 0) + all.cold * all.cold +
                      (ok ? sum_up_loops(&all) : 0);
    *predicted_width = tbp_predicted_width(sqrt(variance), fmax(all.time + idle, 1));

    for (size_t i = 0; all.launches && i < count; i++)
        tbp_slicing_free(&all.launches[i].slicing);
    free(all.launches);
    free(all.kernels);
    gsl_rng_free(random);
    return ok;
}
