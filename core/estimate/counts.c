#include "core/estimate/counts.h"

#include "core/estimate/allowances.h"
#include "core/estimate/share.h"

/* The model's figures keep their numbers, but the projection's cycles stand in for the model's. */
enum { BY_CYCLES = TBP_MODEL_CYCLES, BY_INSTS, COVARIATE_COUNT };

typedef struct {
    const tbp_plan *plan;
    const tbp_timings *results;
    const tbp_covariates *model; /* may be NULL */
    const tbp_projection *projection;
    double *expansions, *counts; /* by slice */
    tbp_covariate covariates[COVARIATE_COUNT];
} counting;

static double logged(const counting *in, size_t slice, tbp_counter counter)
{
    return tbp_logged_count(in->results, slice, counter);
}

/* -1 for a counter that the model lacks. */
static int figure_of(size_t counter)
{
    static const tbp_counter modelled[BY_CYCLES] = {
        TBP_COUNTER_L1_ACCESSES, TBP_COUNTER_L1_MISSES,  TBP_COUNTER_L2_ACCESSES,
        TBP_COUNTER_L2_MISSES,   TBP_COUNTER_DRAM_READS, TBP_COUNTER_DRAM_WRITES};
    for (int figure = 0; figure < BY_CYCLES; figure++)
        if (modelled[figure] == counter)
            return figure;
    return -1;
}

static void add_own_covariates(counting *in, const tbp_projection *projection)
{
    tbp_covariate *cycles = &in->covariates[BY_CYCLES], *insts = &in->covariates[BY_INSTS];
    for (size_t i = 0; i < in->plan->slices.count; i++) {
        const tbp_slice *slice = &in->plan->slices.items[i];
        if (slice->warmup)
            continue;

        in->expansions[i] = slice->weight / tbp_simulated_share(slice, in->results, i);

        insts->slices[i] = logged(in, i, TBP_COUNTER_WARP_INSTS);
        cycles->slices[i] = fmax((double)tbp_timing_cycles(&in->results->items[i]) -
                                     (double)in->results->latency.per_launch,
                                 0);
        cycles->total += slice->weight * projection->busy_cycles[i];
    }
    insts->total = projection->activity.counters[TBP_COUNTER_WARP_INSTS];
}

static void add_model_covariates(counting *in)
{
    tbp_modelled total = tbp_covariates_total(in->model, in->plan);
    for (int figure = 0; figure < BY_CYCLES; figure++) {
        tbp_covariate *covariate = &in->covariates[figure];
        covariate->is_model = true;
        covariate->total = total.of[figure];
        covariate->floor = TBP_COUNT_FLOOR *
                           total.of[figure < TBP_L2_ACCESSES ? TBP_L1_ACCESSES : TBP_L2_ACCESSES];
        for (size_t i = 0; i < in->plan->slices.count; i++)
            covariate->slices[i] = in->model->slices[i].slice.of[figure];
    }
}

static bool estimate_by(const counting *in, int index, bool predicts, tbp_estimate *estimate,
                        tbp_diag *diag)
{
    tbp_covariate covariate = in->covariates[index];
    if (!predicts)
        covariate = (tbp_covariate){covariate.slices, .total = covariate.total};
    return tbp_estimate_total(in->counts, in->expansions, in->plan->slices.count, &covariate,
                              estimate, diag);
}

/* The figure, if any, that the counts equal in every slice: a user may have named it anew. */
static int figure_equal_to(const counting *in)
{
    for (tbp_counter counter = 0; counter < TBP_COUNTER_COUNT; counter++) {
        bool is_equal = figure_of(counter) >= 0, has_any = false;
        for (size_t i = 0; i < in->plan->slices.count; i++) {
            is_equal &= in->expansions[i] == 0 || in->counts[i] == logged(in, i, counter);
            has_any |= in->expansions[i] > 0 && in->counts[i] > 0;
        }
        if (is_equal && has_any)
            return figure_of(counter);
    }
    return -1;
}

/*
 * Takes the covariate to which the slices are most nearly proportional, and instructions on a tie.
 * Few slices cannot tell the covariates apart, so how far those that fit differ counts as an error.
 */
