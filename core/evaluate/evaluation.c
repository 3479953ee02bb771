#include "core/evaluate/evaluation.h"

#include "core/evaluate/ideal_simpoint.h"
#include "core/sampling/method.h"
#include "core/sampling/methods/thresholds.h"

#include <string.h>

/* Keeps what says which launches there are, on which GPU, and the seed. */
static bool drop_tuning(tbp_settings *settings, const tbp_profile *profile, tbp_diag *diag)
{
    tbp_settings defaults;
    if (!tbp_settings_init(&defaults, profile, diag))
        return false;

    defaults.seed = settings->seed;
    defaults.selection = settings->selection;
    defaults.skip_unsimulable = settings->skip_unsimulable;
    defaults.keep_communication = settings->keep_communication;
    defaults.keeps_loops = settings->keeps_loops;
    defaults.gpu = settings->gpu;
    defaults.overrides = settings->overrides;
    *settings = defaults;
    for (size_t i = settings->overrides.count; i--;)
        if (settings->overrides.items[i].kind != TBP_EXCLUDE)
            tbp_override_remove(settings, &settings->overrides.items[i]);
    return true;
}

static bool excludes_all_of(const tbp_settings *settings, const tbp_settings *other)
{
    for (const tbp_override *one = other->overrides.items; one < TBP_END(&other->overrides); one++)
        if (one->kind == TBP_EXCLUDE && !tbp_override_find(settings, TBP_EXCLUDE, one->subject))
            return false;
    return true;
}

bool tbp_evaluate_alike(const tbp_settings *a, const tbp_settings *b)
{
    return a->seed == b->seed && tbp_selection_equal(&a->selection, &b->selection) &&
           a->skip_unsimulable == b->skip_unsimulable &&
           a->keep_communication == b->keep_communication && tbp_gpu_equal(&a->gpu, &b->gpu) &&
           excludes_all_of(a, b) && excludes_all_of(b, a);
}

static bool use_method(tbp_settings *settings, const tbp_profile *profile, const tbp_score *score,
                       tbp_diag *diag)
{
    if (!drop_tuning(settings, profile, diag) || !tbp_choose_method(settings, score->method, diag))
        return false;
    settings->budget = score->budget;
    return true;
}

bool tbp_adopt_score(tbp_settings *settings, const tbp_profile *profile, const tbp_score *score,
                     tbp_diag *diag)
{
    if (!use_method(settings, profile, score, diag))
        return false;
    memcpy(settings->thresholds, score->thresholds, sizeof score->thresholds);
    if (tbp_uses_thresholds(settings))
        settings->budget = 0; /* which those thresholds were fitted to */
    return true;
}

static tbp_score blank_score(const char *method, double budget)
{
    return (tbp_score){.method = method,
                       .budget = budget,
                       .error_percent = NAN,
                       .worst_error_percent = NAN,
                       .sample_percent = NAN,
                       .slices = NAN,
                       .covered_percent = NAN,
                       .half_width_percent = NAN};
}

static tbp_score trial_score(tbp_outcome outcome, double sample_percent, size_t slices)
{
    double error = fabs(tbp_outcome_error(outcome));
    return (tbp_score){.trials = 1,
                       .error_percent = error,
                       .worst_error_percent = error,
                       .sample_percent = sample_percent,
                       .slices = (double)slices,
                       .covered_percent = NAN,
                       .half_width_percent = NAN};
}

tbp_score tbp_score_of(const char *method, const tbp_plan *plan, const tbp_verdict *verdict)
{
    tbp_score score = plan ? trial_score(verdict ? verdict->total : (tbp_outcome){0},
                                         tbp_plan_sample_percent(plan), plan->slices.count)
                           : blank_score(method, 0);
    score.method = method;
    score.launches_only = verdict && verdict->launches_only;
    if (verdict && !isnan(verdict->low) && verdict->total.actual > 0) {
        double actual = verdict->total.actual;
        score.covered_percent = verdict->low <= actual && actual <= verdict->high ? 100 : 0;
        score.half_width_percent = tbp_half_width_percent(verdict->low, verdict->high, actual);
    }
    return score;
}

static void average(double *mean, double value, size_t count)
{
    *mean = count > 1 ? *mean + (value - *mean) / (double)count : value;
}

static void add_trial(tbp_score *score, tbp_score trial)
{
    score->trials++;
    average(&score->error_percent, trial.error_percent, score->trials);
    average(&score->sample_percent, trial.sample_percent, score->trials);
    average(&score->slices, trial.slices, score->trials);
    average(&score->covered_percent, trial.covered_percent, score->trials);
    average(&score->half_width_percent, trial.half_width_percent, score->trials);
    score->worst_error_percent = fmax(score->worst_error_percent, trial.worst_error_percent);
    score->launches_only |= trial.launches_only;
}

