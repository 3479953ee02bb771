#include "tui/tables/sentences.h"

#include "core/sampling/method.h"

#include <stdio.h>

short_text describe_method(const tbp_settings *settings)
{
    const double *thresholds = settings->thresholds;
    if (tbp_uses_thresholds(settings))
        return format_short("inter %s, intra %s, variation %s",
                            format_threshold(thresholds[TBP_INTER]).text,
                            format_threshold(thresholds[TBP_INTRA]).text,
                            format_threshold(thresholds[TBP_VARIATION]).text);

    return format_short(
        "method %s%s%s%s", settings->method, settings->keeps_loops ? ", loops off" : "",
        settings->budget > 0 ? format_short(", budget %g%%", settings->budget).text : "",
        settings->error > 0 ? format_short(", error %g%%", settings->error).text : "");
}

static void describe_sample(double percent, char text[SENTENCE_MAX])
{
    if (percent > 0)
        snprintf(text, SENTENCE_MAX, "simulate %s (%sx less)", format_percent(percent).text,
                 format_ratio(100 / percent).text);
    else
        snprintf(text, SENTENCE_MAX, "simulate nothing");
}

static void describe_prediction(double percent, char text[SENTENCE_MAX])
{
    snprintf(text, SENTENCE_MAX, "error within %s (predicted)", format_percent(percent).text);
}

void describe_prospect(const tbp_prospect *all, char saving[SENTENCE_MAX], char error[SENTENCE_MAX])
{
    describe_sample(tbp_prospect_sample(all), saving);
    describe_prediction(tbp_prospect_error(all), error);
}

void describe_saving(const tbp_analysis *state, char text[SENTENCE_MAX])
{
    if (state->plan)
        describe_sample(tbp_sample_percent(state->sample), text);
    else
        snprintf(text, SENTENCE_MAX, "no plan is possible");
}

short_text describe_check(const tbp_analysis *state)
{
    const tbp_verdict *verdict = &state->verdict;
    short_text predicted = format_percent(state->sample->predicted_width);
    if (isnan(state->sample->predicted_width) || state->judged == TBP_UNJUDGED)
        return (short_text){""};
    if (state->judged == TBP_JUDGED_ON_DURATIONS)
        return format_short("%s on own durations",
                            format_error(tbp_outcome_error(verdict->total)).text);
    if (!state->sample->has_interval || isnan(verdict->low))
        return format_short("within %s predicted", predicted.text);
    return format_short("within %s predicted, %s by results", predicted.text,
                        format_percent(tbp_half_width_percent(verdict->low, verdict->high,
                                                              verdict->total.projected))
                            .text);
}

void describe_error(const tbp_analysis *state, char text[SENTENCE_MAX])
{
    const tbp_sample *sample = state->sample;
    short_text error = format_error(tbp_outcome_error(state->verdict.total));
    if (state->judged == TBP_JUDGED_ON_TRUTH) {
        snprintf(text, SENTENCE_MAX, "%serror %s against full run",
                 state->verdict.launches_only ? "inter-launch " : "", error.text);
    } else if (!isnan(sample->predicted_width)) {
        describe_prediction(sample->predicted_width, text);
    } else if (state->judged == TBP_JUDGED_ON_DURATIONS) {
        snprintf(text, SENTENCE_MAX, "error %s on own durations", error.text);
    } else {
        double spread = 0;
        for (size_t i = 0; i < sample->clusters.count; i++)
            spread += sample->clusters.items[i].spread * (double)sample->clusters.items[i].work;
        snprintf(text, SENTENCE_MAX, "error unknown; spread %.3f",
                 spread / (double)TBP_MAX(sample->work, 1));
    }
}

void describe_trimming(const tbp_plan *plan, char text[SENTENCE_MAX])
{
    size_t cut = 0;
    for (size_t i = 0; i < plan->slices.count; i++)
        cut += !tbp_slice_is_whole(&plan->slices.items[i]);

    short_text error = format_short("unknown");
    if (plan->has_interval)
        error = format_short("within %s (predicted)", format_percent(plan->predicted_width).text);
    snprintf(text, SENTENCE_MAX, "%zu of %zu launches are cut; simulate %.12s; error %.40s", cut,
             plan->slices.count, format_percent(tbp_plan_sample_percent(plan)).text, error.text);
}

void describe_repetition(const tbp_phases *phases, char text[ADVICE_MAX])
{
    if (phases->longest_repeat == TBP_NO_PHASE) {
        snprintf(text, ADVICE_MAX, "No sequence of launches repeats.");
        return;
    }

    const tbp_phase *longest = &phases->all.items[phases->longest_repeat];
    snprintf(text, ADVICE_MAX,
             "The longest repeat is %.24s x %.24s launches, %.8s of all launches.",
             format_count(longest->turns).text, format_count(longest->period).text,
             format_percent(100.0 * longest->count / phases->all.items[0].count).text);
}

static short_text time_text(uint64_t nanoseconds)
{
    return format_seconds(tbp_real(nanoseconds) * 1e-9);
}

