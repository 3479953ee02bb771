#include "core/estimate/loop_fit.h"

#include "core/estimate/allowances.h"
#include "core/estimate/share.h"
#include "core/sampling/auto/forecast.h"

#include <gsl/gsl_cblas.h>

/* Rates are compared over so many stages, and a curve with fewer points than that has none. */
enum { GROUP = 4, LEAST_POINTS = 16 };

typedef struct {
    const tbp_progress_curve *curve;
    double start, end; /* in cycles, after the launch's latency */
} progress;

static progress progress_of(const tbp_timings *results, size_t index)
{
    const tbp_timing *result = &results->items[index];
    double end = (double)tbp_timing_cycles(result);
    return (progress){&result->progress, fmin((double)results->latency.per_launch, end), end};
}

static bool is_watched(const progress *run)
{
    size_t points = 0;
    for (size_t i = 0; i < run->curve->count; i++)
        points += run->curve->items[i].insts > 0;
    return points >= LEAST_POINTS;
}

/* The cycle by which that share of the instructions was done. */
static double time_at(const progress *run, double done)
{
    const tbp_progress_point *next = run->curve->items, *last = TBP_END(run->curve) - 1;
    double wanted = done * (double)last->insts, cycle = run->start, insts = 0;
    for (; next < last && (double)next->insts < wanted; next++) {
        cycle = fmax((double)next->cycle, run->start);
        insts = (double)next->insts;
    }
    return cycle + fmax((double)next->cycle - cycle, 0) * (wanted - insts) /
                       fmax((double)next->insts - insts, 1);
}

/* Real time over the model's, in `count` stages from `first`. */
static double ratio_in(const progress *run, const tbp_pace *pace, size_t first, size_t count)
{
    double start = time_at(run, tbp_pace_done(pace, first, false));
    double end = first + count < TBP_STAGES
                     ? time_at(run, tbp_pace_done(pace, first + count, false))
                     : run->end;
    return fmax(end - start, 1) / (pace->cycles * (double)count / TBP_STAGES);
}

static double skipped_for_each(tbp_stage_work stage)
{
    return stage.skipped / fmax(stage.insts, 1);
}

/* The stages before `first_steady` take the ratio of the first steady ones. */
static double mean_ratio(const progress *run, const tbp_pace *pace, size_t first_steady)
{
    double sum = 0, weights = 0;
    for (size_t stage = 0; stage < TBP_STAGES; stage++) {
        double weight = skipped_for_each(pace->stages[stage]);
        sum += weight * (stage < first_steady ? ratio_in(run, pace, first_steady, GROUP)
                                              : ratio_in(run, pace, stage, 1));
        weights += weight;
    }
    return weights > 0 ? sum / weights : ratio_in(run, pace, 0, TBP_STAGES);
}

/* The model's time for an instruction in the full run, where a group of the slice's stages lies. */
static double full_rate(const tbp_paces *paces, size_t first)
{
    double from = tbp_pace_done(&paces->slice, first, true),
           to = tbp_pace_done(&paces->slice, first + GROUP, true);
    return (tbp_pace_time(&paces->launch, to) - tbp_pace_time(&paces->launch, from)) / (to - from);
}

/* Whether the model's rate stays the same from a group of stages to the next, in slice and launch.
 */
static bool is_level(const tbp_paces *paces, size_t first)
{
    double start = tbp_pace_done(&paces->slice, first, false),
           middle = tbp_pace_done(&paces->slice, first + GROUP, false);
    double end = tbp_pace_done(&paces->slice, first + 2 * GROUP, false);
    return fabs(log((end - middle) / (middle - start))) < TBP_LEVEL &&
           fabs(log(full_rate(paces, first + GROUP) / full_rate(paces, first))) < TBP_LEVEL;
}

/* From one loop to the next, or as blocks end, the model errs differently, which is no drift. */
static double drift_of(const progress *run, const tbp_paces *paces)
{
    double drift = 0;
    for (size_t stage = TBP_FIRST_STEADY; stage + GROUP < TBP_PAST_STEADY; stage += GROUP)
        if (is_level(paces, stage))
            drift += log(ratio_in(run, &paces->slice, stage + GROUP, GROUP) /
                         ratio_in(run, &paces->slice, stage, GROUP));
    return drift;
}

static double traffic_of(const tbp_timings *results, size_t index, const tbp_modelled *model)
{
    double floor = 1 + TBP_COUNT_FLOOR * model->of[TBP_L2_ACCESSES];
    double sectors = tbp_logged_count(results, index, TBP_COUNTER_DRAM_READS) +
                     tbp_logged_count(results, index, TBP_COUNTER_DRAM_WRITES) +
                     (double)results->items[index].drained_writes;
    double dram =
        log((sectors + floor) / (model->of[TBP_DRAM_READS] + model->of[TBP_DRAM_WRITES] + floor));
    double l2 = log((tbp_logged_count(results, index, TBP_COUNTER_L2_ACCESSES) + floor) /
                    (model->of[TBP_L2_ACCESSES] + floor));
    return fabs(dram) > fabs(l2) ? dram : l2;
}