static bool try_plan(const tbp_evaluation *asked, const tbp_settings *settings, tbp_score *score,
                     tbp_diag *diag)
{
    TBP_AUTO(tbp_verdict) verdict = {0};
    TBP_AUTOPTR(tbp_sample) sample = tbp_sample_new(asked->study, settings, diag);
    TBP_AUTOPTR(tbp_plan) plan = sample ? tbp_plan_new(sample, settings, diag) : NULL;
    bool judged = asked->truth->count > 0;
    bool ok = plan && (!judged || tbp_judge(sample, plan, asked->truth, &verdict, diag));
    if (ok)
        add_trial(score, tbp_score_of(score->method, plan, judged ? &verdict : NULL));
    return ok;
}

static bool try_method(const tbp_evaluation *asked, tbp_score *score, tbp_diag *diag)
{
    TBP_AUTO(tbp_settings) settings = {0};
    bool ok = tbp_settings_copy(&settings, asked->settings, diag) &&
              use_method(&settings, asked->study->profile, score, diag) &&
              tbp_fit_budget(asked->study, &settings, diag);
    memcpy(score->thresholds, settings.thresholds, sizeof score->thresholds);
    if (!ok)
        return false;

    settings.keeps_loops = true; /* a replay would give a cut's saving without its error */
    size_t seeds = tbp_find_method(score->method, diag)->ignores_seed ? 1 : asked->seeds;
    for (; score->trials < seeds; settings.seed++)
        if (!tbp_progress(diag, "", 0, 0) || !try_plan(asked, &settings, score, diag))
            return false;
    return true;
}

static bool try_phases(const tbp_timed_intervals *units, uint64_t seed, tbp_score *score,
                       tbp_diag *diag)
{
    tbp_code_clusters phases;
    TBP_AUTOPTR(gsl_rng) random = tbp_random_new(seed, diag);
    tbp_code_intervals intervals = {units->intervals.count, tbp_listed_interval,
                                    units->intervals.items};
    if (!random || !tbp_cluster_code_vectors(intervals, random, &phases, NULL, diag))
        return false;

    tbp_outcome outcome = {.actual = units->all_cycles};
    double simulated = 0;
    size_t picked = 0;
    for (const tbp_code_cluster *phase = phases.items; phase < phases.items + phases.count;
         phase++) {
        if (phase->interval == TBP_NONE)
            continue;
        outcome.projected += phase->weight * units->cycles.items[phase->interval];
        simulated += units->intervals.items[phase->interval].length;
        picked++;
    }
    add_trial(score, trial_score(outcome, 100 * simulated / units->all_insts, picked));
    return true;
}

static bool try_ideal_simpoint(const tbp_evaluation *asked, tbp_score *score, tbp_diag *diag)
{
    TBP_AUTO(tbp_timed_intervals) units = {0};
    bool ok = tbp_cut_full_run(&units, asked->study, asked->settings, asked->truth, diag);
    while (ok && score->trials < asked->seeds)
        ok = try_phases(&units, asked->settings->seed + score->trials, score, diag);
    return ok;
}

/* The caller sees one progress over all methods, and none of their warnings. */
static bool fill_in(const tbp_evaluation *asked, tbp_score *score, tbp_stage *all)
{
    tbp_diag inner = tbp_diag_within(all);
    all->name = score->method;
    bool is_ideal = strcmp(score->method, TBP_IDEAL_SIMPOINT) == 0;
    if ((is_ideal ? try_ideal_simpoint : try_method)(asked, score, &inner))
        return true;
    *score = blank_score(score->method, score->budget);
    return !all->is_cancelled && (score->obstacle = tbp_format(all->caller, "%s", inner.error));
}

static bool list_scores(const tbp_evaluation *asked, tbp_scores *scores, tbp_diag *diag)
{
    const tbp_method *method;
    for (size_t index = 0; (method = tbp_method_at(index)); index++) {
        bool has_budgets = asked->budget_count && !method->ignores_budget;
        for (size_t i = 0; i < (has_budgets ? asked->budget_count : 1); i++)
            if (!TBP_PUSH(scores, blank_score(method->name, has_budgets ? asked->budgets[i] : 0),
                          diag))
                return false;
    }
    return TBP_PUSH(scores, blank_score(TBP_IDEAL_SIMPOINT, 0), diag);
}

bool tbp_evaluate(const tbp_evaluation *asked, tbp_scores *scores, tbp_diag *diag)
{
    size_t first = scores->count;
    bool ok = list_scores(asked, scores, diag);
    tbp_stage all = {.caller = diag, .total = scores->count - first};
    for (; ok && all.done < all.total; all.done++)
        ok = fill_in(asked, &scores->items[first + all.done], &all);
    return ok;
}

void tbp_scores_free(tbp_scores *scores)
{
    for (size_t i = 0; i < scores->count; i++)
        free(scores->items[i].obstacle);
    free(scores->items);
    *scores = (tbp_scores){0};
}
