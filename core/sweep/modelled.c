#include "core/sweep/modelled.h"

#include "core/estimate/projection.h"
#include "core/sampling/sample.h"

#include <inttypes.h>

static bool is_followed(const tbp_swept *swept)
{
    tbp_diag ignored = {0};
    return tbp_model_reads_option(swept->option) ||
           tbp_find_parameter(swept->option, &ignored) >= 0;
}

static bool apply_point(const tbp_sweep *sweep, const tbp_sweep_point *point,
                        tbp_parameters *parameters, tbp_diag *diag)
{
    for (size_t i = 0; i < sweep->options.count; i++)
        if (is_followed(&sweep->options.items[i]) &&
            !tbp_parameters_set(parameters, sweep->options.items[i].option,
                                tbp_swept_value(sweep, point, i), diag))
            return false;
    return true;
}

typedef struct {
    tbp_parameters parameters;
    size_t slices_added; /* SIZE_MAX if the program cannot run on it */
} variant;

typedef struct {
    tbp_sweep *sweep;
    const tbp_plan *plan;
    const tbp_profile *profile;
    const tbp_lesson *lessons;
    variant *variants;
    tbp_prediction weakest;
} modelling;

static void add_cluster(modelling *in, tbp_sweep_point *point, const tbp_slice *slice,
                        const tbp_outlook *outlook, const tbp_parameters *parameters)
{
    tbp_prediction own =
        tbp_foresee(outlook, parameters, TBP_MODERN, tbp_resident_warps(outlook->cases));
    if (tbp_rests_on_less(&own, &in->weakest))
        in->weakest = own;

    tbp_latency latency = {
        true, tbp_known_or(tbp_parameters_gpu(parameters).limits[TBP_GPU_LAUNCH_LATENCY], 0), 0};
    point->cycles +=
        tbp_cluster_cycles(own.cycles, slice->weight, slice->cluster_launches, latency);
    point->cycles_low +=
        tbp_cluster_cycles(own.cycles_low, slice->weight, slice->cluster_launches, latency);
    point->cycles_high +=
        tbp_cluster_cycles(own.cycles_high, slice->weight, slice->cluster_launches, latency);
}

/* Reading a trace is the cost, so one reading serves all later points that would repeat it. */
static bool add_slice(modelling *in, size_t first, const tbp_slice *slice, tbp_diag *diag)
{
    const variant leader = in->variants[first];
    const tbp_lesson *lesson =
        in->lessons ? &in->lessons[tbp_value(in->profile, slice->launch, TBP_KERNEL)] : NULL;
    TBP_AUTO(tbp_outlook) outlook = {0};
    const tbp_workload *likely = &outlook.cases[TBP_LIKELY];
    if (!tbp_outlook_of(in->profile, slice->launch, &leader.parameters, TBP_MODERN, lesson,
                        &outlook, diag))
        return false;
    if (likely->missing)
        return tbp_fail(diag, "the model cannot predict launch %" PRIu64 ": %s", slice->launch,
                        likely->missing);

    size_t end = likely->evidence == TBP_FROM_TRACE ? in->sweep->points.count : first + 1;
    for (size_t i = first; i < end; i++) {
        variant *other = &in->variants[i];
        if (other->slices_added != leader.slices_added ||
            !tbp_parameters_agree(&leader.parameters, &other->parameters, TBP_FOR_REPLAY))
            continue;
        add_cluster(in, &in->sweep->points.items[i], slice, &outlook, &other->parameters);
        other->slices_added++;
    }
    return true;
}

static bool add_slices(modelling *in, tbp_diag *diag)
{
    const tbp_plan *plan = in->plan;
    size_t count = in->sweep->points.count, added = 0;
    for (size_t s = 0; s < plan->slices.count; s++) {
        if (plan->slices.items[s].warmup)
            continue;
        for (size_t i = 0; i < count; i++)
            if (in->variants[i].slices_added == added &&
                !(tbp_progress(diag, "modelling", s * count + i, plan->slices.count * count) &&
                  add_slice(in, i, &plan->slices.items[s], diag)))
                return false;
        added++;
    }
    return true;
}

enum { NEEDS = 3 };

/* Of the planned kernels' launches, those whose blocks need the most threads, shared memory and
 * registers. */