/* How far the model's launch is from its slice with each stage repeated, and blocks put back. */
static double model_correction(const tbp_paces *paces, double block_factor)
{
    double stages = 0;
    for (size_t stage = 0; stage < TBP_STAGES; stage++)
        stages += 1 + skipped_for_each(paces->slice.stages[stage]);
    return log(paces->launch.cycles / (block_factor * paces->slice.cycles * stages / TBP_STAGES));
}

static double or_zero(double sign)
{
    return isnan(sign) ? 0 : sign;
}

static double beyond_usual(double correction)
{
    return correction - fmax(fmin(correction, TBP_USUAL_CORRECTION), -TBP_USUAL_CORRECTION);
}

/* Gives the deviation that the results show, as a share of the launch's time. */
static double fit_to_model(tbp_loop_fit *fit, const progress *run, const tbp_paces *paces,
                           double block_factor)
{
    double own = run->end - run->start, ratio = own / paces->slice.cycles;
    double start = TBP_UNWATCHED_ERROR;
    if (is_watched(run)) {
        ratio = mean_ratio(run, &paces->slice, TBP_FIRST_STEADY);
        start = TBP_LOOP_CORRECTION_ERROR * log(mean_ratio(run, &paces->slice, 0) / ratio);
        fit->drift = drift_of(run, paces);
    }

    double correction = model_correction(paces, block_factor);
    fit->unlikeness = beyond_usual(correction);
    fit->unevenness = beyond_usual(paces->unevenness);
    fit->crowding = paces->crowding;

    double usual = correction - fit->unlikeness;
    double doubted = fit->unlikeness * fit->unevenness > 0 ? 0 : fit->unlikeness / 2;
    fit->cycles = own + ratio * fmax(paces->launch.cycles / exp(doubted) - paces->slice.cycles, 0);

    const double deviations[] = {
        start,
        TBP_LOOP_CORRECTION_ERROR * fabs(usual) +
            TBP_UNLIKENESS_ERROR * fmax(fabs(fit->unlikeness), fmin(fabs(fit->unevenness), 1)),
        TBP_DRIFT_ERROR * or_zero(fit->drift), TBP_CROWDING_ERROR * fit->crowding,
        TBP_TRAFFIC_ERROR * or_zero(fit->traffic)};
    return cblas_dnrm2(TBP_COUNT_OF(deviations), deviations, 1);
}

tbp_loop_fit tbp_fit_loops(const tbp_slice *slice, const tbp_timings *results, size_t index,
                           const tbp_slice_covariates *model, double with_all_blocks)
{
    progress run = progress_of(results, index);
    double share = fmin(tbp_simulated_share(slice, results, index) /
                            tbp_simulated_block_share(slice, results, index),
                        1);
    double busy = fmax(with_all_blocks - run.start, 0), shown = TBP_UNMODELLED_ERROR;
    tbp_loop_fit fit = {share,          busy / share,      .drift = NAN,     .crowding = NAN,
                        .traffic = NAN, .unlikeness = NAN, .unevenness = NAN};
    if (model) {
        fit.traffic = traffic_of(results, index, &model->slice);
        shown =
            fit_to_model(&fit, &run, model->paces, fmax(busy / fmax(run.end - run.start, 1), 1));
    }

    fit.deviation =
        fit.cycles *
        hypot(tbp_forecast_loop_cut(share, slice->loops->items, slice->loops->count), shown);
    return fit;
}

const char *tbp_loop_fit_doubt(const tbp_loop_fit *fit)
{
    if (isnan(fit->crowding))
        return "it ran without the cache model, so its caches hit where the launch's would not";

    const struct {
        double size;
        const char *text;
    } signs[] = {
        {fit->crowding, "its blocks still crowd on a few memory channels"},
        {fabs(or_zero(fit->drift)), "its rate was still changing"},
        {fabs(or_zero(fit->traffic)), "its traffic differs from the cache model's"},
        {fabs(fit->unlikeness), "in the cache model, it runs unlike its whole launch"},
        {fabs(fit->unevenness), "the skipped iterations do other work than the kept ones"}};
    size_t strongest = 0;
    for (size_t i = 1; i < TBP_COUNT_OF(signs); i++)
        strongest = signs[i].size > signs[strongest].size ? i : strongest;
    return signs[strongest].size >= TBP_UNSETTLED ? signs[strongest].text : NULL;
}