static bool estimate_by_best_fit(const counting *in, tbp_estimate *best, tbp_diag *diag)
{
    double values[COVARIATE_COUNT] = {0}, misfits[COVARIATE_COUNT] = {0};
    int first = in->model ? 0 : BY_CYCLES, chosen = BY_INSTS;
    for (int index = BY_INSTS; index >= first; index--) {
        TBP_AUTO(tbp_estimate) tried = {0};
        if (!estimate_by(in, index, false, &tried, diag))
            return false;

        double seen = 0;
        for (size_t i = 0; i < tried.count; i++)
            seen += in->expansions[i] * in->covariates[index].slices[i];
        values[index] = tried.value;
        misfits[index] = seen > 0 ? tbp_estimate_misfit(&tried) : INFINITY;
        if (misfits[index] + TBP_MODEL_ERROR < misfits[chosen])
            chosen = index;
    }
    if (!estimate_by(in, chosen, false, best, diag))
        return false;

    double squares = 0, rivals = 0;
    for (int index = first; index < COVARIATE_COUNT; index++)
        if (misfits[index] <= misfits[chosen] + TBP_MODEL_ERROR) {
            squares += pow(values[index] - best->value, 2);
            rivals++;
        }
    best->deviation = hypot(best->deviation, sqrt(squares / fmax(rivals, 1)));
    return true;
}

/*
 * Up to a whole L2 of a slice's sectors depend on what it starts with. Started cold, it has too
 * many misses and too few write-backs; primed with a doubtful content, it may err either way.
 */
static void allow_for_unknown_l2(const counting *in, int figure, tbp_estimate *estimate)
{
    double capacity = (double)in->results->l2_bytes / TBP_SECTOR_BYTES;
    for (size_t i = 0; i < in->plan->slices.count; i++) {
        const tbp_slice *slice = &in->plan->slices.items[i];
        bool starts_program = !slice->place && slice->weight == 1 && tbp_slice_is_whole(slice);
        double unknown = in->model ? in->model->slices[i].unknown_l2 : !starts_program;
        if (in->expansions[i] == 0 || unknown == 0)
            continue;

        double own = fmin(in->counts[i], capacity);
        double at_stake = fmin(logged(in, i, TBP_COUNTER_L2_ACCESSES), capacity);
        bool is_cold = !in->model && !in->results->items[i].is_primed;
        if (!is_cold || figure != TBP_DRAM_WRITES)
            estimate->below += unknown * in->expansions[i] * own;
        if (!is_cold || figure == TBP_DRAM_WRITES)
            estimate->above +=
                unknown * in->expansions[i] * (is_cold ? at_stake : fmax(at_stake - own, 0));
    }
}

/*
 * A count that the model lacks may follow a loop cut's time. Without the model, any access may hit
 * where the launch's missed, or the reverse.
 */
static void allow_for_loop_cuts(const counting *in, int figure, tbp_estimate *estimate)
{
    const tbp_projection *projection = in->projection;
    double error = 0;
    for (size_t cut = 0; cut < projection->loop_cuts.count; cut++) {
        size_t i = projection->loop_cuts.items[cut];
        const tbp_loop_fit *fit = &projection->loop_fits[i];
        double accesses =
            fmax(logged(in, i, TBP_COUNTER_L1_ACCESSES), logged(in, i, TBP_COUNTER_L2_ACCESSES));
        if (figure < 0) {
            error += estimate->parts[i] * fit->deviation / fmax(fit->cycles, 1);
        } else if (in->model && figure >= TBP_L2_MISSES) {
            error += TBP_LOOP_COUNT_ERROR * in->plan->slices.items[i].weight *
                     in->model->slices[i].launch.of[figure];
        } else if (!in->model && figure >= TBP_L1_MISSES) {
            estimate->below += estimate->parts[i];
            estimate->above += in->expansions[i] * fmax(accesses - in->counts[i], 0);
        }
    }
    estimate->deviation = hypot(estimate->deviation, error);
}

static void allow_for_narrow_misses(const counting *in, int figure, tbp_estimate *estimate)
{
    double error = 0;
    for (size_t i = 0; i < in->plan->slices.count; i++) {
        const tbp_slice_covariates *slice = &in->model->slices[i];
        double misses = figure == TBP_DRAM_READS ? 0 : slice->narrow_misses;
        error += in->expansions[i] *
                 fmax(TBP_NARROW_READ_ERROR * slice->narrow_reads, TBP_NARROW_MISS_ERROR * misses);
    }
    estimate->deviation = hypot(estimate->deviation, error);
}

