#include "core/model/outlook.h"

#include "core/base/figures.h"

/* For what the model's form leaves out. From bare counts, the cases carry most of the doubt. */
typedef struct {
    double below, above;
} allowance;

static const allowance FOR_COUNTS = {1.1, 1.15}, FOR_A_TRACE = {1.3, 1.3}, FOR_RESULTS = {1.2, 1.2};

double tbp_l1_bytes(const tbp_parameters *parameters)
{
    const double *values = parameters->values;
    return values[TBP_L1_ADAPTIVE] != 0
               ? 1024 * values[TBP_UNIFIED_KIB]
               : TBP_LINE_BYTES * values[TBP_L1_SETS] * values[TBP_L1_WAYS];
}

bool tbp_caches_differ(const tbp_parameters *a, const tbp_parameters *b)
{
    return tbp_l1_bytes(a) != tbp_l1_bytes(b) ||
           a->values[TBP_GPU_L2_BYTES] != b->values[TBP_GPU_L2_BYTES];
}

bool tbp_expects_traces(const tbp_profile *profile, const tbp_parameters *parameters)
{
    return tbp_profile_is_traced(profile) && parameters->values[TBP_USE_TRACES] != 0;
}

/* Results say nothing of other caches: a larger one may help, and a smaller one may hurt. */
static tbp_premise premise_for(const tbp_lesson *lesson, tbp_case which,
                               const tbp_parameters *parameters)
{
    tbp_premise premise = lesson->is_learned ? lesson->premises[which] : TBP_LIKELY_PREMISE;
    if (which == TBP_LIKELY)
        return premise;
    if (!lesson->is_learned) {
        premise.leaning = which == TBP_BEST ? -1 : 1;
        premise.fp64_share = which == TBP_BEST ? 0 : TBP_WORST_FP64_SHARE;
        return premise;
    }

    double (*bound)(double, double) = which == TBP_BEST ? fmax : fmin;
    premise.l1_growth = bound(tbp_l1_bytes(parameters) / lesson->l1_bytes, 1);
    premise.l2_growth = bound(parameters->values[TBP_GPU_L2_BYTES] / lesson->l2_bytes, 1);
    return premise;
}

static tbp_workload workload_for_paper(const tbp_profile *profile, size_t launch,
                                       const tbp_parameters *parameters)
{
    tbp_workload totals = tbp_workload_totals(profile, launch, parameters);
    if (!totals.missing && isnan(totals.mem_insts + totals.mem_requests + totals.barriers))
        totals.missing = "no counts of memory instructions and barriers; collect them with "
                         "`tbpoint record` or an Accel-Sim trace";
    return totals;
}

bool tbp_outlook_of(const tbp_profile *profile, size_t launch, const tbp_parameters *parameters,
                    tbp_model_mode mode, const tbp_lesson *lesson, tbp_outlook *outlook,
                    tbp_diag *diag)
{
    tbp_workload *likely = &outlook->cases[TBP_LIKELY];
    *outlook = (tbp_outlook){.lesson = lesson ? *lesson : (tbp_lesson){0}};
    if (mode == TBP_FAITHFUL) {
        *likely = workload_for_paper(profile, launch, parameters);
        return true;
    }

    for (tbp_case which = 0; which < TBP_CASE_COUNT; which++) {
        tbp_premise premise = premise_for(&outlook->lesson, which, parameters);
        if (!tbp_workload_of(profile, launch, parameters, premise, &outlook->cases[which], diag))
            return false;
        if (likely->missing || likely->evidence == TBP_FROM_TRACE)
            break;
    }
    return true;
}

void tbp_outlook_free(tbp_outlook *outlook)
{
    for (tbp_case which = 0; which < TBP_CASE_COUNT; which++)
        tbp_workload_free(&outlook->cases[which]);
}

const tbp_workload *tbp_case_of(const tbp_outlook *outlook, tbp_case which)
{
    return &outlook->cases[outlook->cases[which].waves.count ? which : TBP_LIKELY];
}

double tbp_scaled_cycles(const tbp_workload *workload, const tbp_parameters *parameters,
                         double warps_per_sm, double scale)
{
    double idle = parameters->values[TBP_GPU_LAUNCH_LATENCY] +
                  parameters->values[TBP_BLOCK_LATENCY] * (double)workload->demand.blocks;
    double cycles = tbp_predict(workload, parameters, TBP_MODERN, warps_per_sm).cycles;
    return idle + scale * (cycles - idle);
}

static double case_cycles(const tbp_outlook *outlook, tbp_case which,
                          const tbp_parameters *parameters, double warps_per_sm, double times)
{
    const tbp_lesson *lesson = &outlook->lesson;
    return tbp_scaled_cycles(tbp_case_of(outlook, which), parameters, warps_per_sm,
                             times * (lesson->is_learned ? lesson->scales[which] : 1));
}

tbp_prediction tbp_foresee(const tbp_outlook *outlook, const tbp_parameters *parameters,
                           tbp_model_mode mode, double warps_per_sm)
{
    const tbp_workload *likely = &outlook->cases[TBP_LIKELY];
    const tbp_lesson *lesson = &outlook->lesson;
    tbp_prediction out = tbp_predict(likely, parameters, mode, warps_per_sm);
    if (out.missing || mode == TBP_FAITHFUL)
        return out;

    allowance allowed = lesson->is_learned                   ? FOR_RESULTS
                        : likely->evidence == TBP_FROM_TRACE ? FOR_A_TRACE
                                                             : FOR_COUNTS;
    double below = allowed.below + lesson->sampling_error,
           above = allowed.above + lesson->sampling_error;
    for (tbp_case which = 0; which < TBP_CASE_COUNT; which++) {
        out.cycles_low =
            fmin(out.cycles_low, case_cycles(outlook, which, parameters, warps_per_sm, 1 / below));
        out.cycles_high =
            fmax(out.cycles_high, case_cycles(outlook, which, parameters, warps_per_sm, above));
    }

    out.cycles = case_cycles(outlook, TBP_LIKELY, parameters, warps_per_sm, 1);
    out.ipc = tbp_ipc(likely->warp_insts, out.cycles);
    out.is_calibrated = lesson->is_learned;
    return out;
}

bool tbp_predict_launch(const tbp_profile *profile, size_t launch, const tbp_parameters *parameters,
                        tbp_model_mode mode, const tbp_lesson *lesson, tbp_prediction *prediction,
                        tbp_diag *diag)
{
    TBP_AUTO(tbp_outlook) outlook = {0};
    bool ok = tbp_outlook_of(profile, launch, parameters, mode, lesson, &outlook, diag);
    if (ok)
        *prediction = tbp_foresee(&outlook, parameters, mode, tbp_resident_warps(outlook.cases));
    return ok;
}