static bool find_neediest(const modelling *in, size_t neediest[NEEDS], tbp_diag *diag)
{
    const tbp_profile *profile = in->profile;
    TBP_AUTOFREE bool *is_planned =
        tbp_alloc(profile->kernels.strings.count, sizeof *is_planned, diag);
    if (!is_planned)
        return false;
    for (const tbp_slice *slice = in->plan->slices.items; slice < TBP_END(&in->plan->slices);
         slice++)
        is_planned[tbp_value(profile, slice->launch, TBP_KERNEL)] = true;

    uint64_t most[NEEDS] = {0};
    for (size_t launch = 0; launch < profile->launch_count; launch++) {
        if (!tbp_range_holds(in->plan->launches, launch) ||
            !is_planned[tbp_value(profile, launch, TBP_KERNEL)])
            continue;
        uint64_t threads = tbp_threads_per_block(profile, launch);
        uint64_t needs[NEEDS] = {threads, tbp_value(profile, launch, TBP_SMEM),
                                 tbp_multiply(threads, tbp_value(profile, launch, TBP_REGS))};
        for (int need = 0; need < NEEDS; need++) {
            neediest[need] = tbp_known_or(needs[need], 0) >= most[need] ? launch : neediest[need];
            most[need] = TBP_MAX(most[need], tbp_known_or(needs[need], 0));
        }
    }
    return true;
}

static bool rule_out_misfits(modelling *in, tbp_diag *diag)
{
    size_t neediest[NEEDS] = {0}, misfits = 0;
    tbp_diag why = {0};
    if (!find_neediest(in, neediest, diag))
        return false;

    for (size_t i = 0; i < in->sweep->points.count; i++) {
        tbp_gpu gpu = tbp_parameters_gpu(&in->variants[i].parameters);
        bool fits = true;
        for (int need = 0; fits && need < NEEDS; need++)
            fits = tbp_check_fit(in->profile, neediest[need], neediest[need], &gpu, &why);

        tbp_sweep_point *point = &in->sweep->points.items[i];
        point->cycles = point->cycles_low = point->cycles_high = fits ? 0 : NAN;
        in->variants[i].slices_added = fits ? 0 : SIZE_MAX;
        misfits += !fits;
    }
    if (misfits)
        tbp_warn(diag, "%zu of the configurations get no cycles; in the last, %s", misfits,
                 why.error);
    return true;
}

static void review_caches(const modelling *in, tbp_diag *diag)
{
    const tbp_parameters *first = &in->variants->parameters;
    bool varies = false;
    for (const variant *other = in->variants; other < in->variants + in->sweep->points.count;
         other++)
        varies |= tbp_caches_differ(&other->parameters, first);
    if (in->weakest.evidence != TBP_FROM_TRACE && varies)
        tbp_warn(diag, "without traces, the range leaves open what another size of cache does; "
                       "simulate those designs, or plan from traces");
}

bool tbp_sweep_model(tbp_sweep *sweep, const tbp_plan *plan, const tbp_profile *profile,
                     const tbp_parameters *base, const tbp_lesson *lessons, tbp_prediction *weakest,
                     tbp_diag *diag)
{
    for (size_t i = 0; i < sweep->options.count; i++)
        if (!is_followed(&sweep->options.items[i]))
            tbp_warn(diag, "the model does not follow -%s, so its values change nothing",
                     sweep->options.items[i].option);

    TBP_AUTOFREE variant *variants = tbp_alloc(sweep->points.count, sizeof *variants, diag);
    bool ok = variants != NULL;
    for (size_t i = 0; ok && i < sweep->points.count; i++) {
        variants[i].parameters = *base;
        ok = apply_point(sweep, &sweep->points.items[i], &variants[i].parameters, diag);
    }

    modelling in = {sweep,   plan,     profile,
                    lessons, variants, {.evidence = TBP_FROM_TRACE, .is_calibrated = true}};
    if (!ok || !rule_out_misfits(&in, diag) || !add_slices(&in, diag))
        return false;
    review_caches(&in, diag);
    *weakest = in.weakest;

    uint64_t thread_insts = 0;
    for (size_t i = 0; i < plan->kernels.count; i++)
        thread_insts = tbp_add(thread_insts, plan->kernels.items[i].thread_insts);
    for (tbp_sweep_point *point = sweep->points.items; point < TBP_END(&sweep->points); point++)
        point->ipc = tbp_ipc(tbp_real(thread_insts), point->cycles);
    return true;
}
