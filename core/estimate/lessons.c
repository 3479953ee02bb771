#include "core/estimate/lessons.h"

#include "core/base/parallel.h"

enum { HALVINGS = 7 };

/* Other things than those that lean make a kernel slow too, so the fit is only half believed. */
static const double TRUST = 0.5;
/* How far the best and worst cases lean from the likely one. */
static const double DOUBT = 0.6;

typedef struct {
    const tbp_profile *profile;
    const tbp_plan *plan;
    const tbp_timings *results;
    const tbp_projection *projection;
    const tbp_parameters *simulated;
    tbp_lesson *lessons;
} course;

/* NULL unless it is a projected slice of the kernel. */
static const tbp_slice *slice_of(const course *in, size_t kernel, size_t index)
{
    const tbp_slice *slice = &in->plan->slices.items[index];
    return !slice->warmup && tbp_value(in->profile, slice->launch, TBP_KERNEL) == kernel ? slice
                                                                                         : NULL;
}

static double counter_of(const course *in, size_t slice, tbp_counter counter)
{
    return in->results->counters ? tbp_real(in->results->counters[slice].values[counter]) : NAN;
}

/* A slice's counters are scaled up to its launch by their instructions. NaN without counters. */
static tbp_traffic simulated_traffic(const course *in, size_t kernel)
{
    double requests = 0, to_l2 = 0, to_dram = 0;
    for (size_t i = 0; i < in->plan->slices.count; i++) {
        const tbp_slice *slice = slice_of(in, kernel, i);
        if (!slice)
            continue;
        double times =
            slice->weight * tbp_real(slice->warp_insts) / counter_of(in, i, TBP_COUNTER_WARP_INSTS);
        requests +=
            slice->weight * tbp_real(tbp_value(in->profile, slice->launch, TBP_MEM_REQUESTS));
        to_l2 += times * counter_of(in, i, TBP_COUNTER_L2_ACCESSES);
        to_dram += times * (counter_of(in, i, TBP_COUNTER_DRAM_READS) +
                            counter_of(in, i, TBP_COUNTER_DRAM_WRITES));
    }
    return isfinite((to_l2 + to_dram) / requests)
               ? (tbp_traffic){to_l2 / requests, to_dram / requests}
               : TBP_LIKELY_PREMISE.traffic;
}

typedef struct {
    double scale; /* from the model's cycles to the simulated ones; NaN if there are none */
    bool is_traced;
} comparison;

static bool compare(const course *in, size_t kernel, tbp_premise premise, comparison *found,
                    tbp_diag *diag)
{
    double simulated = 0, modelled = 0;
    for (size_t i = 0; i < in->plan->slices.count; i++) {
        const tbp_slice *slice = slice_of(in, kernel, i);
        TBP_AUTO(tbp_workload) workload = {0};
        if (slice &&
            !tbp_workload_of(in->profile, slice->launch, in->simulated, premise, &workload, diag))
            return false;
        if (!slice || workload.missing)
            continue;

        double warps = tbp_resident_warps(&workload),
               idle = tbp_scaled_cycles(&workload, in->simulated, warps, 0);
        simulated += slice->weight * (in->projection->launch_cycles[i] - idle) +
                     in->projection->corrections[i];
        modelled += slice->weight * (tbp_scaled_cycles(&workload, in->simulated, warps, 1) - idle);
        found->is_traced = workload.evidence == TBP_FROM_TRACE;
    }
    found->scale = simulated > 0 && modelled > 0 ? simulated / modelled : NAN;
    return true;
}

/* Moves one trait of the premise, by less than `reach`, towards where the model gives the simulated
 * cycles. */
static bool fit(const course *in, size_t kernel, tbp_premise *premise, double *trait, double reach,
                comparison *found, tbp_diag *diag)
{
    for (int halving = 1; halving <= HALVINGS; halving++) {
        *trait += ldexp(found->scale > 1 ? reach : -reach, -halving);
        if (!compare(in, kernel, *premise, found, diag))
            return false;
    }
    return true;
}

/* Only there would FP64 instructions have shown in the results. */
static bool has_slow_fp64(const tbp_parameters *parameters)
{
    return TBP_WORST_FP64_SHARE * tbp_sm_cost(TBP_FP64, parameters) >
           tbp_sm_cost(TBP_INT, parameters);
}

static bool fit_premise(const course *in, size_t kernel, tbp_premise *premise, comparison found,
                        tbp_diag *diag)
{
    static const double UNEXPLAINED = 1.5;
    if (!fit(in, kernel, premise, &premise->leaning, 1, &found, diag))
        return false;
    if (found.scale < UNEXPLAINED || !has_slow_fp64(in->simulated))
        return true;

    premise->leaning = 0;
    return fit(in, kernel, premise, &premise->fp64_share, 0.5, &found, diag);
}

static bool learn(void *context, size_t kernel, tbp_diag *diag)
{
    const course *in = context;
    tbp_premise fitted = TBP_LIKELY_PREMISE;
    comparison found = {0};
    fitted.traffic = simulated_traffic(in, kernel);
    if (!compare(in, kernel, fitted, &found, diag))
        return false;
    if (isnan(found.scale))
        return true;
    if (!found.is_traced && !fit_premise(in, kernel, &fitted, found, diag))
        return false;

    const tbp_projection *whole = in->projection;
    tbp_lesson *lesson = &in->lessons[kernel];
    *lesson = (tbp_lesson){true, .l1_bytes = fmax(tbp_l1_bytes(in->simulated), 1),
                           .l2_bytes = fmax(in->simulated->values[TBP_GPU_L2_BYTES], 1),
                           .sampling_error = fmax(whole->cycles_high / whole->cycles - 1, 0)};
    const double offsets[TBP_CASE_COUNT] = {[TBP_BEST] = -DOUBT, [TBP_WORST] = DOUBT};
    for (tbp_case which = 0; which < TBP_CASE_COUNT; which++) {
        lesson->premises[which] = fitted;
        lesson->premises[which].leaning =
            fmin(fmax(TRUST * fitted.leaning + offsets[which], -1), 1);
        if (which == TBP_BEST)
            lesson->premises[which].fp64_share = 0;
        if (which == TBP_WORST && !has_slow_fp64(in->simulated))
            lesson->premises[which].fp64_share = TBP_WORST_FP64_SHARE;
        if (!found.is_traced && !compare(in, kernel, lesson->premises[which], &found, diag))
            return false;
        lesson->scales[which] = found.scale;
    }
    return true;
}

tbp_lesson *tbp_learn_lessons(const tbp_profile *profile, const tbp_plan *plan,
                              const tbp_timings *results, const tbp_projection *projection,
                              const tbp_parameters *simulated, tbp_diag *diag)
{
    size_t count = profile->kernels.strings.count;
    course in = {profile,    plan,      results,
                 projection, simulated, tbp_alloc(count, sizeof *in.lessons, diag)};
    if (in.lessons && tbp_parallel_for(count, learn, &in, diag))
        return in.lessons;
    free(in.lessons);
    return NULL;
}