bool describe_times(const tbp_times *times, char text[ADVICE_MAX])
{
    short_text within = {""}, communication = {""};
    if (times->stream_overlap_percent > 0)
        within = format_short(" (%s within streams)",
                              format_percent(times->stream_overlap_percent).text);
    if (times->communication_ns)
        communication =
            format_short("; comm. %s, %s alone", time_text(times->communication_ns).text,
                         time_text(times->exposed_ns).text);

    short_text busy = format_short("Busy %s,", time_text(times->busy_ns).text);
    if (times->gpus > 1)
        busy = format_short("Busy %s; over %zu GPUs,", time_text(times->busy_ns).text, times->gpus);

    snprintf(text, ADVICE_MAX, "%.48s idle %.16s; overlap %.16s%s%s.", busy.text,
             time_text(times->idle_ns).text, format_percent(times->overlap_percent).text,
             within.text, communication.text);
    return tbp_known(times->busy_ns);
}

static int describe_saturation(const tbp_explanation *about, char text[ADVICE_MAX])
{
    const tbp_prediction *model = &about->modelled.model;
    const tbp_thread_advice *advice = &about->threads;
    if (advice->warps > model->warps_per_sm)
        return snprintf(text, ADVICE_MAX,
                        "It would take %s warps an SM to saturate the %s; it has %.0f.",
                        format_amount(advice->warps).text, model->busiest, model->warps_per_sm);
    if (advice->advised_warps > advice->warps)
        return snprintf(text, ADVICE_MAX,
                        "%.0f warps an SM saturate the %s, and %.0f stay within 5%% of this time.",
                        advice->warps, model->busiest, advice->advised_warps);
    return snprintf(text, ADVICE_MAX, "%.0f of the %.0f warps on an SM saturate the %s.",
                    advice->warps, model->warps_per_sm, model->busiest);
}

void describe_threads(const tbp_explanation *about, char text[ADVICE_MAX])
{
    const tbp_thread_advice *advice = &about->threads;
    int used = describe_saturation(about, text);
    if (tbp_leaves_threads_open(advice))
        snprintf(text + used, (size_t)(ADVICE_MAX - used),
                 " The range leaves this open: %s to %s warps%s.",
                 format_amount(advice->fewest_advised).text,
                 format_amount(advice->most_advised).text,
                 advice->has_other_limit ? ", and perhaps another limit" : "");
}

void describe_cache_gain(const tbp_explanation *about, char text[ADVICE_MAX])
{
    const tbp_thread_advice *advice = &about->threads;
    *text = '\0';
    if (tbp_leaves_caches_open(advice))
        snprintf(text, ADVICE_MAX,
                 "Perfect caches would gain %.1fx to %.1fx; the range leaves it open.",
                 advice->least_cache_gain, advice->most_cache_gain);
    else if (advice->most_cache_gain < 1.05)
        snprintf(text, ADVICE_MAX, "Even perfect caches would gain under 5%%.");
    else if (!isnan(advice->most_cache_gain))
        snprintf(text, ADVICE_MAX, "Perfect caches would gain at most %.1fx.",
                 advice->most_cache_gain);
}

const char *describe_evidence(const tbp_prediction *prediction, tbp_model_mode mode)
{
    static const char *const texts[][2] = {
        [TBP_FROM_COUNTS] =
            {"Hit rates and instruction mix are unknown, so the limit is a guess. A trace, ncu's "
             "counters "
             "or `model --results` would narrow the range.",
             "Calibrated on the results. Hit rates and instruction mix are "
             "unknown, so the limit is a guess. A simulator's logs or a trace give them."},
        [TBP_FROM_COUNTERS] =
            {"Traffic is the profiler's. Dependences and some of the mix are unknown; a trace or "
             "`model --results` would narrow the range.",
             "Calibrated on the results, with measured traffic. The instruction mix, and hit rates "
             "in other caches, are unknown; a trace gives them."},
        [TBP_FROM_TRACE] =
            {"Hit rates, mix and dependences are the trace's. The range is the model's own error; "
             "`model --results` would narrow it.",
             "Calibrated on the results. Hit rates, mix and dependences are the trace's."},
    };
    return mode == TBP_FAITHFUL
               ? "Hong and Kim's equations as published: they know no caches, and give no range."
               : texts[prediction->evidence][prediction->is_calibrated];
}

const char *describe_spreads(const tbp_analysis *state, size_t launch,
                             const tbp_region_spreads *spreads)
{
    if (spreads->count)
        return "The Markov model's IPC of one scheduler, and how far 95% of draws of the stall "
               "lengths move it. Read the spread, not the level: it knows no caches, and takes a "
               "stall probability over 1 as 1.";
    return tbp_has_blocks(state->doc->profile, launch)
               ? "The Markov model needs a region and a block size, and this launch lacks one."
               : "The Markov model needs block counts; `tbpoint record` or an Accel-Sim trace "
                 "gives them.";
}