static bool estimate_count(const counting *in, int figure, tbp_estimate *estimate, tbp_diag *diag)
{
    for (size_t i = 0; figure == TBP_DRAM_WRITES && i < in->plan->slices.count; i++)
        in->counts[i] += (double)in->results->items[i].drained_writes;

    bool ok = in->model && figure >= 0 ? estimate_by(in, figure, true, estimate, diag)
                                       : estimate_by_best_fit(in, estimate, diag);
    if (ok && figure >= TBP_L2_MISSES)
        allow_for_unknown_l2(in, figure, estimate);
    if (ok && figure >= TBP_L2_MISSES && in->model)
        allow_for_narrow_misses(in, figure, estimate);
    if (ok)
        allow_for_loop_cuts(in, figure, estimate);
    if (ok && in->plan->has_interval)
        tbp_estimate_bound(estimate);
    return ok;
}

static void warn_of_disagreement(const tbp_projection *projection, tbp_diag *diag)
{
    tbp_counter worst = TBP_COUNTER_L2_MISSES;
    for (tbp_counter counter = TBP_COUNTER_FIRST_OF_MEMORY; counter < TBP_COUNTER_COUNT; counter++)
        if (projection->counts[counter].disagreement > projection->counts[worst].disagreement)
            worst = counter;

    if (projection->counts[worst].disagreement > TBP_NOTABLE_DISAGREEMENT)
        tbp_warn(diag,
                 "the slices differ from the cache model by %.0f%% in %s, perhaps for a policy "
                 "that it lacks; the intervals have been widened to allow for that",
                 100 * projection->counts[worst].disagreement, tbp_counter_key(worst));
}

static bool estimate_all(counting *in, tbp_projection *projection, tbp_diag *diag)
{
    size_t slices = in->plan->slices.count, statistics = in->results->statistic_count;
    for (tbp_counter counter = TBP_COUNTER_FIRST_OF_MEMORY; counter < TBP_COUNTER_COUNT;
         counter++) {
        for (size_t i = 0; i < slices; i++)
            in->counts[i] = logged(in, i, counter);
        if (!estimate_count(in, figure_of(counter), &projection->counts[counter], diag))
            return false;
    }

    for (size_t statistic = 0; statistic < statistics; statistic++) {
        for (size_t i = 0; i < slices; i++)
            in->counts[i] = in->results->statistics[i * statistics + statistic].own;
        tbp_estimate *estimate = &projection->counts[TBP_FIRST_STATISTIC + statistic];
        if (!estimate_count(in, figure_equal_to(in), estimate, diag))
            return false;

        /* Slices that have none of something tell nothing of how much the rest has. */
        if (estimate->value == 0 && projection->sample_percent < 100)
            estimate->high = NAN;
    }

    if (in->model && !in->model->is_lru)
        tbp_warn(diag, "the simulator's L2 does not replace by LRU, as the cache model does, so "
                       "the slices may have started with other lines than in a full run; the "
                       "intervals of L2 misses and DRAM traffic allow for that, and are wide");
    else
        warn_of_disagreement(projection, diag);
    return tbp_estimate_sum(&projection->counts[TBP_COUNTER_DRAM_READS],
                            &projection->counts[TBP_COUNTER_DRAM_WRITES], TBP_SECTOR_BYTES,
                            &projection->counts[TBP_DRAM_BYTES], diag);
}

bool tbp_project_counts(const tbp_plan *plan, const tbp_timings *results,
                        const tbp_covariates *model, tbp_projection *projection, tbp_diag *diag)
{
    if (!results->counters)
        return true;

    size_t slices = plan->slices.count, count = TBP_FIRST_STATISTIC + results->statistic_count;
    TBP_AUTOFREE double *numbers = tbp_alloc((2 + COVARIATE_COUNT) * slices, sizeof *numbers, diag);
    projection->counts = tbp_alloc(count, sizeof *projection->counts, diag);
    if (!numbers || !projection->counts)
        return false;
    projection->count_count = count;

    counting in = {plan, results, model, projection, numbers, .counts = numbers + slices};
    for (int index = 0; index < COVARIATE_COUNT; index++)
        in.covariates[index].slices = numbers + (2 + index) * slices;
    add_own_covariates(&in, projection);
    if (model)
        add_model_covariates(&in);
    return estimate_all(&in, projection, diag);
}
